import CLarderLMDB

/// One LMDB transaction over at most four databases. It is not for use from two threads at once.
///
/// Invariant: `handle` is nil once the transaction has ended, and while a child runs. Bytes that
/// it hands out are unaligned, and die at its next write or its end.
package final class Transaction {
  package typealias Bytes = UnsafeRawBufferPointer

  private let environment: MappedEnvironment
  private var handle: OpaquePointer?
  /// After most errors LMDB's state is undefined, so the first one ends all further use.
  private var failure: LMDBError?
  /// Writing through a kept cursor skips the search from the root while keys stay on one page.
  private var writeCursors: SIMD4<UInt> = .zero
  /// Set for a reader, which can outlive any one call.
  private let owner: Environment?
  let isReadOnly: Bool
  /// A reader's handle while it has no snapshot.
  private var idle: OpaquePointer?
  private let databases: SIMD4<MDB_dbi>
  /// One bit for each database that has been given a key that was not its greatest.
  private var scattered: UInt8 = 0
  /// A reader's cursors stay open from one snapshot to the next.
  @exclusivity(unchecked) private var spareCursors: [Cursor] = []
  /// How many snapshots a reader has had.
  private var generation: Int = 0
  @exclusivity(unchecked) private var largeValues: LargeValues = LargeValues()
  private var waitsForMetaPage: Bool = true

  private init(_ handle: OpaquePointer?, in environment: MappedEnvironment, owner: Environment?) {
    self.handle = handle
    self.environment = environment
    self.owner = owner
    isReadOnly = owner != nil
    databases = environment.databases.enumerated().reduce(into: .zero) {
      $0[$1.offset] = $1.element
    }
  }

  convenience init(readerOf owner: Environment) { self.init(nil, in: owner.mapped, owner: owner) }

  deinit {
    for cursor in spareCursors { mdb_cursor_close(cursor.handle) }
    reset()
    if let idle { mdb_txn_abort(idle) }
  }

  var hasKnownPages: Bool { environment.hasKnownPages }

  /// Moves a reader to the newest snapshot, and returns its `id`.
  @discardableResult
  package func renew() throws(LMDBError) -> Int {
    if let idle {
      try environment.map.enter("beginning a read") { mdb_txn_renew(idle) }
      (handle, self.idle) = (idle, nil)
    } else {
      handle = try environment.map.beginRead()
    }
    generation &+= 1
    return id
  }

  /// Lets go of a reader's snapshot.
  package func reset() {
    guard let handle = handle.take() else { return }
    mdb_txn_reset(handle)
    environment.map.leave()
    idle = handle
    if failure != nil { failure = nil }
  }

  /// The number of the snapshot that a read sees, or that a write will make.
  package var id: Int { Int(mdb_txn_id(handle)) }

  package func value(for key: Bytes, in database: Int) throws(LMDBError) -> Bytes? {
    var (key, value) = (MDB_val(key), MDB_val())
    let code = mdb_get(try usable(), databases[database], &key, &value)
    return try succeeded(code, unless: MDB_NOTFOUND, "reading") ? value.bytes : nil
  }

  /// Returns false, and changes nothing, if the key exists and `overwriting` is false.
  @discardableResult
  package func put(
    _ value: Bytes, for key: Bytes, in database: Int, overwriting: Bool = true
  ) throws(LMDBError) -> Bool {
    if overwriting && largeValues.hasSpilled, let old = try self.value(for: key, in: database) {
      largeValues.add(replacing: old)
    }
    guard try store(value, for: key, in: database, overwriting: overwriting) else { return false }
    if largeValues.add(size: value.count) {
      let name = environment.databaseNames[database]
      try succeeded(largeValues.spill(in: usable(), databaseName: name), "writing")
    }
    return true
  }

  @inline(__always)
  private func store(
    _ value: Bytes, for key: Bytes, in database: Int, overwriting: Bool
  ) throws(LMDBError) -> Bool {
    let handle = try usable()
    // LMDB 1.0 would take a longer key, which a backup could not bring to a machine with 0.9.
    if key.count > 511 { try succeeded(MDB_BAD_VALSIZE, "writing") }
    var cursor = OpaquePointer(bitPattern: writeCursors[database])
    if cursor == nil {
      // LMDB frees a write transaction's cursors when it ends.
      try succeeded(mdb_cursor_open(handle, databases[database], &cursor), "writing")
      writeCursors[database] = UInt(bitPattern: cursor)
    }
    var (key, value) = (MDB_val(key), MDB_val(value))
    // Appending needs no search, and leaves pages full. LMDB refuses a key that is not the greatest.
    if scattered & 1 << database == 0 {
      let code = mdb_cursor_put(cursor, &key, &value, UInt32(MDB_APPEND))
      if try succeeded(code, unless: MDB_KEYEXIST, "writing") { return true }
      scattered |= 1 << database
    }
    let flags = overwriting ? 0 : UInt32(MDB_NOOVERWRITE)
    return try succeeded(
      mdb_cursor_put(cursor, &key, &value, flags), unless: MDB_KEYEXIST, "writing")
  }

  /// Returns whether the key existed.
  @discardableResult
  package func delete(_ key: Bytes, in database: Int) throws(LMDBError) -> Bool {
    var key = MDB_val(key)
    let code = mdb_del(try usable(), databases[database], &key, nil)
    return try succeeded(code, unless: MDB_NOTFOUND, "deleting")
  }

  /// A cursor, which the caller must close before the transaction writes or ends.
  package func cursor(in database: Int) throws(LMDBError) -> Cursor {
    let handle = try usable()
    let cursor =
      spareCursors.lastIndex { $0.database == database }.map { spareCursors.remove(at: $0) }
      ?? Cursor(in: self, database: database)
    if cursor.handle == nil {
      try succeeded(mdb_cursor_open(handle, databases[database], &cursor.handle), "reading")
    } else if cursor.generation != generation {
      try succeeded(mdb_cursor_renew(handle, cursor.handle), "reading")
    }
    cursor.generation = generation
    return cursor
  }

  func takeBack(_ cursor: Cursor) {
    // LMDB adjusts each of a write's open cursors at every change, and frees them when it ends.
    let isKept = spareCursors.count < 8
    if !isReadOnly || !isKept, let handle = cursor.handle.take() { mdb_cursor_close(handle) }
    if isKept { spareCursors.append(cursor) }
  }

  /// Says that this thread will use a write that another has begun, and that the other will end.
  package func moveToThisThread() { environment.writeLock.moveToThisThread() }

  /// Has this write's commit wait for its pages, but not for the meta page that leads to them.
  ///
  /// A power cut then leaves the environment whole, with or without this commit. The next commit's
  /// first wait makes this one durable, and until then LMDB reuses no page of the one before.
  package func allowUndoByPowerCut() { waitsForMetaPage = false }

  /// Runs `body` in a child transaction, whose changes join this one unless it throws.
  package func withChild(_ body: (Transaction) throws -> Void) throws {
    let parent = try usable()
    handle = nil
    defer { handle = parent }
    try Self.write(in: environment, parent: parent, body)
  }

  static func write(
    in environment: MappedEnvironment, parent: OpaquePointer?, _ body: (Transaction) throws -> Void
  ) throws {
    var handle: OpaquePointer?
    let begin = { mdb_txn_begin(environment.handle, parent, 0, &handle) }
    // A child runs while its parent holds the map.
    if parent == nil {
      try environment.map.enter("beginning a write", begin)
    } else {
      try check(begin(), "beginning a write")
    }
    defer { if parent == nil { environment.map.leave() } }
    let transaction = Transaction(handle, in: environment, owner: nil)
    defer { transaction.abort() }
    try body(transaction)
    _ = try transaction.usable()
    // The flag is the environment's, and only the holder of the process's write lock changes it.
    let flag = parent != nil || transaction.waitsForMetaPage ? 0 : UInt32(MDB_NOMETASYNC)
    if flag != 0 { mdb_env_set_flags(environment.handle, flag, 1) }
    defer { if flag != 0 { mdb_env_set_flags(environment.handle, flag, 0) } }
    try check(environment.explained(mdb_txn_commit(transaction.handle.take())), "committing")
  }

  private func abort() {
    if let handle = handle.take() { mdb_txn_abort(handle) }
  }

  var isUsable: Bool { if case .none = failure { handle != nil } else { false } }

  func usable() throws(LMDBError) -> OpaquePointer {
    guard let handle, case .none = failure else { throw failure ?? .transactionEnded }
    return handle
  }

  /// False for the one code that is an answer and not an error.
  @inline(__always) @discardableResult
  func succeeded(
    _ code: Int32, unless answer: Int32 = MDB_SUCCESS, _ operation: StaticString
  ) throws(LMDBError) -> Bool {
    guard code == MDB_SUCCESS || code == answer else {
      let error = LMDBError(code: environment.explained(code), doing: "\(operation)")
      failure = error
      throw error
    }
    return code == MDB_SUCCESS
  }
}

extension MDB_val {
  init(_ bytes: Transaction.Bytes) {
    self.init(mv_size: bytes.count, mv_data: UnsafeMutableRawPointer(mutating: bytes.baseAddress))
  }

  var bytes: Transaction.Bytes { Transaction.Bytes(start: mv_data, count: mv_size) }
}
