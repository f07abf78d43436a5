import LarderPlatform

extension ClassModel {
  /// Loads a relationship and returns it. Unlike the property's getter, it throws if that fails.
  ///
  /// ```swift
  /// let cast = try film.load(\.cast)
  /// ```
  @discardableResult
  public func load<Value>(_ keyPath: KeyPath<Self, Value>) throws -> Value {
    if let position = shape.properties.firstIndex(where: {
      $0.keyPath == keyPath && $0.target != nil
    }) {
      _ = try current.loadRelated(at: position)
      current.show(nil, at: position)
    }
    return self[keyPath: keyPath]
  }

  /// The members of a relationship, deleted ones included, loaded if they are not yet.
  func loadRelated(at position: Int, in scope: Scope? = nil) throws -> [any ClassModel] {
    try loadRelated(at: position) { side, relation in
      func find(in scope: Scope) throws -> [any ClassModel] {
        var loader = MemberLoader(for: side, in: scope)
        return try loader.members(of: relation, in: self)
      }
      if let scope { return try find(in: scope) }
      if let context = withState({ $0.record?.context }) { return try context.withScope(find) }
      return try _state.store?.withCurrentScope(find) ?? []
    }
  }

  /// The same, with `find` for those that have to be read.
  func loadRelated(at position: Int, find: (Relationship, Relation) throws -> [any ClassModel])
    throws -> [any ClassModel]
  {
    let relation = relation(position)
    if let members = relation.contents.members { return members }
    do {
      let members = try relation.unstoredMembers ?? find(storedSide(at: position), relation)
      if let record = withState(\.record) {
        record.table.didChangeRelationships(of: record)
        if record.context.changes.canUndo {
          record.context.undoneLoads.willLoad(position, of: self, in: record, count: members.count)
        }
      }
      relation.contents.members = members
      (relation.failure, relation.unstored) = (nil, nil)
      return members
    } catch {
      relation.failure = error
      throw error
    }
  }

  private func storedSide(at position: Int) throws -> Relationship {
    guard let side = try withState(\.store)?.modelType(Self.self).relationships[position] else {
      throw StoreError(
        .notFound,
        "\(Self.self).\(shape.properties[position].name) holds ids, and the model is in no store to load them from",
        advice: "Insert it into a ModelContext first.", collection: Self.collection, id: documentID)
    }
    return side
  }

  /// Keeps the ids of related objects and lets go of the objects, which breaks their cycles.
  func releaseRelated(as type: ModelType) {
    guard withState(\.mayHoldMembers) else { return }
    let state = _state
    for relation in state.usedRelations {
      if relation.shown != nil { relation.shown?.members = nil }
      guard relation.isLoaded, let side = type.relationships[relation.position] else { continue }
      var members = relation.contents.members ?? []
      if state.isDeleted {
        members.removeAll { $0._state.isDeleted }
        relation.contents = .init(members: members, rank: members.isEmpty ? nil : relation.rank)
      }
      if side.isInverse {
        let isAllStored =
          state.revision != nil
          && members.allSatisfy { $0.withState { $0.revision != nil || $0.isDeleted } }
        relation.contents.members = isAllStored ? nil : members
        continue
      }
      // No store has an unsaved model. Its inverse side holds this one, or else this one holds it.
      relation.unload(isToMany: side.isToMany)
      relation.remember(members.filter { $0._state.revision == nil }, carries: side.partner == nil)
    }
  }

  /// A getter or a setter cannot throw, so its failure goes to the store's hook and the context.
  func report(_ error: any Error) {
    _state.record?.context.didFailToLoad(error)
    (_state.store?.options.onError ?? DocumentStore.Options.printError)(error)
  }

  /// What a relationship's setter does.
  @usableFromInline
  func setRelated(_ members: [any ClassModel], at position: Int) {
    let (relation, isToMany) = (relation(position), shape.isToMany[position])
    if relation.shown != nil {
      do {
        let all =
          isToMany ? try allMembers(afterEditingShown: members, at: position) : members
        show(nil, at: position)
        return setRelated(all, at: position)
      } catch {
        relation.refusal = error
        return report(error)
      }
    }
    // The caller built the new array from the empty one that a failed getter gave.
    let keepsIDs = isToMany && !relation.isLoaded && relation.failure != nil
    if let record = _state.record, let side = record.type?.relationships[position] {
      return record.context.bothSides.setRelated(
        members, of: self, side: side, keepingIDs: keepsIDs)
    }
    notifying(position) {
      if keepsIDs { return relation.add(members) }
      let mayBeSame =
        !isToMany && relation.contents.members?.count ?? members.count == members.count
      let isSame = mayBeSame && relation.ids == members.map(\.documentID)
      relation.contents = .init(
        members: members, rank: isSame || isToMany ? relation.rank : Rank.next())
    }
    _state.markChanged(self)
    guard _state.revision != nil else { return joinContext(ofAny: members) }
    guard isInverse(position) else { return }
    let property = shape.properties[position]
    relation.refusal = StoreError(
      .misuse,
      "\(Self.self).\(property.name) is the inverse side of a relationship, and was changed outside a ModelContext",
      advice: "Fetch the model through a context, or set the other side.",
      collection: Self.collection, id: documentID, field: property.key)
  }
}

extension Relation {
  /// The members, if an object is at hand for every id.
  fileprivate var unstoredMembers: [any ClassModel]? {
    guard let stored = contents.storedIDs else { return nil }
    let ids = stored.ids
    let known = unstored.map { unstored in ids.compactMap { unstored.known[$0]?.model } } ?? []
    return known.count == ids.count ? known : nil
  }

  /// Adds to a to-many relationship that could not be loaded, keeping the ids that it has.
  fileprivate func add(_ members: [any ClassModel]) {
    var json: [[UInt8]] = []
    try? contents.storedIDs?.bytes.withView { try $0.forEachValue { json.append($0.array) } }
    let present = Set(ids)
    let added = members.filter { !present.contains($0.documentID) }
    json += added.map { StoredIDs(of: [$0], isToMany: false).bytes }
    contents.storedIDs = StoredIDs(joining: json, isToMany: true)
    remember(added, carries: true)
  }
}
