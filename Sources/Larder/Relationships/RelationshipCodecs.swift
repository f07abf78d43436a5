import LarderPlatform

protocol RelationshipCodec {
  var target: any ClassModel.Type { get }
  var isToMany: Bool { get }
  var needsMember: Bool { get }
}

/// For macro expansions only: the codec of a property that holds other `@Model` objects.
///
/// The property's own storage only carries an initial value. What it holds is in a `Relation`.
public struct _RelationshipCodec<Target: ClassModel, Value>: _Codec, RelationshipCodec {
  @usableFromInline let isToMany: Bool
  /// Whether it is a to-one that is not optional.
  @usableFromInline var needsMember: Bool = false
  @usableFromInline let pack: ([Target]) -> Value
  @usableFromInline let unpack: (Value) -> [Target]

  @inlinable
  init(isToMany: Bool, pack: @escaping ([Target]) -> Value, unpack: @escaping (Value) -> [Target]) {
    self.isToMany = isToMany
    self.pack = pack
    self.unpack = unpack
  }

  var target: any ClassModel.Type { Target.self }

  public var verdict: _Verdict.Relationship { .init() }
  @inlinable public var isRelationship: Bool { true }
  @inlinable public var absent: Value? { pack([]) }

  @inlinable
  public func read(from reader: inout _Reader) throws -> Value {
    guard reader.keyed == nil else { return try decode(from: &reader) }
    try reader.readStoredIDs(isToMany: isToMany)
    return pack([])
  }

  @usableFromInline
  func decode(from reader: inout _Reader) throws -> Value {
    guard let keyed = reader.keyed else { preconditionFailure("Bytes are read directly.") }
    let items =
      try isToMany
      ? keyed.container.decodeIfPresent([ModelOrID<Target>].self, forKey: keyed.key)
      : keyed.container.decodeIfPresent(ModelOrID<Target>.self, forKey: keyed.key).map { [$0] }
    let models = (items ?? []).compactMap(\.model)
    guard let items, models.count < items.count else { return pack(models) }
    let relation = Relation(
      at: reader.position,
      .init(storedIDs: StoredIDs(joining: items.map(\.id.json), isToMany: isToMany)))
    relation.unstored = Relation.Unstored(carried: models)
    InterchangeSession.with { $0.resolveLater(relation, to: Target.self) }
    reader.keep(relation)
    return pack([])
  }

  public func write(
    _ value: Value, of model: some ClassModel, _ position: Int, _ key: StaticString,
    hasDefault: Bool, to writer: inout _Writer
  ) throws {
    if let keyed = writer.keyed { return try encode(position, of: model, to: keyed) }
    guard !(writer.inverseSides ?? model.shape.isInverse)[position] else { return }
    writer.write(model.relation(position), as: key, isToMany: isToMany)
  }

  private func encode(_ position: Int, of model: some ClassModel, to keyed: _Writer.Keyed) throws {
    guard keyed.names[position] != nil else { return }
    try InterchangeSession.with { session in
      let relation = model.relation(position)
      let property = model.shape.properties[position]
      guard !session.leavesOut(property) else { return }
      let onlyIDs = !session.nests(property)
      let items: [ModelOrID<Target>]
      if onlyIDs, let json = relation.contents.storedIDs?.bytes {
        items = try LarderJSONDecoder.storage.decode(
          [ModelOrID<Target>].self, from: isToMany ? json : [.openBracket] + json + [.closeBracket])
      } else {
        items = try model.visibleMembers(at: position).map { (member: Target) in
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

  @inlinable @inline(__always)
  public func adopt(_ stored: inout Value, _ position: Int, into state: _ModelState) {
    let members = unpack(stored)
    stored = pack([])
    state.adopt(members.isEmpty ? [] : members.map { $0 }, at: position, isToMany: isToMany)
  }

  @inlinable
  public func get<M: ClassModel>(
    _ stored: Value, of model: M, _ keyPath: @autoclosure () -> KeyPath<M, Value>, _ position: Int
  ) -> Value {
    model._state.observationOfRead?.registrar.access(model, keyPath: keyPath())
    guard model._state.original == nil else { return model.current[keyPath: keyPath()] }
    return pack(members(of: model, position))
  }

  @usableFromInline
  func members(of model: some ClassModel, _ position: Int) -> [Target] {
    do {
      return try model.visibleMembers(at: position)
    } catch {
      model.report(error)
      return []
    }
  }

  @inlinable
  public func set<M: ClassModel>(
    _ value: Value, of model: M, _ keyPath: @autoclosure () -> KeyPath<M, Value>,
    _ storage: @autoclosure () -> ReferenceWritableKeyPath<M, Value>, _ position: Int
  ) {
    guard isToMany else {
      let member: (any ClassModel)? = unpack(value).first
      return owner(of: model, position).setRelated(member.map { [$0] } ?? [], at: position)
    }
    var value = value
    takeBack(&value, of: model, keyPath(), storage(), position)
  }

  @inlinable
  public func takeBack<M: ClassModel>(
    _ value: inout Value, of model: M, _ keyPath: @autoclosure () -> KeyPath<M, Value>,
    _ storage: @autoclosure () -> ReferenceWritableKeyPath<M, Value>, _ position: Int
  ) {
    let model = owner(of: model, position)
    var members = unpack(value)
    value = pack([])
    if !isToMany || !model.patchMembers(toBe: &members, at: position) {
      model.setRelated(members.map { $0 }, at: position)
    }
  }

  /// Lets go of the array that the getter has just returned, so that changing it needs no copy.
  public func lend(of model: some ClassModel, _ position: Int) {
    model.relation(position).contents.list?.lendVisibleArray()
  }
}

extension _Reader {
  @usableFromInline
  mutating func readStoredIDs(isToMany: Bool) throws {
    guard !json.readNull() else { return }
    let start = json.offset
    let ids = try json.readRawValue()
    guard (ids[0] == .openBracket) == isToMany else {
      throw JSONReadError(
        .mismatch(
          expected: isToMany ? .array : .string, found: JSONKind(firstByte: ids[0]) ?? .null),
        at: start)
    }
    let stored = StoredIDs(ids)
    if link == nil, let plain = ReadLink(stored, at: position) {
      link = plain
    } else {
      keep(Relation(at: position, .init(storedIDs: stored)))
    }
  }

  fileprivate mutating func keep(_ relation: Relation) {
    relation.next = relations.take()
    relations = relation
  }
}

extension _Writer {
  /// Writes a stored side's ids, unless it is a to-one that holds nothing.
  fileprivate mutating func write(_ relation: Relation, as key: StaticString, isToMany: Bool) {
    if longLists != .wanted && isToMany && relation.isLong {
      longLists = .leftOut
    } else if let ids = relation.contents.storedIDs {
      if !ids.isNull { member(key) { ids.append(to: &$0.bytes) } }
    } else if let members = relation.contents.members, isToMany || !members.isEmpty {
      member(key) { $0.append(idsOf: members, isToMany: isToMany) }
    }
  }
}

/// For macro expansions only.
@inlinable
public func _codec<Target: ClassModel>(for type: Target?.Type) -> _RelationshipCodec<
  Target, Target?
> {
  .init(isToMany: false, pack: { $0.first }, unpack: { $0.map { [$0] } ?? [] })
}

/// For macro expansions only.
@inlinable
public func _codec<Target: ClassModel>(for type: [Target].Type) -> _RelationshipCodec<
  Target, [Target]
> {
  .init(isToMany: true, pack: { $0 }, unpack: { $0 })
}

/// For macro expansions only. An optional to-many relationship is never nil, and nil empties it.
@inlinable
public func _codec<Target: ClassModel>(for type: [Target]?.Type) -> _RelationshipCodec<
  Target, [Target]?
> {
  .init(isToMany: true, pack: { $0 }, unpack: { $0 ?? [] })
}
