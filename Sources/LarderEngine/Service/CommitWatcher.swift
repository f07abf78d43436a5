import Dispatch
import LarderPlatform

/// Wakes the tasks that wait for a commit: at once for this engine's, and by polling for any other.
final class CommitWatcher: Sendable {
  private struct State {
    var waiters: [Int: (snapshotID: Int, continuation: CheckedContinuation<Void, Never>)] = [:]
    var nextTicket: Int = 0
    var isPolling: Bool = false
  }

  private let state: Locked<State> = Locked(State())

  /// Returns when the store is past this snapshot, closed or replaced, or the task is cancelled.
  func wait(past snapshotID: Int, in engine: Engine) async {
    let ticket = state.withLock { state in
      state.nextTicket += 1
      return state.nextTicket
    }
    await withTaskCancellationHandler {
      await withCheckedContinuation { continuation in
        let startsPolling = state.withLock { state in
          state.waiters[ticket] = (snapshotID, continuation)
          defer { state.isPolling = true }
          return !state.isPolling
        }
        if Task.isCancelled { wake(ticket) }
        check(engine)
        if startsPolling { poll(engine) }
      }
    } onCancel: {
      wake(ticket)
    }
  }

  /// Wakes those whose snapshot is not the newest.
  func check(_ engine: Engine) {
    guard state.withLock({ !$0.waiters.isEmpty }) else { return }
    var newest: Int?
    // A failure wakes everyone, and each then meets it in a read of its own.
    if (try? engine.storage.isReplaced) == false {
      newest = try? engine.read(\.storage.snapshotID)
    }
    let woken = state.withLock { state in
      let woken = state.waiters.filter { $0.value.snapshotID < newest ?? .max }
      for ticket in woken.keys { state.waiters[ticket] = nil }
      return woken
    }
    for waiter in woken.values { waiter.continuation.resume() }
  }

  private func wake(_ ticket: Int) {
    state.withLock { $0.waiters.removeValue(forKey: ticket) }?.continuation.resume()
  }

  private func poll(_ engine: Engine) {
    DispatchQueue.global().asyncAfter(deadline: .now() + .milliseconds(Engine.pollMilliseconds)) {
      [self, weak engine] in
      guard let engine else { return }
      check(engine)
      let goesOn = state.withLock { state in
        state.isPolling = !state.waiters.isEmpty
        return state.isPolling
      }
      if goesOn { poll(engine) }
    }
  }
}

extension Engine {
  /// How often a waiting reader looks for another process's commits.
  package static var pollMilliseconds: Int { 25 }

  /// Returns when there may be a newer snapshot than this one.
  package func waitForCommit(after snapshotID: Int) async throws {
    await watcher.wait(past: snapshotID, in: self)
    try Task.checkCancellation()
    try checkIsInPlace()
  }

  /// A reader that waits on a store which has been moved away would wait for ever.
  package func checkIsInPlace() throws {
    guard try storage.isReplaced else { return }
    throw StoreError(
      .changesLost, "\(path) has been removed or replaced, as by restoring a backup",
      advice: "Open it again, and start over from a new snapshot.")
  }
}
