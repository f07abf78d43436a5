import LarderPlatform

/// One side of a relationship between two `@Model` classes, as a store has resolved it.
///
/// It is filled in while the store opens. The store owns every type, so nothing else does.
final class Relationship {
  unowned let owner: ModelType
  unowned let target: ModelType
  let position: Int
  let property: _Property
  /// The property's, which can be read without copying the rest of that.
  let keyPath: AnyKeyPath
  /// Whether this side is read from the other's index, and is not in its owner's document.
  let isInverse: Bool
  let isToMany: Bool
  unowned var partner: Relationship?
  /// On the stored side, the link field.
  private(set) var field: Field?
  /// On the stored side of a one-to-many, the field that keeps each child's place in its parent.
  private(set) var rankField: Field?

  private init(owner: ModelType, target: ModelType, position: Int, property: _Property) {
    self.owner = owner
    self.target = target
    self.position = position
    self.property = property
    (keyPath, isInverse, isToMany) = (property.keyPath, property.inverse != nil, property.isToMany)
  }

  /// Whether its members are always in the order of their keys, as on the inverse side of a many-to-many.
  var goesByKey: Bool { isInverse && isToMany && partner?.isToMany == true }
  var label: String { "\(owner.swiftType).\(property.name)" }

  /// Pairs up every relationship among these types, and adds their links to the types' rules.
  static func resolve(among types: [ModelType], as inferred: InferredInverses? = nil) throws {
    var all: [Relationship] = []
    for type in types {
      for (position, property) in (type.shape?.properties ?? []).enumerated() {
        guard let target = types.first(where: { $0.swiftType == property.target }) else { continue }
        all.append(
          Relationship(
            owner: type, target: target, position: position,
            property: inferred?.property(at: position, of: type) ?? property))
        type.relationships[position] = all.last
        type.sides += all.suffix(1)
      }
    }
    for type in types where inferred != nil {
      type.inverseSides = type.shape?.properties.indices.map {
        type.relationships[$0]?.isInverse == true
      }
    }
    for side in all where side.isInverse {
      guard
        let stored = all.first(where: {
          $0.property.keyPath == side.property.inverse && $0.owner === side.target
        }),
        stored.target === side.owner, stored.partner == nil, !stored.isInverse,
        !stored.property.isOneWay
      else {
        throw side.owner.invalid(
          "the inverse of \(side.label) must be a relationship of \(side.target.swiftType) that leads back and is no other's inverse",
          advice:
            "If two relationships name one inverse, give one of them inverse: nil, or a property of its own.",
          field: side.property.key)
      }
      (side.partner, stored.partner) = (stored, side)
    }
    let unpaired = all.filter { $0.partner == nil && !$0.property.isOneWay }
    for side in unpaired {
      // Two to-one properties within one class, such as a mother and a father, are not a pair.
      let isFacing: (Relationship) -> Bool = { other in
        other !== side && other.owner === side.target && other.target === side.owner
          && (side.owner !== side.target || other.isToMany != side.isToMany)
      }
      guard let other = unpaired.first(where: isFacing) else { continue }
      let (many, one) = other.isToMany && !side.isToMany ? (other, side) : (side, other)
      throw side.owner.invalid(
        "\(side.label) and \(other.label) point at each other, and neither says whether they are one relationship",
        advice:
          "Mark \(many.label) with @Relationship(inverse: \\\(one.label)), or with @Relationship(.oneWay).",
        field: side.property.key)
    }
    for side in all where !side.isInverse { side.declareLink() }
  }

  /// The rank that a child's document has.
  func rank(in json: ByteView) -> Double? { rankField?.rank(in: json) }

  /// A two-sided relationship holds a model only once.
  func distinct(_ members: [any ClassModel]) -> [any ClassModel] {
    var seen: Set<ObjectIdentifier> = []
    return partner == nil ? members : members.filter { seen.insert(ObjectIdentifier($0)).inserted }
  }

  /// Has an owner's relation load its members again.
  func unload(in owner: any ClassModel) {
    let relation = owner.relation(position)
    if isInverse { relation.contents.members = nil } else { relation.unload(isToMany: isToMany) }
  }

  /// Refuses a list that the store could not give back as it is.
  func checkOrder(of owner: any ClassModel) throws {
    let contents = owner.relation(position).contents
    if let list = contents.list, list.repeatCount == 0, list.goesByKey == goesByKey { return }
    guard let members = contents.members else { return }
    func refusal(_ problem: String, advice: String) -> StoreError {
      StoreError(
        .misuse, "\(label) \(problem)", advice: advice, collection: self.owner.name,
        id: owner.documentID, field: property.key)
    }
    guard !owner.relation(position).hasRepeats else {
      throw refusal("holds a model twice", advice: "Remove one of the two.")
    }
    guard isInverse && partner?.isToMany == true && !members.isInKeyOrder else { return }
    throw refusal(
      "has been reordered, but the inverse side of a many-to-many is always in key order",
      advice: "Sort a copy of it, or swap the two sides.")
  }

  func danglingLink(to id: DocumentID, from model: any ClassModel) -> StoreError {
    StoreError(
      .danglingLink,
      "\(label) of \(owner.name) \(model.documentID.label) refers to \(target.name) \(id.label), which does not exist",
      advice: "Insert that too.", collection: owner.name, id: model.documentID, field: property.key)
  }

  private func declareLink() {
    let path = FieldPath(name: property.key)
    /// A side that is not optional cannot lose its member.
    func rule(_ given: DeleteRule, leaving side: Relationship?) -> DeleteRule {
      given == .nullify && side?.property.needsMember == true ? .deny : given
    }
    owner.rules.links.append(
      LinkRule(
        field: path, target: target.name,
        onDelete: rule(partner?.property.deleteRule ?? .nullify, leaving: self),
        onOwnDelete: rule(property.deleteRule, leaving: partner), origin: .schema))
    let wantsUnique = property.options.contains {
      if case .index(isUnique: true) = $0.meaning { true } else { false }
    }
    if wantsUnique || partner?.isToMany == false {
      owner.addIndex(IndexRule(fields: [path], isUnique: true))
    }
    field = Field(FieldRule(path: path, kind: .id), format: .newest)
    guard !isToMany && partner?.isToMany == true else { return }
    rankField = Field(
      FieldRule(path: FieldPath(name: property.key + LinkRule.rankSuffix)), format: .newest)
    owner.rankedSides.append(self)
  }
}

extension Field {
  /// This rank field's value, which is a document's last member unless another program wrote it.
  func rank(in json: ByteView) -> Double? {
    guard json.count > 2 else { return nil }
    var reader = JSONReader(
      json.lastMember(ifNumberOf: self) ?? FieldReader().read(json).value(of: self))
    if let whole = reader.input.smallPositiveInteger { return Double(whole) }
    return reader.kind == .number ? try? reader.readDouble() : nil
  }
}
