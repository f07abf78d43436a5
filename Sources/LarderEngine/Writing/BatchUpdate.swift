import LarderJSON
import LarderPlatform

/// Changes many documents of one collection: all of them, or if any is refused, none.
///
/// It works out and checks every new document before it writes the first, so the transaction can go on
/// after a refusal. That takes memory for the documents that change.
package struct BatchUpdate {
  /// Gives a document's new JSON. It may read, but not write.
  package typealias Edit = (StoredDocument) throws -> [UInt8]
  /// Visits the documents to change, each once.
  package typealias Documents = (_ visit: (StoredDocument) throws -> Void) throws -> Void

  private struct Change {
    let key: DocumentKey
    /// Of the document that `json` was made from.
    let revision: UInt64
    let json: [UInt8]
    /// Nil if no index, and so no rule, depends on what changes.
    var indexedID: DocumentID?
  }

  private let writer: DocumentWriter
  private let collection: DocumentCollection
  /// The names of the top-level members that the id or an index reads; nil if an index may read any.
  private let readNames: Set<[UInt8]>?
  private let old: FieldReader = FieldReader()
  private let new: FieldReader = FieldReader()

  package init(in collection: DocumentCollection, with writer: DocumentWriter) {
    self.writer = writer
    self.collection = collection
    let fields = collection.idFields + collection.indexes.flatMap(\.decidingFields)
    readNames =
      collection.indexes.allSatisfy { $0.rule.kind == nil } ? Set(fields.map(\.names[0])) : nil
  }

  /// Returns the keys of the documents that `edit` has made different.
  package func run(on keys: [DocumentKey], _ edit: @escaping Edit) throws -> [DocumentKey] {
    try run(edit) { visit in
      for key in keys { try writer.document(at: key, in: collection).map(visit) }
    }
  }

  /// The same for documents that a query is reading. With `sortsByKey`, they may come in any order.
  package func run(_ edit: @escaping Edit, sortsByKey: Bool = false, on documents: Documents) throws
    -> [DocumentKey]
  {
    var forecast = UniqueForecast(for: collection, in: writer)
    var changes: [Change] = []
    var unreadName: [UInt8]?
    try documents { document in
      guard let change = try change(to: document, edit, unreadName: &unreadName) else { return }
      changes.append(change)
      guard let id = change.indexedID else { return }
      try change.json.withView { json in
        let mutation = Mutation(
          collection: collection, key: change.key, old: old, new: new.read(json))
        try writer.checkIndexes(accept: mutation)
        try forecast.add(mutation, id: id)
      }
    }
    try forecast.checkAgainstStored()
    var order = changes.indices.map { (key: changes[$0].key, position: $0) }
    if sortsByKey { order.sort { $0.key < $1.key } }
    return try writer.failingTransactionOnError {
      try order.filter { try write(changes[$0.position], edit) }.map(\.key)
    }
  }

  /// Nil if the edit leaves the document as it is. Otherwise `old` is left reading the document.
  ///
  /// `unreadName` is the last member that was found not to be in `readNames`.
  private func change(to document: StoredDocument, _ edit: Edit, unreadName: inout [UInt8]?) throws
    -> Change?
  {
    var change = Change(key: document.key, revision: document.revision, json: try edit(document))
    let json = change.json
    return try json.withView { view in
      guard !view.equals(document.json) else { return nil }
      old.read(document.json)
      guard view.count <= StoredDocument.largestSize else {
        throw collection.tooLarge(try collection.id(of: old))
      }
      if let name = old.onlyMember(thatDiffersIn: view) {
        if unreadName?.withView(name.equals) == true { return change }
        if readNames?.contains(name.array) == false {
          unreadName = name.array
          return change
        }
      }
      let id = try collection.id(of: old)
      guard (try? collection.id(of: new.read(view))) == id else { throw collection.idChanged(id) }
      let mutation = Mutation(collection: collection, key: document.key, old: old, new: new)
      if readNames == nil || !collection.indexes.allSatisfy({ $0.isUntouched(by: mutation) }) {
        change.indexedID = id
      }
      return change
    }
  }

  private func write(_ planned: Change, _ edit: Edit) throws -> Bool {
    var change = planned
    // Sweeping an expired document out of the way can delete or nullify one whose turn is still to come.
    if collection.expiresOrLinksToExpiring {
      var unreadName: [UInt8]?
      guard let document = try writer.document(at: change.key, in: collection),
        let current = document.revision == change.revision
          ? change : try self.change(to: document, edit, unreadName: &unreadName)
      else { return false }
      change = current
    }
    try change.json.withView {
      guard let id = change.indexedID else {
        return try writer.rewrite(new.read($0), at: change.key, in: collection)
      }
      try writer.put(new.read($0), id: id, into: collection, mode: .update, policy: .unitOfWork)
    }
    return true
  }
}
