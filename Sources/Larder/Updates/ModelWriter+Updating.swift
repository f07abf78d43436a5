import LarderPlatform

extension ModelWriter {
  /// Decodes a document and changes the model. The document is not read once `change` has begun.
  func edit<M: Model>(
    _ swiftType: M.Type, in document: StoredDocument, of type: ModelType,
    _ change: (inout M) throws -> Void
  )
    throws -> ModelEdit<M>
  {
    let collection = try type.collection(in: documents)
    // The journal would take this edit for one that is never stored.
    let model = try Scope(store: scope.store, transaction: documents, context: nil)
      .decode(swiftType, from: document, of: type, in: collection)
    let edit = try ModelEdit(model, of: type, in: collection, change)
    try checkInverseSides(of: edit.model, type: type)
    return edit
  }

  func update<M: Model>(_ swiftType: M.Type, id: DocumentID, _ change: (inout M) throws -> Void)
    throws -> M
  {
    let type = try scope.store.modelType(swiftType)
    let collection = try type.collection(in: documents)
    func stored() throws -> StoredDocument {
      guard let document = try documents.document(id: id, in: collection) else {
        throw collection.cannotUpdate(id)
      }
      return document
    }
    let edit = try edit(swiftType, in: stored(), of: type, change)
    // `change` may itself have written, even to this document.
    let json = try edit.applied(to: stored().json, format: collection.format)
    var members: [FieldReader.Member] = []
    let revision = try json.withView {
      try put(
        $0, members: &members, id: id, of: nil, into: collection, mode: .update, policy: .ordinary)
    }
    didWrite(edit.model, revision: revision)
    return edit.model
  }

  func upsert<M: Model>(_ model: M, on keyPaths: [AnyKeyPath]) throws -> M {
    let type = try scope.store.modelType(M.self)
    let collection = try type.collection(in: documents)
    let key = try uniqueKey(on: keyPaths, of: type, in: collection)
    let id = model.documentID
    let fields = try encode(model, id: id, of: type)
    guard let holder = try key.holder(ofValuesOf: fields, in: documents) else {
      let put = try documents.put(fields, id: id, into: collection, mode: .insert, isFreeIn: key)
      didWrite(model, revision: put.revision)
      return model
    }
    let storedID = try collection.id(of: scratchFields.read(holder.json))
    var json =
      storedID == id ? fields.json.array : try type.json(fields.json, withIDOf: scratchFields)
    json = try json.withView { try type.merging(unknownFieldsOf: holder.json, into: $0) } ?? json
    return try json.withView { json in
      let revision = try documents.put(
        fields.read(json), id: storedID, into: collection, mode: .update
      ).revision
      let document = StoredDocument(key: storedID.key, json: json, revision: revision)
      let stored =
        storedID == id ? model : try scope.decode(M.self, from: document, of: type, in: collection)
      didWrite(stored, revision: revision)
      return stored
    }
  }
}

extension ModelType {
  func uniqueKey(on keyPaths: [AnyKeyPath], in collection: DocumentCollection) throws -> UniqueKey {
    let paths = try keyPaths.map { keyPath in
      guard let path = field(for: keyPath)?.rule.path ?? relationship(at: keyPath)?.field?.rule.path
      else {
        throw StoreError(
          .invalidQuery, "\(label(of: keyPath)) is in no unique index of \(name)",
          advice: "Declare one in the model's schema, with .unique.", collection: name)
      }
      return path
    }
    return try UniqueKey(on: paths, of: collection)
  }

  /// A model's document with the id of another, spelt as that one has it.
  func json(_ json: ByteView, withIDOf other: FieldReader) throws -> [UInt8] {
    guard let field = idField?.field, let id = other.storedValue(of: field) else {
      return json.array
    }
    return try DocumentEdit.setting(field.rule.path, to: id.array, in: json) ?? json.array
  }
}
