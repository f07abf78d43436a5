import LarderJSON
import LarderPlatform

/// A reader of documents that also answers queries.
package class DocumentTransaction: DocumentReader {
  package final let kinds: IndexKinds
  private let plans: PlanCache
  /// One that a query has finished with, and the next can use.
  final var spareEvaluator: Evaluator?
  private var spareFewResults: FewResults?

  /// No other transaction may use `plans` at the same time.
  init(
    _ storage: any StorageTransaction, layout: Layout, clock: StoreClock, kinds: IndexKinds,
    plans: PlanCache
  ) {
    self.kinds = kinds
    self.plans = plans
    super.init(storage, layout: layout, clock: clock)
  }

  /// How many shapes of query have been planned for this transaction and those whose plans it has.
  package final var plansMade: Int { plans.plansMade }

  /// A cursor over a query's results. The caller closes it before the transaction writes or ends.
  package final func results(of query: DocumentQuery, in collection: DocumentCollection) throws
    -> ResultCursor
  {
    let run = QueryRun(query, in: collection, reader: self)
    return try ResultCursor(run, choice: choosePath(for: run))
  }

  /// Visits a query's results in order until `body` returns false. `body` may read, but not write.
  @inline(__always)
  package final func forEach(
    _ query: DocumentQuery, in collection: DocumentCollection,
    _ body: (StoredDocument) throws -> Bool
  ) throws {
    guard !query.isEverything || collection.expires else { return try scan(collection, body) }
    if query.isOneTest && fixedSnapshotID != nil,
      try lookUp(query.condition, limit: query.limit ?? .max, in: collection, body)
    {
      return
    }
    guard try !forEachOfFew(query, in: collection, body) else { return }
    let results = try results(of: query, in: collection)
    defer { results.close() }
    while let document = try results.next(), try body(document) {}
  }

  /// The keys of a query's results, in order, for a caller that writes as it goes.
  package final func keys(matching query: DocumentQuery, in collection: DocumentCollection) throws
    -> [DocumentKey]
  {
    var keys: [DocumentKey] = []
    try forEach(query, in: collection) { document in
      keys.append(document.key)
      return true
    }
    return keys
  }

  /// Counts without reading documents wherever an index, or the collection's own count, can tell.
  package final func count(_ query: DocumentQuery, in collection: DocumentCollection) throws -> Int
  {
    var query = query
    query.ignoresOrder = query.after == nil
    if query.ignoresOrder { query.sort = [] }
    let run = QueryRun(query, in: collection, reader: self, isCounting: true)
    let choice = try choosePath(for: run)
    if query.after == nil && choice.cursor.traits.covered.count == run.conjuncts.count,
      let count = try EntryCount(query: query, collection: collection, reader: self).count(
        with: choice.cursor)
    {
      return count
    }
    let results = try ResultCursor(run, choice: choice)
    defer { results.close() }
    var count = 0
    while try results.next() != nil { count += 1 }
    return count
  }

  /// Keys among which are those of all the query's stored matches, found without reading a document.
  ///
  /// Nil if no index gives them within this many steps.
  package func candidateKeys(
    of query: DocumentQuery, in collection: DocumentCollection, within steps: Int
  ) throws -> Set<DocumentKey>? {
    let narrow = try ways(for: QueryRun(query, in: collection, reader: self)).filter(
      \.traits.isNarrow)
    guard let cursor = try PathChoice.narrowest(of: narrow, upTo: steps),
      try cursor.size(upTo: steps) < steps
    else { return nil }
    defer { cursor.close() }
    try cursor.start(.reading(after: nil, confirming: false))
    var keys: Set<DocumentKey> = []
    while let candidate = try cursor.next() {
      if candidate.evidence != .notACandidate { keys.insert(candidate.key) }
    }
    return keys
  }

  /// How the query would be answered: `scan`, `id` or `index year`, perhaps with `, then sort`.
  ///
  /// Of several indexes that are read together, it names the narrowest.
  package final func explain(_ query: DocumentQuery, in collection: DocumentCollection) throws
    -> String
  {
    let choice = try choosePath(for: QueryRun(query, in: collection, reader: self))
    var cursor = try choice.likelyCursor(
      wanted: query.wantedCount ?? .max, total: count(of: collection))
    let isSorted = query.sort.isEmpty || cursor.traits.order != .unrelated
    if let parts = (cursor as? IntersectionCursor)?.parts {
      cursor = try PathChoice.narrowest(of: parts, upTo: .max) ?? cursor
    }
    return cursor.name + (isSorted ? "" : ", then sort")
  }

  /// Runs the query, and says what each step did.
  package final func analyze(_ query: DocumentQuery, in collection: DocumentCollection) throws
    -> [QueryStep]
  {
    let results = try results(of: query, in: collection)
    defer { results.close() }
    while try results.next() != nil {}
    return results.steps
  }

  /// Answers one test by an index's short cut, as each step of a walk over links is; false if there is none.
  private func lookUp(
    _ test: Condition, limit: Int, in collection: DocumentCollection,
    _ body: (StoredDocument) throws -> Bool
  ) throws -> Bool {
    let plan = plans.plan(for: CollectionOfOne(test), sort: [], in: collection)
    guard !plan.indexes.isEmpty else { return false }
    var (documents, wanted) = (try DocumentFinder(in: self), limit)
    defer { documents.close() }
    return try plan.indexes.contains { index in
      try index.forEachKey(passing: test, in: self) { key in
        let document = try documents.document(at: key, in: collection)
        guard !isExpired(document, in: collection) else { return true }
        wanted &-= 1
        return try body(document) && wanted > 0
      }
    }
  }

  /// Answers a query from the few documents that have one id in a link; false if it is not such a query.
  final func forEachOfFew(
    _ query: DocumentQuery, in collection: DocumentCollection,
    unlessIndexHas columns: [any QueryColumn] = [],
    _ body: (StoredDocument) throws -> Bool
  ) throws -> Bool {
    guard !collection.links.isEmpty, fixedSnapshotID != nil, query.hidden.isEmpty,
      query.after == nil,
      !query.distrustsIndexes, query.offset >= 0, query.limit ?? 1 > 0
    else { return false }
    let conjuncts = query.condition.conjuncts
    guard let (index, test) = plans.plan(for: conjuncts, sort: query.sort, in: collection).linkTest,
      columns.isEmpty
        || columns.contains(where: { $0.sourceFields.map(index.index.has) != true })
    else { return false }
    let few = spareFewResults.take() ?? FewResults()
    defer { spareFewResults = few }
    guard
      try few.find(
        for: query, conjuncts: conjuncts, by: index, test: test, in: collection, reader: self)
    else { return false }
    try few.forEach(of: query, body)
    return true
  }

  /// Of ways that are otherwise as good, it takes an index that has the `preferred` fields.
  final func choosePath(for run: QueryRun, preferring preferred: [Field] = []) throws -> PathChoice
  {
    try DocumentQuery.check(limit: run.query.limit, offset: run.query.offset)
    return try PathChoice(
      among: ways(for: run, preferring: preferred), conjuncts: run.conjuncts.count,
      needsOrder: !run.query.ignoresOrder, hasLimit: run.query.wantedCount != nil
    ) { try count(of: run.collection) }
  }

  /// The cursors that can answer a query.
  final func ways(for run: QueryRun, preferring preferred: [Field] = []) throws
    -> [any CandidateCursor]
  {
    try flushIndexes()
    let ways = try plans.plan(for: run.conjuncts, sort: run.query.sort, in: run.collection)
      .bind(run.conjuncts, in: self, preferring: preferred)
    if !run.query.hidden.isEmpty {
      for way in ways { way.mayLeaveOut(run.query.hidden) }
    }
    return ways
  }
}
