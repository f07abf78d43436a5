import LarderPlatform

extension Comparison {
  /// The same test on a document's JSON; nil if the property's place there is not known.
  ///
  /// `onModel` is the test on the decoded model, for documents whose JSON cannot tell.
  func condition(
    for type: ModelType, in collection: DocumentCollection, scope: Scope,
    onModel: () -> Condition
  ) throws -> Condition? {
    guard let named = type.field(for: keyPath) else {
      return try relationshipCondition(for: type, in: collection, scope: scope)
    }
    let stored = condition(on: named, in: collection)
    guard let readings = named.nullReadings else { return stored }
    if case .known(let values) = readings, Set(values.map(matches)).count == 1 { return stored }
    let isNull = Condition.test(named.view(in: collection).query, .within(.null))
    return .and([.or([stored, isNull]), .or([isNull.negated, onModel()])])
  }

  private func condition(on named: NamedField, in collection: DocumentCollection) -> Condition {
    let view = named.view(in: collection)
    let (traits, field) = (view.traits, ignoresCase ? view.folded : view.query)
    /// Decodes the one field, and asks Swift.
    func inSwift(_ json: ByteView) throws -> Bool {
      guard let value = try? named.decode(json, format: field.field.encoding.format) else {
        throw UnexpectedValue()
      }
      return matches(value)
    }
    func key(_ value: Any) -> [UInt8]? { NamedField.key(of: value, as: field.field.encoding) }

    switch operation {
    case .hasPrefix(let prefix) where traits.isText: return .text(field, startsWith: prefix)
    case .hasSubstring(let part) where traits.isText: return .text(field, contains: part)
    case .hasElement(let element) where traits.elementEquality == .exact:
      if let key = key(element) { return .test(field, .hasElement(key)) }
    default: break
    }
    switch agreement(with: traits) {
    case .exact:
      if let set = values(key) { return .test(field, .within(set)) }
    case .approximate:
      if let set = nearbyValues {
        return .all([.test(field, .within(set)), .test(field, .satisfies(inSwift))])
      }
    case .fewValues: return .test(field, .hasFewValues(inSwift))
    case .unknown: break
    }
    return .test(field, .satisfies(inSwift))
  }

  private func agreement(with traits: ValueTraits) -> ValueTraits.Agreement {
    switch operation {
    case .oneOf(let values):
      traits.equality == .exact || values.allSatisfy { unwrapped($0) == nil }
        ? .exact : traits.equality
    case .below, .above: traits.order
    default: .unknown
    }
  }

  /// Nil if an operand, such as an infinity, has no JSON.
  private func values(_ key: (Any) -> [UInt8]?) -> KeySet? {
    switch operation {
    case .oneOf(let values) where values.count == 1: return key(values[0]).map(KeySet.init(point:))
    case .oneOf(let values):
      let keys = values.compactMap(key)
      return keys.count == values.count ? KeySet(points: keys) : nil
    case .below(let bound, let inclusive):
      return key(bound).map { KeySet(below: $0, inclusive: inclusive) }
    case .above(let bound, let inclusive):
      return key(bound).map { KeySet(above: $0, inclusive: inclusive) }
    default: return nil
    }
  }

  /// Every stored number that could read as a matching `Float` or `Decimal`, and a few more.
  private var nearbyValues: KeySet? {
    func neighbours(_ value: Any) -> (below: KeySet, above: KeySet)? {
      var bounds = (value as? Float).map { (Double($0.nextDown), Double($0.nextUp)) }
      if let near = (value as? Decimal).flatMap({ Double($0.description) }) {
        bounds = (near.nextDown.nextDown, near.nextUp.nextUp)
      }
      let plain = KeyEncoding(.plain, format: .newest)
      guard let bounds, let low = NamedField.key(of: bounds.0, as: plain),
        let high = NamedField.key(of: bounds.1, as: plain)
      else { return nil }
      return (KeySet(below: high, inclusive: true), KeySet(above: low, inclusive: true))
    }
    switch operation {
    case .oneOf(let values):
      let sets = values.compactMap {
        unwrapped($0) == nil ? .null : neighbours($0).map { $0.below.intersection($0.above) }
      }
      return sets.count == values.count ? KeySet(unionOf: sets) : nil
    case .below(let bound, _): return neighbours(bound)?.below
    case .above(let bound, _): return neighbours(bound)?.above
    default: return nil
    }
  }

  private func relationshipCondition(
    for type: ModelType, in collection: DocumentCollection, scope: Scope
  ) throws -> Condition? {
    guard let side = type.relationship(at: keyPath), !side.isInverse else { return nil }
    if case .related(let id?) = operation {
      return try side.condition(holding: id, in: collection, scope: scope)
    }
    return asksForNothing && !side.isToMany
      ? try side.condition(holdingNothingIn: collection, scope: scope) : nil
  }
}

// Tests of a stored side. A link to an expired document reads as nothing, although it keeps the id until the sweep.
extension Relationship {
  func condition(holding id: DocumentID, in collection: DocumentCollection, scope: Scope) throws
    -> Condition
  {
    let field = QueryField(collection.field(FieldPath(name: property.key)))
    guard try !scope.hasExpired(id, in: target.collection(in: scope.transaction)) else {
      return .test(field, .within(KeySet(points: [])))
    }
    let key = ValueKey.make(id)
    return .test(field, isToMany ? .hasElement(key) : .within(KeySet(point: key)))
  }

  fileprivate func condition(holdingNothingIn collection: DocumentCollection, scope: Scope) throws
    -> Condition
  {
    let field = QueryField(collection.field(FieldPath(name: property.key)))
    let targets = try target.collection(in: scope.transaction)
    let isNull = Condition.test(field, .within(.null))
    guard try scope.transaction.countExpired(in: targets, upTo: 1) > 0 else { return isNull }
    let leadsToExpired = FieldTest.satisfies { json in
      try DocumentID(json: json).map { try scope.hasExpired($0, in: targets) } ?? false
    }
    return .or([isNull, .test(field, leadsToExpired)])
  }
}

extension Scope {
  /// Whether `get` would miss this id because its document has expired.
  fileprivate func hasExpired(_ id: DocumentID, in collection: DocumentCollection) throws -> Bool {
    guard collection.expires, context?.table(named: collection.name)[id.key]?.hasChange != true,
      let document = try transaction.document(at: id.key, in: collection)
    else { return false }
    return transaction.isExpired(document, in: collection)
  }
}
