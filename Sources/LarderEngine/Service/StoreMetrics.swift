import LarderPlatform

/// What one open store has done since it was opened. Subtract two readings to get a rate.
public struct StoreMetrics: Hashable, Sendable {
  /// Read transactions, those of contexts and of Larder itself included.
  public package(set) var reads: Int = 0
  /// Writes and saves that were committed.
  public package(set) var writes: Int = 0
  /// Writes and saves that threw, and so left nothing.
  public package(set) var failedWrites: Int = 0
  /// Durable commits. Async writes that wait together share one.
  public package(set) var commits: Int = 0
  /// Async writes that are waiting now.
  public package(set) var queuedWrites: Int = 0
  /// Expired documents that sweeps have deleted.
  public package(set) var sweptDocuments: Int = 0
  /// The time that commits waited for other writers.
  public package(set) var lockWaitTime: Duration = .zero
  /// The time that committed writes spent in their closures and checks.
  public package(set) var writeTime: Duration = .zero
  /// The time that commits spent writing and syncing the file.
  public package(set) var commitTime: Duration = .zero
}

/// The running totals behind `StoreMetrics`.
final class Tally: Sendable {
  fileprivate let totals: Locked<StoreMetrics> = Locked(StoreMetrics())

  func update(_ change: (inout StoreMetrics) -> Void) { totals.withLock(change) }
}

extension Engine {
  package var metrics: StoreMetrics {
    var metrics = tally.totals.withLock { $0 }
    metrics.reads = readCount
    return metrics
  }
}
