import LarderPlatform

// Unlike a transaction's, these changes wait for the save, which is also when unique rules are judged.
extension ModelContext {
  /// Changes some properties of a query's results at the next save, and returns how many changed.
  /// One that had these values already is not counted.
  ///
  /// If it throws, no model has changed. A `@Model` object is changed in place, as by its setters.
  @discardableResult
  public func update<M>(_ query: Query<M>, _ changes: FieldUpdate<M>...) throws -> Int {
    try update(query, changes)
  }

  /// Makes changes that are given as an array.
  @discardableResult
  public func update<M>(_ query: Query<M>, _ changes: [FieldUpdate<M>]) throws -> Int {
    try _source.run(query) { run in
      run.distrustIndexes()
      let models = try run.fetch()
      let setsOnlyFields = changes.allSatisfy { run.type.field(for: $0.keyPath) != nil }
      return try savepoint {
        try models.count { model in
          try edit(model, in: run.scope, keepsRelationships: setsOnlyFields) {
            for change in changes { try change.apply(&$0) }
          }
          .hasChanges
        }
      }
    }
  }

  /// Reads a model, lets `change` edit it, keeps what that changed for the next save, and returns the model.
  ///
  /// - Throws: `notFound` if there is no such model, or what `change` throws, whose edits are then taken back.
  ///   As with any edit of a `@Model` object, a value that cannot be encoded is for the save to refuse.
  @discardableResult
  public func update<M: Model>(_ type: M.Type, id: M.ID, _ change: (inout M) throws -> Void) throws
    -> M
  {
    try _source.withScope { scope in
      guard let model = try scope.getUnlessExpired(type, id: id._identity.id) else {
        throw try store.modelType(type).collection(in: scope.transaction).cannotUpdate(
          id._identity.id)
      }
      return try savepoint {
        guard model._classModel != nil else { return try edit(model, in: scope, change).model }
        // An object notes its own changes, and encoding it to find them would cost its size.
        var changed = model
        try change(&changed)
        try requireSameObject(changed, as: model, in: scope)
        return model
      }
    }
  }

  /// Gives this model's values to the one that has the same in a unique index, or inserts it if there is none.
  ///
  /// If another writer adds such a model first, the save throws `conflict`, and `perform` starts again.
  ///
  /// - Returns: The context's model, which keeps its id.
  /// - Throws: `invalidQuery` if no unique index has just these properties.
  @discardableResult
  public func upsert<M: Model>(_ model: M, on keyPaths: PartialKeyPath<M>...) throws -> M {
    let model = model.resolved
    return try _source.withScope { scope in
      let type = try store.modelType(M.self)
      let collection = try type.collection(in: scope.transaction)
      var writer = _Writer()
      try type.encode(model, id: model.documentID, to: &writer)
      let json = writer.bytes.view.array
      let key = try type.uniqueKey(on: keyPaths, in: collection)
      var query = DocumentQuery(
        try json.withView { try key.condition(forValuesOf: FieldReader().read($0)) } ?? .any([]))
      (query.limit, query.distrustsIndexes) = (1, true)
      try scope.pending(in: collection, for: query)?.apply(to: &query)
      var found: (held: M, replacement: M)?
      try scope.transaction.forEach(query, in: collection) { document in
        let renamed = try json.withView {
          try type.json($0, withIDOf: FieldReader().read(document.json))
        }
        found = (
          try scope.result(M.self, for: document, of: type, in: collection),
          try renamed.withView { try type.decode(M.self, from: $0, format: collection.format) }
        )
        return false
      }
      guard let (held, replacement) = found else {
        let paths = key.paths
        saver.expectNoMatch(in: type) { scope in
          let collection = try type.collection(in: scope.transaction)
          let key = try UniqueKey(on: paths, of: collection)
          return try json.withView {
            try key.holder(ofValuesOf: FieldReader().read($0), in: scope.transaction)
          }.map { [$0.key] } ?? []
        }
        insert(model)
        return model
      }
      guard let object = held._classModel, let given = model._classModel,
        let values = replacement._classModel
      else {
        update(replacement)
        return replacement
      }
      try savepoint { try copies.give(values, relatedAs: given, to: object, type: type) }
      return held
    }
  }

  /// A query's first result. If there is none, it inserts `model` and returns that.
  ///
  /// If another writer adds a result first, the save throws `conflict`, and `perform` starts again.
  @discardableResult
  public func first<M>(_ query: Query<M>, orInsert model: @autoclosure () throws -> M) throws -> M {
    if let found = try first(query) { return found }
    let made = try model()
    saver.expectNoMatch(in: try store.modelType(M.self)) { try TypedQuery(query, in: $0).keys() }
    insert(made)
    return made
  }

  private func edit<M: Model>(
    _ model: M, in scope: Scope, keepsRelationships: Bool = false,
    _ change: (inout M) throws -> Void
  )
    throws -> ModelEdit<M>
  {
    let type = try store.modelType(M.self)
    let collection = try type.collection(in: scope.transaction)
    let record = try record(of: model)
    if type.isClass && !type.isTracked { changes.remember(model, in: record) }
    let edit = try ModelEdit(
      model, of: type, in: collection, ignoringLongLists: keepsRelationships && type.isTracked,
      change)
    guard !type.isTracked else {
      try requireSameObject(edit.model, as: model, in: scope)
      return edit
    }
    guard edit.hasChanges else { return edit }
    // The document is kept as JSON, so that what the model does not know of it stays.
    guard record.isStored, !record.isDeleted,
      let old = try scope.json(of: record, in: collection)
    else {
      update(edit.model)
      return edit
    }
    let json = try old.withView { try edit.applied(to: $0, format: collection.format) }
    changes.setChange(.write(.json(json, collection.format)), of: record)
    changes.remember(edit.model, in: record)
    return edit
  }

  private func requireSameObject<M: Model>(_ changed: M, as model: M, in scope: Scope) throws {
    let record = try record(of: model)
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
