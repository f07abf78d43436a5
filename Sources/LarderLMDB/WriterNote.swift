import LarderPlatform

/// Says which process has the write lock and since when, to anyone who has the lock file open.
///
/// The note is a shared record lock far beyond the end of the file, where LMDB never looks. It starts
/// at the time in milliseconds, and its length is the process's id. So no file changes, and the
/// kernel removes the note of a process that is killed. It excludes nobody.
struct WriterNote: Sendable {
  /// Above every process id, since LMDB locks the byte at each.
  private static var origin: off_t { 1 << 40 }

  /// Of the lock file.
  let descriptor: Int32

  /// Call once LMDB has given this process the write lock.
  func post() { set(F_RDLCK, from: Self.now, length: off_t(getpid())) }

  func remove() { set(F_UNLCK, from: Self.origin, length: 0) }

  /// The process that has posted one, which may be this one, and how long ago.
  func read() -> (process: Int32, age: Duration)? {
    var probe = flock()
    (probe.l_type, probe.l_start) = (Int16(F_WRLCK), Self.origin)
    guard fcntl(descriptor, F_GETLK, &probe) == 0, probe.l_type != F_UNLCK,
      probe.l_start >= Self.origin, let process = Int32(exactly: probe.l_len)
    else { return nil }
    return (process, .milliseconds(max(0, Self.now - probe.l_start)))
  }

  /// The monotonic clock is the same for every process.
  private static var now: off_t {
    var time = timespec()
    clock_gettime(CLOCK_MONOTONIC, &time)
    return origin + off_t(time.tv_sec) * 1000 + off_t(time.tv_nsec / 1_000_000)
  }

  private func set(_ type: Int32, from start: off_t, length: off_t) {
    var lock = flock()
    (lock.l_type, lock.l_start, lock.l_len) = (Int16(type), start, length)
    _ = fcntl(descriptor, setDescriptorLock, &lock)
  }
}
