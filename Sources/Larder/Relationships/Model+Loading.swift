import LarderPlatform

extension ClassModel {
  /// Loads a relationship and returns it. Unlike the property's getter, it throws if that fails.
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
  func loadRelated(at position: Int, in scope: Scope? = nil, loader: MemberLoader? = nil) throws
    -> [any ClassModel]
  {
    let relation = relation(position)
    if let members = relation.contents.members { return members }
    do {
      let members = try findRelated(relation, at: position, in: scope, loader: loader)
      if let record = _state.record { record.context.didLoad(position, of: self) }
      relation.contents.members = members
      (relation.failure, relation.carried, relation.known) = (nil, [], [:])
      return members
    } catch {
      relation.failure = error
      throw error
    }
  }

  private func findRelated(
    _ relation: Relation, at position: Int, in scope: Scope?, loader: MemberLoader?
  ) throws
    -> [any ClassModel]
  {
    let ids = relation.contents.storedIDs == nil ? nil : relation.ids
    if let ids, case let known = ids.compactMap({ relation.known[$0]?.model }),
      known.count == ids.count
    {
      return known
    }
    guard let store = _state.store,
      let side = try store.modelType(Self.self).relationships[position]
    else {
      throw StoreError(
        .notFound,
        "\(Self.self).\(shape.properties[position].name) holds ids, and the model is in no store to load them from",
        advice: "Insert it into a ModelContext first.", collection: Self.collection, id: documentID)
    }
    func find(in scope: Scope) throws -> [any ClassModel] {
      let members = try members(in: scope)
      scope.journal?.didLoad(members, at: position, of: self)
      return members
    }
    func members(in scope: Scope) throws -> [any ClassModel] {
      let loader = loader ?? MemberLoader(for: side, in: scope)
      guard let ids else { return try loader.holders(of: documentID) }
      return try ids.compactMap { id in
        if let member = try relation.known[id]?.model
          ?? loader.member(withID: id)
        {
          return member
        }
        // In a stored document, such an id means that somebody else has deleted the model since.
        let isAwaited = _state.record?.context.isUnresolved(side, of: self) == true
        guard _state.revision == nil || isAwaited else { return nil }
        throw side.danglingLink(to: id, from: self)
      }
    }
    if let scope { return try find(in: scope) }
    if let record = _state.record { return try record.context.withScope(find) }
    return try store.withCurrentScope(find)
  }

  /// Keeps the ids of related objects and lets go of the objects, which breaks their cycles.
  func releaseRelated(as type: ModelType) {
    for (position, relation) in _state.relations {
      relation.shown?.members = nil
      guard let side = type.relationships[position], var members = relation.contents.members else {
        continue
      }
      if _state.isDeleted {
        members.removeAll { $0._state.isDeleted }
        relation.contents = .init(members: members)
      }
      let unsaved = members.filter { $0._state.revision == nil }
      if side.isInverse {
        if unsaved.isEmpty && _state.revision != nil { relation.contents.members = nil }
        continue
      }
      // No store has an unsaved model. Its inverse side holds this one, or else this one holds it.
      relation.unload(isToMany: side.isToMany)
      for member in unsaved {
        relation.known[member.documentID] = Relation.WeakModel(model: member)
      }
      if side.partner == nil { relation.carried = unsaved }
    }
  }

  /// A getter or a setter cannot throw, so its failure goes to the store's hook and the context.
  func report(_ error: any Error) {
    _state.record?.context.loadFailure = error
    (_state.store?.options.onError ?? DocumentStore.Options.printError)(error)
  }

  /// What a relationship's setter does.
  func setRelated(_ members: [any ClassModel], at position: Int) {
    let (relation, property) = (relation(position), shape.properties[position])
    if relation.shown != nil {
      do {
        let all =
          property.isToMany ? try allMembers(afterEditingShown: members, at: position) : members
        show(nil, at: position)
        return setRelated(all, at: position)
      } catch {
        relation.refusal = error as? StoreError
        return report(error)
      }
    }
    // The caller built the new array from the empty one that a failed getter gave.
    let keepsIDs = property.isToMany && relation.contents.members == nil && relation.failure != nil
    if let record = _state.record, let side = record.type?.relationships[position] {
      return record.context.setRelated(members, of: self, side: side, keepingIDs: keepsIDs)
    }
    notifying(position) {
      if keepsIDs { return relation.add(members) }
      let isSame = relation.ids == members.map(\.documentID)
      relation.contents = .init(
        members: members, rank: isSame || property.isToMany ? relation.contents.rank : Rank.next())
    }
    _state.markChanged(self, at: position)
    guard property.inverse != nil && _state.revision != nil else { return }
    relation.refusal = StoreError(
      .misuse,
      "\(Self.self).\(property.name) is the inverse side of a relationship, and was changed outside a ModelContext",
      advice: "Fetch the model through a context, or set the other side.",
      collection: Self.collection, id: documentID, field: property.key)
  }
}

extension Relation {
  /// Adds to a to-many relationship that could not be loaded, keeping the ids that it has.
  func add(_ members: [any ClassModel]) {
    var json: [[UInt8]] = []
    try? contents.storedIDs?.withView { try $0.forEachValue { json.append($0.array) } }
    let present = Set(ids)
    let added = members.filter { !present.contains($0.documentID) }
    contents.storedIDs = Self.json(of: json + added.map(\.idJSON), isToMany: true)
    carried += added
    for member in added { known[member.documentID] = WeakModel(model: member) }
  }
}

extension Scope {
  /// The documents whose link `field` holds `id`, as the context would have them.
  func holdersQuery(of id: DocumentID, in field: Field, of collection: DocumentCollection) throws
    -> DocumentQuery
  {
    var query = DocumentQuery(.link(collection.field(field.rule.path), holds: id))
    try context?.unsaved(in: collection, scope: self).apply(to: &query)
    return query
  }
}
