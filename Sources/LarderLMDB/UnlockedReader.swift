#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// The right to read an environment whose lock file this user cannot write.
///
/// Such a reader has no slot in LMDB's table, so a writer would reuse the pages under it. It is
/// therefore never open at the same time as an ordinary user. Both check with the directory locked,
/// and while their process has no other descriptor of the lock file.
final class UnlockedReader: Sendable {
  /// The `errno` that writing would meet.
  let refusal: Int32
  private let lockFile: Int32?

  /// With no lock file to share, only a lock on the data file keeps writers out.
  var needsDataFileAlone: Bool { lockFile == nil }

  init(of directory: Directory, refusal: Int32) throws(LMDBError) {
    self.refusal = refusal
    lockFile = directory.openForReading(Directory.lockFile)
    guard let lockFile else { return }
    // Every ordinary user holds a record lock on the first byte.
    var probe = flock()
    (probe.l_type, probe.l_len) = (Int16(F_WRLCK), 1)
    try checkSystem(fcntl(lockFile, F_GETLK, &probe), "looking for other users")
    guard probe.l_type == F_UNLCK else { throw .sharedWithoutLocks }
    try checkSystem(flock(lockFile, LOCK_SH), "locking \(Directory.lockFile)")
  }

  deinit {
    if let lockFile { close(lockFile) }
  }

  static func refuseAny(of directory: Directory) throws(LMDBError) {
    guard let lockFile = directory.openForReading(Directory.lockFile) else { return }
    defer { close(lockFile) }
    // A child that is being spawned has a copy of the descriptor, so closing would not unlock.
    defer { flock(lockFile, LOCK_UN) }
    guard flock(lockFile, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK else {
      throw .sharedWithoutLocks
    }
  }
}
