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
    let key = try reader.readKey()
    guard !key.hasEscapes else { return key.withBytes { position(of: $0, from: expected) } }
    return position(of: key.text, from: expected)
  }

  @inline(__always)
  private func position(of name: ByteView, from expected: Int) -> Int? {
    guard !name.isEmpty else { return nil }
    var position = expected
    for _ in 0..<keys.count {
      if position >= keys.count { position = 0 }
      if keys[position].equals(name) { return position }
      position &+= 1
    }
    return nil
  }
}
