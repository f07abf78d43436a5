import Dispatch

/// Deletes expired documents in the background, for as long as it lives.
package final class Sweeper: Sendable {
  private let engine: Engine
  private let nanoseconds: Int
  private let onError: @Sendable (any Error) -> Void
  private let thread: DispatchQueue = DispatchQueue(label: "larder.sweeper", qos: .utility)

  package init(
    for engine: Engine, every interval: Duration, onError: @escaping @Sendable (any Error) -> Void
  ) {
    self.engine = engine
    self.onError = onError
    nanoseconds = Int(min(max(interval, .milliseconds(1)), .seconds(86_400)) / .nanoseconds(1))
    schedule(after: nanoseconds, hasFailed: false)
  }

  private func schedule(after delay: Int, hasFailed: Bool) {
    thread.asyncAfter(deadline: .now() + .nanoseconds(delay)) { [weak self] in
      guard let self else { return }
      do {
        // The short pause between batches lets other writers have the lock.
        schedule(after: try engine.sweepOnce() > 0 ? 1_000_000 : nanoseconds, hasFailed: false)
      } catch {
        guard !engine.isClosed else { return }
        // One report is enough until a sweep has worked again.
        if !hasFailed { onError(error) }
        schedule(after: nanoseconds, hasFailed: true)
      }
    }
  }
}

extension Engine {
  /// How many expired documents one write deletes, so that other writers never wait long.
  package static var sweepBatch: Int { 256 }

  /// Deletes one batch of each collection's expired documents, and returns how many those were.
  package func sweepOnce() throws -> Int {
    let names = try read { transaction in
      try transaction.layout.collections.filter {
        try transaction.countExpired(in: $0, upTo: 1) > 0
      }.map(\.name)
    }
    var (total, refusal): (Int, StoreError?) = (0, nil)
    for name in names {
      do {
        let count = try writing { writer in
          try writer.layout.collection(named: name).map {
            try writer.sweep($0, limit: Self.sweepBatch)
          } ?? 0
        }
        tally.update { $0.sweptDocuments += count }
        total += count
      } catch let error as StoreError where [.damaged, .unsupportedFormat].contains(error.code) {
        // One collection that cannot be swept must not keep the others from it.
        refusal = error
      }
    }
    if total == 0, let refusal { throw refusal }
    return total
  }
}
