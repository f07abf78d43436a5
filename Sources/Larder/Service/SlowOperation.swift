/// A query, a read transaction or a wait for the write lock that passed the store's `slowThreshold`.
public struct SlowOperation: Sendable, CustomStringConvertible {
  /// What was slow.
  @nonexhaustive
  public enum Kind: Sendable {
    /// A query, which has ended.
    case query
    /// A read transaction, which has ended.
    case read
    /// A write that is still waiting for the write lock.
    case lockWait
  }

  /// What was slow.
  public let kind: Kind
  /// How long it took, or has waited so far.
  public let duration: Duration
  /// The collection of a query; nil for any other kind.
  public let collection: String?
  /// How a query was answered, as `explain` says it; nil for any other kind.
  public let plan: String?
  private let holder: LockHolder?

  /// The id of the process that a write is waiting for, if that is known.
  public var lockHolder: Int32? { holder?.process }

  /// One line for a log. It holds no value from a query or a document.
  public var description: String {
    let time = "\(Int(duration / .milliseconds(1))) ms"
    return switch kind {
    case .query: "a query of \(collection ?? "") took \(time) (\(plan ?? "no plan"))"
    case .read: "a read transaction was open for \(time)"
    case .lockWait:
      "a write has waited \(time) for the write lock"
        + (holder.map { ", which has been held by \($0)" } ?? "")
    }
  }

  init(duration: Duration, collection: String?, plan: String?) {
    (kind, holder) = (collection == nil ? .read : .query, nil)
    (self.duration, self.collection, self.plan) = (duration, collection, plan)
  }

  init(waiting duration: Duration, for holder: LockHolder?) {
    (kind, collection, plan) = (.lockWait, nil, nil)
    (self.duration, self.holder) = (duration, holder)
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
