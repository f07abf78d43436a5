import Foundation
import Synchronization

/// Runs `body` on a thread with 512 KiB of stack, which is what a task has on Apple's platforms.
public func onSmallStack(_ body: @escaping @Sendable () throws -> Void) throws {
  let ended = DispatchSemaphore(value: 0)
  let failure = Mutex<(any Error)?>(nil)
  let thread = Thread {
    do { try body() } catch { failure.withLock { $0 = error } }
    ended.signal()
  }
  thread.stackSize = 512 << 10
  thread.start()
  ended.wait()
  if let error = failure.withLock({ $0 }) { throw error }
}
