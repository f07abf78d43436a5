import LarderPlatform

/// The write lock, taken by the gate's thread and kept for someone else's write.
///
/// A wait for LMDB's lock cannot be interrupted, and the thread that takes it must give it back. So
/// the gate's thread begins and ends the transaction, and lends it out between. The owner is then
/// free to stop waiting, or to suspend while it has the lock, and a lease bounds how long that can
/// hold up others.
///
///     waiting -> held -> lent -> returned -> settled -> waiting again, or ended
package final class Reservation: Sendable {
  /// The reservation that this task's writes use.
  package static let current: TaskLocal<Reservation?> = TaskLocal(wrappedValue: nil)

  private enum Phase {
    case waiting
    /// Invariant: the gate's thread leaves the transaction alone until it has been returned.
    case held(any StorageTransaction)
    case lent
    /// With the result of the borrower's closure.
    case returned(Result<Void, any Error>)
    /// With the result of the commit.
    case settled(Result<Void, any Error>)
    case ended(Ending)

    var isWaiting: Bool { if case .waiting = self { true } else { false } }
    var isReturned: Bool { if case .returned = self { true } else { false } }
    var isSettled: Bool { if case .settled = self { true } else { false } }
    var isHeld: Bool { if case .held = self { true } else { false } }
    var isLent: Bool { if case .lent = self { true } else { false } }
    var ending: Ending? { if case .ended(let ending) = self { ending } else { nil } }
  }

  enum Ending {
    case released
    /// The lease ran out.
    case lapsed
    case failed(any Error)
  }

  private struct State {
    var phase: Phase = .waiting
    /// Whether to take the lock again after the next write.
    var renews: Bool = true
    var waiter: CheckedContinuation<Void, Never>?
  }

  private struct Unused: Error {}

  let gate: WriteGate
  /// Nil for the one that the store has.
  let sizeLimit: Int?
  private let lease: Duration
  private let state: Monitor<State> = Monitor(State())

  init(at gate: WriteGate, lease: Duration, sizeLimit: Int?) {
    self.sizeLimit = sizeLimit
    self.gate = gate
    self.lease = lease
  }

  var ending: Ending? { state.update { $0.phase.ending } }

  /// Whether the lease ran out before the owner was done.
  package var hasLapsed: Bool { if case .lapsed = ending { true } else { false } }

  /// Says that the next write is the last, so that the lock need not be taken again after it.
  package func expectLastWrite() { state.update { $0.renews = false } }

  /// Gives up the lock, or the place in line. A write that is under way goes on.
  package func release() {
    change { state in
      state.renews = false
      if state.phase.isWaiting || state.phase.isHeld { state.phase = .ended(.released) }
    }
  }

  /// Ends it with an error, if it has yet to get the lock.
  func fail(with error: any Error) {
    change { if $0.phase.isWaiting { $0.phase = .ended(.failed(error)) } }
  }

  /// Returns false if the deadline passes before it has the lock or has ended.
  func waitForLock(until deadline: ContinuousClock.Instant?) -> Bool {
    state.wait(until: deadline, for: { !$0.phase.isWaiting }, then: { !$0.phase.isWaiting })
  }

  /// Returns when it has the lock or has ended. Cancellation ends it.
  func waitForLock() async {
    await withTaskCancellationHandler {
      await withCheckedContinuation { continuation in change { $0.waiter = continuation } }
    } onCancel: {
      fail(with: CancellationError())
    }
  }

  /// Runs `body` on this thread in the reserved transaction, and has it committed.
  ///
  /// - Returns: False, with `body` not run, if it has ended or the deadline has passed.
  func borrow(
    until deadline: ContinuousClock.Instant?, _ body: (any StorageTransaction) throws -> Void
  ) throws -> Bool {
    let transaction: (any StorageTransaction)? = state.wait(until: deadline) {
      $0.phase.isHeld || $0.phase.ending != nil
    } then: { state in
      guard case .held(let transaction) = state.phase else { return nil }
      state.phase = .lent
      return transaction
    }
    guard let transaction else { return false }
    transaction.moveToThisThread()
    let result = Result { try body(transaction) }
    state.update { $0.phase = .returned(result) }
    let outcome: Result<Void, any Error> = state.wait(for: \.phase.isSettled) { state in
      guard case .settled(let outcome) = state.phase else {
        preconditionFailure("Only the borrower ends a loan that is settled.")
      }
      state.phase = state.renews ? .waiting : .ended(.released)
      return outcome
    }
    try outcome.get()
    return true
  }

  /// The gate's side: takes the lock through `write` and lends it, until the reservation ends.
  func keep(by write: ((any StorageTransaction) throws -> Void) throws -> Void) {
    var expiry: ContinuousClock.Instant?
    while state.wait(for: { !$0.phase.isSettled }, then: { $0.phase.isWaiting }) {
      let outcome = Result {
        try write { transaction in
          let deadline = expiry ?? .now + lease
          expiry = deadline
          try lend(transaction, until: deadline)
        }
      }
      if case .failure(let error) = outcome { fail(with: error) }
      let renews = state.update { state in
        if state.phase.isReturned { state.phase = .settled(outcome) }
        return state.renews
      }
      guard renews else { return }
    }
  }

  private func lend(_ transaction: any StorageTransaction, until deadline: ContinuousClock.Instant)
    throws
  {
    change { if $0.phase.isWaiting { $0.phase = .held(transaction) } }
    state.wait(until: deadline) {
      $0.phase.isReturned || $0.phase.ending != nil
    } then: { state in
      if state.phase.isHeld { state.phase = .ended(.lapsed) }
    }
    guard case .returned(let result) = state.wait(for: { !$0.phase.isLent }, then: { $0.phase })
    else { throw Unused() }
    try result.get()
  }

  /// Changes the state, and resumes a task that need wait no longer.
  private func change(_ body: (inout State) -> Void) {
    state.update { state in
      body(&state)
      return state.phase.isWaiting ? nil : state.waiter.take()
    }?.resume()
  }
}
