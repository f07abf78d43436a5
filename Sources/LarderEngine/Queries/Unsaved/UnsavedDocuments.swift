import LarderJSON

/// A context's changes to one collection, which its queries see in place of what is stored.
package final class UnsavedDocuments {
  /// Fewer documents than this are quicker to look through than to index.
  private static var fewCount: Int { 8 }

  package let collection: DocumentCollection
  private var hidden: HiddenKeys = HiddenKeys()
  private var documents: [DocumentKey: [UInt8]] = [:]
  /// Made by the first query that needs it.
  private var index: UnsavedIndex?
  /// How many queries are reading it.
  private var borrowers: Int = 0
  /// The text and vector indexes that have been searched, which it keeps up too.
  private var searched: [IndexDefinition] = []
  /// The keys that have changed since it was brought up to date.
  private var unindexed: Set<DocumentKey> = []

  package init(of collection: DocumentCollection) {
    self.collection = collection
  }

  package var isEmpty: Bool { hidden.isEmpty }

  /// How many are written, and not deleted.
  var count: Int { documents.count }

  /// The same, without those that have expired.
  func countUnexpired(like reader: DocumentTransaction) throws -> Int {
    try collection.expires ? withIndex(like: reader) { try $0.countUnexpired() } : documents.count
  }

  /// Whether the stored document has changed or is deleted.
  package func hides(_ key: DocumentKey) -> Bool { hidden.contains(key) }

  /// Nil for a document that is deleted or has no change.
  package func json(at key: DocumentKey) -> [UInt8]? { documents[key] }

  /// Puts this document in the place of any that is stored, or with nil deletes that.
  package func set(_ json: [UInt8]?, at key: DocumentKey) {
    hidden.insert(key)
    replace(with: json, at: key)
  }

  /// Lets the stored document show again.
  package func withdraw(_ key: DocumentKey) {
    hidden.remove(key)
    replace(with: nil, at: key)
  }

  /// Has a query answer with these changes.
  package func apply(to query: inout DocumentQuery) {
    (query.hidden, query.unsaved) = (hidden, documents.isEmpty ? nil : self)
  }

  /// Offers the documents that could be among a query's results. `accept` says whether one is a match.
  ///
  /// It may offer one twice.
  package func offerCandidates(
    for query: DocumentQuery, in reader: DocumentTransaction,
    to accept: (StoredDocument) throws -> Bool
  ) throws {
    func offer(_ json: ByteView, at key: DocumentKey) throws -> Bool {
      try accept(StoredDocument(key: key, json: json, revision: 0))
    }
    if documents.count > Self.fewCount {
      do {
        var wanted = query.wantedCount ?? .max
        return try withIndex(like: reader) { index in
          try index.forEachCandidate(for: query) { document, isInOrder in
            if try offer(document.json, at: document.key) && isInOrder { wanted -= 1 }
            return wanted > 0
          }
        }
      } catch is UnexpectedValue {}
    }
    for (key, json) in documents { _ = try json.withView { try offer($0, at: key) } }
  }

  /// Whether an index, or their small number, narrows a query to about so many of them.
  func areNarrowed(by query: DocumentQuery, to steps: Int, like reader: DocumentTransaction) throws
    -> Bool
  {
    try documents.count <= steps
      || withIndex(like: reader) { try $0.candidateKeys(of: query, in: collection, within: steps) }
        != nil
  }

  /// Lends these documents as a store of their own, which has this text or vector index.
  package func withSearchable<Result>(
    by wanted: IndexDefinition, like reader: DocumentTransaction,
    _ body: (DocumentTransaction) throws -> Result
  ) throws -> Result {
    if !searched.contains(where: { $0.prefix == wanted.prefix }) {
      searched.append(wanted)
      index = nil
    }
    return try withIndex(like: reader, body)
  }

  private func withIndex<Result>(
    like reader: DocumentTransaction, _ body: (UnsavedIndex) throws -> Result
  ) throws -> Result {
    // Joins and a filter's closure run queries inside this one. If that has changed a model, they need another index.
    if borrowers > 0 && !unindexed.isEmpty { index = nil }
    if index == nil { unindexed = Set(documents.keys) }
    let lent = try index.take() ?? UnsavedIndex(of: collection, searched: searched, like: reader)
    for key in unindexed { try lent.store(documents[key], at: key) }
    if borrowers == 0 && collection.expires { try lent.sweep() }
    try lent.finishStoring()
    (index, unindexed) = (lent, [])
    borrowers += 1
    defer { borrowers -= 1 }
    return try body(lent)
  }

  private func replace(with json: [UInt8]?, at key: DocumentKey) {
    documents[key] = json
    unindexed.insert(key)
  }
}
