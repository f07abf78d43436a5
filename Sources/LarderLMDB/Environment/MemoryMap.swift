import CLarderLMDB
import LarderPlatform
import Synchronization

/// An environment's map, whose size is the most that this process can read or grow the file to.
///
/// Resizing moves the map. Invariant: whatever touches it does so between `enter` and `leave`, and
/// it is resized only while nothing is between the two.
final class MemoryMap: @unchecked Sendable {
  private struct Extent {
    var size: Int
    /// The size limit that the map was made for.
    var limit: Int
    /// Once the file is this large, the map should grow, if the limit allows.
    var crowdedAt: Int
    /// A resize for this limit found the map in use, and is not worth trying again before then.
    var postponed: (limit: Int, until: ContinuousClock.Instant)?
  }

  /// Added to `users` to keep new ones out.
  private static var closed: Int { Int.min / 2 }

  private let handle: OpaquePointer?
  private let users: Atomic<Int> = Atomic(0)
  /// Held for the whole of a resize. It is true once a failed one has left no map at all.
  private let isLost: Locked<Bool> = Locked(false)
  private let extent: Locked<Extent>

  /// Takes charge of the map of an `MDB_env` that has just been opened.
  init(of handle: OpaquePointer?, limit: Int) {
    self.handle = handle
    let first = Self.extent(of: handle, limit: limit)
    extent = Locked(first)
    AddressSpace.noteMap(from: 0, to: first.size)
  }

  /// Closes the `MDB_env`, which nothing may be using.
  func close() {
    mdb_env_close(handle)
    AddressSpace.noteMap(from: extent.withLock { $0.size }, to: 0)
  }

  /// Calls `begin`, which starts a transaction, and if it succeeds holds the map until `leave`.
  ///
  /// If another process has grown the file past the map, the map follows and `begin` runs again.
  func enter(_ operation: StaticString, _ begin: () -> Int32) throws(LMDBError) {
    try admit()
    let code = begin()
    if code != MDB_SUCCESS { try recover(from: code, operation, begin) }
  }

  func leave() { users.subtract(1, ordering: .releasing) }

  /// Begins a read, taking a dead process's slot if there is no other. It holds the map.
  func beginRead() throws(LMDBError) -> OpaquePointer? {
    var transaction: OpaquePointer?
    try enter("beginning a read") {
      let code = mdb_txn_begin(handle, nil, UInt32(MDB_RDONLY), &transaction)
      guard code == MDB_READERS_FULL else { return code }
      mdb_reader_check(handle, nil)
      return mdb_txn_begin(handle, nil, UInt32(MDB_RDONLY), &transaction)
    }
    return transaction
  }

  /// Ends a transaction that holds the map.
  func abort(_ transaction: OpaquePointer?) {
    mdb_txn_abort(transaction)
    leave()
  }

  /// Whether a write under this size limit should resize first. The caller holds the map.
  func needsResize(for limit: Int) -> Bool {
    let now = extent.withLock { $0 }
    if let postponed = now.postponed, postponed.limit == limit, postponed.until > .now,
      !exceeds(limit)
    {
      return false
    }
    return limit != now.limit
      || (now.crowdedAt != .max && Self.usedSize(of: handle) > now.crowdedAt)
  }

  /// Whether the map was made for a higher limit, and has room beyond this one.
  func exceeds(_ limit: Int) -> Bool { extent.withLock { $0.limit > limit && $0.size > limit } }

  /// Makes the map suit a size limit, unless a transaction of this process stays open too long.
  ///
  /// New transactions wait meanwhile, so `patience` bounds how long a read can be held up.
  @discardableResult
  func resize(for limit: Int, patience: Duration) -> Bool {
    isLost.withLock { isLost in
      guard !isLost else { return false }
      let (old, used) = (extent.withLock { $0.size }, Self.usedSize(of: handle))
      let size = AddressSpace.mapSize(limit: limit, used: used, replacing: old)
      if size != old {
        users.add(Self.closed, ordering: .acquiring)
        defer { if !isLost { users.subtract(Self.closed, ordering: .releasing) } }
        // LMDB unmaps before it maps again, so it must not be asked for more than there is.
        guard AddressSpace.hasRoom(for: size - old) && waitForUsers(upTo: patience) else {
          extent.withLock { $0.postponed = (limit, .now + .seconds(2)) }
          return false
        }
        isLost = mdb_env_set_mapsize(handle, size) != MDB_SUCCESS
        guard !isLost else { return false }
      }
      let new = Self.extent(of: handle, limit: limit)
      AddressSpace.noteMap(from: old, to: new.size)
      extent.withLock { $0 = new }
      return true
    }
  }

  @inline(__always)
  private func admit() throws(LMDBError) {
    while users.add(1, ordering: .acquiring).newValue < 0 {
      leave()
      if isLost.withLock({ $0 }) { throw .mapFull }
    }
  }

  @inline(never)
  private func recover(from failure: Int32, _ operation: StaticString, _ begin: () -> Int32)
    throws(LMDBError)
  {
    var code = failure
    while code != MDB_SUCCESS {
      leave()
      guard code == MDB_MAP_RESIZED,
        resize(for: extent.withLock { $0.limit }, patience: .seconds(1))
      else { throw LMDBError(code: code, doing: "\(operation)") }
      try admit()
      code = begin()
    }
  }

  private func waitForUsers(upTo patience: Duration) -> Bool {
    let deadline = ContinuousClock.now + patience
    while users.load(ordering: .acquiring) != Self.closed {
      guard ContinuousClock.now < deadline else { return false }
      usleep(200)
    }
    return true
  }

  private static func extent(of handle: OpaquePointer?, limit: Int) -> Extent {
    var information = MDB_envinfo()
    mdb_env_info(handle, &information)
    let (size, used) = (information.me_mapsize, usedSize(of: handle))
    return Extent(
      size: size, limit: limit, crowdedAt: size >= limit & ~0xFFFF ? .max : (used + size) / 2)
  }

  private static func usedSize(of handle: OpaquePointer?) -> Int {
    var (information, totals) = (MDB_envinfo(), MDB_stat())
    mdb_env_info(handle, &information)
    mdb_env_stat(handle, &totals)
    return (information.me_last_pgno + 1) * Int(totals.ms_psize)
  }
}
