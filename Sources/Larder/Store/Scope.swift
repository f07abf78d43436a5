import LarderPlatform

/// One snapshot, seen as models: directly, or through a context with its unsaved changes.
final class Scope {
  let store: DocumentStore
  let transaction: DocumentTransaction
  let context: ModelContext?
  /// Set in a write to a store that has `@Model` classes.
  let journal: WriteJournal?
  init(
    store: DocumentStore, transaction: DocumentTransaction, context: ModelContext?,
    journal: WriteJournal? = nil
  ) {
    self.journal = journal
    self.store = store
    self.transaction = transaction
    self.context = context
  }

  /// What `get` does without a context. An optional of a generic type would cost it metadata look-ups.
  func find<M: Model>(_ swiftType: M.Type, id: DocumentID, deliver: (consuming M) -> Void) throws {
    let type = try store.modelType(swiftType)
    let collection = try type.collection(in: transaction)
    guard let document = try transaction.document(id: id, in: collection) else { return }
    deliver(try decode(swiftType, from: document, of: type, in: collection))
  }

  func get<M: Model>(_ swiftType: M.Type, id: DocumentID, includingDeleted: Bool = false) throws
    -> M?
  {
    let type = try store.modelType(swiftType)
    if let record = context?.table(for: type)[id.key], record.id == id {
      if record.isDeleted { return includingDeleted ? record.object as? M : nil }
      // Only the store can say whether an unchanged model has expired.
      if record.hasChange || type.rules.expiry == nil, let model = try record.model(as: swiftType) {
        return model
      }
    }
    let collection = try type.collection(in: transaction)
    guard let document = try transaction.document(id: id, in: collection) else {
      context?.didMiss(id, of: type)
      return nil
    }
    return try model(swiftType, for: document, of: type, in: collection)
  }

  /// Like `get`, but as a query does, it leaves out a pending model whose expiry has passed.
  func getUnlessExpired<M: Model>(_ swiftType: M.Type, id: DocumentID) throws -> M? {
    guard let model = try get(swiftType, id: id) else { return nil }
    if context?.hasFilteredPrefetch == true { model._classModel?.showAllMembers() }
    let type = try store.modelType(swiftType)
    guard type.rules.expiry != nil, let context,
      context.table(for: type)[id.key]?.hasChange == true
    else { return model }
    let collection = try type.collection(in: transaction)
    let isExpired = try pending(in: collection)?.json(at: id.key)?.withView {
      transaction.isExpired(StoredDocument(key: id.key, json: $0, revision: 0), in: collection)
    }
    return isExpired == true ? nil : model
  }

  /// The model for one of a query's own results, whose relationships no earlier prefetch filters.
  @inline(__always)
  func result<M: Model>(
    _ swiftType: M.Type, for document: StoredDocument, of type: ModelType,
    in collection: DocumentCollection
  ) throws -> M {
    let model = try model(swiftType, for: document, of: type, in: collection)
    if context?.hasFilteredPrefetch == true { model._classModel?.showAllMembers() }
    return model
  }

  /// The model for a document that a query found.
  @inline(__always)
  func model<M: Model>(
    _ swiftType: M.Type, for document: StoredDocument, of type: ModelType,
    in collection: DocumentCollection
  ) throws -> M {
    guard let context else {
      return try decode(swiftType, from: document, of: type, in: collection)
    }
    let table = context.table(for: type)
    let known = table[document.key]
    if let known, known.hasModel { return try known.heldModel(as: swiftType) }
    let model = try decode(swiftType, from: document, of: type, in: collection)
    context.didRead(
      model, key: document.key, revision: document.revision, of: type, known: known, in: table)
    return model
  }

  @inline(__always)
  func decode<M: Model>(
    _ swiftType: M.Type, from document: StoredDocument, of type: ModelType,
    in collection: DocumentCollection
  ) throws -> M {
    let model = try type.decode(swiftType, from: document, in: collection)
    if type.isClass, let state = model._classModel?._state {
      (state.store, state.revision) = (store, document.revision)
      if let journal { state.journal = journal }
    }
    return model
  }

  func object(_ id: DocumentID, of type: ModelType, includingDeleted: Bool = false) throws -> (
    any ClassModel
  )? {
    try get(type.swiftType, id: id, includingDeleted: includingDeleted).flatMap(\._classModel)
  }

  /// The object for a document of a `@Model` class. `table` is the context's for that type.
  func object(
    for document: StoredDocument, of type: ModelType, in collection: DocumentCollection,
    table: RecordTable?
  ) throws -> (any ClassModel)? {
    let known = table?[document.key]
    if let held = known?.trackedObject { return held }
    guard known == nil, let swiftType = type.classType else {
      return try model(type.swiftType, for: document, of: type, in: collection)._classModel
    }
    return try newObject(swiftType, for: document, of: type, in: collection, table: table)
  }

  private func newObject<M: ClassModel>(
    _ swiftType: M.Type, for document: StoredDocument, of type: ModelType,
    in collection: DocumentCollection, table: RecordTable?
  ) throws -> any ClassModel {
    let object = try type.decode(swiftType, from: document, in: collection)
    object.withState { state in
      (state.store, state.revision) = (store, document.revision)
      if let journal { state.journal = journal }
    }
    table?.noteRead(of: object, key: document.key, revision: document.revision)
    return object
  }

  func object(for document: StoredDocument, of type: ModelType, in collection: DocumentCollection)
    throws -> (any ClassModel)?
  {
    try object(for: document, of: type, in: collection, table: context?.table(for: type))
  }
}
