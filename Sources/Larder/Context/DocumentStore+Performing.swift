import LarderPlatform

extension DocumentStore {
  /// Runs a unit of work in a new context and saves it, starting again if anything that it read
  /// has changed meanwhile.
  ///
  /// `body` may run several times, so it should do nothing but read and change models. It blocks the
  /// thread while it waits; in async code, use the `await` form.
  ///
  /// - Throws: `conflict` after `attempts` tries, or what `body` throws from reads that still hold.
  @discardableResult
  public func perform<Result>(attempts: Int = 50, _ body: (ModelContext) throws -> Result) throws
    -> Result
  {
    var retry = Retry(attempts: attempts)
    while true {
      let context = retry.context(for: self)
      do {
        let result = try body(context)
        try context.save()
        return result
      } catch {
        usleep(UInt32(try retry.pause(after: error, in: context)))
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
      let context = retry.context(for: self)
      do {
        let result = try await body(context)
        try await context.save()
        return result
      } catch {
        try await Task.sleep(for: .microseconds(retry.pause(after: error, in: context)))
      }
    }
  }
}

private struct Retry {
  let attempts: Int
  private var failures: Int = 0

  init(attempts: Int) {
    self.attempts = attempts
  }

  func context(for store: DocumentStore) -> ModelContext {
    let context = ModelContext(store)
    context.checksReads = true
    return context
  }

  /// The microseconds to wait: random, and up to twice as long each time. Throws if it is no use.
  mutating func pause(after error: any Error, in context: ModelContext) throws -> Int {
    failures += 1
    // An object that the body brought in must not carry this attempt's edits into the next.
    defer { context.rollback() }
    // Reads come from several snapshots, so an error may only show that two did not fit together.
    guard failures < attempts, StoreError.Code.conflict ~= error || context.hasStaleReads else {
      throw error
    }
    return Int.random(in: 0...500 << min(failures, 9))
  }
}
