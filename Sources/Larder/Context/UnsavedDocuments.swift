import LarderPlatform

/// A collection's pending changes as JSON, for the engine to answer queries with.
final class UnsavedDocuments: PendingDocuments {
  /// Records that have changed since they were last encoded here.
  var stale: [DocumentKey: Record] = [:]
  private var hidden: Set<DocumentKey> = []
  private var documents: [DocumentKey: [UInt8]] = [:]
  /// The id and every indexed field.
  private let indexed: [Field]
  /// For each value, the documents that have ever had it in one of those. It only narrows a search.
  private var holders: [[UInt8]: Set<DocumentKey>] = [:]

  init(of collection: DocumentCollection) {
    indexed = (collection.idFields + collection.indexes.flatMap(\.fields)).reduce(into: []) {
      fields, field in
      if !fields.contains(where: field.readsLike) { fields.append(field) }
    }
  }

  /// Gives the query the unsaved documents that could match its condition.
  func apply(to query: inout DocumentQuery) {
    query.hidden = hidden
    guard documents.count > 4, let values = query.condition.requiredKeys(in: indexed) else {
      query.unsaved = documents
      return
    }
    for value in values { for key in holders[value] ?? [] { query.unsaved[key] = documents[key] } }
  }

  var unlessEmpty: UnsavedDocuments? { hidden.isEmpty ? nil : self }

  func hides(_ key: DocumentKey) -> Bool { hidden.contains(key) }

  func json(at key: DocumentKey) -> [UInt8]? { documents[key] }

  fileprivate func update(in collection: DocumentCollection, scope: Scope) throws {
    guard !stale.isEmpty else { return }
    var writer = _Writer()
    let fields = FieldReader()

    for (key, record) in stale {
      if !record.hasChange { hidden.remove(key) } else { hidden.insert(key) }
      documents[key] = nil
      guard var json = try record.pendingContent?.json(of: record, using: &writer) else { continue }
      if record.isStored, case .model = record.pendingContent,
        let old = try scope.transaction.document(at: key, in: collection)
      {
        json =
          try json.withView { try record.type?.merging(unknownFieldsOf: old.json, into: $0) }
          ?? json
      }
      documents[key] = json
      try json.withView { view in
        fields.read(view)
        for field in indexed {
          func note(_ value: ByteView) -> Bool {
            holders[ValueKey.make(value, as: field.encoding), default: []].insert(key)
            return true
          }
          let value = fields.value(of: field)
          if note(value) { try value.forEachElement(note) }
        }
      }
    }
    stale = [:]
  }
}

extension ModelContext {
  func unsaved(in collection: DocumentCollection, scope: Scope) throws -> UnsavedDocuments {
    let table = table(named: collection.name)
    let unsaved = table.unsaved ?? UnsavedDocuments(of: collection)
    if table.unsaved == nil {
      for record in listed where record.table === table { unsaved.stale[record.key] = record }
      table.unsaved = unsaved
    }
    try unsaved.update(in: collection, scope: scope)
    return unsaved
  }
}

extension Record.Content {
  func json(of record: Record, using writer: inout _Writer) throws -> [UInt8] {
    var json: [UInt8] = []
    try append(of: record, to: &json, using: &writer)
    return json
  }

  func append(of record: Record, to bytes: inout [UInt8], using writer: inout _Writer) throws {
    switch self {
    case .json(let json, _): bytes += json
    case .model(let model):
      guard model.documentID == record.id else {
        throw StoreError(
          .invalidID,
          "the id of \(record.table.name) \(record.id.label) has been changed to \(model.documentID.label)",
          advice: "An id cannot change; insert a new model and delete this one.",
          collection: record.table.name, id: record.id)
      }
      try record.type?.encode(model, id: record.id, to: &writer)
      bytes += writer.bytes.view.raw
    }
  }
}
