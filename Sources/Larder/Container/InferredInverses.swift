/// Pairs the relationships that point at each other, and chooses the side of each pair that stores the ids.
struct InferredInverses {
  private struct Side {
    let owner: ModelType
    let position: Int
    var property: _Property
    /// Whether the store has a link on it, perhaps under an earlier name.
    let hasStoredIDs: Bool

    /// Of two sides, the lesser stores the ids unless something else decides.
    var rank: (Int, Int, String, String) {
      (property.isToMany ? 1 : 0, property.needsMember ? 0 : 1, owner.name, property.key)
    }
  }

  private var sides: [Side] = []

  init(among types: [ModelType], in catalog: Catalog, _ settings: ContainerSettings) {
    for type in types {
      let links = catalog[type.name]?.links.map(\.field.names[0]) ?? []
      for (position, property) in (type.shape?.properties ?? []).enumerated()
      where property.target != nil {
        let names = settings.renamings(of: type).reversed().reduce([property.key]) {
          $0.contains($1.new) ? $0 + [$1.old] : $0
        }
        sides.append(
          Side(
            owner: type, position: position, property: property,
            hasStoredIDs: names.contains(where: links.contains)))
      }
    }
    let pairs = declaredPairs()
    let free = sides.indices.filter { side in
      !sides[side].property.isOneWay && sides[side].property.inverse == nil
        && !pairs.contains { $0.stored == side }
    }
    for (stored, inverse) in pairs + inferredPairs(among: free) {
      // The ids stay where the store has them.
      let isSwapped = sides[inverse].hasStoredIDs && !sides[stored].hasStoredIDs
      let (keeps, reads) = isSwapped ? (inverse, stored) : (stored, inverse)
      (sides[keeps].property.inverse, sides[reads].property.inverse) = (
        nil, sides[keeps].property.keyPath
      )
    }
    for side in free where sides[side].property.inverse == nil {
      let keyPath = sides[side].property.keyPath
      sides[side].property.isOneWay = !sides.contains { $0.property.inverse == keyPath }
    }
  }

  /// A relationship's property, as if its model had said what has been inferred.
  func property(at position: Int, of type: ModelType) -> _Property? {
    sides.first { $0.owner === type && $0.position == position }?.property
  }

  private func declaredPairs() -> [(stored: Int, inverse: Int)] {
    sides.indices.compactMap { side in
      sides.firstIndex { $0.property.keyPath == sides[side].property.inverse }.map { ($0, side) }
    }
  }

  /// Two sides are a pair if each is the only one that faces the other.
  private func inferredPairs(among free: [Int]) -> [(stored: Int, inverse: Int)] {
    func facing(_ side: Int) -> [Int] {
      let own = sides[side]
      return free.filter { other in
        other != side && sides[other].owner.swiftType == own.property.target
          && sides[other].property.target == own.owner.swiftType
          && (sides[other].owner !== own.owner
            || sides[other].property.isToMany != own.property.isToMany)
      }
    }
    return free.compactMap { side in
      guard case let others = facing(side), others.count == 1, facing(others[0]) == [side],
        sides[side].rank < sides[others[0]].rank
      else { return nil }
      return (side, others[0])
    }
  }
}

extension ClassModel {
  /// Whether the relationship at `position` is read from the other side's index. In a container, that
  /// depends on the store.
  func isInverse(_ position: Int) -> Bool {
    guard withState({ $0.store?.isContainer == true }),
      let type = try? _state.store?.modelType(Self.self)
    else { return shape.isInverse[position] }
    return type.relationships[position]?.isInverse == true
  }
}
