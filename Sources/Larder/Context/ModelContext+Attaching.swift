import LarderPlatform

extension ModelContext {
  /// Takes in an object and every object that it reaches, then makes their other sides agree.
  ///
  /// With `replacesStored`, `root` is new to the context and stands for the stored model with its id.
  func attach(_ root: any ClassModel, replacesStored: Bool = false) {
    guard root.shape.hasRelationships else {
      if root._state.record?.context !== self || root._state.isDeleted {
        attempting(root) { try join(root, replacesStored: replacesStored) }
      }
      return
    }
    var joined: [any ClassModel] = []
    var waiting = [root]
    while let object = waiting.popLast() {
      guard object._state.record?.context !== self || (object === root && object._state.isDeleted)
      else { continue }
      attempting(object) {
        // Joining unloads the inverse sides of an object that was read elsewhere.
        let edited = object.related.filter { $0._state.isModified && $0._state.revision != nil }
        try join(object, replacesStored: replacesStored && object === root)
        joined.append(object)
        waiting += edited + object.related.reversed()
      }
    }
    for object in joined { replaceCopies(in: object) }
    reconcile(joined)
  }

  /// Makes the other side of everything that these new objects hold lead back to them.
  func reconcile(_ joined: [any ClassModel]) {
    // Inverse sides first, since they give their members' order.
    for isInverse in [true, false] {
      for object in joined {
        for side in object.sides where side.isInverse == isInverse && side.partner != nil {
          attempting(object) {
            do {
              try reconcile(side, of: object)
            } catch StoreError.Code.danglingLink {
              object.relation(side.position).failure = nil
              resolveLater(side, of: object)
            }
          }
        }
      }
    }
  }

  /// Leaves a relationship to the save, since the models that it names may yet be inserted.
  func resolveLater(_ side: Relationship, of owner: any ClassModel, given: GivenSide? = nil) {
    log(for: nil) { [unowned self, count = unresolved.count] in
      unresolved.removeLast(Swift.max(0, unresolved.count - count))
    }
    unresolved.append((owner, side, given))
  }

  func isUnresolved(_ side: Relationship, of owner: any ClassModel) -> Bool {
    unresolved.contains { $0.side === side && $0.owner.current === owner }
  }

  /// Links the objects whose ids had no model when they were given, or throws.
  func resolveLateIDs() throws {
    for (object, side, given) in unresolved {
      let owner = object.current
      guard owner._state.record?.context === self && !owner._state.isDeleted else { continue }
      if let given { try addMembers(of: given) } else { try reconcile(side, of: owner) }
    }
  }

  /// Refuses an object that cannot be in this context, whatever the context holds.
  func checkIsFree(_ object: any ClassModel, of type: ModelType) throws {
    guard object._state.record == nil || object._state.record?.context === self else {
      throw StoreError(
        .misuse, "\(type.name) \(object.documentID.label) belongs to another context",
        advice: "Pass its id, and get the model from this context.", collection: type.name,
        id: object.documentID)
    }
    guard !type.relationships.isEmpty else { return }
    if let refusal = object.allRelations.values.lazy.compactMap(\.refusal).first { throw refusal }
  }

  /// Whether an object may become the one that a record stands for.
  private func hasRoom(in record: Record, forOneThatWasRead wasRead: Bool, replacesStored: Bool)
    -> Bool
  {
    // A new object may take a deleted one's id, but a copy that was read elsewhere is that model itself.
    guard !record.isDeleted else { return !wasRead }
    guard record.object == nil && !record.hasChange else { return false }
    // Only `perform` must remember that it has read a model whose object has since been freed.
    return wasRead || replacesStored || !record.isStored || !checksReads
  }

  /// Makes the object this context's own for its id, and notes the write that it needs, if any.
  func join(_ object: any ClassModel, replacesStored: Bool) throws {
    let state = object._state
    let type = try store.modelType(Swift.type(of: object))
    try checkIsFree(object, of: type)
    let id = object.documentID
    let (table, wasRead) = (table(named: type.name), wasReadOutside(object))
    let record =
      state.record
      ?? (wasRead || replacesStored
        ? record(for: id, key: id.key, in: table) : record(forNew: id, in: table))
    guard hasRoom(in: record, forOneThatWasRead: wasRead, replacesStored: replacesStored) else {
      throw alreadyPresent(record)
    }

    let before = (store: state.store, isDeleted: state.isDeleted, object: record.trackedObject)
    record.bind(object)
    (state.store, state.isDeleted) = (store, false)
    if before.isDeleted { deletionCount += 1 }
    if wasRead {
      (record.isStored, record.revision) = (true, state.revision)
      for side in type.relationships.values where side.isInverse {
        object.relation(side.position).contents.members = nil
      }
      guard state.isModified else { return }
    } else if replacesStored {
      assumeStored(record)
    } else if !record.isDeleted {
      (record.isStored, record.revision) = (false, nil)
    }
    if before.store == nil && before.object == nil && !record.isListed {
      log(for: record, passingIt: Record.undoInsert)
      record.change = .write(.model(object))
      return touch(record)
    }
    log(for: record) { [unowned self] in
      record.bind(before.object)
      (object._state.store, object._state.isDeleted) = (before.store, before.isDeleted)
      if before.isDeleted { deletionCount += 1 }
    }
    setChange(.write(.model(object)), of: record)
  }

  /// Whether the object was read from this store, and is in no context.
  func wasReadOutside(_ object: any ClassModel) -> Bool {
    let state = object._state
    return state.record == nil && state.revision != nil && !state.isDeleted
      && state.store?.path == store.path
  }

  /// Makes the other side of everything that a new object's relationship holds lead back to it.
  private func reconcile(_ side: Relationship, of owner: any ClassModel) throws {
    let relation = owner.relation(side.position)
    guard relation.contents.members != nil || relation.contents.storedIDs != nil else { return }
    let members = try owner.loadRelated(at: side.position).filter {
      $0._state.record?.context === self && !$0._state.isDeleted
    }
    guard side.isInverse else { return try connect(members, to: owner, in: side) }
    if !members.isEmpty || relation.contents.members?.isEmpty == false {
      try replace([], with: members, in: side, of: owner)
    }
  }
}

extension ClassModel {
  /// The objects that its relationships have at hand, in order, without any that are deleted.
  var related: [any ClassModel] {
    allRelations.sorted { $0.key < $1.key }.flatMap(\.value.objects).map { $0.current }.filter {
      !$0._state.isDeleted
    }
  }

  /// The relationships of an object that is in a context, in the order of their properties.
  var sides: [Relationship] {
    guard shape.hasRelationships, let type = _state.record?.type else { return [] }
    return type.relationships.values.sorted { $0.position < $1.position }
  }
}

extension Record {
  fileprivate static func undoInsert(_ record: Record?) {
    record?.trackedObject?._state.store = nil
    record?.bind(nil)
    record?.change = nil
  }
}
