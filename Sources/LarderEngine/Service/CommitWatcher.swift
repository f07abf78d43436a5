import Dispatch
import LarderPlatform
import Synchronization

/// Wakes the tasks that wait for a change to a region: at once for this engine's commits, and by
/// polling for any other.
///
/// A writer only makes an entry in the ledger. The watcher's own thread compares that with the
/// waiters, and does so again after each one joins, so no order of events can lose a wake-up.
final class CommitWatcher: Sendable {
  /// How many tasks are woken before others get a turn to run.
  private static var wakeBatch: Int { 64 }

  let recentChanges: RecentChanges = RecentChanges()
  private let ledger: Locked<CommitLedger> = Locked(CommitLedger())
  /// A writer never takes this lock.
  private let waiters: Locked<CommitWaiters> = Locked(CommitWaiters())
  private let tickets: Atomic<Int> = Atomic(0)
  private let isCheckQueued: Atomic<Bool> = Atomic(false)
  /// True from a check that leaves anyone waiting until the next poll.
  private let isPolling: Atomic<Bool> = Atomic(false)
  private let hasWaiters: Atomic<Bool> = Atomic(false)
  private let thread: DispatchQueue = DispatchQueue(label: "larder.watcher")

  var waitingCount: Int { waiters.withLock { $0.count } }

  /// Call with the write lock held, just before a commit that is sure to make a snapshot.
  func willCommit(_ snapshotID: Int, changing region: Region) {
    ledger.withLock { $0.announce(snapshotID, changing: region) }
  }

  func didFailToCommit(_ snapshotID: Int) { ledger.withLock { $0.disown(snapshotID) } }

  /// A snapshot since which the region has not changed, up to one that exists.
  func lastChange(of region: Region, upTo snapshotID: Int) -> Int {
    ledger.withLock { ledger in
      ledger.notice(snapshotID)
      return min(ledger.lastChange(of: region), snapshotID)
    }
  }

  /// Has the waiters looked at soon, on another thread.
  func nudge(_ engine: Engine) {
    guard hasWaiters.load(ordering: .sequentiallyConsistent),
      !isCheckQueued.exchange(true, ordering: .sequentiallyConsistent)
    else { return }
    thread.async { [self, weak engine] in
      isCheckQueued.store(false, ordering: .sequentiallyConsistent)
      if let engine { check(engine) }
    }
  }

  /// Returns when the region may have changed since this snapshot, the store is closed or replaced,
  /// or the task is cancelled.
  func wait(past snapshotID: Int, in region: Region, of engine: Engine) async {
    let ticket = tickets.add(1, ordering: .relaxed).newValue
    await withTaskCancellationHandler {
      await withCheckedContinuation { continuation in
        waiters.withLock {
          $0.add(continuation, ticket: ticket, in: region, past: snapshotID)
          hasWaiters.store(true, ordering: .sequentiallyConsistent)
        }
        if Task.isCancelled { cancel(ticket, in: region) }
        nudge(engine)
      }
    } onCancel: {
      cancel(ticket, in: region)
    }
  }

  private func cancel(_ ticket: Int, in region: Region) {
    waiters.withLock { $0.remove(ticket: ticket, in: region) }?.resume()
  }

  private func check(_ engine: Engine) {
    var lastChange: (Region) -> Int = { _ in .max }
    // A failure wakes everyone, and each then meets it in a read of its own.
    if (try? engine.storage.isReplaced) == false,
      let newest = try? engine.read(\.storage.snapshotID)
    {
      let known = ledger.withLock { ledger in
        ledger.notice(newest)
        return ledger
      }
      lastChange = { min(known.lastChange(of: $0), newest) }
    }
    let (outdated, goesOn) = waiters.withLock { waiters in
      let outdated = waiters.removeOutdated(by: lastChange)
      hasWaiters.store(!waiters.isEmpty, ordering: .sequentiallyConsistent)
      return (outdated, !waiters.isEmpty)
    }
    Self.wake(outdated)
    guard goesOn, !isPolling.exchange(true, ordering: .relaxed) else { return }
    thread.asyncAfter(deadline: .now() + .milliseconds(Engine.pollMilliseconds)) {
      [self, weak engine] in
      isPolling.store(false, ordering: .relaxed)
      if let engine { check(engine) }
    }
  }

  /// Thousands of tasks that were woken together would all run before the writer's own could.
  private static func wake(_ continuations: [CommitWaiters.Continuation]) {
    for continuation in continuations.prefix(wakeBatch) { continuation.resume() }
    guard continuations.count > wakeBatch else { return }
    Task.detached {
      for (count, continuation) in continuations.dropFirst(wakeBatch).enumerated() {
        if count % wakeBatch == 0 { await Task.yield() }
        continuation.resume()
      }
    }
  }
}

extension Engine {
  /// How often a waiting reader looks for another process's commits.
  package static var pollMilliseconds: Int { 25 }

  /// How many tasks are waiting for a commit, which tests wait on.
  package var commitWaiterCount: Int { watcher.waitingCount }

  /// Returns when the region may have changed since this snapshot.
  package func waitForCommit(after snapshotID: Int, in region: Region = .everything) async throws {
    await watcher.wait(past: snapshotID, in: region, of: self)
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
