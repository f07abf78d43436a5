/// The keys that a type reads, by position.
///
/// Invariant: the storage is never freed, so a list is made once for each type. That keeps it plain
/// data, which costs no reference counting.
package struct KeyList: @unchecked Sendable {
  private let keys: UnsafeBufferPointer<ByteView>

  /// An empty name is never matched.
  package init(_ names: [StaticString]) {
    let storage = UnsafeMutableBufferPointer<ByteView>.allocate(capacity: names.count)
    _ = storage.initialize(fromContentsOf: names.map(ByteView.init))
    keys = UnsafeBufferPointer(storage)
  }

  /// Reads the key at the cursor and returns its position, looking from `expected` onwards first.
  package func match(_ reader: inout JSONReader, expected: Int) throws(JSONReadError) -> Int? {
    try reader.readKey().withBytes { name in
      func matches(_ position: Int) -> Bool { !name.isEmpty && keys[position].equals(name) }
      let next = min(expected, keys.count)
      return (next..<keys.count).first(where: matches) ?? (0..<next).first(where: matches)
    }
  }
}
