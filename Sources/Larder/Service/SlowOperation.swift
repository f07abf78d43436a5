/// A query or a read transaction that took longer than the store's `slowThreshold`.
public struct SlowOperation: Sendable, CustomStringConvertible {
  /// How long it took.
  public let duration: Duration
  /// The collection of a query; nil for a read transaction.
  public let collection: String?
  /// How a query was answered, as `explain` says it; nil for a read transaction.
  public let plan: String?

  /// One line for a log. It holds no value from a query or a document.
  public var description: String {
    let time = "\(Int(duration / .milliseconds(1))) ms"
    return collection.map { "a query of \($0) took \(time) (\(plan ?? "no plan"))" }
      ?? "a read transaction was open for \(time)"
  }
}

extension DocumentStore {
  /// Runs `body`, and tells the hook if it was slow. The clock is read only if there is a hook.
  @inline(__always)
  func timing<Result>(
    collection: @autoclosure () -> String? = nil, plan: () -> String? = { nil },
    _ body: () throws -> Result
  ) rethrows -> Result {
    guard hearsOfSlowOperations else { return try body() }
    return try reportingIfSlow(collection: collection(), plan: plan, body)
  }

  @inline(never)
  private func reportingIfSlow<Result>(
    collection: String?, plan: () -> String?, _ body: () throws -> Result
  ) rethrows -> Result {
    let start = ContinuousClock.now
    defer {
      if case let duration = ContinuousClock.now - start, duration >= options.slowThreshold {
        options.onSlowOperation?(
          SlowOperation(duration: duration, collection: collection, plan: plan()))
      }
    }
    return try body()
  }
}
