import LarderPlatform

/// Turns a filter into the engine's condition, and tests on decoded models what the JSON cannot tell.
///
/// It is not generic over the model, which would cost every query several metadata look-ups.
final class FilterTranslation {
  private var currentScope: Scope?
  let type: ModelType
  let collection: DocumentCollection
  /// The document that was decoded last, so that it is not decoded again as a result.
  private(set) var decodedKey: DocumentKey?
  private(set) var decodedModel: Any?
  private lazy var matcher: ModelMatcher = ModelMatcher(in: scope)

  init(for type: ModelType, in scope: Scope) throws {
    currentScope = scope
    self.type = type
    collection = try type.collection(in: scope.transaction)
  }

  var scope: Scope {
    guard let currentScope else {
      preconditionFailure("A spare translation is moved before it is used.")
    }
    return currentScope
  }

  /// Turns to another snapshot with the same collection, or with nil to none. It must have made only columns.
  func move(to scope: Scope?) { (currentScope, decodedKey, decodedModel) = (scope, nil, nil) }

  /// The condition for a whole filter.
  func condition(forQuery node: FilterNode) throws -> Condition {
    let condition = try condition(for: node)
    guard collection.hasPartialIndex else { return condition }
    // A test of an enum is a closure, from which the planner could not tell that it implies anything.
    let translator = ExpressionTranslator(for: collection, in: scope.transaction)
    let bounds = node.conjuncts.compactMap { StoredCondition(for: type).boundOnEnums(in: $0) }
    return .and([condition] + (try bounds.map(translator.condition)))
  }

  func testInSwift(_ node: FilterNode) -> (StoredDocument) throws -> Bool {
    { try self.matcher.matches(node, self.model(for: $0)) }
  }

  func model(for document: StoredDocument) throws -> Any {
    if decodedKey == document.key, let decodedModel { return decodedModel }
    let model = try type.swiftType.model(for: document, of: type, in: collection, scope: scope)
    (decodedKey, decodedModel) = (document.key, model)
    return model
  }

  private func condition(for node: FilterNode) throws -> Condition {
    switch node {
    case .all(let parts): .and(try parts.map { try condition(for: $0) })
    case .any(let parts): .or(try parts.map { try condition(for: $0) })
    case .not(let inner): try condition(for: inner).negated
    case .comparison(let comparison):
      try comparison.condition(for: type, in: collection, scope: scope) {
        .document(testInSwift(node))
      }
        ?? condition(throughRelationships: comparison) ?? .document(testInSwift(node))
    case .members(let keyPath, _, let inner):
      try condition(onMembersAt: keyPath, passing: inner) ?? .document(testInSwift(node))
    case .subquery(let subquery): try condition(linkedTo: subquery) ?? .document(testInSwift(node))
    case .custom: .document(testInSwift(node))
    case .tooLarge: throw QueryLimits.error
    }
  }

  private func join(_ hop: Hop, to target: ModelType, passing inner: FilterNode) throws -> Condition
  {
    let translation = try FilterTranslation(for: target, in: scope)
    let condition = try translation.condition(forQuery: inner)
    try scope.pending(in: translation.collection, for: DocumentQuery(condition))
    return .subquery(Join(hop, where: condition, fallback: translation.testInSwift(inner)))
  }

  private func condition(onMembersAt keyPath: AnyKeyPath, passing inner: FilterNode) throws
    -> Condition?
  {
    guard let path = type.relationshipPath(keyPath), case .relationship(let last) = path.end else {
      return nil
    }
    let sides = path.steps + [last]
    let beyondFirst = sides.dropFirst().reversed().reduce(inner) {
      .members(at: $1.property.keyPath, isToMany: $1.isToMany, passing: $0)
    }
    // Asking only for a related model's id needs no join.
    if case .comparison(let comparison) = beyondFirst,
      case .oneOf(let values) = comparison.operation,
      !sides[0].isInverse, !comparison.ignoresCase, values.count == 1,
      sides[0].target.field(for: comparison.keyPath) === sides[0].target.idField,
      let id = DocumentID(commonID: values[0])
        ?? (unwrapped(values[0]) as? any ModelID)?._identity.id
    {
      return try sides[0].condition(holding: id, in: collection, scope: scope)
    }
    return try join(scope.hop(through: sides[0]), to: sides[0].target, passing: beyondFirst)
  }

  private func condition(linkedTo subquery: SubqueryFilter) throws -> Condition? {
    let other = try scope.store.modelType(subquery.query.modelType)
    let (holder, owner) = subquery.direction == .forward ? (type, other) : (other, type)
    guard
      let hop = try scope.hop(subquery.direction, through: subquery.keyPath, of: holder, to: owner)
    else { return nil }
    guard subquery.query.isWindow else {
      return try join(hop, to: other, passing: subquery.query.filter)
    }
    // Which models are within a limit cannot be told from one of them.
    let keys = try subquery.query.bound(to: scope).ids().map(ValueKey.make)
    let id = QueryField(hop.target.idFields[0])
    return .subquery(Join(hop, where: .test(id, .within(KeySet(points: keys)))))
  }

  /// A test of something that lies beyond the model's own fields, such as `\.film?.year` or `\.films.count`.
  private func condition(throughRelationships comparison: Comparison) throws -> Condition? {
    guard let path = type.relationshipPath(comparison.keyPath) else { return nil }
    var atEnd = comparison
    let node: FilterNode
    switch path.end {
    case .field(let field):
      atEnd.keyPath = field.keyPath
      node = .comparison(atEnd)
    case .relationship(let side):
      atEnd.keyPath = side.property.keyPath
      guard let test = path.steps.isEmpty ? side.test(meaning: comparison) : .comparison(atEnd)
      else { return nil }
      node = test
    case .isEmpty(let side):
      let some = FilterNode.members(at: side.property.keyPath, isToMany: true, passing: .all([]))
      node = .any([(true, .not(some)), (false, some)].filter { comparison.matches($0.0) }.map(\.1))
    case .count:
      let count = try ColumnTranslation(self).column(
        for: .property(comparison.keyPath), as: .selected)
      let row = QueryRow(in: collection, reader: scope.transaction)
      return .document { document in
        comparison.matches(
          try count.decoder.value(count.column.json(of: row.read(document))) as Int? as Any)
      }
    }
    let absent = (Swift.type(of: comparison.keyPath).valueType as? any AnyOptional.Type)?.absent
    return try condition(
      for: node.through(
        path.steps.map(\.property.keyPath),
        acceptingNil: absent.map { comparison.matches($0) } ?? false))
  }
}

extension Relationship {
  /// A test of what an inverse side holds, as a test of its members.
  fileprivate func test(meaning comparison: Comparison) -> FilterNode? {
    func some(_ inner: FilterNode) -> FilterNode {
      .members(at: property.keyPath, isToMany: isToMany, passing: inner)
    }
    if comparison.asksForNothing { return isToMany ? nil : .not(some(.all([]))) }
    guard case .related(let id?) = comparison.operation, let idField = target.idField else {
      return nil
    }
    return some(
      .comparison(
        Comparison(idField.keyPath, .oneOf([id])) { (own: any ModelID) in own._identity.id == id }))
  }
}

extension Model {
  fileprivate static func model(
    for document: StoredDocument, of type: ModelType, in collection: DocumentCollection,
    scope: Scope
  ) throws -> Any {
    try scope.result(Self.self, for: document, of: type, in: collection)
  }
}
