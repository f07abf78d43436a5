import LarderPlatform

extension ModelContext {
  /// Adds a model, and the new models that its relationships reach, at the next save.
  ///
  /// A `@Model` object that was read outside any context joins this one as it is. If the model
  /// cannot be inserted, as when it belongs to another context, the save throws.
  public func insert<M: Model>(_ model: M) {
    if let object = model._classModel { return attachment.attach(object.current) }
    changes.attempting(model) {
      let record = record(
        forNew: model.documentID, in: table(for: try store.modelType(M.self)))
      guard record.isDeleted || (!record.hasChange && !record.isStored) else {
        throw record.alreadyPresent
      }
      if record.isDeleted && record.revision == nil && record.doubt == nil {
        changes.setDoubt(.reinserted, of: record)
      }
      changes.setChange(.write(.model(model)), of: record)
      changes.remember(model, in: record)
    }
  }

  /// Replaces the stored model that has the same id, at the next save.
  ///
  /// A struct, or a class without `@Model`, needs this. A `@Model` object's changes are noticed, so it
  /// needs this only if it was read, made or decoded outside the context.
  public func update<M: Model>(_ model: M) {
    if let object = model._classModel { return update(object: object.current) }
    changes.attempting(model) {
      let record = try record(of: model)
      guard !record.isDeleted else { throw record.alreadyDeleted }
      changes.assumeStored(record)
      changes.setChange(.write(.model(model)), of: record)
      changes.remember(model, in: record)
    }
  }

  /// Deletes the model with this id at the next save, and returns whether there is one.
  ///
  /// It reads the model. Only a transaction can delete a document that no longer decodes.
  @discardableResult
  public func delete<M: Model>(_ type: M.Type, id: M.ID) throws -> Bool {
    guard let model = try get(type, id: id) else { return false }
    delete(model)
    return true
  }

  /// Deletes a model at the next save. Its links' `cascade` and `nullify` rules show at once, and
  /// `deny` is judged by the save.
  public func delete<M: Model>(_ model: M) {
    let model = model.resolved
    if let object = model._classModel, object._state.record?.context !== self {
      guard !changes.withdrawRefusal(of: object) else { return }
      let isDouble = table(named: M.collection)[model.documentID.key]?.trackedObject != nil
      guard object._state.record != nil || (object._state.revision != nil && !isDouble) else {
        // An object from outside stands for the context's own with its id.
        return changes.attempting(model) {
          try withScope { try $0.get(M.self, id: model.documentID) }.map { delete($0) }
        }
      }
      attachment.attach(object)
      guard object._state.record?.context === self else { return }
    }
    changes.attempting(model) {
      let record = try record(of: model)
      changes.assumeStored(record)
      try withScope { try Deletion(context: self, scope: $0).remove([record]) }
    }
  }

  /// Deletes a query's results at the next save, and returns how many they are.
  @discardableResult
  public func delete<M: Model>(_ query: Query<M>) throws -> Int {
    try _source.run(query) { run in
      run.distrustIndexes()
      let models = try run.fetch()
      try savepoint {
        try Deletion(context: self, scope: run.scope).remove(models.map(record(of:)))
      }
      return withExtendedLifetime(models) { models.count }
    }
  }

  /// Updates the model if the context or the store has its id, and inserts it if not.
  ///
  /// ```swift
  /// context.upsert(try JSONDecoder().decode(Film.self, from: data))
  /// ```
  ///
  /// The same goes for every model that its relationships reach. An inverse side gains what it is
  /// given, and keeps what it has. If the context has another `@Model` object for an id, that one
  /// takes the given one's values, and the given one becomes another name for it.
  ///
  /// An object that has been read or saved knows its revision, and the save throws `conflict` if
  /// the document has changed since.
  public func upsert<M: Model>(_ model: M) {
    if let object = model._classModel {
      return GraphUpsert(context: self).upsert(from: object.current)
    }
    changes.attempting(model) {
      let exists = try GraphUpsert.prepare(for: model.documentID, store.modelType(M.self), in: self)
      if exists { update(model) } else { insert(model) }
    }
  }

  /// Drops a model's pending changes and reads it again, which is the way on after a conflict.
  ///
  /// ```swift
  /// do {
  ///   try context.save()
  /// } catch StoreError.Code.conflict {
  ///   try context.refresh(film)
  /// }
  /// ```
  ///
  /// A `@Model` object is changed in place and its observers are told. If one of its `let`
  /// properties differs in the store, a new object takes its place.
  ///
  /// - Returns: The model as it is stored now; nil if it is not.
  @discardableResult
  public func refresh<M: Model>(_ model: M) throws -> M? {
    try saver.requireIdle()
    return try _source.withScope { try Refresh(context: self, scope: $0).refresh(model.resolved) }
  }

  private func update(object: any ClassModel) {
    let isUnread = object._state.record == nil && object._state.revision == nil
    if let known = table(named: type(of: object).collection)[object.documentID.key], known.isDeleted
    {
      return changes.attempting(object) { throw known.alreadyDeleted }
    }
    attachment.attach(object, replacesStored: isUnread)
    if isUnread { unloadInverseSides(of: object) }
  }

  /// An object that stands for a stored model has that model's inverse sides, besides what it brought.
  private func unloadInverseSides(of object: any ClassModel) {
    for side in object.sides where side.isInverse {
      oneSide.edit(side, of: object) { $0.contents = .init() }
    }
  }

}
