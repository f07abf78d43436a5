import LarderJSON

/// Unsaved documents laid out in memory as stored ones are on disk, so that the same plans serve both.
final class UnsavedIndex: DocumentTransaction {
  private let collection: DocumentCollection
  private var documentCount: Int = 0
  private var seal: Seal = Seal()

  init(of collection: DocumentCollection, like reader: DocumentTransaction) {
    self.collection = collection
    let kinds = IndexKinds()
    super.init(
      MemoryTables(), layout: reader.layout, clock: reader.clock, kinds: kinds,
      plans: PlanCache(kinds: kinds))
  }

  override func count(of collection: DocumentCollection) -> Int { documentCount }

  /// Makes the document at `key` this one, or with nil none. If it throws, nothing has changed.
  func store(_ json: [UInt8]?, at key: DocumentKey) throws {
    let old = try document(at: key, in: collection)?.json
    var removed = KeyBatch()
    var added = KeyBatch()
    if let old { try appendEntries(of: old, at: key, to: &removed) }
    try json?.withView { try appendEntries(of: $0, at: key, to: &added) }
    try added.forEachDifference(from: removed) { entry, isAdded in
      guard isAdded else { return try storage.delete(entry, in: .entries) }
      try storage.put(.empty, for: entry, in: .entries, overwriting: true)
    }
    try collection.withStorageKey(key) { storageKey in
      guard let json else { return try storage.delete(storageKey, in: .documents) }
      _ = try json.withView { try seal.put($0, for: storageKey, in: .documents, of: storage) }
    }
    documentCount += (json == nil ? 0 : 1) - (old == nil ? 0 : 1)
  }

  /// Visits the documents that pass the query's tests of their own fields, until `body` returns false.
  ///
  /// `body` is told whether they come in the order that the query asks for.
  func forEachCandidate(
    for query: DocumentQuery, _ body: (StoredDocument, _ isInOrder: Bool) throws -> Bool
  ) throws {
    didMove(to: storage.snapshotID)
    var own = DocumentQuery(.all(query.condition.conjuncts.filter(\.readsOnlyFields)))
    own.fallback = { _ in true }
    let canSort = query.sort.allSatisfy { $0.field != nil }
    if canSort { (own.sort, own.after) = (query.sort, query.after) }
    // A limit that never bites has the planner read in order, and so lets `body` stop early.
    own.limit = canSort && query.wantedCount != nil ? .max : nil
    own.ignoresOrder = query.ignoresOrder || own.limit == nil
    if own.ignoresOrder { (own.sort, own.after) = ([], nil) }
    try forEach(own, in: collection) { try body($0, canSort) }
  }

  private func appendEntries(of json: ByteView, at key: DocumentKey, to entries: inout KeyBatch)
    throws
  {
    var scratch = ByteBuffer()
    let fields = spareFields.read(json)
    for index in collection.indexes where index.rule.kind == nil && !index.isStale {
      try index.appendEntries(of: fields, key: key, scratch: &scratch, to: &entries)
    }
    entries.sort()
  }
}
