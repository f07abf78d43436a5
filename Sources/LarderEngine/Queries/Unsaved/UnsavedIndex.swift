import LarderJSON

/// Unsaved documents laid out in memory as stored ones are on disk, so that the same plans and searches serve both.
///
/// A document that an index refuses is left out of that index, and is for the save to report.
final class UnsavedIndex: DocumentTransaction {
  /// An index of another kind than the ordered one.
  private struct SearchIndex {
    let kind: any IndexKind
    var refused: Set<DocumentKey> = []
  }

  private let collection: DocumentCollection
  private var documentCount: Int = 0
  private var seal: Seal = Seal()
  /// The documents that have no entry in any ordered index, because one has refused them.
  private var unplaced: Set<DocumentKey> = []
  private var searchIndexes: [SearchIndex] = []
  private let readers: (old: FieldReader, new: FieldReader) = (FieldReader(), FieldReader())

  /// It keeps up the collection's ordered indexes, and those that are `searched`.
  init(
    of collection: DocumentCollection, searched: [IndexDefinition], like reader: DocumentTransaction
  ) throws {
    self.collection = collection
    let kinds = IndexKinds()
    super.init(
      MemoryTables(), layout: reader.layout, clock: reader.clock, kinds: kinds,
      plans: PlanCache(kinds: kinds))
    for index in searched {
      guard let kind = try reader.kinds[index.rule]?.init(index, of: collection) else { continue }
      try kind.build(in: self)
      searchIndexes.append(SearchIndex(kind: kind))
    }
  }

  override func count(of collection: DocumentCollection) -> Int { documentCount }

  override func candidateKeys(
    of query: DocumentQuery, in collection: DocumentCollection, within steps: Int
  ) throws -> Set<DocumentKey>? {
    try super.candidateKeys(of: query.loosened, in: collection, within: steps)?.union(unplaced)
  }

  /// Makes the document at `key` this one, or with nil none.
  func store(_ json: [UInt8]?, at key: DocumentKey) throws {
    let old = try document(at: key, in: collection).map { readers.old.read($0.json) }
    try (json ?? []).withView { text in
      let mutation = Mutation(
        collection: collection, key: key, old: old, new: json.map { _ in readers.new.read(text) })
      try updateOrderedIndexes(with: mutation)
      for position in searchIndexes.indices { try update(&searchIndexes[position], with: mutation) }
      try collection.withStorageKey(key) { storageKey in
        guard json != nil else { return try storage.delete(storageKey, in: .documents) }
        _ = try seal.put(text, for: storageKey, in: .documents, of: storage)
      }
    }
    documentCount += (json == nil ? 0 : 1) - (old == nil ? 0 : 1)
  }

  func countUnexpired() throws -> Int {
    try documentCount - countExpired(in: collection)
      - unplaced.count { try isExpired(indexedDocument(at: $0, in: collection), in: collection) }
  }

  /// Drops the documents that have expired, as the sweeper does stored ones, so that no query passes over them again.
  func sweep() throws {
    forgetWhatWasRead()
    var expired: [DocumentKey] = []
    try forEachExpired(in: collection) { key in
      expired.append(key)
      return true
    }
    for key in expired { try store(nil, at: key) }
  }

  /// Makes it ready to be read.
  func finishStoring() throws {
    for index in searchIndexes { try index.kind.flush(in: self) }
    didMove(to: storage.snapshotID)
  }

  /// Visits documents among which are all the query's matches, until `body` returns false.
  ///
  /// `body` is told whether they come in the order that the query asks for.
  func forEachCandidate(
    for query: DocumentQuery, _ body: (StoredDocument, _ isInOrder: Bool) throws -> Bool
  ) throws {
    for key in unplaced { _ = try body(indexedDocument(at: key, in: collection), false) }
    var own = query.loosened
    let canSort = query.sort.allSatisfy { $0.field != nil }
    if canSort { (own.sort, own.after) = (query.sort, query.after) }
    // A limit that never bites has the planner read in order, and so lets `body` stop early.
    own.limit = canSort && query.wantedCount != nil ? .max : nil
    if query.ignoresOrder || own.limit == nil { (own.sort, own.after) = ([], nil) }
    // A join may have many stored documents to go through. It is only raced against a way that is in order.
    own.ignoresOrder = own.limit == nil || (query.ignoresOrder && own.condition.readsOnlyFields)
    try forEach(own, in: collection) { try body($0, canSort) }
  }

  private func updateOrderedIndexes(with mutation: Mutation) throws {
    var removed = KeyBatch()
    var added = KeyBatch()
    if unplaced.remove(mutation.key) == nil, let old = mutation.old {
      removed = try collection.orderedEntries(of: old, at: mutation.key)
    }
    do {
      if let new = mutation.new { added = try collection.orderedEntries(of: new, at: mutation.key) }
    } catch is StoreError {
      unplaced.insert(mutation.key)
    }
    try added.forEachDifference(from: removed) { entry, isAdded in
      guard isAdded else { return try storage.delete(entry, in: .entries) }
      try storage.put(.empty, for: entry, in: .entries, overwriting: true)
    }
  }

  private func update(_ index: inout SearchIndex, with mutation: Mutation) throws {
    let (key, kind) = (mutation.key, index.kind)
    let old = index.refused.remove(key) == nil ? mutation.old : nil
    func change(to new: FieldReader?) throws {
      guard old != nil || new != nil else { return }
      try kind.prepare(Mutation(collection: collection, key: key, old: old, new: new))
      _ = try kind.apply(in: self)
    }
    do {
      try change(to: mutation.new)
    } catch is StoreError {
      index.refused.insert(key)
      try change(to: nil)
    }
  }
}

extension DocumentQuery {
  /// A query with at least the same matches, of just the parts that can narrow them.
  fileprivate var loosened: DocumentQuery {
    let parts = condition.conjuncts.compactMap { part -> Condition? in
      if case .subquery(let subquery) = part { return .subquery(Narrowing(subquery)) }
      return part.readsOnlyFields ? part : nil
    }
    var own = DocumentQuery(.all(parts))
    (own.fallback, own.ignoresOrder) = ({ _ in true }, true)
    return own
  }
}

/// Finds candidates as a subquery does, and leaves testing them to the caller.
private final class Narrowing: Subquery {
  private let subquery: any Subquery

  init(_ subquery: any Subquery) {
    self.subquery = subquery
  }

  func matches(_ document: StoredDocument) -> Bool { true }

  func cursor(covering conjunct: Int, in reader: DocumentReader) throws -> (any CandidateCursor)? {
    try subquery.cursor(covering: conjunct, in: reader)
  }
}
