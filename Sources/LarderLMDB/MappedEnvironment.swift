import CLMDB

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// The one `MDB_env` that this process has for a directory.
///
/// Invariant: the map is never resized and the databases are never closed, so `handle` is safe to
/// use from any thread until `close()`, which the registry calls after its last user has gone.
final class MappedEnvironment: @unchecked Sendable {
  let directory: Directory
  let handle: OpaquePointer?
  let databases: [MDB_dbi]
  let dataDescriptor: Int32
  let writeLock: WriteLock = WriteLock()
  /// Set if this process cannot write the files, and so reads without LMDB's locks.
  let unlockedReader: UnlockedReader?
  /// Guarded by `writeLock`.
  private var lastReaderCheck: ContinuousClock.Instant = .now

  /// The directory must be locked.
  init(directory: Directory, options: Environment.Options) throws(LMDBError) {
    ResourceLimits.surviveFileSizeLimit()
    if let size = try directory.size(of: Directory.dataFile) {
      try directory.checkDataFile(size: size)
    } else if try directory.size(of: Directory.lockFile) != nil {
      // The lock file is only ever made after the data file.
      throw .damaged("\(Directory.dataFile) is missing")
    } else if options.createsIfMissing {
      try directory.createDataFile(databases: options.databases)
    } else {
      throw .noEnvironment
    }
    var flags = MDB_NOTLS | (options.syncs ? 0 : MDB_NOSYNC)
    if let refusal = directory.writeRefusal {
      guard options.onlyReads else { throw .system(refusal, doing: "opening for writing") }
      unlockedReader = try UnlockedReader(of: directory, refusal: refusal)
      flags |= MDB_RDONLY | MDB_NOLOCK
    } else {
      unlockedReader = nil
      try UnlockedReader.refuseAny(of: directory)
      try directory.createLockFile(readerSlots: options.readerSlots)
    }
    let handle = try Self.map(directory, options: options, flags: UInt32(flags))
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
      let problems = try handle.pageProblems(in: descriptor) { check in
        let trees = check.namedTrees()

        guard let name = options.databases.first, let tree = trees[name] else { return }
        check.check(tree, named: name)
      }
      if let problem = problems.first {
        throw .damaged(problem + ", or it is another program's LMDB database")
      }
      databases = try Self.open(options.databases, in: handle, creating: false)
    } catch {
      mdb_env_close(handle)
      throw error
    }
    self.directory = directory
    self.handle = handle
    dataDescriptor = descriptor
  }

  /// Reserves the address space once, halving it until it fits.
  private static func map(
    _ directory: Directory, options: Environment.Options, flags: UInt32
  ) throws(LMDBError) -> OpaquePointer? {
    // Under a limit, the rest of the program needs its share.
    var size = min(options.mapSize, (ResourceLimits.addressSpace ?? .max) / 4) & ~0xFFFF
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

  static func open(
    _ names: [String], in handle: OpaquePointer?, creating: Bool
  ) throws(LMDBError) -> [MDB_dbi] {
    var transaction: OpaquePointer?
    try check(
      mdb_txn_begin(handle, nil, creating ? 0 : UInt32(MDB_RDONLY), &transaction), "opening")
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
    }
    try check(mdb_txn_commit(transaction), "opening")
    return databases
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
    code == EIO ? ResourceLimits.causeOfShortWrite(to: dataDescriptor) : code
  }

  func close() {
    var isClosed = false
    try? directory.whileLocked {
      mdb_env_close(handle)
      isClosed = true
    }
    if !isClosed { mdb_env_close(handle) }
  }
}
