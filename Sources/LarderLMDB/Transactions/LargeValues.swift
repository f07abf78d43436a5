import CLarderLMDB

/// Bounds the memory that one write's large values take.
///
/// LMDB keeps what a write has changed in memory until it has about 131,000 pages. Then it spills some:
/// it writes them to free places in the file, which nothing leads to before the commit. But it counts a
/// value of many pages as one, so 2 GB of 100 KB values would all stay in memory. This counts their bytes,
/// and makes LMDB spill sooner. Spilling changes nothing about what is committed, or when.
struct LargeValues {
  /// LMDB's page on most systems. Where pages are larger, the counts are only less exact.
  private static var pageSize: Int { 4096 }
  /// With LMDB's own 550 MB and what a load holds back for sorting, this stays under 768 MB.
  private static var mostHeldBytes: Int { 32 << 20 }
  /// A smaller write is left alone, since spilled pages lengthen the file even if the write fails.
  private static var leastSpillingWrite: Int { 256 << 20 }

  /// The bytes of large values since the last spill.
  private var heldBytes: Int = 0
  /// An estimate of all that the write has changed, in which any value takes a page at least.
  private var changedBytes: Int = 0
  private(set) var hasSpilled: Bool = false

  /// Counts a value that has been written, and returns whether it is time to spill.
  mutating func add(size: Int) -> Bool {
    let room = size &+ Self.pageSize
    changedBytes &+= room
    // With the longer of the two page headers, such a value has a page to itself.
    if size > Self.pageSize &- 24 { heldBytes &+= room }
    return heldBytes >= Self.mostHeldBytes && changedBytes >= Self.leastSpillingWrite
  }

  /// Counts a value that is about to be replaced. If it was spilled, LMDB takes all its pages back into
  /// memory, however short the new value is, and the value keeps them.
  mutating func add(replacing old: Transaction.Bytes) {
    // Only a value with pages of its own starts right after a header, which ends with their number.
    guard let start = old.baseAddress,
      Int(bitPattern: start) % Self.pageSize == PageFile.headerSize,
      (start - 6).load(as: UInt16.self) == Self.overflowFlag
    else { return }
    heldBytes &+= Int((start - 4).load(as: UInt32.self)) &* Self.pageSize
  }

  private static var overflowFlag: UInt16 { 4 }

  /// Has LMDB spill all that it can, and returns its error code.
  ///
  /// LMDB has no call for that. But a put first spills to make room for its value, and only then looks at
  /// what it would replace. So this asks for 2 GiB in place of the record of a named database, which LMDB
  /// refuses with `MDB_INCOMPATIBLE`, having changed nothing and with the transaction still good.
  mutating func spill(in transaction: OpaquePointer, databaseName: String) -> Int32 {
    (heldBytes, hasSpilled) = (0, true)
    var root: MDB_dbi = 0
    let opening = mdb_dbi_open(transaction, nil, 0, &root)
    guard opening == MDB_SUCCESS else { return opening }
    let code = Array((databaseName + PageLayout.current.nameEnding).utf8).withUnsafeBytes { name in
      var (key, value) = (MDB_val(name), MDB_val(mv_size: 1 << 31, mv_data: nil))
      return mdb_put(transaction, root, &key, &value, UInt32(MDB_RESERVE))
    }
    switch code {
    case MDB_INCOMPATIBLE: return MDB_SUCCESS
    // The record has been overwritten, so this transaction must never commit.
    case MDB_SUCCESS: return MDB_BAD_TXN
    default: return code
    }
  }
}
