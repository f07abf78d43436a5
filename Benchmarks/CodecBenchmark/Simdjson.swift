import Foundation
import SimdjsonPeer

/// simdjson, decoding documents into C++ structs. Padding them, which it needs, is not timed.
final class Simdjson {
  private let peer: OpaquePointer

  init(_ shape: SimdjsonShape, texts: [Data]) {
    let peer = simdjson_peer_make(shape)
    for text in texts { text.withUnsafeBytes { simdjson_peer_add(peer, $0.baseAddress, $0.count) } }
    self.peer = peer
  }

  deinit {
    simdjson_peer_free(peer)
  }

  func decode(at position: Int) {
    guard simdjson_peer_decode(peer, position) else { fatalError("simdjson refused a document") }
  }

  /// What a document decodes to, as JSON.
  func echo(at position: Int) -> Data {
    guard let text = simdjson_peer_echo(peer, position) else {
      fatalError("simdjson refused a document")
    }
    return Data(bytes: text, count: strlen(text))
  }
}
