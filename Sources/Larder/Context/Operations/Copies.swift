// A context has one object for each id. An object that is upserted while the context has another
// becomes a copy of that original. The original takes its values, and from then on the copy is only
// another name for it, even after the context has gone. Only undoing the upsert parts them.

extension ClassModel {
  /// The object that this one is a copy of; otherwise itself.
  @usableFromInline var current: Self {
    var object = self
    while let original = object._state.original as? Self { object = original }
    return object
  }

  /// Observers are told, so that they look again and follow the object that has the values.
  fileprivate func setOriginal(_ original: (any ClassModel)?) {
    _state.original = original
    for position in shape.properties.indices { notifying(position) }
  }
}

extension Model {
  /// The model to act on when given this one, which for a copy is its original.
  var resolved: Self { _classModel?._state.original.flatMap { $0.current as? Self } ?? self }
}

/// Makes objects copies of their originals, and gives those their values.
struct Copies: ContextOperation {
  let context: ModelContext

  func makeCopy(_ object: any ClassModel, of original: any ClassModel) {
    changes.log(for: original._state.record) { object.setOriginal(nil) }
    object.setOriginal(original)
  }

  /// Puts originals in the place of the copies that a new object's relationships hold.
  func replaceCopies(in object: any ClassModel) {
    for side in object.sides {
      let relation = object.relation(side.position)
      guard relation.objects.contains(where: { $0.current !== $0 }) else { continue }
      changes.logState(of: relation, for: object._state.record)
      relation.contents.members = relation.contents.members.map {
        side.distinct($0.map { $0.current })
      }
      if let known = relation.unstored?.known {
        relation.unstored?.known = known.mapValues { Relation.WeakModel(model: $0.model?.current) }
      }
    }
  }

  /// Gives the original every property of the copy that is not a relationship.
  ///
  /// A `let` cannot be assigned, so if one differs the copy becomes the original.
  func mergeValues(of copy: any ClassModel) throws {
    let held = copy.current
    guard held !== copy, let record = held._state.record else { return }
    copyValues(of: copy, to: held, in: record)
    if try !haveSameConstants(copy, held, as: record) { promote(copy, over: held, in: record) }
  }

  /// Makes `object` what `given` says but for its id. `values` is `given` with that id.
  func give(
    _ values: any ClassModel, relatedAs given: any ClassModel, to object: any ClassModel,
    type: ModelType
  ) throws {
    guard object !== given, let record = object._state.record else { return }
    guard try haveSameConstants(values, object, as: record) else {
      throw StoreError(
        .misuse,
        "\(type.name) \(record.id.label) cannot take these values, because a 'let' property differs",
        advice: "Make it a 'var', or upsert in a transaction.", collection: type.name, id: record.id
      )
    }
    copyValues(of: values, to: object, in: record)
    for side in object.sides {
      let relation = given.relation(side.position)
      let members =
        try relation.contents.members
        ?? relation.ids.compactMap { id in
          try context.withScope { try $0.object(id, of: side.target) }
        }
      // As in any upsert, an inverse side gains what it is given and keeps what it has.
      guard !side.isInverse || !members.isEmpty else { continue }
      context.bothSides.setRelated(
        members, of: object, side: side, keepingIDs: side.isInverse && side.isToMany)
    }
  }

  /// Assigns each `var` that is not a relationship.
  private func copyValues(of source: any ClassModel, to held: any ClassModel, in record: Record) {
    for (position, property) in held.shape.properties.enumerated() where property.target == nil {
      guard let restore = property.snapshot?(held) else { continue }
      if changes.isFirstChange(to: position, of: record) { changes.log(for: record, restore) }
      property.copy?(held, source)
    }
    changes.markChanged(record, holding: held)
  }

  private func haveSameConstants(_ copy: any ClassModel, _ held: any ClassModel, as record: Record)
    throws -> Bool
  {
    let constants = held.shape.properties.filter { $0.copy == nil && $0.name != "id" }.map {
      Field(FieldRule(path: FieldPath(name: $0.key)), format: .newest)
    }
    guard !constants.isEmpty else { return true }
    var writer = _Writer()
    let fields = FieldReader()
    let forms = try [copy, held].map { object in
      try Record.Content.model(object).json(of: record, using: &writer).withView { json in
        fields.read(json)
        return constants.map { ValueKey.canonicalForm(of: fields.value(of: $0)) }
      }
    }
    return forms[0] == forms[1]
  }

  private func promote(_ copy: any ClassModel, over held: any ClassModel, in record: Record) {
    for relation in held.allRelations {
      copy.relation(relation.position).contents = relation.contents
    }
    changes.log(for: record) {
      [unowned context, store = copy._state.store, read = copy._state.revision] in
      context.copies.exchange(copy, for: held, in: record)
      (copy._state.store, copy._state.revision) = (store, read)
    }
    exchange(held, for: copy, in: record)
    changes.setChange(.write(.model(copy)), of: record)
  }

  private func exchange(_ old: any ClassModel, for new: any ClassModel, in record: Record) {
    record.bind(new)
    record.table.didChangeRelationships(of: record)
    new._state.journal?.didJoinContext(new)
    (new._state.store, new._state.revision) = (context.store, old._state.revision)
    old._state.revision = nil
    new.setOriginal(nil)
    old.setOriginal(new)
    for (side, owner) in context.loadedHolders(of: record) {
      let relation = owner.relation(side.position)
      owner.notifying(side.position) {
        guard let list = relation.indexed(mayGoByKey: side.goesByKey) else {
          relation.contents.members = relation.contents.members?.map { $0 === old ? new : $0 }
          return
        }
        for entry in list.entries(of: old) {
          list.remove(entry)
          list.insert(MemberList.Entry(member: new, place: entry.place))
        }
      }
    }
  }

}
