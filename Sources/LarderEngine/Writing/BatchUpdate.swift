import LarderJSON
import LarderPlatform

/// Changes many documents of one collection: all of them, or if any is refused, none.
///
/// It works out and checks every new document before it writes the first, so the transaction can go on
/// after a refusal. That takes memory for the documents that change.
package final class BatchUpdate {
  /// Gives a document's new JSON. It may read, but not write.
  package typealias Edit = (StoredDocument) throws -> [UInt8]
  /// Visits the documents to change, each once.
  package typealias Documents = (_ visit: (StoredDocument) throws -> Void) throws -> Void

  private struct Change {
    let key: DocumentKey
    /// Of the document that the new one was made from.
    let revision: UInt64
    /// Where it is among the new documents.
    let json: Range<Int>
    /// Nil if no index, and so no rule, depends on what changes.
    var indexedID: DocumentID?
  }

  private let writer: DocumentWriter
  private let collection: DocumentCollection
  /// The names of the top-level members that the id or an index reads; nil if an index may read any.
  private let readNames: Set<[UInt8]>?
  /// Reads the document that an edit is given. What the edit finds with it need not be found again.
  package let old: FieldReader = FieldReader()
  private let new: FieldReader = FieldReader()
  @exclusivity(unchecked) private var newDocuments: ByteBuffer = ByteBuffer()
  /// The last member that was found not to be in `readNames`.
  private var unreadName: [UInt8]?

  package init(in collection: DocumentCollection, with writer: DocumentWriter) {
    self.writer = writer
    self.collection = collection
    let fields = collection.idFields + collection.indexes.flatMap(\.decidingFields)
    readNames =
      collection.indexes.allSatisfy { $0.rule.kind == nil && writer.kinds[$0.rule] != nil }
      ? Set(fields.map(\.names[0])) : nil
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
    try documents { document in
      guard let change = try change(to: document, edit) else { return }
      changes.append(change)
      guard let id = change.indexedID else { return }
      let mutation = Mutation(collection: collection, key: change.key, old: old, new: new)
      try writer.checkIndexes(accept: mutation)
      try forecast.add(mutation, id: id)
    }
    try forecast.checkAgainstStored()
    var order = changes.indices.map { (key: changes[$0].key, position: $0) }
    if sortsByKey { order.sort { $0.key < $1.key } }
    return try writer.failingTransactionOnError {
      try order.filter { try write(changes[$0.position], edit) }.map(\.key)
    }
  }

  /// Nil if the edit leaves the document as it is. For an indexed change, it leaves `old` and `new` reading the two.
  private func change(to document: StoredDocument, _ edit: Edit) throws -> Change? {
    old.read(document.json)
    let edited = try edit(document)
    guard !edited.withView(document.json.equals) else { return nil }
    guard edited.count <= StoredDocument.largestSize else {
      throw collection.tooLarge(try collection.id(of: old))
    }
    var change = Change(
      key: document.key, revision: document.revision,
      json: newDocuments.count..<newDocuments.count + edited.count)
    newDocuments.append(edited)
    if let name = old.onlyMember(thatDiffersIn: json(of: change)), isUnread(name) { return change }
    let id = try collection.id(of: old)
    guard (try? collection.id(of: new.read(json(of: change)))) == id else {
      throw collection.idChanged(id)
    }
    let mutation = Mutation(collection: collection, key: document.key, old: old, new: new)
    if readNames == nil || !collection.indexes.allSatisfy({ $0.isUntouched(by: mutation) }) {
      change.indexedID = id
    }
    return change
  }

  private func json(of change: Change) -> ByteView {
    newDocuments.view.slice(change.json.lowerBound, change.json.upperBound)
  }

  private func isUnread(_ name: ByteView) -> Bool {
    if unreadName?.withView(name.equals) == true { return true }
    guard readNames?.contains(name.array) == false else { return false }
    unreadName = name.array
    return true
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
    new.read(json(of: change))
    if let id = change.indexedID {
      try writer.put(new, id: id, into: collection, mode: .update, policy: .unitOfWork)
    } else {
      try writer.rewrite(new, at: change.key, in: collection)
    }
    return true
  }
}
