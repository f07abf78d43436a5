import CLarderLMDB
import LarderPlatform

/// The one `MDB_env` that this process has for a directory.
///
/// Invariant: the databases are never closed, so `handle` is safe to use from any thread that holds
/// `map`, until `close()`, which the registry calls after its last user has gone.
final class MappedEnvironment: @unchecked Sendable {
  let directory: Directory
  let handle: OpaquePointer?
  let map: MemoryMap
  let databases: [MDB_dbi]
  let databaseNames: [String]
  /// Whether a `MappedLeaf` can read its pages.
  let hasKnownPages: Bool
  let dataDescriptor: Int32
  let dataFile: FileIdentity
  let writeLock: WriteLock = WriteLock()
  /// Nil if this process cannot write the files, and so reads without LMDB's locks.
  let lockFile: LockFile?
  private let unlockedReader: UnlockedReader?
  /// Guarded by `writeLock`.
  private var lastReaderCheck: ContinuousClock.Instant = .now

  /// The directory must be locked.
  init(directory: Directory, options: Environment.Options) throws(LMDBError) {
    ResourceLimits.surviveFileSizeLimit()
    try directory.prepareDataFile(options: options)
    var flags = MDB_NOTLS | (options.syncs ? 0 : MDB_NOSYNC)
    var isFirstUser = false
    if let refusal = directory.writeRefusal {
      guard options.onlyReads else { throw .system(refusal, doing: "opening for writing") }
      unlockedReader = try UnlockedReader(of: directory, refusal: refusal)
      flags |= MDB_RDONLY | MDB_NOLOCK
    } else {
      unlockedReader = nil
      try UnlockedReader.refuseAny(of: directory)
      try LockFile.refuseIfLost(in: directory)
      try directory.createLockFile(readerSlots: options.readerSlots)
      isFirstUser = try !directory.isDataFileInUse()
    }
    let handle = try Self.open(directory, options: options, flags: UInt32(flags))
    let map = MemoryMap(of: handle, limit: options.sizeLimit)
    var descriptor: mdb_filehandle_t = -1
    do throws(LMDBError) {
      try check(mdb_env_get_fd(handle, &descriptor), "opening")
      try checkSystem(fcntl(descriptor, F_SETFD, FD_CLOEXEC), "opening")
      // Every user shares this lock, so that compaction can tell whether it is alone.
      let mode = unlockedReader?.needsDataFileAlone == true ? LOCK_EX : LOCK_SH
      guard flock(descriptor, mode | LOCK_NB) == 0 else {
        throw errno != EWOULDBLOCK
          ? .system(errno, doing: "locking \(Directory.dataFile)") : .sharedWithoutLocks
      }
      try check(mdb_reader_check(handle, nil), "clearing dead readers")
      if isFirstUser { try Self.checkLockTable(of: handle, through: map) }
      let problems = try map.pageProblems(in: descriptor) { check in
        let trees = check.namedTrees()
        guard let name = options.databases.first, let tree = trees[name] else { return }
        check.check(tree, named: name)
      }
      if let problem = problems.first {
        throw .damaged(problem + ", or it is another program's LMDB database")
      }
      let transaction = try map.beginRead()
      defer { map.leave() }
      databases = try Self.open(options.databases, in: transaction, creating: false)
      lockFile = unlockedReader == nil ? try LockFile(in: directory) : nil
    } catch {
      flock(descriptor, LOCK_UN)
      map.close()
      throw error
    }
    self.directory = directory
    self.handle = handle
    self.map = map
    databaseNames = options.databases
    hasKnownPages = MappedLeaf.canRead(handle)
    dataDescriptor = descriptor
    dataFile = FileIdentity(ofDescriptor: descriptor)
  }

  /// Reserves the address space. Another thread may take what had seemed free, so it halves the map until it fits.
  private static func open(
    _ directory: Directory, options: Environment.Options, flags: UInt32
  ) throws(LMDBError) -> OpaquePointer? {
    var size = AddressSpace.mapSize(limit: options.sizeLimit, used: 0)
    while true {
      var handle: OpaquePointer?
      try check(mdb_env_create(&handle), "opening")
      mdb_env_set_maxdbs(handle, MDB_dbi(options.databases.count))
      mdb_env_set_maxreaders(handle, UInt32(options.readerSlots))
      mdb_env_set_mapsize(handle, size)
      let code = mdb_env_open(handle, directory.path, flags, 0o600)
      if code == MDB_SUCCESS { return handle }
      mdb_env_close(handle)
      // Valgrind refuses a large map with EINVAL.
      guard (code == ENOMEM || code == EINVAL) && size > 1 << 20 else {
        throw LMDBError(code: code, doing: "opening")
      }
      size /= 2
    }
  }

  /// Opens the named databases and ends the transaction.
  static func open(
    _ names: [String], in transaction: OpaquePointer?, creating: Bool
  ) throws(LMDBError) -> [MDB_dbi] {
    var databases = [MDB_dbi](repeating: 0, count: names.count)
    for (index, name) in names.enumerated() {
      let code = mdb_dbi_open(
        transaction, name, creating ? UInt32(MDB_CREATE) : 0, &databases[index])
      guard code == MDB_SUCCESS else {
        mdb_txn_abort(transaction)
        throw code == MDB_NOTFOUND
          ? .foreign("it is another program's LMDB database")
          : LMDBError(code: code, doing: "opening")
      }
      mdb_set_compare(transaction, databases[index], larder_compare_keys)
    }
    try check(mdb_txn_commit(transaction), "opening")
    return databases
  }

  /// A process that still has an earlier data file open keeps the lock table at that file's commit.
  private static func checkLockTable(of handle: OpaquePointer?, through map: MemoryMap)
    throws(LMDBError)
  {
    let transaction = try map.beginRead()
    defer { map.abort(transaction) }
    guard mdb_txn_id(transaction) == handle.lastCommit else { throw .lockFileOfAnotherDataFile }
  }

  /// Refuses a further opener in this process, who has reached the same directory.
  func checkCanBeShared(through other: Directory, options: Environment.Options) throws(LMDBError) {
    if !options.onlyReads, let unlockedReader {
      throw .system(unlockedReader.refusal, doing: "opening for writing")
    }
    guard dataFile.look(at: other.path(of: Directory.dataFile)) == .same else { throw .replaced }
  }

  /// A killed reader pins old pages and makes the file grow. The write lock must be held.
  func clearDeadReadersNowAndThen() {
    let now = ContinuousClock.now
    guard now - lastReaderCheck > .milliseconds(500) else { return }
    lastReaderCheck = now
    mdb_reader_check(handle, nil)
  }

  /// The code of a failed write, with the cause of one that was cut short.
  func explained(_ code: Int32) -> Int32 {
    // It is `EIO` in LMDB 0.9, and `MDB_SHORT_WRITE` in 1.0.
    code == EIO || code == -30772 ? ResourceLimits.causeOfShortWrite(to: dataDescriptor) : code
  }

  /// The directory should be locked.
  func close() {
    // A child that is being spawned has a copy of the descriptor, so closing would not unlock.
    flock(dataDescriptor, LOCK_UN)
    lockFile?.close()
    map.close()
  }
}

extension OpaquePointer? {
  /// The newest commit in the data file of this `MDB_env`. The caller holds its map.
  var lastCommit: Int {
    var information = MDB_envinfo()
    mdb_env_info(self, &information)
    return information.me_last_txnid
  }
}
