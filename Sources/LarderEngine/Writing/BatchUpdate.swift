import LarderJSON
import LarderPlatform

/// Changes many documents of one collection: all of them, or if any is refused, none.
///
/// It works out and checks every new document before it writes the first, so the transaction can go on
/// after a refusal. That takes memory for the documents that change.
package struct BatchUpdate {
  /// Gives a document's new JSON. It may read, but not write.
  package typealias Edit = (StoredDocument) throws -> [UInt8]

  private struct Change {
    let key: UUID
    let id: DocumentID
    /// Of the document that `json` was made from.
    let revision: UInt64
    let json: [UInt8]
    /// Whether any index, and so any rule, depends on what changes.
    let isIndexed: Bool

  }

  private let writer: DocumentWriter
  private let collection: DocumentCollection
  private let old: FieldReader = FieldReader()
  private let new: FieldReader = FieldReader()

  package init(in collection: DocumentCollection, with writer: DocumentWriter) {
    self.writer = writer
    self.collection = collection
  }

  /// Returns the keys of the documents that `edit` has made different.
  package func run(on keys: [UUID], _ edit: Edit) throws -> [UUID] {
    var forecast = UniqueForecast(for: collection, in: writer)
    var changes: [Change] = []
    for key in keys {
      guard let document = try writer.document(at: key, in: collection),
        let change = try change(to: document, edit)
      else { continue }
      try change.json.withView { json in
        guard change.isIndexed else { return }
        let mutation = Mutation(collection: collection, key: key, old: old, new: new.read(json))
        try writer.checkIndexes(accept: mutation)
        try forecast.add(mutation, id: change.id)
      }
      changes.append(change)
    }
    try forecast.checkAgainstStored()
    return try writer.failingTransactionOnError {
      try changes.filter { try write($0, edit) }.map(\.key)
    }
  }

  /// Nil if the edit leaves the document as it is. Otherwise `old` is left reading the document.
  private func change(to document: StoredDocument, _ edit: Edit) throws -> Change? {
    let json = try edit(document)
    return try json.withView { view in
      guard !view.equals(document.json) else { return nil }
      let id = try collection.id(of: old.read(document.json))
      guard view.count <= StoredDocument.largestSize else { throw collection.tooLarge(id) }
      guard (try? collection.id(of: new.read(view))) == id else { throw collection.idChanged(id) }
      let mutation = Mutation(collection: collection, key: document.key, old: old, new: new)
      return Change(
        key: document.key, id: id, revision: document.revision, json: json,
        isIndexed: !collection.indexes.allSatisfy {
          $0.rule.kind == nil && $0.isUntouched(by: mutation)
        })
    }
  }

  private func write(_ planned: Change, _ edit: Edit) throws -> Bool {
    var change = planned
    // Sweeping an expired document out of the way can delete or nullify one whose turn is still to come.
    if collection.expiresOrLinksToExpiring {
      guard let document = try writer.document(at: change.key, in: collection),
        let current = document.revision == change.revision
          ? change : try self.change(to: document, edit)
      else { return false }
      change = current
    }
    try change.json.withView {
      guard change.isIndexed else {
        return try writer.rewrite(new.read($0), at: change.key, in: collection)
      }
      try writer.put(
        new.read($0), id: change.id, into: collection, mode: .update, policy: .unitOfWork)
    }
    return true
  }
}
