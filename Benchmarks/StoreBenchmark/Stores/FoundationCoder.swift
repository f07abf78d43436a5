import BenchmarkHarness
import Foundation

/// Foundation's coders, made once, and set to the same text as Larder's documents.
struct FoundationCoder {
  private let encoder: JSONEncoder = JSONEncoder()
  private let decoder: JSONDecoder = JSONDecoder()

  init() {
    encoder.dateEncodingStrategy = .iso8601
    decoder.dateDecodingStrategy = .iso8601
  }

  func encode(_ member: PlainMember) throws -> Data { try encoder.encode(member) }

  /// Decodes without copying the bytes, which need last only for the call.
  func decode(_ bytes: UnsafeRawBufferPointer) throws -> PlainMember {
    guard let start = UnsafeMutableRawPointer(mutating: bytes.baseAddress) else {
      throw PeerError(message: "an empty document")
    }
    return try decoder.decode(
      PlainMember.self, from: Data(bytesNoCopy: start, count: bytes.count, deallocator: .none))
  }
}
