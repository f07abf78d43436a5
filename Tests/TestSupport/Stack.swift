import Foundation
import Synchronization

/// Runs `body` on a thread of its own. A task on Apple's platforms has 512 KiB of stack.
public func onStack(kibibytes: Int = 512, _ body: @escaping @Sendable () throws -> Void) throws {
  let ended = DispatchSemaphore(value: 0)
  let failure = Mutex<(any Error)?>(nil)
  let thread = Thread {
    do { try body() } catch { failure.withLock { $0 = error } }
    ended.signal()
  }
  thread.stackSize = kibibytes << 10
  thread.start()
  ended.wait()
  if let error = failure.withLock({ $0 }) { throw error }
}
