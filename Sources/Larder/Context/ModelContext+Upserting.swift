extension ModelContext {
  /// Updates the model if the context or the store has its id, and inserts it if not.
  ///
  /// The same goes for every model that its relationships reach. An inverse side gains what it is
  /// given, and keeps what it has. If the context has another `@Model` object for an id, that one
  /// takes the given one's values, and later edits to either count.
  public func upsert<M: Model>(_ model: M) {
    if let object = model._classModel { return upsert(graphFrom: object) }
    attempting(model) {
      let exists = try prepareUpsert(of: model.documentID, store.modelType(M.self))
      if exists { update(model) } else { insert(model) }
    }
  }

  /// Returns whether there is a model with this id, and notes that the save may find otherwise.
  private func prepareUpsert(of id: DocumentID, _ type: ModelType) throws -> Bool {
    let table = table(named: type.name)
    var record = record(for: id, key: id.key, in: table)
    guard !record.hasChange else { return !record.isDeleted }
    let exists = try withScope {
      try $0.transaction.document(id: id, in: type.collection(in: $0.transaction)) != nil
    }
    if !exists && checksReads {
      // Having been read, it makes the save fail, and `perform` starts again.
      guard record.revision == nil else { return true }
      record.wasAbsent = true
    } else if !exists && record.isStored {
      record.hasVanished = true
      record = self.record(forNew: id, in: table)
    }
    if record.revision == nil {
      record.isUpserted = true
      log(for: record, passingIt: { $0?.isUpserted = false })
    }
    return exists
  }

  private func upsert(graphFrom root: any ClassModel) {
    var (joined, replacing): ([any ClassModel], [any ClassModel]) = ([], [])
    var copies: [any ClassModel] = []
    var seen: Set<ObjectIdentifier> = []
    walk(from: root) { object in
      guard seen.insert(ObjectIdentifier(object)).inserted else { return false }
      let type = try store.modelType(Swift.type(of: object))
      try checkIsFree(object, of: type)
      let (id, wasRead) = (object.documentID, wasReadOutside(object))
      // A related model that was read and not changed is only a reference.
      let isReference = wasRead && !object._state.isModified && object !== root
      let exists = try isReference || prepareUpsert(of: id, type)
      if exists, let record = table(named: type.name)[id.key], !record.isDeleted,
        let held = record.trackedObject
      {
        makeCopy(object, of: held)
        if !isReference { copies.append(object) }
        return !isReference
      }
      // One that was read and has gone since is new again.
      if wasRead && !exists { object._state.revision = nil }
      try join(object, replacesStored: exists && !wasRead)
      joined.append(object)
      if exists && !wasRead { replacing.append(object) }
      return true
    }
    for object in joined { replaceCopies(in: object) }
    let owners = InverseOwners(among: joined + copies)
    for copy in copies { attempting(copy) { try mergeStoredSides(of: copy, adding: owners) } }
    reconcile(joined)
    for object in replacing { unloadInverseSides(of: object) }
    for copy in copies { attempting(copy) { try mergeInverseSides(of: copy) } }
    for copy in copies { attempting(copy) { try mergeValues(of: copy) } }
  }

  private func mergeStoredSides(of copy: any ClassModel, adding owners: InverseOwners) throws {
    let held = copy.current
    for side in held.sides where !side.isInverse {
      let (given, listing) = (try members(of: side, in: copy), owners.listing(held, through: side))
      let new = side.isToMany ? given + listing : Array((given + listing).suffix(1))
      try replace(
        held.loadRelated(at: side.position), with: distinct(new, in: side), in: side, of: held)
    }
  }

  private func mergeInverseSides(of copy: any ClassModel) throws {
    let held = copy.current
    for side in held.sides where side.isInverse {
      let given = try members(of: side, in: copy)
      guard !given.isEmpty else { continue }
      let old = try held.loadRelated(at: side.position)
      let added = Set(given.map { ObjectIdentifier($0) })
      // Only a one-to-many has an order to take over.
      let kept =
        side.partner?.isToMany == true ? old : old.filter { !added.contains(ObjectIdentifier($0)) }
      try replace(
        old, with: side.isToMany ? distinct(kept + given, in: side) : given, in: side, of: held)
    }
  }

  /// The context's own objects for what a copy was given.
  private func members(of side: Relationship, in copy: any ClassModel) throws -> [any ClassModel] {
    let relation = copy.relation(side.position)
    let given =
      try relation.contents.members
      ?? withScope { scope in
        try relation.ids.map { id in
          guard let member = try relation.known[id]?.model ?? scope.object(id, of: side.target)
          else {
            throw side.danglingLink(to: id, from: copy)
          }
          return member
        }
      }
    return given.map(\.current).filter {
      $0._state.record?.context === self && !$0._state.isDeleted
    }
  }
}

/// Which objects list each model on an inverse side, which counts as setting its stored side.
private struct InverseOwners {
  private struct Listed: Hashable {
    let member: ObjectIdentifier
    let storedSide: ObjectIdentifier
  }

  private var owners: [Listed: [any ClassModel]] = [:]

  init(among objects: [any ClassModel]) {
    for object in objects {
      for side in object.current.sides where side.isInverse {
        guard let stored = side.partner else { continue }
        for member in object.relation(side.position).objects {
          let listed = Listed(
            member: ObjectIdentifier(member.current), storedSide: ObjectIdentifier(stored))
          owners[listed, default: []].append(object.current)
        }
      }
    }
  }

  func listing(_ member: any ClassModel, through side: Relationship) -> [any ClassModel] {
    owners[Listed(member: ObjectIdentifier(member), storedSide: ObjectIdentifier(side))] ?? []
  }
}
