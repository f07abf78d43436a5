import LarderPlatform

/// A key path that is a relationship or goes through some, such as `\.film?.director?.name`.
struct RelationshipPath {
  enum End {
    case field(NamedField)
    case relationship(Relationship)
    /// The `count` of a to-many relationship.
    case count(Relationship)
    case isEmpty(Relationship)
  }

  /// The most ways through to-one relationships that are tried for one key path.
  private static var mostWays: Int { 1024 }

  /// The to-one relationships that lead to the model which has `end`.
  let steps: [Relationship]
  let end: End

  /// Nil unless every part is a stored property. Such a path is still right when it is read from decoded models.
  ///
  /// Swift cannot take a key path apart, so this puts together each that the relationships allow. One that is
  /// made by appending through an optional is never `==` to the literal, but it has the same 64-bit hash.
  fileprivate static func matching(_ keyPath: AnyKeyPath, in type: ModelType) -> RelationshipPath? {
    let hash = keyPath.hashValue
    func isSought(_ candidate: AnyKeyPath?) -> Bool { candidate?.hashValue == hash }
    var ways: [(keyPath: AnyKeyPath, steps: [Relationship])] = []
    for side in type.relationships.values {
      let own = side.property.keyPath
      if !side.isToMany { ways.append((own, [side])) }
      guard let (count, isEmpty) = side.property.target?.listKeyPaths else { continue }
      if isSought(own.appending(path: count)) {
        return RelationshipPath(steps: [], end: .count(side))
      }
      if isSought(own.appending(path: isEmpty)) {
        return RelationshipPath(steps: [], end: .isEmpty(side))
      }
    }
    var position = 0
    while position < min(ways.count, mostWays), let target = ways[position].steps.last?.target {
      let (start, steps) = ways[position]
      position += 1
      for (place, property) in (target.shape?.properties ?? []).enumerated() {
        guard let longer = property.keyPathFromOptional.flatMap(start.appending) else { continue }
        let side = target.relationships[place]
        if isSought(longer) {
          let end = side.map(End.relationship) ?? target.fields[property.keyPath].map(End.field)
          return end.map { RelationshipPath(steps: steps, end: $0) }
        }
        if let side, !side.isToMany, steps.count < 8 { ways.append((longer, steps + [side])) }
      }
    }
    return nil
  }
}

extension ModelType {
  func relationship(at keyPath: AnyKeyPath) -> Relationship? {
    sides.first { $0.keyPath == keyPath }
  }

  /// The relationship whose ids are in this field.
  func side(storedAt path: FieldPath) -> Relationship? {
    sides.first { $0.field?.rule.path == path }
  }

  /// Finding one is slow, so each answer is kept.
  func relationshipPath(_ keyPath: AnyKeyPath) -> RelationshipPath? {
    guard !relationships.isEmpty else { return nil }
    if let side = relationship(at: keyPath) {
      return RelationshipPath(steps: [], end: .relationship(side))
    }
    if let known = knownPaths.withLock({ $0.paths[keyPath] }) { return known }
    let path = RelationshipPath.matching(keyPath, in: self)
    knownPaths.withLock { known in
      // A key path with a subscript can be a new one each time.
      if known.paths.count == 1024 { known.paths = [:] }
      known.paths[keyPath] = .some(path)
    }
    return path
  }

  /// Key paths and relationships do not change once a store is open.
  struct KnownPaths: @unchecked Sendable {
    fileprivate var paths: [AnyKeyPath: RelationshipPath?] = [:]
  }
}

extension ClassModel {
  fileprivate static var listKeyPaths: (count: AnyKeyPath, isEmpty: AnyKeyPath) {
    (\[Self].count, \[Self].isEmpty)
  }
}
