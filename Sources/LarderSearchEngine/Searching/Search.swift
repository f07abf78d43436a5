import LarderEngine

extension IndexKinds {
  /// The kinds that this product adds.
  package static var search: [any IndexKind.Type] { [TextIndex.self, VectorIndex.self] }
}

/// One search of one collection: by text, by a vector, or by both. Swift and the tool both ask through it.
package struct Search {
  private let collection: DocumentCollection
  private let transaction: DocumentTransaction
  private var text: (query: TextQuery, index: TextIndex)?
  private var vector: (query: [Float], accuracy: VectorAccuracy, index: VectorIndex)?

  package init(of collection: DocumentCollection, in transaction: DocumentTransaction) {
    (self.collection, self.transaction) = (collection, transaction)
  }

  /// Ranks by text, through the index that has this rule.
  package mutating func rank(by text: String, matching: TextMatching, in rule: IndexRule) throws {
    let index = try TextIndex(definition(of: rule), of: collection)
    self.text = (try TextQuery(text, matching: matching, analyser: index.analyser), index)
  }

  /// Ranks by nearness to a vector, through the index that has this rule.
  package mutating func rank(near vector: [Float], accuracy: VectorAccuracy, in rule: IndexRule)
    throws
  {
    self.vector = (vector, accuracy, try VectorIndex(definition(of: rule), of: collection))
  }

  /// Visits the hits, best first. The query gives their filter, offset and limit, and a context's changes.
  package func forEachHit(
    of query: DocumentQuery, _ body: (StoredDocument, _ score: Double) throws -> Void
  ) throws {
    let (hits, filter) = try hits(of: query)
    for hit in hits { try filter.withDocument(at: hit.key) { try body($0, hit.score) } }
  }

  /// How many `forEachHit` would visit.
  package func hitCount(of query: DocumentQuery) throws -> Int { try hits(of: query).keys.count }

  /// Gives the strings of a document in which the text's words are.
  package func makeHighlighter() -> (StoredDocument) throws -> [MatchedText] {
    guard let (query, index) = text else { return { _ in [] } }
    return PhraseFinder(for: query.choices.flatMap { $0 }, in: index).matches
  }

  private func hits(of query: DocumentQuery) throws -> (
    keys: ArraySlice<ScoredKey>, filter: HitFilter
  ) {
    try DocumentQuery.check(limit: query.limit, offset: query.offset)
    try transaction.flushIndexes()
    let wanted = DocumentQuery.wantedCount(limit: query.limit, offset: query.offset) ?? .max
    let filter = HitFilter(query, in: collection, transaction)
    let hits = try best(max(1, wanted), passing: filter, of: query).prefix(wanted)
    return (hits.dropFirst(query.offset), filter)
  }

  private func best(_ wanted: Int, passing filter: HitFilter, of query: DocumentQuery) throws
    -> [ScoredKey]
  {
    let count = text != nil && vector != nil ? max(wanted, RankFusion.depth) : wanted
    let byText = try text.map {
      try TextRanking.best(count, for: $0.query, in: $0.index, filter: filter)
    }
    guard let vector else { return byText ?? [] }
    // A word that is excluded must not come back through the other list.
    var narrowed = query
    if let (text, index) = text, !text.excluded.isEmpty {
      let finder = PhraseFinder(for: text.excluded, in: index)
      let lacksExcluded: (StoredDocument) throws -> Bool = { try finder.matches(in: $0).isEmpty }
      narrowed.condition = .and([query.condition, .document(lacksExcluded)])
      narrowed.fallback = query.fallback.map { passes in { try passes($0) && lacksExcluded($0) } }
    }
    let byVector = try VectorRanking.best(
      count, near: vector.query, accuracy: vector.accuracy, in: vector.index,
      filter: HitFilter(narrowed, in: collection, transaction))
    return byText.map { RankFusion.best(wanted, of: [$0, byVector]) } ?? byVector
  }

  private func definition(of rule: IndexRule) throws -> IndexDefinition {
    let index = collection.indexes.first { $0.rule.isSameIndex(as: rule) }
    guard let index, !index.isStale else {
      let state = index == nil ? "is not in the store" : "has yet to be built"
      throw StoreError(
        .notFound,
        "the \(rule.kind ?? "") index on \(rule.fields.label.quoted) of \(collection.name) \(state)",
        advice: index == nil
          ? "Open the store again, for writing."
          : "Open the store for writing, or run `larder verify --repair`.",
        collection: collection.name)
    }
    return index
  }
}
