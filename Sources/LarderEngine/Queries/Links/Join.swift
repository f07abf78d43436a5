import LarderJSON
import LarderPlatform

/// The test that some related document matches a query of its own.
///
/// It can be answered from either side. `matches` goes from one document to those related to it, and
/// a `JoinCursor` comes from the inner query's results. `PathChoice` picks whichever is less work.
package final class Join: Subquery {
  /// The most verdicts that are remembered.
  private static var mostRemembered: Int { 1 << 20 }

  private let hop: Hop
  private let inner: DocumentQuery
  private let acceptsAny: Bool
  private let row: QueryRow
  private let evaluator: Evaluator = Evaluator()
  /// Many documents can share a related one. Without this, each level of joins would multiply the work.
  @exclusivity(unchecked) private var verdicts: [HashedKey: Bool] = [:]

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

  package func cursor(covering conjunct: Int) throws -> (any CandidateCursor)? {
    try JoinCursor(hop, inner: inner, covering: conjunct)
  }

  private func passes(_ related: QueryRow) throws -> Bool {
    if let known = verdicts[HashedKey(related.key)] { return known }
    evaluator.read(try related.document())
    let verdict = try evaluator.matches(inner.condition, fallback: inner.fallback)
    if verdicts.count == Self.mostRemembered { verdicts.removeAll(keepingCapacity: true) }
    verdicts[HashedKey(related.key)] = verdict
    return verdict
  }
}
