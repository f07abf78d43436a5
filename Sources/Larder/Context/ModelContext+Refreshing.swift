import LarderPlatform

extension ModelContext {
  /// Drops a model's pending changes and reads it again, which is the way on after a conflict.
  ///
  /// A `@Model` object is changed in place and its observers are told. If one of its `let`
  /// properties differs in the store, a new object takes its place.
  ///
  /// - Returns: The model as it is stored now; nil if it is not.
  @discardableResult
  public func refresh<M: Model>(_ model: M) throws -> M? {
    guard !isSaving else {
      throw StoreError(.misuse, "the context is being saved", advice: "Wait for that save to end.")
    }
    return try _source.withScope { scope in
      let record = try record(of: model.resolved)
      guard !record.isDeleted else {
        // Taking back one delete would leave in place whatever its rules have done.
        throw StoreError(
          .misuse,
          "\(record.table.name) \(record.id.label) cannot be refreshed while its delete is pending",
          advice: "Roll back first, or save with onConflict: .replace.",
          collection: record.table.name, id: record.id)
      }
      let held = record.trackedObject
      let fresh = try Scope(store: store, transaction: scope.transaction, context: nil).get(
        M.self, id: record.id)
      undoLog.forget(record)
      record.change = nil
      touch(record)
      (record.revision, record.isStored, record.wasAbsent) = (nil, false, false)
      (record.isUpserted, record.hasVanished) = (false, false)
      defer {
        if let held, record.type?.relationships.isEmpty == false || record.trackedObject !== held {
          unloadSides(affectedBy: held)
        }
      }

      if let held, let source = fresh?._classModel, try update(held, from: source, record: record) {
        (record.revision, record.isStored) = (source._state.revision, true)
        held._state.revision = record.revision
        return held as? M
      }
      if let held {
        record.bind(nil)
        if let type = record.type { held.releaseRelated(as: type) }
        (held._state.revision, held._state.isDeleted) = (nil, fresh == nil)
        deletionCount += 1
      }
      record.plainObject = nil
      record.table.unsaved = nil
      return try scope.get(M.self, id: record.id)
    }
  }

  /// Returns whether the object now has all the source's values.
  private func update(_ object: any ClassModel, from source: any ClassModel, record: Record)
    throws -> Bool
  {
    object._state.isDeleted = false
    object.showAllMembers()
    deletionCount += 1
    for (position, property) in object.shape.properties.enumerated() {
      guard property.target != nil else {
        property.copy?(object, source)
        continue
      }
      object.notifying(position) {
        object.relation(position).contents = source.relation(position).contents
      }
    }
    guard object.shape.properties.contains(where: { $0.copy == nil && $0.name != "id" }) else {
      return true
    }
    var writer = _Writer()
    let forms = try [object, source].map {
      try Record.Content.model($0).json(of: record, using: &writer).withView(ValueKey.canonicalForm)
    }
    return forms[0] == forms[1]
  }

  /// The refreshed object may have joined or left any inverse side, or been replaced in any other.
  private func unloadSides(affectedBy refreshed: any ClassModel) {
    let isReplaced = refreshed._state.record == nil && !refreshed._state.isDeleted
    for table in tables {
      let all =
        table.type?.relationships.values.filter { $0.target.swiftType == type(of: refreshed) } ?? []
      let sides = all.filter { $0.isInverse || isReplaced }
      guard !sides.isEmpty else { continue }
      for object in table.all.compactMap(\.trackedObject) {
        for side in sides where object.relation(side.position).contents.members != nil {
          let (relation, old) = (
            object.relation(side.position), object.relation(side.position).contents
          )
          let isStored = object._state.record?.isStored == true
          let unload = {
            if side.isInverse {
              relation.contents.members = nil
            } else {
              relation.unload(isToMany: side.isToMany)
            }
          }
          object.notifying(side.position, unload)
          // Steps that are logged already would put back a list from before the refresh.
          undoLog.amend(for: object._state.record) {
            if isStored { unload() }
          }
          if !isStored { log(for: nil) { relation.contents = old } }
        }
      }
    }
  }
}
