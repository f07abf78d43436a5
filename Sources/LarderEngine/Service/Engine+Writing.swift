extension Engine {
  /// Who answers for a commit's wait for the lock.
  enum Waiter {
    /// The gate reports the wait, and ends it at the timeout.
    case caller
    /// The write queue does so for each of its writes, and its thread waits as long as it takes.
    case queue
  }

  /// Runs `body` as the only writer, checks its links, and commits durably; or leaves nothing.
  package func write(_ body: (DocumentWriter) throws -> Void) throws {
    do {
      try commit(for: .caller) { try run(body, in: $0) }
      tally.update { $0.writes += 1 }
    } catch {
      tally.update { $0.failedWrites += 1 }
      throw error
    }
  }

  /// Runs `body` as `write` does, and returns what it does.
  @inline(__always)
  package func writing<Result>(_ body: (DocumentWriter) throws -> Result) throws -> Result {
    var result: Result?
    try write { result = try body($0) }
    guard let result else { preconditionFailure("A write either runs its closure or throws.") }
    return result
  }

  /// One durable transaction, which may hold several writes. `body` returns what they have changed.
  func commit(for waiter: Waiter, _ body: (any StorageTransaction) throws -> Region) throws {
    let storage = try storage
    guard !isReadOnly else {
      throw StoreError(.readOnly, "\(path) cannot be changed, because it was opened read-only")
    }
    let asked = tally.beginLockWait()
    var began: ContinuousClock.Instant?
    var (ran, announced): (ContinuousClock.Instant, Int?) = (asked, nil)
    func run(in transaction: any StorageTransaction) throws {
      began = tally.endLockWait(since: asked)
      let region = try body(transaction)
      // A commit that changes nothing leaves its number to the next, which may be another's.
      if region != .nothing {
        announced = transaction.snapshotID
        watcher.willCommit(transaction.snapshotID, changing: region)
      }
      ran = .now
    }
    defer { watcher.nudge(self) }
    do {
      switch waiter {
      case .caller: try gate.write(to: storage, run)
      case .queue: try WriteGate.writeDirectly(to: storage, run)
      }
    } catch {
      if began == nil { tally.endLockWait(since: asked) }
      if let announced { watcher.didFailToCommit(announced) }
      throw error
    }
    tally.update {
      $0.commits += 1
      $0.writeTime += ran - (began ?? asked)
      $0.commitTime += .now - ran
    }
  }

  /// Sets the size limit for every process, unless it is that already.
  package func setSizeLimit(_ bytes: Int) throws {
    let limit = max(bytes, SizeLimit.minimum)
    let old = try read { try SizeLimit.recorded(in: $0.storage) }
    guard old != limit else { return }
    // A store that is full must have room for this write.
    let room =
      try limit > max(old ?? .max, storage.usage().fileSize + SizeLimit.minimum) ? limit : .max
    try gate.write(to: storage, sizeLimit: room) { try SizeLimit.record(limit, in: $0) }
    try storage.prepare(forSizeLimit: limit)
  }
}
