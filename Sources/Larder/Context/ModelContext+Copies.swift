// A context has one object for each id. An object that is upserted while the context has another
// becomes a copy of that original: the original takes its values and its later edits, and takes its
// place in every relationship.

extension ClassModel {
  /// The object that this one is a copy of, for as long as that is in a context; otherwise itself.
  var current: any ClassModel {
    guard let original = _state.original?.current, original._state.record != nil else {
      return self
    }
    return original
  }
}

extension ModelContext {
  func makeCopy(_ object: any ClassModel, of original: any ClassModel) {
    log(for: original._state.record) { [before = object._state.original] in
      object._state.original = before
    }
    object._state.original = original
  }

  /// Puts originals in the place of the copies that a new object's relationships hold.
  func replaceCopies(in object: any ClassModel) {
    for side in object.sides {
      let relation = object.relation(side.position)
      guard relation.objects.contains(where: { $0.current !== $0 }) else { continue }
      log(for: object._state.record) { [old = relation.contents, known = relation.known] in
        (relation.contents, relation.known) = (old, known)
      }
      relation.contents.members = relation.contents.members.map {
        distinct($0.map(\.current), in: side)
      }
      relation.known = relation.known.mapValues { Relation.WeakModel(model: $0.model?.current) }
    }
  }

  /// A two-sided relationship holds a model only once.
  func distinct(_ members: [any ClassModel], in side: Relationship) -> [any ClassModel] {
    var seen: Set<ObjectIdentifier> = []
    return side.partner == nil
      ? members : members.filter { seen.insert(ObjectIdentifier($0)).inserted }
  }

  /// Gives the original every property of the copy that is not a relationship.
  ///
  /// A `let` cannot be assigned, so if one differs the copy becomes the original.
  func mergeValues(of copy: any ClassModel) throws {
    let held = copy.current
    guard held !== copy, let record = held._state.record else { return }
    guard try haveSameConstants(copy, held, as: record) else {
      return promote(copy, over: held, in: record)
    }
    for position in held.shape.properties.indices { mergeValue(at: position, of: copy) }
    markChanged(record, holding: held)
  }

  func mergeValue(at position: Int, of copy: any ClassModel) {
    let held = copy.current
    let property = held.shape.properties[position]
    guard property.target == nil, let record = held._state.record,
      let restore = property.snapshot?(held)
    else { return }
    if isFirstChange(to: position, of: record) { log(for: record, restore) }
    property.copy?(held, copy)
    markChanged(record, holding: held)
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
    let given = copy.allRelations.mapValues(\.contents)
    for (position, relation) in held.allRelations {
      copy.relation(position).contents = relation.contents
    }
    exchange(held, for: copy, in: record)
    log(for: record) { [unowned self] in
      exchange(copy, for: held, in: record)
      for (position, contents) in given { copy.relation(position).contents = contents }
    }
    setChange(.write(.model(copy)), of: record)
  }

  private func exchange(_ old: any ClassModel, for new: any ClassModel, in record: Record) {
    record.bind(new)
    (new._state.store, new._state.revision, new._state.original) = (store, old._state.revision, nil)
    (old._state.revision, old._state.original) = (nil, new)
    record.logged = (0, [])
    for table in tables {
      let sides = table.type?.relationships.values.filter { $0.target === record.type } ?? []
      guard !sides.isEmpty else { continue }
      for owner in table.all.compactMap(\.trackedObject) {
        for side in sides where owner.relation(side.position).contains(old) {
          let relation = owner.relation(side.position)
          owner.notifying(side.position) {
            relation.contents.members = relation.contents.members?.map { $0 === old ? new : $0 }
          }
        }
      }
    }
  }
}
