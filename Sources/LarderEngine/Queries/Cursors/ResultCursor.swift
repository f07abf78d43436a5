import LarderJSON
import LarderPlatform

/// One run of a query, which gives its results in order and does no more work than those need.
///
///     candidates -> matches -> ties sorted -> unsaved merged in -> offset and limit
///
/// A result is valid until the transaction writes. The caller closes the cursor before that.
package final class ResultCursor {
  private let run: QueryRun
  private let unsaved: UnsavedMatches?
  private var matches: MatchCursor
  /// Made when the first match comes that is not in order already.
  private var sorter: TieSorter?
  /// Whether the candidates come in no useful order.
  private var sortsAll: Bool
  /// The last stored match that has left the sorter, after which another way would go on.
  private var lastStored: StoredDocument?
  /// The next stored match, while unsaved ones go before it.
  private var heldBack: StoredDocument?
  private var hasStoredEnded: Bool = false
  private var toSkip: Int
  private var toGive: Int
  /// What a way that gave way had done.
  private var earlierSteps: [QueryStep] = []

  init(_ run: QueryRun, choice: PathChoice) throws {
    self.run = run
    (toSkip, toGive) = (run.query.offset, run.query.limit ?? .max)
    unsaved =
      run.query.unsaved == nil
      ? nil : try UnsavedMatches(of: run.query, in: run.collection, reader: run.reader)
    let candidates = Self.ordering(choice.cursor, for: run)
    sortsAll = candidates.traits.order == .unrelated && !run.query.ignoresOrder
    matches = try MatchCursor(candidates, rivals: choice.rivals, for: run, after: run.query.after)
  }

  /// Nil after the last result.
  package func next() throws -> StoredDocument? {
    while toGive > 0, let document = try unsaved.map(nextMerged) ?? nextStored() {
      guard toSkip > 0 else {
        toGive &-= 1
        return document
      }
      toSkip -= 1
    }
    return nil
  }

  package func close() { matches.close() }

  /// What each step has done so far.
  var steps: [QueryStep] {
    let given = (run.query.limit ?? .max) - toGive
    return earlierSteps + presentSteps
      + (unsaved.map { [QueryStep(name: "unsaved", rows: $0.count)] } ?? [])
      + (run.query.offset > 0 ? [QueryStep(name: "offset", rows: run.query.offset - toSkip)] : [])
      + [QueryStep(name: "results", rows: given)]
  }

  private var presentSteps: [QueryStep] {
    [
      QueryStep(name: matches.candidates.name, rows: matches.candidateCount),
      QueryStep(name: "filter", rows: matches.matchCount),
    ]
      + (sorter.map { [QueryStep(name: sortsAll ? "sort" : "sort ties", rows: $0.sortedCount)] }
        ?? [])
      + (matches.race.map { [QueryStep(name: "count of \($0.name)", rows: $0.steps)] } ?? [])
  }

  private func nextMerged(with unsaved: UnsavedMatches) throws -> StoredDocument? {
    let stored = try heldBack.take() ?? (hasStoredEnded ? nil : nextStored())
    hasStoredEnded = stored == nil
    guard let first = try unsaved.next(before: stored) else { return stored }
    heldBack = stored
    return first
  }

  private func nextStored() throws -> StoredDocument? {
    guard let document = try nextInOrder() ?? giveWay() else { return nil }
    lastStored = document
    return document
  }

  private func nextInOrder() throws -> StoredDocument? {
    if let sorter { return try sorter.next(of: matches) }
    guard let document = try matches.next() else { return nil }
    guard sortsAll || (matches.tie != nil && !run.query.ignoresOrder) else { return document }
    return try startSorting(at: document)
  }

  private func startSorting(at first: StoredDocument) throws -> StoredDocument? {
    let sorter = TieSorter(for: run.query)
    self.sorter = sorter
    try sorter.gather(from: first, tie: sortsAll ? nil : matches.tie, of: matches)
    return try sorter.next(of: matches)
  }

  /// If a rival has proved shorter, goes on with that from where the results have got to.
  private func giveWay() throws -> StoredDocument? {
    guard let winner = matches.winner else { return nil }
    earlierSteps = presentSteps + [QueryStep(name: "gave way to \(winner.name)", rows: nil)]
    let candidates = Self.ordering(winner, for: run)
    let finished = matches
    finished.close()
    (sorter, sortsAll) = (nil, candidates.traits.order == .unrelated)
    matches = try MatchCursor(
      candidates, rivals: [], for: run, after: lastStored.map(run.query.position) ?? run.query.after
    )
    return try nextInOrder()
  }

  /// With no sort, results go by key, and keys can be sorted without their documents.
  private static func ordering(_ cursor: any CandidateCursor, for run: QueryRun)
    -> any CandidateCursor
  {
    run.query.sort.isEmpty && !run.query.ignoresOrder && cursor.traits.order == .unrelated
      ? KeySortingCursor(cursor) : cursor
  }
}

/// One step of a query that has been run.
package struct QueryStep: Equatable, CustomStringConvertible {
  package let name: String
  /// How many entries or documents it passed on; nil for an event.
  package let rows: Int?

  package var description: String { name + (rows.map { ": \($0)" } ?? "") }
}
