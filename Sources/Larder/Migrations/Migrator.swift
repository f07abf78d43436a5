/// What a migration works with: collections by name, and documents as ``JSONValue``s.
///
/// It knows no model types, so a migration stays right however they change later. A step on a
/// collection that does not exist does nothing, since an old store may never have had it. Unique
/// rules and links are judged after the last migration, but a renamed field's at its rename.
///
/// A step is whole or nothing. One that throws before it has changed anything can be caught; one
/// that throws halfway fails the open, even if it is caught.
public struct Migrator: ~Copyable {
  let steps: MigrationSteps

  /// Renames a collection. Its indexes and the links to it follow, and no document is rewritten.
  public func renameCollection(_ name: String, to newName: String) throws {
    try steps.renameCollection(name, to: newName)
  }

  /// Renames a field in every document, index and link. Both names are paths, such as `address.zip`,
  /// that differ only in their last part.
  ///
  /// - Throws: `alreadyExists` if a document has both.
  public func renameField(_ path: String, to newPath: String, in collection: String) throws {
    try steps.renameField(
      FieldPath(parsing: path), to: FieldPath(parsing: newPath), in: collection)
  }

  /// Passes each document to `change`, and writes back those that it alters. It must keep the id.
  public func transform(_ collection: String, _ change: (inout JSONValue) throws -> Void) throws {
    try steps.transform(collection, change)
  }

  /// Visits the documents that the collection has when it is called. `body` may change the store.
  public func forEach(in collection: String, _ body: (JSONValue) throws -> Void) throws {
    try steps.forEachValue(in: collection) { document, _ in try body(document) }
  }

  /// The document with this id, or nil.
  public func get(from collection: String, id: JSONValue) throws -> JSONValue? {
    try find(id, in: collection).map { try $0.collection.value(of: $0.document) }
  }

  /// Makes a collection whose id field is not `id`, unless it exists.
  public func createCollection(_ name: String, idField: String) throws {
    let rules = CollectionRules(name: name, id: try FieldPath.list(idField))
    try steps.changeRules { $0.declare(rules) }
  }

  /// Adds a document, making its collection if there is none.
  ///
  /// - Returns: The document as it is stored: with a new UUID as its `id` if it had none.
  @discardableResult
  public func insert(_ document: JSONValue, into collection: String) throws -> JSONValue {
    try steps.insert(document, into: collection)
  }

  /// Deletes a document under the delete rules that the store has now, and returns whether it was there.
  @discardableResult
  public func delete(from collection: String, id: JSONValue) throws -> Bool {
    guard let (document, collection) = try find(id, in: collection) else { return false }
    try steps.writer.delete([document.key], from: collection, policy: .maintenance)
    return true
  }

  /// Removes a collection with its documents and rules. No delete rule runs.
  ///
  /// - Throws: `deleteDenied` while another collection links to it.
  public func dropCollection(_ name: String) throws {
    try steps.changeRules { try $0.dropCollection(name) }
  }

  /// Drops or keeps a stored rule, such as a link that the next step would break.
  public func apply(_ change: RuleChange) throws { try steps.changeRules(change.apply) }

  private func find(_ id: JSONValue, in name: String) throws -> (
    document: StoredDocument, collection: DocumentCollection
  )? {
    guard let collection = steps.writer.layout.collection(named: name),
      let id = id.description.withView(DocumentID.init(jsonOrParts:))
    else { return nil }
    return try steps.writer.storedDocument(id: id, in: collection).map { ($0, collection) }
  }
}
