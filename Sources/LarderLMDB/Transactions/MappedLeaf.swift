import CLarderLMDB
import LarderPlatform

/// A leaf page of a read's snapshot, from which entries can be taken at a tenth of what a cursor's step costs.
///
/// Invariant: `start` is that of a mapped page of `size` bytes, which no write changes while the snapshot
/// lasts. Nothing outside the page is read, whatever the page says.
struct MappedLeaf {
  private static var size: Int { 4096 }
  private static var nodeHeaderSize: Int { 8 }

  private let start: UnsafeRawPointer
  /// Where the page lists its next node, and where that list ends.
  private var slot: Int
  private let end: Int
  /// What to add to the place of a node for that of its key.
  private let keyOffset: Int
  private let layout: PageLayout

  /// Whether an environment's pages are laid out as this expects.
  static func canRead(_ environment: OpaquePointer?) -> Bool {
    var totals = MDB_stat()
    return MemoryLayout<Int>.size == 8 && mdb_env_stat(environment, &totals) == MDB_SUCCESS
      && totals.ms_psize == size
  }

  /// The page of a key that a cursor has given, ready for the keys after it; nil if it is not as expected.
  init?(after key: UnsafeRawPointer) {
    let layout = PageLayout.current
    let keyOffset = layout.origin + Self.nodeHeaderSize
    let node = Int(bitPattern: key) % Self.size - keyOffset
    let start = key - Int(bitPattern: key) % Self.size
    let end = layout.origin + Int(start.load(fromByteOffset: layout.lower, as: UInt16.self))
    let isPlainLeaf = start.load(fromByteOffset: layout.flags, as: UInt16.self) == 2
    guard isPlainLeaf, end < Self.size,
      let own = stride(from: layout.headerSize, to: end, by: 2).first(where: {
        start.load(fromByteOffset: $0, as: UInt16.self) == node
      })
    else { return nil }
    (self.start, slot, self.end, self.keyOffset) = (start, own + 2, end, keyOffset)
    self.layout = layout
  }

  /// Nil at the end of the page, or at a node that is out of its bounds.
  mutating func nextKey() -> Transaction.Bytes? {
    guard slot < end else { return nil }
    let offset = Int(start.load(fromByteOffset: slot, as: UInt16.self)) &+ keyOffset
    guard offset <= Self.size else { return nil }
    let length = Int(start.loadUnaligned(fromByteOffset: offset &- 2, as: UInt16.self))
    guard length > 0 && offset &+ length <= Self.size else { return nil }
    slot &+= 2
    return Transaction.Bytes(start: start + offset, count: length)
  }

  /// The same with the key's value, and also nil if that is not in the page. It must not be asked again then.
  mutating func nextEntry() -> Cursor.Entry? {
    guard let key = nextKey(), let keyStart = key.baseAddress else { return nil }
    let node = keyStart - Self.nodeHeaderSize
    let length = Int(node.loadUnaligned(as: UInt32.self))
    let isPlain = node.loadUnaligned(fromByteOffset: 4, as: UInt16.self) == 0
    let offset = layout.valueStart(after: keyStart - start &+ key.count)
    guard isPlain && offset &+ length <= Self.size else { return nil }
    return (key, Transaction.Bytes(start: start + offset, count: length))
  }
}
