import LarderPlatform

/// Changes the models that a context finds by a query, an id or a unique key.
struct Update: ContextOperation {
  let context: ModelContext
  let scope: Scope

  func upsert<M: Model>(_ model: M, on keyPaths: [PartialKeyPath<M>]) throws -> M {
    let type = try context.store.modelType(M.self)
    let collection = try type.collection(in: scope.transaction)
    var writer = _Writer()
    try type.encode(model, id: model.documentID, to: &writer)
    let json = writer.bytes.view.array
    let key = try type.uniqueKey(on: keyPaths, in: collection)
    let found = try scope.withHolder(ofValuesIn: json, at: key, of: type) { document, renamed in
      (
        try scope.result(M.self, for: document, of: type, in: collection),
        try type.decode(M.self, from: renamed, format: collection.format)
      )
    }
    guard let (held, replacement) = found else {
      context.saver.expectNoMatch(in: type) { [paths = key.paths] scope in
        let key = try UniqueKey(on: paths, of: type.collection(in: scope.transaction))
        return try json.withView {
          try key.holder(ofValuesOf: FieldReader().read($0), in: scope.transaction)
        }.map { [$0.key] } ?? []
      }
      context.insert(model)
      return model
    }
    guard let object = held._classModel, let given = model._classModel,
      let values = replacement._classModel
    else {
      context.update(replacement)
      return replacement
    }
    try context.savepoint {
      try context.copies.give(values, relatedAs: given, to: object, type: type)
    }
    return held
  }

  /// Lets `change` edit a model, and keeps what that changed for the next save.
  func edit<M: Model>(
    _ model: M, keepsRelationships: Bool = false,
    _ change: (inout M) throws -> Void
  )
    throws -> ModelEdit<M>
  {
    let type = try context.store.modelType(M.self)
    let collection = try type.collection(in: scope.transaction)
    let record = try context.record(of: model)
    if type.isClass && !type.isTracked { changes.remember(model, in: record) }
    let edit = try ModelEdit(
      model, of: type, in: collection, ignoringLongLists: keepsRelationships && type.isTracked,
      change)
    guard !type.isTracked else {
      try requireSameObject(edit.model, as: model)
      return edit
    }
    guard edit.hasChanges else { return edit }
    // The document is kept as JSON, so that what the model does not know of it stays.
    guard record.isStored, !record.isDeleted,
      let old = try scope.json(of: record, in: collection)
    else {
      context.update(edit.model)
      return edit
    }
    let json = try old.withView { try edit.applied(to: $0, format: collection.format) }
    changes.setChange(.write(.json(json, collection.format)), of: record)
    changes.remember(edit.model, in: record)
    return edit
  }

  func requireSameObject<M: Model>(_ changed: M, as model: M) throws {
    let record = try context.record(of: model)
    let collection = try scope.transaction.collection(named: record.table.name)
    guard changed.documentID == record.id else { throw collection.idChanged(record.id) }
    guard changed._classModel === model._classModel else {
      throw StoreError(
        .misuse, "an update of \(collection.label(record.id)) put another object in its place",
        advice: "Change the object's properties, or use update(_:).", collection: collection.name,
        id: record.id)
    }
  }

}
