/// The keys that a type reads, for a reader that expects them in this order.
///
/// Invariant: the storage is never freed, so a list is made once for each type. That keeps it plain
/// data, which costs no reference counting.
@usableFromInline
package struct KeyList: @unchecked Sendable {
  private struct Key {
    let bytes: ByteView
    let short: ShortText?
  }

  private let keys: UnsafeBufferPointer<Key>

  /// An empty name is never matched. The others must need no escapes.
  package init(_ names: [StaticString]) {
    let storage = UnsafeMutableBufferPointer<Key>.allocate(capacity: names.count)
    _ = storage.initialize(
      fromContentsOf: names.map { name in
        let bytes = ByteView(name)
        return Key(bytes: bytes, short: bytes.isEmpty ? nil : ShortText(bytes.string))
      })
    keys = UnsafeBufferPointer(storage)
  }

  package var count: Int { keys.count }

  /// Reads the key at the cursor and returns its position, trying `expected` first.
  @inline(__always)
  package func match(_ reader: inout JSONReader, expected: Int) throws(JSONReadError) -> Int? {
    if expected < keys.count, let short = keys[expected].short, reader.passPlainKey(short) {
      return expected
    }
    return try search(&reader, from: expected)
  }

  private func search(_ reader: inout JSONReader, from expected: Int) throws(JSONReadError) -> Int?
  {
    try reader.readKey().withBytes { name in
      func matches(_ position: Int) -> Bool { !name.isEmpty && keys[position].bytes.equals(name) }
      let next = min(expected, keys.count)
      return (next..<keys.count).first(where: matches) ?? (0..<next).first(where: matches)
    }
  }
}
