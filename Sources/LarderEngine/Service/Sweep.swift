/// Deletes a store's expired documents a batch at a time, at a pace that keeps up with the writers.
///
/// Batches are small, so that no writer waits long. But writers that add more between two batches
/// than one takes would leave it ever further behind. So each document that is added while it is
/// behind puts it two in debt, and each batch pays off an eighth of the debt as well. With a steady
/// 10,000 between batches, those grow to about 20,000 until it has caught up.
package struct Sweep: Sendable {
  private struct Backlog {
    /// The documents that the sweep could reach, as its last batch left them.
    var documents: Int
    var debt: Int
  }

  /// How many expired documents a batch takes when there is no debt.
  private static var usualExpired: Int { 256 }
  /// How many documents it then deletes or changes in all.
  private static var usualWork: Int { 4096 }

  /// By name, the collections that their last batches did not finish.
  private var backlogs: [String: Backlog] = [:]

  package init() {}

  package var isBehind: Bool { !backlogs.isEmpty }

  /// Runs one batch for each collection that needs it, and returns how many expired documents went.
  @discardableResult
  package mutating func step(in engine: Engine) throws -> Int {
    let names = try engine.read { transaction in
      try transaction.layout.collections.filter {
        try transaction.countExpired(in: $0, upTo: 1) > 0
      }.map(\.name)
    }
    let earlier = backlogs
    backlogs = [:]
    var (total, refusal): (Int, StoreError?) = (0, nil)
    for name in names {
      do {
        let (count, backlog) = try engine.writing { writer in
          // The store may have been closed during the wait for the lock.
          guard !engine.isClosed else { throw engine.closedError }
          return try Self.runBatch(of: name, after: earlier[name], with: writer)
        }
        engine.tally.update { $0.sweptDocuments += count }
        backlogs[name] = backlog
        total += count
      } catch let error as StoreError where [.damaged, .unsupportedFormat].contains(error.code) {
        // One collection that cannot be swept must not keep the others from it.
        refusal = error
      }
    }
    if total == 0, !isBehind, let refusal { throw refusal }
    return total
  }

  private static func runBatch(of name: String, after last: Backlog?, with writer: DocumentWriter)
    throws -> (count: Int, backlog: Backlog?)
  {
    guard let collection = writer.layout.collection(named: name) else { return (0, nil) }
    // Counts show what every process has added.
    let reached = SweepBatch.collections(reachedFrom: collection, in: writer.layout)
    func documents() throws -> Int { try reached.reduce(0) { try $0 + writer.count(of: $1) } }
    let debt = try last.map { try $0.debt + 2 * max(0, documents() - $0.documents) } ?? 0
    let payment = debt / 8
    let batch = try SweepBatch(
      of: collection, expired: usualExpired + payment, work: usualWork + payment, in: writer)
    try writer.carryOut(batch)
    let backlog = batch.isFull ? Backlog(documents: try documents(), debt: debt - payment) : nil
    // A part of a cascade can lead back to its start, so only the store can say what has gone.
    let gone = try batch.expiredKeys.count { try writer.document(at: $0, in: collection) == nil }
    return (gone, backlog)
  }
}

extension Engine {
  /// Deletes every expired document, and returns how many they were.
  package func sweep() throws -> Int {
    var (sweep, total) = (Sweep(), 0)
    repeat { total += try sweep.step(in: self) } while sweep.isBehind
    // A step reports a collection that cannot be swept only when it has nothing else to do.
    return total == 0 ? 0 : try total + sweep.step(in: self)
  }
}
