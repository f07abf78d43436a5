import LarderPlatform

// The engine's steps between collections, for relationships and for properties that hold ids.
extension Scope {
  func hop(through side: Relationship) throws -> Hop {
    let (source, target) = (
      try side.owner.collection(in: transaction), try side.target.collection(in: transaction)
    )
    let stored = side.isInverse ? side.partner ?? side : side
    let holders = side.isInverse ? target : source
    if stored.isToMany { try pending(in: holders, withLongLists: true) }
    let field = holders.field(FieldPath(name: stored.property.key))
    return try Hop(
      side.isInverse ? .backward : .forward, through: Hop.Holding(field), from: source, to: target,
      isToMany: side.isToMany, in: transaction, pending: pending(in: target))
  }

  /// The step over a property of `holder` that has ids of `owner`; nil if its place in the JSON is not known.
  func hop(
    _ direction: Hop.Direction, through keyPath: AnyKeyPath, of holder: ModelType,
    to owner: ModelType
  )
    throws -> Hop?
  {
    if let side = holder.relationship(at: keyPath) {
      guard side.target === owner else { throw holder.doesNotLead(keyPath, to: owner) }
      if direction == .forward { return try hop(through: side) }
      if let partner = side.partner { return try hop(through: partner) }
    }
    let (holders, owners) = (
      try holder.collection(in: transaction), try owner.collection(in: transaction)
    )
    let named = holder.field(for: keyPath)
    guard let path = named?.rule.path ?? holder.relationship(at: keyPath)?.field?.rule.path,
      named?.nullReadings == nil
    else { return nil }
    let link = holders.links.first { $0.rule.field == path }
    guard link?.target ?? owners.position == owners.position,
      named.map({ $0.traits.baseType == owner.swiftType.idType }) ?? true
    else { throw holder.doesNotLead(keyPath, to: owner) }
    let holding = Hop.Holding(
      named?.view(in: holders).query.field ?? holders.field(path),
      holdsIntegers: named?.traits.baseType == Int.self)
    if holder.relationship(at: keyPath)?.isToMany == true {
      try pending(in: holders, withLongLists: true)
    }
    let (source, target) = direction == .forward ? (holders, owners) : (owners, holders)
    return try Hop(
      direction, through: holding, from: source, to: target,
      isToMany: direction == .backward || named?.traits.elementEquality != nil, in: transaction,
      pending: pending(in: target))
  }
}

extension ModelType {
  fileprivate func doesNotLead(_ keyPath: AnyKeyPath, to other: ModelType) -> StoreError {
    StoreError(
      .invalidQuery, "\(label(of: keyPath)) does not lead to \(other.swiftType)",
      advice: "Give a relationship to it, or a property that holds its ids.", collection: name)
  }

  /// A property as a message names it. A release build may not know a key path's name.
  func label(of keyPath: AnyKeyPath) -> String {
    let property = shape?.properties.first { $0.keyPath == keyPath }
    let name = property?.name ?? field(for: keyPath)?.rule.path.description
    return name.map { "\(swiftType).\($0)" } ?? "\(keyPath)"
  }
}
