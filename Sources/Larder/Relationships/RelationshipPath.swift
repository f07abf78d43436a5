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

  /// The to-one relationships that lead to the model which has `end`.
  let steps: [Relationship]
  let end: End

  /// Nil unless every part is stored. Such a path is still right when it is read from decoded models.
  ///
  /// Swift cannot take a key path apart, so this compares its description with each property's.
  fileprivate static func matching(
    _ text: Substring, in type: ModelType, after steps: [Relationship]
  ) -> RelationshipPath? {
    if !steps.isEmpty,
      let field = type.fields.first(where: {
        $0.key.components.withoutWrapping == text.withoutWrapping
      })
    {
      return RelationshipPath(steps: steps, end: .field(field.value))
    }
    for side in type.relationships.values {
      let own = side.property.keyPath.components
      guard text.hasPrefix(own) else { continue }
      let rest = text.dropFirst(own.count).drop { $0 == "?" }
      switch (side.isToMany, rest.withoutWrapping) {
      case (_, ""): return RelationshipPath(steps: steps, end: .relationship(side))
      case (true, ".count"): return RelationshipPath(steps: steps, end: .count(side))
      case (true, ".isEmpty"): return RelationshipPath(steps: steps, end: .isEmpty(side))
      case (false, _) where rest.first == ".":
        return matching(rest, in: side.target, after: steps + [side])
      default: continue
      }
    }
    return nil
  }
}

extension ModelType {
  func relationship(at keyPath: AnyKeyPath) -> Relationship? {
    relationships.values.first { $0.property.keyPath == keyPath }
  }

  /// Describing a key path is slow, so each answer is kept.
  func relationshipPath(_ keyPath: AnyKeyPath) -> RelationshipPath? {
    guard !relationships.isEmpty else { return nil }
    if let side = relationship(at: keyPath) {
      return RelationshipPath(steps: [], end: .relationship(side))
    }
    if let known = knownPaths.withLock({ $0.paths[keyPath] }) { return known }
    let path =
      pathToSize(keyPath) ?? RelationshipPath.matching(keyPath.components, in: self, after: [])
    knownPaths.withLock { known in
      // A key path with a subscript can be a new one each time.
      if known.paths.count == 1024 { known.paths = [:] }
      known.paths[keyPath] = .some(path)
    }
    return path
  }

  /// A description may give `count` and `isEmpty` as addresses, so they are also compared as key paths.
  private func pathToSize(_ keyPath: AnyKeyPath) -> RelationshipPath? {
    for side in relationships.values where side.isToMany {
      guard let (count, isEmpty) = side.property.target?.sizes(ofListAt: side.property.keyPath)
      else { continue }
      if keyPath == count { return RelationshipPath(steps: [], end: .count(side)) }
      if keyPath == isEmpty { return RelationshipPath(steps: [], end: .isEmpty(side)) }
    }
    return nil
  }

  /// Key paths and relationships do not change once a store is open.
  struct KnownPaths: @unchecked Sendable {
    fileprivate var paths: [AnyKeyPath: RelationshipPath?] = [:]
  }
}

extension ClassModel {
  fileprivate static func sizes(ofListAt list: AnyKeyPath) -> (
    count: AnyKeyPath?, isEmpty: AnyKeyPath?
  ) {
    (list.appending(path: \[Self].count), list.appending(path: \[Self].isEmpty))
  }
}

extension AnyKeyPath {
  /// The description without its root type: `.address?.city?` for `\Person.address?.city`.
  var components: Substring {
    String(reflecting: self).dropFirst(1 + String(describing: Self.rootType).count)
  }
}

extension Substring {
  /// A path through an optional ends by wrapping its value, which its description shows.
  fileprivate var withoutWrapping: Substring { hasSuffix("?") ? dropLast() : self }
}
