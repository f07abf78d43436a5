import LarderPlatform

extension DocumentStore {
  /// Runs a unit of work in a new context and saves it, starting again if anything that it read
  /// has changed meanwhile.
  ///
  /// ```swift
  /// try store.perform { context in try context.get(Film.self, id: 7)?.views += 1 }
  /// ```
  ///
  /// `body` may run several times, so it should do nothing but read and change models. It blocks the
  /// thread while it waits; in async code, use the `await` form.
  ///
  /// A unit of work that has lost to another writer waits its turn for the write lock, and runs again
  /// while it has that, so it gets through however many others want the same document. It keeps
  /// the lock for at most a second.
  ///
  /// - Throws: `conflict` after `attempts` tries, or what `body` throws from reads that still hold.
  @discardableResult
  public func perform<Result>(attempts: Int = 50, _ body: (ModelContext) throws -> Result) throws
    -> Result
  {
    var retry = Retry(attempts: attempts)
    while true {
      let reservation = try retry.lease(in: engine).map { try engine.reserveLock(for: $0) }
      let context = retry.context(for: self)
      do {
        guard let reservation else { return try retry.attempt(body, in: context, under: nil) }
        defer { reservation.release() }
        return try Reservation.current.withValue(reservation) {
          try retry.attempt(body, in: context, under: reservation)
        }
      } catch {
        if needsCatchUp(after: error) { try? catchUp() }
        try retry.didFail(with: error, in: context, under: reservation)
        if retry.lease(in: engine) == nil { usleep(UInt32(retry.pause)) }
      }
    }
  }

  /// Runs a unit of work on the caller's side and saves it without blocking, starting again if
  /// anything that it read has changed meanwhile.
  @discardableResult
  public nonisolated(nonsending) func perform<Result>(
    attempts: Int = 50, _ body: (ModelContext) throws -> Result
  ) async throws -> Result {
    try await perform(attempts: attempts) { context async throws in try body(context) }
  }

  /// Runs a unit of work that suspends, and saves it, starting again if anything that it read has
  /// changed meanwhile.
  @discardableResult
  public nonisolated(nonsending) func perform<Result>(
    attempts: Int = 50, _ body: nonisolated(nonsending) (ModelContext) async throws -> Result
  ) async throws -> Result {
    var retry = Retry(attempts: attempts)
    while true {
      var reservation: Reservation?
      if let lease = retry.lease(in: engine) {
        reservation = try await engine.reserveLock(for: lease)
      }
      let context = retry.context(for: self)
      do {
        guard let reservation else { return try await retry.attempt(body, in: context, under: nil) }
        defer { reservation.release() }
        return try await Reservation.current.withValue(reservation) {
          try await retry.attempt(body, in: context, under: reservation)
        }
      } catch {
        if needsCatchUp(after: error) { try? await catchUp() }
        try retry.didFail(with: error, in: context, under: reservation)
        try Task.checkCancellation()
        if retry.lease(in: engine) == nil { try await Task.sleep(for: .microseconds(retry.pause)) }
      }
    }
  }

  /// Whether an error may come of reading a copy that was behind. A save catches up by itself.
  private func needsCatchUp(after error: any Error) -> Bool {
    engine.hasUpstream && !error.endsUnitOfWork && !(StoreError.Code.conflict ~= error)
  }
}

extension Error {
  /// After a commit that may be stored, stale reads may be its own doing, and it must not be made again.
  fileprivate var endsUnitOfWork: Bool {
    StoreError.Code.outcomeUnknown ~= self || StoreError.Code.unavailable ~= self
  }
}

/// The attempts of one unit of work, and when they should have the write lock.
private struct Retry {
  /// A slower body would hold up other writers noticeably, so it first tries more often without.
  private static var quickBody: Duration { .milliseconds(10) }
  private static var shortestLease: Duration { .milliseconds(50) }
  private static var longestLease: Duration { .seconds(1) }

  private let attempts: Int
  private var failures: Int = 0
  /// How long the body took when it last ran.
  private var bodyTime: Duration = .zero
  /// Nil once the longest has proved too short, as it does for a body that waits for another writer.
  private var nextLease: Duration? = Retry.shortestLease

  init(attempts: Int) {
    self.attempts = attempts
  }

  /// The microseconds to wait before an attempt without the lock: random, and ever longer.
  var pause: Int { Int.random(in: 0...500 << min(failures, 9)) }

  /// How long the next attempt should have the lock for; nil if it should do without.
  func lease(in engine: Engine) -> Duration? {
    guard failures > 0, bodyTime < Self.quickBody || failures >= min(3, attempts - 1),
      engine.canReserveLock
    else { return nil }
    return nextLease
  }

  func context(for store: DocumentStore) -> ModelContext {
    ModelContext(store, pinnedTo: nil, checksReads: true)
  }

  mutating func attempt<Result>(
    _ body: (ModelContext) throws -> Result, in context: ModelContext, under lock: Reservation?
  ) throws -> Result {
    let start = ContinuousClock.now
    let result = try body(context)
    bodyTime = .now - start
    lock?.expectLastWrite()
    try context.save()
    return result
  }

  nonisolated(nonsending) mutating func attempt<Result>(
    _ body: nonisolated(nonsending) (ModelContext) async throws -> Result, in context: ModelContext,
    under lock: Reservation?
  ) async throws -> Result {
    let start = ContinuousClock.now
    let result = try await body(context)
    bodyTime = .now - start
    lock?.expectLastWrite()
    try await context.save()
    return result
  }

  /// Throws if another attempt is no use.
  mutating func didFail(with error: any Error, in context: ModelContext, under lock: Reservation?)
    throws
  {
    failures += 1
    // An object that the body brought in must not carry this attempt's edits into the next.
    defer { context.rollback() }
    // Reads come from several snapshots, so an error may only show that two did not fit together.
    guard failures < attempts, !error.endsUnitOfWork,
      StoreError.Code.conflict ~= error || context.saver.hasStaleReads
    else {
      throw error
    }
    guard let lease = nextLease else { return }
    let hasLapsed = lock?.hasLapsed == true
    let wanted = max(hasLapsed ? lease * 2 : lease, Self.shortestLease + bodyTime * 2)
    nextLease = hasLapsed && lease == Self.longestLease ? nil : min(wanted, Self.longestLease)
  }
}
