import Dispatch
import LarderPlatform

/// Runs async writes on a thread of its own, and lets those that wait together share one commit.
///
/// The first write of a group runs in the transaction itself, so a lone one costs nothing more. Each
/// later one runs in a child transaction, and so can fail alone.
package final class WriteQueue: Sendable {
  /// Invariant: `work` is taken once, under the queue's lock, by whoever will end the write.
  private final class Job: @unchecked Sendable {
    var work: Work?
    var isCancelled: Bool = false
  }

  private struct Work: Sendable {
    /// Returns what to call once the write is on disk.
    let run: @Sendable (DocumentWriter) throws -> () -> Void
    let fail: @Sendable (any Error) -> Void
  }

  private struct State {
    var jobs: ArraySlice<Job> = []
    /// The jobs that have not been cancelled.
    var waiting: Int = 0
    var isDraining: Bool = false
    var isClosed: Bool = false
  }

  /// A group takes no more writes after this long. That bounds the first one's wait, and leaves a
  /// later one nearly all of LMDB's room for changed pages, which a child shares with its parent.
  private static var longestGroup: Duration { .milliseconds(10) }

  private let engine: Engine
  private let capacity: Int
  private let thread: DispatchQueue = DispatchQueue(label: "larder.writer")
  private let threadMark: DispatchSpecificKey<Bool> = DispatchSpecificKey()
  private let state: Locked<State> = Locked(State())

  package init(for engine: Engine, capacity: Int) {
    self.engine = engine
    self.capacity = capacity
    thread.setSpecific(key: threadMark, value: true)
  }

  package var waitingCount: Int { state.withLock { $0.waiting } }

  /// Runs `body` at most once. The closure that it returns is called after the commit, on the same
  /// thread, and gives the result.
  package func write<Result: Sendable>(
    _ body: @escaping @Sendable (DocumentWriter) throws -> () -> Result
  ) async throws -> Result {
    let job = Job()
    return try await withTaskCancellationHandler {
      try await withCheckedThrowingContinuation { continuation in
        let work = Work(
          run: { writer in
            let result = try body(writer)
            return { continuation.resume(returning: result()) }
          }, fail: { continuation.resume(throwing: $0) })
        do { try add(job, work) } catch { work.fail(error) }
      }
    } onCancel: {
      state.withLock { state in
        job.isCancelled = true
        if job.work != nil { state.waiting -= 1 }
        return job.work.take()
      }?.fail(CancellationError())
    }
  }

  /// Refuses new writes, and runs `finish` when the waiting ones have ended.
  ///
  /// It waits for that, unless it is called from inside a write, which they are waiting for.
  package func close(then finish: @escaping @Sendable () -> Void) {
    state.withLock { $0.isClosed = true }
    // Releasing a write's closure can run a `deinit` on the queue's own thread.
    let isInsideWrite =
      DispatchQueue.getSpecific(key: threadMark) == true
      || (try? engine.storage.isWritingOnThisThread) == true
    if isInsideWrite { thread.async(execute: finish) } else { thread.sync(execute: finish) }
  }

  private func add(_ job: Job, _ work: Work) throws {
    try state.withLock { state in
      guard !job.isCancelled else { throw CancellationError() }
      guard !state.isClosed else { throw engine.closedError }
      guard state.waiting < capacity else {
        throw StoreError(
          .busy, "\(capacity) writes to \(engine.path) are waiting already",
          advice: "Try again later, write several models at once, or raise maximumQueuedWrites.")
      }
      // Cancelled jobs must not pile up behind a writer that holds the lock for long.
      if state.jobs.count > 2 * state.waiting + 1024 { state.jobs.removeAll { $0.work == nil } }
      job.work = work
      state.jobs.append(job)
      state.waiting += 1
      guard !state.isDraining else { return }
      state.isDraining = true
      thread.async { while self.hasMore() { self.commitGroup() } }
    }
  }

  private func hasMore() -> Bool {
    state.withLock { state in
      state.isDraining = state.waiting > 0
      if !state.isDraining { state.jobs = [] }
      return state.isDraining
    }
  }

  private func next() -> Work? {
    state.withLock { state in
      while let job = state.jobs.popFirst() {
        guard let work = job.work.take() else { continue }
        state.waiting -= 1
        return work
      }
      return nil
    }
  }

  private func commitGroup() {
    var started: [Work] = []
    var endings: [() -> Void] = []
    var failures = 0
    do {
      // A write has started only when the lock is held, and until then it can be cancelled.
      try engine.commit { transaction in
        let deadline = ContinuousClock.now + Self.longestGroup
        while started.isEmpty || ContinuousClock.now < deadline, let work = next() {
          var ending = {}
          started.append(work)
          if started.count == 1 {
            try engine.run({ ending = try work.run($0) }, in: transaction)
          } else {
            do {
              try transaction.child { try engine.run({ ending = try work.run($0) }, in: $0) }
            } catch {
              // It may have seen the writes before it, so its error holds only if they commit.
              ending = { work.fail(error) }
              failures += 1
            }
          }
          endings.append(ending)
        }
      }
    } catch {
      if started.isEmpty, let work = next() { started = [work] }
      failures = started.count
      endings = started.map { work in { work.fail(error) } }
    }
    engine.tally.update {
      $0.writes += started.count - failures
      $0.failedWrites += failures
    }
    for ending in endings { ending() }
  }
}
