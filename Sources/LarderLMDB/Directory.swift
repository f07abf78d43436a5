#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// The open directory of an environment. Holding it open also keeps its inode from being reused.
final class Directory: Sendable {
  struct Identity: Hashable {
    let device: UInt64
    let inode: UInt64
  }

  static var dataFile: String { "data.mdb" }
  static var lockFile: String { "lock.mdb" }

  let path: String
  let identity: Identity
  /// The path from the root, which a change of working directory leaves true.
  private let absolutePath: String
  private let descriptor: Int32
  private let owner: (user: uid_t, group: gid_t)

  init(path: String, creating: Bool) throws(LMDBError) {
    guard !path.utf8.contains(0) else { throw .system(EINVAL, doing: "opening the directory") }
    if creating { try Self.make(path) }
    let descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
    guard descriptor != -1 else {
      if errno == ENOENT { throw .noEnvironment }
      throw errno == ENOTDIR
        ? .foreign("it is a file, and a store is a directory")
        : .system(errno, doing: "opening the directory")
    }
    var status = stat()
    fstat(descriptor, &status)
    let resolved = realpath(path, nil)
    defer { free(resolved) }
    absolutePath = resolved.map { String(cString: $0) } ?? path
    self.path = path
    self.descriptor = descriptor
    identity = Identity(device: UInt64(status.st_dev), inode: UInt64(status.st_ino))
    owner = (status.st_uid, status.st_gid)
  }

  deinit {
    close(descriptor)
  }

  func path(of file: String) -> String { path + "/" + file }

  /// Nil if there is no such file.
  func size(of file: String) throws(LMDBError) -> Int? {
    var status = stat()
    if fstatat(descriptor, file, &status, 0) == 0 { return Int(status.st_size) }
    guard errno == ENOENT else { throw .system(errno, doing: "looking for \(file)") }
    return nil
  }

  /// Whether the path still leads to this open file. It does if there is no telling.
  func holds(dataFile: Int32) -> Bool {
    var (named, open) = (stat(), stat())
    guard stat(absolutePath + "/" + Self.dataFile, &named) == 0 else { return errno != ENOENT }
    return fstat(dataFile, &open) != 0 || (named.st_dev, named.st_ino) == (open.st_dev, open.st_ino)
  }

  /// Why this user cannot write the environment's files, as an `errno`; nil if it can.
  var writeRefusal: Int32? {
    for file in [Self.dataFile, Self.lockFile] {
      if faccessat(descriptor, file, W_OK, AT_EACCESS) == 0 { continue }
      if errno == ENOENT && faccessat(descriptor, ".", W_OK, AT_EACCESS) == 0 { continue }
      return errno
    }
    return nil
  }

  /// Excludes every other process that is opening or closing the environment.
  ///
  /// An open that races the last close can otherwise reset the lock table under a live writer.
  func whileLocked<Result>(_ body: () throws -> Result) throws -> Result {
    while flock(descriptor, LOCK_EX) == -1 {
      guard errno == EINTR else { throw LMDBError.system(errno, doing: "locking the directory") }
    }
    defer { flock(descriptor, LOCK_UN) }
    return try body()
  }

  func withFile<Result>(
    _ file: String, flags: Int32, _ body: (Int32) throws(LMDBError) -> Result
  ) throws(LMDBError) -> Result {
    let opened = try checkSystem(
      openat(descriptor, file, flags | O_CLOEXEC, 0o600), "opening \(file)")
    defer { close(opened) }
    return try body(opened)
  }

  /// A file made by root must stay usable by the service that owns the directory.
  func giveToOwner(_ file: String) throws(LMDBError) {
    guard geteuid() == 0 && owner.user != 0 else { return }
    try checkSystem(
      fchownat(descriptor, file, owner.user, owner.group, AT_SYMLINK_NOFOLLOW),
      "setting the owner of \(file)")
  }

  /// Gives a finished, synced file its real name, durably.
  func publish(_ draft: String, as file: String) throws(LMDBError) {
    try giveToOwner(draft)
    try checkSystem(renameat(descriptor, draft, descriptor, file), "renaming \(draft)")
    try checkSystem(fsync(descriptor), "syncing the directory")
  }

  /// Nil if the file cannot be read. The caller closes it.
  func openForReading(_ file: String) -> Int32? {
    let opened = openat(descriptor, file, O_RDONLY | O_CLOEXEC)
    return opened == -1 ? nil : opened
  }

  func remove(_ file: String) {
    unlinkat(descriptor, file, 0)
  }

  /// Makes the directory and any missing parents, durably.
  private static func make(_ path: String) throws(LMDBError) {
    guard access(path, F_OK) == -1 && errno == ENOENT else { return }
    guard let name = path.split(separator: "/").last else { return }
    let parent = name.startIndex == path.startIndex ? "." : String(path[..<name.startIndex])
    if parent != "." { try make(parent) }
    guard mkdir(path, 0o700) == 0 || errno == EEXIST else {
      throw .system(errno, doing: "making the directory")
    }
    let opened = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
    guard opened != -1 else { return }
    defer { close(opened) }
    try checkSystem(fsync(opened), "syncing the parent directory")
  }
}
