import LarderJSON
import LarderPlatform

/// The test that some related document matches a query of its own.
///
/// It can be answered from either side. `matches` goes from one document to those related to it, and
/// a `JoinCursor` comes from the inner query's results. `PathChoice` picks whichever is less work.
package final class Join: Subquery {
  /// The most verdicts that are remembered.
  private static var mostRemembered: Int { 1 << 20 }

  /// About how many index entries can be counted in the time that it takes to test one document.
  private static var entriesForOneDocument: Int { 24 }

  private let hop: Hop
  private let inner: DocumentQuery
  private let acceptsAny: Bool
  private let row: QueryRow
  private let evaluator: Evaluator = Evaluator()
  /// Many documents can share a related one. Without this, each level of joins would multiply the work.
  @exclusivity(unchecked) private var verdicts: [DocumentKey: Bool] = [:]

  /// Every stored document that may match, once an index has shown them to be few.
  private var possible: Set<DocumentKey>?
  private var readCount: Int = 0
  /// The count of documents read at which to try listing those again.
  private var nextSearch: Int = 16

  /// `fallback` judges a related document whose field is not of the expected type.
  package init(
    _ hop: Hop, where condition: Condition = .all([]),
    fallback: ((StoredDocument) throws -> Bool)? = nil
  ) {
    var inner = DocumentQuery(condition)
    (inner.fallback, inner.ignoresOrder) = (fallback, true)
    (self.hop, self.inner, acceptsAny) = (hop, inner, condition.conjuncts.isEmpty)
    row = QueryRow(in: hop.source, reader: hop.reader)
  }

  package func matches(_ document: StoredDocument) throws -> Bool {
    var isFound = false
    try hop.forEachTarget(of: row.read(document)) { related in
      isFound = try acceptsAny || passes(related)
      return !isFound
    }
    return isFound
  }

  package func cursor(covering conjunct: Int, in reader: DocumentReader) throws -> (
    any CandidateCursor
  )? {
    try JoinCursor(hop, inner: inner, covering: conjunct, in: reader)
  }

  /// Tries to list the inner query's candidates, for about as much work as reading documents has taken so far.
  private func findPossible() throws {
    let mostSteps = Self.entriesForOneDocument * max(readCount, 48)
    let ways = try hop.reader.ways(for: QueryRun(inner, in: hop.target, reader: hop.reader))
      .compactMap { $0.traits.isNarrow ? $0 as? EntryCursor : nil }
    // One value is likely to have fewer entries than a range does.
    for cursor in ways.filter(\.traits.isInKeyOrder) + ways.filter({ !$0.traits.isInKeyOrder }) {
      if let keys = try cursor.keys(fewerThan: mostSteps) {
        possible = Set(keys)
        return
      }
    }
  }

  private func passes(_ related: QueryRow) throws -> Bool {
    if possible?.contains(related.key) == false && !related.isUnsaved { return false }
    if let known = verdicts[related.key] { return known }
    readCount &+= 1
    if possible == nil && readCount == nextSearch {
      nextSearch = max(4 * nextSearch, 192)
      try findPossible()
    }
    evaluator.read(try related.document())
    let verdict = try evaluator.matches(inner.condition, fallback: inner.fallback)
    if verdicts.count == Self.mostRemembered { verdicts.removeAll(keepingCapacity: true) }
    verdicts[related.key] = verdict
    return verdict
  }
}
