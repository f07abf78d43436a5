#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// A collection's pending changes as JSON, for the engine to answer queries with.
final class UnsavedDocuments {
  /// Records that have changed since they were last encoded here.
  var stale: [UUID: Record] = [:]
  private var hidden: Set<UUID> = []
  private var documents: [UUID: [UInt8]] = [:]
  /// For each id, the documents that have held it in any link. It only narrows the search.
  private var holders: [DocumentID: Set<UUID>] = [:]

  /// With `id`, only the unsaved documents that may link to it take part.
  func apply(to query: inout DocumentQuery, onlyHoldersOf id: DocumentID? = nil) {
    query.hidden = hidden
    guard let id else {
      query.unsaved = documents
      return
    }
    for key in holders[id] ?? [] { query.unsaved[key] = documents[key] }
  }

  func json(at key: UUID) -> [UInt8]? { documents[key] }

  fileprivate func update(in collection: DocumentCollection, scope: Scope) throws {
    guard !stale.isEmpty else { return }
    var writer = _Writer()
    var fields = FieldReader()
    let links = collection.links.map { collection.field($0.rule.field) }
    for (key, record) in stale {
      if record.change == nil { hidden.remove(key) } else { hidden.insert(key) }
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
        for link in links {
          try fields.value(of: link).forEachValue {
            if let id = DocumentID(json: $0) { holders[id, default: []].insert(key) }
          }
        }
      }
    }
    stale = [:]
  }
}

extension ModelContext {
  func unsaved(in collection: DocumentCollection, scope: Scope) throws -> UnsavedDocuments {
    let table = table(named: collection.name)
    let unsaved = table.unsaved ?? UnsavedDocuments()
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
    switch self {
    case .json(let json): return json
    case .model(let model):
      guard model.documentID == record.id else {
        throw StoreError(
          .invalidID,
          "the id of \(record.table.name) \(record.id.label) has been changed to \(model.documentID.label)",
          advice: "An id cannot change; insert a new model and delete this one.",
          collection: record.table.name, id: record.id)
      }
      try record.type?.encode(model, id: record.id, to: &writer)
      return writer.bytes.view.array
    }
  }
}
