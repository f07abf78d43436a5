/// The keys that a type reads, for a reader that expects them in this order.
///
/// Invariant: the storage is never freed, so a list is made once for each type. That keeps it plain
/// data, which costs no reference counting.
@usableFromInline
package struct KeyList: @unchecked Sendable {
  private struct Key {
    let bytes: ByteView

    /// `"name":` as two words, and which of their bits count; nil if it does not fit.
    let pattern: (bits: SIMD2<UInt64>, mask: SIMD2<UInt64>)?
  }

  private let keys: UnsafeBufferPointer<Key>

  /// An empty name is never matched. The others must need no escapes.
  package init(_ names: [StaticString]) {
    let storage = UnsafeMutableBufferPointer<Key>.allocate(capacity: names.count)
    _ = storage.initialize(
      fromContentsOf: names.map { name in
        let bytes = ByteView(name)
        let text = [.quote] + bytes.array + [.quote, .colon]
        let padding = [UInt8](repeating: 0, count: 16)
        func words(_ bytes: [UInt8]) -> SIMD2<UInt64> {
          (bytes + padding).withView { $0.load(SIMD2<UInt64>.self, at: 0) }
        }
        return Key(
          bytes: bytes,
          pattern: bytes.isEmpty || text.count > 16
            ? nil : (words(text), words(text.map { _ in 0xFF })))
      })
    keys = UnsafeBufferPointer(storage)
  }

  package var count: Int { keys.count }

  /// Passes `{"name":` if `isFirst` or else `,"name":`, if exactly that is next and its value follows.
  @inline(__always)
  package func pass(_ position: Int, isFirst: Bool, in reader: inout JSONReader) -> Bool {
    guard position < keys.count, let (bits, mask) = keys[position].pattern,
      reader.offset >= 0 && reader.offset &+ 18 <= reader.input.count
    else { return false }
    let found = reader.input.load(SIMD2<UInt64>.self, at: reader.offset &+ 1)
    let valueStart = reader.offset &+ keys[position].bytes.count &+ 4
    guard found[0] & mask[0] == bits[0] && found[1] & mask[1] == bits[1],
      reader.input.base[reader.offset] == (isFirst ? .openBrace : .comma),
      reader.input.base[valueStart] > .space,
      !isFirst || reader.depth < JSONReader.maximumDepth
    else { return false }
    reader.offset = valueStart
    if isFirst { reader.depth &+= 1 }
    return true
  }

  /// Reads the key at the cursor and returns its position, looking from `expected` onwards first.
  package func match(_ reader: inout JSONReader, expected: Int) throws(JSONReadError) -> Int? {
    try reader.readKey().withBytes { name in
      func matches(_ position: Int) -> Bool { !name.isEmpty && keys[position].bytes.equals(name) }
      let next = min(expected, keys.count)
      return (next..<keys.count).first(where: matches) ?? (0..<next).first(where: matches)
    }
  }
}
