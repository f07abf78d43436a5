import LarderEngine

/// Says which documents may be among a search's hits.
///
/// It is asked only about a document whose score is good enough, and reads that to test it. Once it has
/// refused many, it looks for an index that can list the few that might pass.
final class HitFilter {
  /// About how many of an index's entries cost as much as reading and testing one document.
  private static var entriesForOneTest: Int { 16 }

  let collection: DocumentCollection
  let transaction: DocumentTransaction
  /// Whether every document passes.
  let passesAll: Bool
  /// Those that pass are among these; nil if that is not known.
  private(set) var candidates: Set<DocumentKey>?
  private var query: DocumentQuery
  /// Whether the transaction has a context's pending documents, whose links may lead nowhere yet.
  private let isOfPending: Bool
  private let hasCondition: Bool
  private let evaluator: Evaluator = Evaluator()
  private var refusals: Int = 0

  /// The query's sort, limit and offset do not count.
  init(
    _ given: DocumentQuery, in collection: DocumentCollection, _ transaction: DocumentTransaction,
    isOfPending: Bool = false
  ) {
    self.isOfPending = isOfPending
    (query, self.collection, self.transaction) = (given, collection, transaction)
    (query.sort, query.limit, query.offset, query.ignoresOrder) = ([], nil, 0, true)
    hasCondition = !query.condition.conjuncts.isEmpty
    passesAll = !hasCondition && !collection.expires && query.hidden.isEmpty
  }

  /// Has an index list the candidates, if one can within this many steps.
  func listCandidates(within steps: Int) throws {
    guard hasCondition && candidates == nil else { return }
    candidates = try transaction.candidateKeys(of: query, in: collection, within: steps)
  }

  func passes(at key: DocumentKey) throws -> Bool {
    guard !query.hidden.contains(key), candidates?.contains(key) != false else { return false }
    guard hasCondition || collection.expires,
      try !passes(transaction.indexedDocument(at: key, in: collection))
    else { return true }
    refusals += 1
    if refusals >= 32 && refusals.nonzeroBitCount == 1 {
      try listCandidates(within: refusals * Self.entriesForOneTest)
    }
    return false
  }

  /// Ranks a context's pending documents, which are indexed as stored ones are. `rank` gets a filter for them.
  func rankPending(by index: IndexDefinition, _ rank: (HitFilter) throws -> [ScoredKey]) throws
    -> [ScoredKey]
  {
    var own = query
    (own.hidden, own.unsaved) = (HiddenKeys(), nil)
    return try query.unsaved?.withSearchable(by: index, like: transaction) {
      try rank(HitFilter(own, in: collection, $0, isOfPending: true))
    } ?? []
  }

  /// Lends a hit's document, which may be a pending one.
  func withDocument(at key: DocumentKey, _ body: (StoredDocument) throws -> Void) throws {
    guard let json = query.unsaved?.json(at: key) else {
      return try body(transaction.indexedDocument(at: key, in: collection))
    }
    try json.withView { try body(StoredDocument(key: key, json: $0, revision: 0)) }
  }

  private func passes(_ document: StoredDocument) throws -> Bool {
    guard !transaction.isExpired(document, in: collection) else { return false }
    evaluator.read(
      isOfPending ? StoredDocument(key: document.key, json: document.json, revision: 0) : document)
    return try evaluator.matches(query.condition, fallback: query.fallback)
  }
}
