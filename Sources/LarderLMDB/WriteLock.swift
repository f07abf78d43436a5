import LarderPlatform
import Synchronization

/// Lets one thread of the process write at a time, before LMDB's own lock is asked.
///
/// Some LMDB versions have a race between writers of one process, and all of them deadlock when a
/// thread begins a second write.
///
/// Invariant: `mutex` is initialised for as long as the lock lives.
final class WriteLock: @unchecked Sendable {
  private let mutex: UnsafeMutablePointer<pthread_mutex_t> = .allocate(capacity: 1)

  private let holder: Atomic<UInt> = Atomic(0)

  init() {
    var attributes = pthread_mutexattr_t()
    pthread_mutexattr_init(&attributes)
    pthread_mutexattr_settype(&attributes, Int32(PTHREAD_MUTEX_ERRORCHECK))
    pthread_mutex_init(mutex, &attributes)
    pthread_mutexattr_destroy(&attributes)
  }

  deinit {
    pthread_mutex_destroy(mutex)
    mutex.deallocate()
  }

  var isHeldByThisThread: Bool { holder.load(ordering: .relaxed) == Self.thisThread }

  private static var thisThread: UInt {
    withUnsafeBytes(of: pthread_self()) { $0.load(as: UInt.self) }
  }

  func whileHeld(_ body: () throws -> Void) throws {
    guard pthread_mutex_lock(mutex) == 0 else { throw LMDBError.nestedWrite }
    holder.store(Self.thisThread, ordering: .relaxed)
    defer {
      holder.store(0, ordering: .relaxed)
      pthread_mutex_unlock(mutex)
    }
    try body()
  }
}
