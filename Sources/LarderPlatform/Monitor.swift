/// A value behind a lock, whose changes a thread can wait for.
///
/// Invariant: `mutex` and `condition` are initialised for as long as this lives, and `value` is
/// touched only under the mutex.
package final class Monitor<Value>: @unchecked Sendable {
  private let mutex: UnsafeMutablePointer<pthread_mutex_t> = .allocate(capacity: 1)
  private let condition: UnsafeMutablePointer<pthread_cond_t> = .allocate(capacity: 1)
  private var value: Value

  package init(_ value: sending Value) {
    self.value = value
    var attributes = pthread_condattr_t()
    pthread_condattr_init(&attributes)
    #if os(Linux)
      pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC)
    #endif
    pthread_cond_init(condition, &attributes)
    pthread_condattr_destroy(&attributes)
    pthread_mutex_init(mutex, nil)
  }

  deinit {
    pthread_cond_destroy(condition)
    pthread_mutex_destroy(mutex)
    condition.deallocate()
    mutex.deallocate()
  }

  /// Runs `body` under the lock, and has every waiting thread look again.
  package func update<Result>(_ body: (inout Value) -> Result) -> Result {
    wait(for: { _ in true }, then: body)
  }

  /// Waits until `isReady` holds or the deadline has passed, and then does as `update` does.
  package func wait<Result>(
    until deadline: ContinuousClock.Instant? = nil, for isReady: (Value) -> Bool,
    then body: (inout Value) -> Result
  ) -> Result {
    pthread_mutex_lock(mutex)
    while !isReady(value) {
      let rest = deadline.map { $0 - .now } ?? .seconds(3600)
      guard rest > .zero else { break }
      sleep(atMost: min(rest, .seconds(3600)))
    }
    let result = body(&value)
    pthread_mutex_unlock(mutex)
    pthread_cond_broadcast(condition)
    return result
  }

  private func sleep(atMost duration: Duration) {
    var time = timespec()
    // Linux takes the time to wake at, and Darwin the time to sleep for.
    #if os(Linux)
      clock_gettime(CLOCK_MONOTONIC, &time)
    #endif
    let nanoseconds = time.tv_nsec + Int(duration / .nanoseconds(1))
    time.tv_sec += nanoseconds / 1_000_000_000
    time.tv_nsec = nanoseconds % 1_000_000_000
    #if os(Linux)
      pthread_cond_timedwait(condition, mutex, &time)
    #else
      pthread_cond_timedwait_relative_np(condition, mutex, &time)
    #endif
  }
}
