import Dispatch
import LarderPlatform

/// Runs async writes on a thread of its own, and lets those that wait together share one commit.
///
/// That thread may wait for the lock for ever. Cancelling, timing out and closing do not need it.
package final class WriteQueue: Sendable {
  private typealias Work = WriteBacklog.Work

  private struct State {
    var backlog: WriteBacklog
    /// The writes that have started, and have yet to be answered.
    var running: Int = 0
    var isDraining: Bool = false
    var isTiming: Bool = false
    var isClosed: Bool = false
    /// What to call when no write is waiting or running.
    var onIdle: [@Sendable () -> Void] = []
  }

  /// A group takes no more writes after this long. That bounds the first one's wait, and leaves a
  /// later one nearly all of LMDB's room for changed pages, which a child shares with its parent.
  private static var longestGroup: Duration { .milliseconds(10) }
  private static let timers: DispatchQueue = DispatchQueue(label: "larder.timeouts")

  private let engine: Engine
  private let capacity: Int
  private let thread: DispatchQueue = DispatchQueue(label: "larder.writer")
  /// For writes that have reserved the lock, which the other thread may be waiting for.
  private let reservedThread: DispatchQueue = DispatchQueue(label: "larder.reserved-writer")
  private let threadMark: DispatchSpecificKey<Bool> = DispatchSpecificKey()
  private let state: Locked<State>

  package init(for engine: Engine, capacity: Int) {
    self.engine = engine
    self.capacity = capacity
    state = Locked(State(backlog: WriteBacklog(at: engine.gate)))
    for thread in [thread, reservedThread] { thread.setSpecific(key: threadMark, value: true) }
  }

  package var waitingCount: Int { state.withLock { $0.backlog.count } }

  /// Runs `body` at most once. The closure that it returns is called after the commit, on the same
  /// thread, and gives the result.
  package func write<Result: Sendable>(
    _ body: @escaping @Sendable (DocumentWriter) throws -> () -> Result
  ) async throws -> Result {
    let (job, reservation) = (WriteBacklog.Job(), engine.gate.currentReservation)
    return try await withTaskCancellationHandler {
      try await withCheckedThrowingContinuation { continuation in
        let work = Work(
          run: { writer in
            let result = try body(writer)
            return { continuation.resume(returning: result()) }
          }, fail: { continuation.resume(throwing: $0) })
        do { try add(job, work, under: reservation) } catch { work.fail(error) }
      }
    } onCancel: {
      state.withLock { state in
        job.isCancelled = true
        return state.backlog.take(job)
      }?.fail(CancellationError())
      didAnswer()
    }
  }

  /// Refuses new writes, and runs `finish` when the waiting ones have ended.
  ///
  /// It waits for that, unless it is called from inside a write, which they are waiting for.
  package func close(then finish: @escaping @Sendable () -> Void) {
    // Releasing a write's closure can run a `deinit` on the queue's own thread.
    let isInsideWrite =
      DispatchQueue.getSpecific(key: threadMark) == true
      || (try? engine.storage.isWritingOnThisThread) == true
    let isIdle = Monitor(false)
    state.withLock { state in
      state.isClosed = true
      state.onIdle.append { isInsideWrite ? finish() : isIdle.update { $0 = true } }
    }
    didAnswer()
    guard !isInsideWrite else { return }
    isIdle.wait(for: { $0 }, then: { _ in })
    finish()
  }

  private func add(_ job: WriteBacklog.Job, _ work: Work, under reservation: Reservation?) throws {
    try state.withLock { state in
      guard !job.isCancelled else { throw CancellationError() }
      guard !state.isClosed else { throw engine.closedError }
      if let reservation {
        state.running += 1
        return reservedThread.async { self.commit(work, under: reservation) }
      }
      guard state.backlog.count < capacity else {
        throw StoreError(
          .busy, "\(capacity) writes to \(engine.path) are waiting already",
          advice: "Try again later, write several models at once, or raise maximumQueuedWrites.")
      }
      state.backlog.add(job, work)
      if !state.isTiming && engine.gate.timeout != nil { setTimer(&state) }
      guard !state.isDraining else { return }
      state.isDraining = true
      thread.async { while self.hasMore() { self.commitGroup() } }
    }
  }

  /// One timer serves all, since deadlines come in the order of arrival.
  private func setTimer(_ state: inout State) {
    let deadline = state.backlog.nextDeadline
    state.isTiming = deadline != nil
    guard let deadline else { return }
    Self.timers.asyncAfter(deadline: .after(deadline - .now)) { [weak self] in self?.timeOut() }
  }

  private func timeOut() {
    let overdue = state.withLock { state in
      defer { setTimer(&state) }
      return state.backlog.takeOverdue()
    }
    guard !overdue.isEmpty else { return }
    let error = engine.gate.timeoutError
    engine.tally.update { $0.failedWrites += overdue.count }
    for work in overdue { work.fail(error) }
    didAnswer()
  }

  /// Counts off writes that had started, and lets a close go on if none is left.
  private func didAnswer(started: Int = 0) {
    let closers: [@Sendable () -> Void] = state.withLock { state in
      state.running -= started
      guard state.running == 0 && state.backlog.count == 0 else { return [] }
      defer { state.onIdle = [] }
      return state.onIdle
    }
    for closer in closers { closer() }
  }

  private func hasMore() -> Bool {
    state.withLock { state in
      state.isDraining = state.backlog.count > 0
      return state.isDraining
    }
  }

  private func next() -> Work? {
    state.withLock { state in
      guard let work = state.backlog.takeOldest() else { return nil }
      state.running += 1
      return work
    }
  }

  private func commit(_ work: Work, under reservation: Reservation) {
    do {
      try Reservation.current.withValue(reservation) { try engine.writing(work.run) }()
    } catch {
      work.fail(error)
    }
    didAnswer(started: 1)
  }

  private func commitGroup() {
    var group = WriteGroup()
    do {
      // A write has started only when the lock is held, and until then it can be cancelled.
      try engine.commit(for: .queue) { transaction in
        let deadline = ContinuousClock.now + Self.longestGroup
        var isFirst = true
        try group.run(in: transaction, of: engine) {
          defer { isFirst = false }
          return isFirst || ContinuousClock.now < deadline ? next() : nil
        }
        return group.changed
      }
    } catch {
      group.fail(with: error, orElse: next)
    }
    group.answer(countingIn: engine.tally)
    didAnswer(started: group.count)
  }
}
