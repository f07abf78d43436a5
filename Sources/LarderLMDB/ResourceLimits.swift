#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// What the process's limits mean for an environment.
enum ResourceLimits {
  /// Nil if there is no limit.
  static var fileSize: Int? { limit { getrlimit(.init(RLIMIT_FSIZE.number), &$0) } }
  static var addressSpace: Int? { limit { getrlimit(.init(RLIMIT_AS.number), &$0) } }

  /// A write past the file size limit kills a process that has not said otherwise. With the signal
  /// ignored, it fails with `EFBIG`.
  static func surviveFileSizeLimit() {
    guard fileSize != nil else { return }
    var before = sigaction()
    // The handler comes first in the structure, and the default one is zero.
    guard sigaction(SIGXFSZ, nil, &before) == 0,
      withUnsafeBytes(of: before, { $0.load(as: Int.self) }) == 0
    else { return }
    signal(SIGXFSZ, SIG_IGN)
  }

  /// LMDB reports a write that was cut short as `EIO`. This finds the cause, if it is lack of room.
  static func causeOfShortWrite(to descriptor: Int32) -> Int32 {
    var (file, volume) = (stat(), statvfs())
    if let fileSize, fstat(descriptor, &file) == 0, file.st_size >= fileSize { return EFBIG }
    let isFull =
      fstatvfs(descriptor, &volume) == 0
      && UInt64(volume.f_bavail) * UInt64(volume.f_frsize) < 1 << 20
    return isFull ? ENOSPC : EIO
  }

  private static func limit(_ read: (inout rlimit) -> Int32) -> Int? {
    var limit = rlimit()
    return read(&limit) == 0 && limit.rlim_cur < Int.max ? Int(limit.rlim_cur) : nil
  }
}

// Glibc declares the names of limits as an enum, and Darwin as plain numbers.
#if canImport(Glibc)
  extension __rlimit_resource {
    fileprivate var number: Int32 { Int32(rawValue) }
  }
#else
  extension Int32 {
    fileprivate var number: Int32 { self }
  }
#endif
