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
  /// Counters and timings for this store object, since it was opened.
  public var metrics: StoreMetrics {
    var metrics = engine.metrics
    metrics.queuedWrites = writes.waitingCount
    return metrics
  }

  /// The clock is read only if somebody listens.
  @inline(__always)
  func startTiming() -> ContinuousClock.Instant? { hearsOfSlowOperations ? .now : nil }

  @inline(__always)
  func endTiming(
    from start: ContinuousClock.Instant?, collection: String? = nil, plan: () -> String? = { nil }
  ) {
    guard let start, case let duration = ContinuousClock.now - start,
      duration >= options.slowThreshold
    else { return }
    options.onSlowOperation?(
      SlowOperation(duration: duration, collection: collection, plan: plan()))
  }
}
