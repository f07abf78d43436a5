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
      let update = Update(context: self, scope: run.scope)
      let setsOnlyFields = changes.allSatisfy { run.type.field(for: $0.keyPath) != nil }
      return try savepoint {
        try models.count { model in
          try update.edit(model, keepsRelationships: setsOnlyFields) {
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
      let update = Update(context: self, scope: scope)
      return try savepoint {
        guard model._classModel != nil else { return try update.edit(model, change).model }
        // An object notes its own changes, and encoding it to find them would cost its size.
        var changed = model
        try change(&changed)
        try update.requireSameObject(changed, as: model)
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
    try _source.withScope {
      try Update(context: self, scope: $0).upsert(model.resolved, on: keyPaths)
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
}
