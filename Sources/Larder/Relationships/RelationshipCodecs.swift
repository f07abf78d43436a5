import LarderPlatform

protocol RelationshipCodec {
  var target: any ClassModel.Type { get }
  var isToMany: Bool { get }
}

/// For macro expansions only: the codec of a property that holds other `@Model` objects.
///
/// The property's own storage only carries an initial value. What it holds is in a `Relation`.
public struct _RelationshipCodec<Target: ClassModel, Value>: _Codec, RelationshipCodec {
  let isToMany: Bool
  let pack: ([Target]) -> Value
  let unpack: (Value) -> [Target]

  var target: any ClassModel.Type { Target.self }
  public var verdict: _Verdict.Relationship { .init() }
  public var isRelationship: Bool { true }
  public var absent: Value? { pack([]) }

  public func read(from reader: inout _Reader) throws -> Value {
    guard let keyed = reader.keyed else {
      if !reader.json.readNull() {
        let start = reader.json.offset
        let json = try reader.json.readRawValue()
        guard (json[0] == .openBracket) == isToMany else {
          throw JSONReadError(
            .mismatch(
              expected: isToMany ? .array : .string, found: JSONKind(firstByte: json[0]) ?? .null),
            at: start)
        }
        reader.keep(Relation(.init(storedIDs: json.array)))
      }
      return pack([])
    }
    let items =
      try isToMany
      ? keyed.container.decodeIfPresent([ModelOrID<Target>].self, forKey: keyed.key)
      : keyed.container.decodeIfPresent(ModelOrID<Target>.self, forKey: keyed.key).map { [$0] }
    let models = (items ?? []).compactMap(\.model)
    guard let items, models.count < items.count else { return pack(models) }
    let relation = Relation(
      .init(storedIDs: Relation.json(of: items.map(\.id.json), isToMany: isToMany)))
    relation.carried = models
    InterchangeSession.with { $0.resolveLater(relation, to: Target.self) }
    reader.keep(relation)
    return pack([])
  }

  public func write(
    _ value: Value, of model: some ClassModel, _ position: Int, _ key: StaticString,
    hasDefault: Bool, to writer: inout _Writer
  ) throws {
    if let keyed = writer.keyed { return try encode(position, of: model, to: keyed) }
    guard model.shape.properties[position].inverse == nil else { return }
    let contents = model.relation(position).contents
    guard
      let json = contents.storedIDs
        ?? contents.members.map({ Relation.json(of: $0.map(\.idJSON), isToMany: isToMany) }),
      json != RawJSON.null.bytes
    else { return }
    writer.member(key) { $0.bytes.append(json) }
  }

  private func encode(_ position: Int, of model: some ClassModel, to keyed: _Writer.Keyed) throws {
    guard keyed.names[position] != nil else { return }
    try InterchangeSession.with { session in
      let relation = model.relation(position)
      let property = model.shape.properties[position]
      guard !session.leavesOut(property) else { return }
      let onlyIDs = !session.nests(property)
      let items: [ModelOrID<Target>]
      if let json = relation.contents.storedIDs, onlyIDs {
        items = try LarderJSONDecoder.storage.decode(
          [ModelOrID<Target>].self, from: isToMany ? json : [.openBracket] + json + [.closeBracket])
      } else {
        items = try members(position, of: model).map { member in
          let isOpen =
            onlyIDs || (Target.self == type(of: model) && member.documentID == model.documentID)
            || session.isEncoding(member)
          return ModelOrID(id: member.id, model: isOpen ? nil : member)
        }
      }
      try session.encoding(property, of: model) {
        if isToMany {
          try keyed.encode(items, at: position)
        } else if let item = items.first {
          try keyed.encode(item, at: position)
        }
      }
    }
  }

  // A relationship is written only with its owner at hand.
  public func write(_ value: Value, to writer: inout _Writer) {}
  public func write(_ value: Value, at position: Int, to writer: inout _Writer) {}

  public func adopt(_ stored: inout Value, _ position: Int, into state: _ModelState) {
    let members = state.isFromDocument ? [] : unpack(stored)
    stored = pack([])
    guard state.relations[position] == nil else { return }
    state.relations[position] = Relation(
      .init(members: members, rank: isToMany || members.isEmpty ? nil : Rank.next()))
  }

  public func get<M: ClassModel>(
    _ stored: Value, of model: M, _ keyPath: KeyPath<M, Value>, _ position: Int
  ) -> Value {
    model._state.registrar.access(model, keyPath: keyPath)
    guard model._state.original == nil else { return model.current[keyPath: keyPath] }
    do {
      return pack(try members(position, of: model))
    } catch {
      model.report(error)
      return pack([])
    }
  }

  public func set<M: ClassModel>(
    _ value: Value, of model: M, _ keyPath: KeyPath<M, Value>,
    _ storage: ReferenceWritableKeyPath<M, Value>, _ position: Int
  ) {
    let model = owner(of: model, position)
    let (new, relation) = (unpack(value), model.relation(position))
    let record = model._state.record
    guard isToMany, relation.shown == nil, var visible = relation.typed.take(),
      visible.deletions == model.deletionCount,
      visible.isProperPrefix(of: new), model.canAppend(at: position)
    else { return model.setRelated(new, at: position) }
    let added = Array(new[visible.count...])
    if let record, let side = record.type?.relationships[position] {
      record.context.append(added, to: side, of: model)
    } else {
      model.notifying(position) { for member in added { relation.append(member) } }
      model._state.markChanged(model, at: position)
    }
    let members = relation.contents.members ?? []
    guard members.count == new.count,
      zip(members[visible.count...], added).allSatisfy({ $0 === $1 && !$1._state.isDeleted })
    else { return }
    visible.grow(to: new, deletions: model.deletionCount)
    relation.typed = visible
  }

  /// Lets go of the array that the getter has just returned, so that changing it needs no copy.
  public func lend(of model: some ClassModel, _ position: Int) {
    model.relation(position).typed?.array = nil
  }

  private func members(_ position: Int, of model: some ClassModel) throws -> [Target] {
    let relation = model.relation(position)
    let deletions = model.deletionCount
    if let typed = relation.typed, typed.deletions == deletions,
      let array = typed.array as? [Target]
    {
      return array
    }
    let array = try model.shownMembers(at: position).compactMap {
      $0._state.isDeleted ? nil : $0 as? Target
    }
    relation.typed = VisibleMembers(array, deletions: deletions)
    return array
  }
}

extension ClassModel {
  fileprivate var deletionCount: Int { _state.record?.context.deletionCount ?? -1 }

  /// Whether what is added to a list simply stays at its end.
  fileprivate func canAppend(at position: Int) -> Bool {
    guard let record = _state.record else {
      return shape.properties[position].inverse == nil || _state.revision == nil
    }
    return record.type?.relationships[position].map {
      !$0.isInverse || $0.partner?.isToMany == false
    } ?? false
  }
}

extension _Reader {
  fileprivate mutating func keep(_ relation: Relation) {
    var kept = relations.take() ?? [:]
    kept[position] = relation
    relations = kept
  }
}

/// For macro expansions only.
public func _codec<Target: ClassModel>(for type: Target?.Type) -> _RelationshipCodec<
  Target, Target?
> {
  .init(isToMany: false, pack: { $0.first }, unpack: { $0.map { [$0] } ?? [] })
}

/// For macro expansions only.
public func _codec<Target: ClassModel>(for type: [Target].Type) -> _RelationshipCodec<
  Target, [Target]
> {
  .init(isToMany: true, pack: { $0 }, unpack: { $0 })
}

/// For macro expansions only. An optional to-many relationship is never nil, and nil empties it.
public func _codec<Target: ClassModel>(for type: [Target]?.Type) -> _RelationshipCodec<
  Target, [Target]?
> {
  .init(isToMany: true, pack: { $0 }, unpack: { $0 ?? [] })
}
