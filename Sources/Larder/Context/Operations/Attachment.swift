import LarderPlatform

/// Takes objects into a context.
struct Attachment: ContextOperation {
  let context: ModelContext

  /// Takes in an object and every object that it reaches, then makes their other sides agree.
  ///
  /// With `replacesStored`, `root` is new to the context and stands for the stored model with its id.
  func attach(_ root: any ClassModel, replacesStored: Bool = false) {
    guard root.shape.hasRelationships || root._state.followers != nil else {
      if root._state.record?.context !== context || root._state.isDeleted {
        changes.attempting(root) {
          guard try !mergesByID(root) else { return }
          try join(root, replacesStored: replacesStored)
        }
      }
      return
    }
    var joined: [any ClassModel] = []
    var waiting = [root]
    while let object = waiting.popLast()?.current {
      guard
        object._state.record?.context !== context || (object === root && object._state.isDeleted)
      else { continue }
      changes.attempting(object) {
        guard try !mergesByID(object) else { return }
        // Joining unloads the inverse sides of an object that was read elsewhere.
        let edited = object.related.filter { $0._state.isModified && $0._state.revision != nil }
        try join(object, replacesStored: replacesStored && object === root)
        joined.append(object)
        waiting += object.takeFollowers(into: context).reversed()
        waiting += edited + object.related.reversed()
      }
    }
    for object in joined { context.copies.replaceCopies(in: object) }
    reconcile(joined)
  }

  /// Makes the other side of everything that these new objects hold lead back to them.
  func reconcile(_ joined: [any ClassModel]) {
    // Inverse sides first, since they give their members' order.
    for isInverse in [true, false] {
      for object in joined {
        for side in object.sides where side.isInverse == isInverse && side.partner != nil {
          changes.attempting(object) {
            do {
              try reconcile(side, of: object)
            } catch StoreError.Code.danglingLink {
              object.relation(side.position).failure = nil
              context.unsettled.resolveLater(side, of: object)
            }
          }
        }
      }
    }
  }

  /// Links the objects whose ids had no model when they were given, or throws.
  func resolveLateIDs() throws {
    for (object, side, given) in context.unsettled.unresolved {
      let owner = object.current
      guard owner._state.record?.context === context && !owner._state.isDeleted else { continue }
      if let given {
        try SideMerger(context: context).addMembers(of: given)
      } else {
        try reconcile(side, of: owner)
      }
    }
  }

  /// Refuses an object that cannot be in this context, whatever the context holds.
  func checkIsFree(_ object: any ClassModel, of type: ModelType) throws {
    guard object._state.record == nil || object._state.record?.context === context else {
      throw StoreError(
        .misuse, "\(type.name) \(object.documentID.label) belongs to another context",
        advice: "Pass its id, and get the model from this context.", collection: type.name,
        id: object.documentID)
    }
    guard !type.relationships.isEmpty else { return }
    if let refusal = object._state.usedRelations.lazy.compactMap(\.refusal).first { throw refusal }
  }

  /// Whether an object may become the one that a record stands for.
  private func hasRoom(in record: Record, forOneThatWasRead wasRead: Bool, replacesStored: Bool)
    -> Bool
  {
    // A new object may take a deleted one's id, but a copy that was read elsewhere is that model itself.
    guard !record.isDeleted else { return !wasRead }
    guard record.object == nil && !record.hasChange else { return false }
    // Only `perform` must remember that it has read a model whose object has since been freed.
    return wasRead || replacesStored || !record.isStored || !context.checksReads
  }

  /// Makes the object this context's own for its id, and notes the write that it needs, if any.
  func join(_ object: any ClassModel, replacesStored: Bool) throws {
    let state = object._state
    let type = try context.store.modelType(Swift.type(of: object))
    try checkIsFree(object, of: type)
    let id = object.documentID
    let (table, wasRead) = (context.table(for: type), object.wasReadOutside(context))
    let record =
      state.record
      ?? (wasRead || replacesStored
        ? context.record(for: id, key: id.key, in: table) : context.record(forNew: id, in: table))
    guard hasRoom(in: record, forOneThatWasRead: wasRead, replacesStored: replacesStored) else {
      throw record.alreadyPresent
    }

    let before = (store: state.store, isDeleted: state.isDeleted, object: record.trackedObject)
    record.bind(object)
    state.store = context.store
    state.journal?.didJoinContext(object)
    changes.deletions.set(object, isDeleted: false)
    for relation in state.usedRelations { relation.contents.list?.forgetVisibleArray() }
    table.didChangeRelationships(of: record)
    if wasRead, let revision = state.revision {
      record.stored = .read(revision: revision)
      for side in type.sides where side.isInverse { side.unload(in: object) }
      guard state.isModified else { return }
    } else if replacesStored {
      changes.assumeStored(record)
    } else if !record.isDeleted {
      record.stored.startAnew()
    }
    if before.store == nil && before.object == nil && !record.isListed {
      changes.log(for: record, passingIt: Record.undoInsert)
      record.change = .write(.model(object))
      return changes.touch(record)
    }
    changes.log(for: record) { [unowned context] in
      record.bind(before.object)
      object._state.store = before.store
      context.changes.deletions.set(object, isDeleted: before.isDeleted)
    }
    changes.setChange(.write(.model(object)), of: record)
  }

  /// Makes the other side of everything that a new object's relationship holds lead back to it.
  private func reconcile(_ side: Relationship, of owner: any ClassModel) throws {
    let relation = owner.relation(side.position)
    guard relation.isLoaded || relation.contents.storedIDs != nil else { return }
    let members = try owner.loadRelated(at: side.position).filter {
      $0._state.record?.context === context && !$0._state.isDeleted
    }
    guard side.isInverse else { return try context.bothSides.connect(members, to: owner, in: side) }
    if !members.isEmpty || relation.contents.members?.isEmpty == false {
      try context.bothSides.replace([], with: members, in: side, of: owner)
    }
  }
}

extension Record {
  fileprivate static func undoInsert(_ record: Record?) {
    record?.trackedObject?._state.store = nil
    record?.bind(nil)
    record?.change = nil
  }
}
