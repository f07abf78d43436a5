import LarderJSON
import LarderPlatform

/// The one encoding of JSON values as bytes that sort as the values do.
///
/// Indexes, filters and sorts all compare these bytes, which is why an index cannot change an
/// answer. No key is a prefix of another, so keys can be joined. `docs/format.md` has the layout.
package enum ValueKey {
  package enum Tag: UInt8 {
    case null = 1
    case `false`, `true`, negative, zero, positive, date, string, uuid, array, object
  }

  /// The key of a value that is given as JSON text.
  package static func make(_ json: ByteView, as encoding: KeyEncoding) -> [UInt8] {
    var key = ByteBuffer()
    key.appendKey(of: json, as: encoding)
    return key.view.array
  }

  package static func make(_ id: DocumentID) -> [UInt8] {
    var key = ByteBuffer()
    key.appendKey(of: id)
    return key.view.array
  }

  /// The key of an integer in any field but a date, with no JSON in between.
  package static func make(_ integer: Int) -> [UInt8] { make(.integer(Int128(integer))) }

  /// The key that the same value has where case is ignored.
  static func folding(_ key: [UInt8], as encoding: KeyEncoding) -> [UInt8] {
    var json = ByteBuffer()
    guard key[0] == Tag.string.rawValue, key.withView({ json.appendJSON(ofKey: $0) }) else {
      return key
    }
    return make(json.view, as: encoding)
  }

  /// Where the key that starts at `start` ends, or the end of `bytes` if it has been cut.
  static func end(ofKeyAt start: Int, in bytes: ByteView) -> Int {
    guard start < bytes.count else { return bytes.count }
    func after(_ terminator: UInt8, from offset: Int) -> Int {
      var position = offset
      while position &+ 8 <= bytes.count {
        let marks = bytes.load(UInt64.self, at: position).littleEndian.marking(terminator)
        if marks != 0 { return position &+ marks.trailingZeroBitCount / 8 &+ 1 }
        position &+= 8
      }
      while position < bytes.count && bytes[position] != terminator { position &+= 1 }
      return position &+ 1
    }
    let end: Int
    switch Tag(rawValue: bytes[start]) {
    case .negative: end = after(0xFF, from: start + 3)
    case .positive: end = after(0, from: start + 3)
    case .string, .object: end = after(0, from: start + 1)
    case .date: end = start + 9
    case .uuid: end = start + 17
    default: end = start + 1
    }
    return min(end, bytes.count)
  }

  /// The id that has this key, if any does.
  static func id(_ key: ByteView) -> DocumentID? {
    switch key.first.flatMap(Tag.init) {
    case .uuid: return key.count == 17 ? .uuid(key.documentKey(at: 1)) : nil
    case .zero: return .integer(0)
    case .string:
      return .string(String(decoding: key.dropFirst().dropLast().map { $0 &- 1 }, as: UTF8.self))
    case .positive, .negative:
      return Number(key)?.integer.flatMap {
        DocumentID.integerRange.contains($0) ? .integer($0) : nil
      }
    default: return nil
    }
  }

  static var exponentBias: Int { 0x8000 }
}
