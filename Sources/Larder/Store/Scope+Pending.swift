import LarderPlatform

// A context's changes, as the engine's queries take them.
extension Scope {
  /// The context's unsaved changes to a collection; nil if there are none.
  ///
  /// A long list of related models is sure to be in them only once this call has asked `withLongLists`.
  @discardableResult
  func pending(in collection: DocumentCollection, withLongLists: Bool = false) throws
    -> UnsavedDocuments?
  {
    try context?.table(named: collection.name).unsaved(
      in: collection, for: self, withLongLists: withLongLists)
  }

  /// The same, with the lists if the query tests or sorts by one, or a search index has one. A hop over a list asks for it by itself.
  @discardableResult
  func pending(in collection: DocumentCollection, for query: DocumentQuery) throws
    -> UnsavedDocuments?
  {
    guard let table = context?.table(named: collection.name).ifChanged else { return nil }
    let lists = table.type?.sides.filter { $0.isToMany && !$0.isInverse }.map(\.property.key) ?? []
    let searched = collection.rules.indexes.lazy.filter { $0.kind != nil }.flatMap(\.fields)
    let readsList = lists.contains { list in
      query.names(member: list) || searched.contains { $0.names.first == list }
    }
    return try table.unsaved(in: collection, for: self, withLongLists: readsList)
  }

  /// A record's document, with its pending change if it has one.
  func json(of record: Record, in collection: DocumentCollection) throws -> [UInt8]? {
    guard record.pendingContent == nil else {
      return try pending(in: collection, withLongLists: true)?.json(at: record.key)
    }
    return try transaction.document(at: record.key, in: collection)?.json.array
  }

  /// The first document, stored or pending, that has the values of `json` in a unique key and is `eligible`.
  ///
  /// `body` also gets `json` with that document's id.
  func withHolder<Result>(
    ofValuesIn json: [UInt8], at key: UniqueKey, of type: ModelType,
    eligible: (DocumentKey) -> Bool = { _ in true },
    _ body: (StoredDocument, _ renamed: ByteView) throws -> Result
  ) throws -> Result? {
    var query = DocumentQuery(
      try json.withView { try key.condition(forValuesOf: FieldReader().read($0)) } ?? .any([]))
    query.distrustsIndexes = true
    try pending(in: key.collection, for: query)?.apply(to: &query)
    var result: Result?
    try transaction.forEach(query, in: key.collection) { document in
      guard eligible(document.key) else { return true }
      let renamed = try json.withView {
        try type.json($0, withIDOf: FieldReader().read(document.json))
      }
      result = try renamed.withView { try body(document, $0) }
      return false
    }
    return result
  }
}
