import Foundation

/// Runs blocking work on a thread of its own, so that it does not hold up the tasks of other tests.
public func onThread<Result: Sendable>(_ body: @escaping @Sendable () throws -> Result) async throws
  -> Result
{
  try await withCheckedThrowingContinuation { continuation in
    Thread.detachNewThread { continuation.resume(with: Swift.Result(catching: body)) }
  }
}

/// Runs `body` on so many real threads, which overlap however few cores there are.
public func onThreads(_ count: Int, _ body: @escaping @Sendable (Int) throws -> Void) async throws {
  try await withThrowingTaskGroup { group in
    for number in 0..<count { group.addTask { try await onThread { try body(number) } } }
    try await group.waitForAll()
  }
}
