/// A filter's meaning in Swift, on decoded models. The engine's answer must equal it.
final class ModelMatcher {
  private let scope: Scope
  /// For each subquery, the ids that it accepts. It is run once.
  private var acceptedIDs: [ObjectIdentifier: Set<DocumentID>] = [:]

  init(in scope: Scope) {
    self.scope = scope
  }

  func matches(_ node: FilterNode, _ model: Any) throws -> Bool {
    switch node {
    case .all(let parts): return try parts.allSatisfy { try matches($0, model) }
    case .any(let parts): return try parts.contains { try matches($0, model) }
    case .not(let inner): return try !matches(inner, model)
    case .comparison(let comparison):
      return model[keyPath: comparison.keyPath].map(comparison.matches) ?? false
    case .members(let keyPath, let isToMany, let inner):
      guard let value = model[keyPath: keyPath].flatMap(unwrapped) else { return false }
      return try (isToMany ? Self.elements(of: value) : [value]).contains { try matches(inner, $0) }
    case .subquery(let subquery):
      let own =
        subquery.direction == .forward
        ? Self.ids(in: model[keyPath: subquery.keyPath])
        : [(model as? any Model)?.documentID].compactMap(\.self)
      return try !accepted(by: subquery).isDisjoint(with: own)
    case .custom(let test): return try test(model)
    case .tooLarge: throw QueryLimits.error
    }
  }

  private func accepted(by subquery: SubqueryFilter) throws -> Set<DocumentID> {
    if let known = acceptedIDs[ObjectIdentifier(subquery)] { return known }
    let run = try subquery.query.bound(to: scope)
    var ids: Set<DocumentID> = []
    if subquery.direction == .forward {
      ids = Set(try run.ids())
    } else {
      try run.forEachValue(subquery.keyPath) { ids.formUnion(Self.ids(in: $0)) }
    }
    acceptedIDs[ObjectIdentifier(subquery)] = ids
    return ids
  }

  private static func ids(in value: Any?) -> [DocumentID] {
    guard let value = value.flatMap(unwrapped) else { return [] }
    return (value is any ModelID ? [value] : elements(of: value)).compactMap {
      ($0 as? any ModelID)?._identity.id
    }
  }

  private static func elements(of value: Any) -> [Any] {
    func all(of sequence: some Sequence) -> [Any] { sequence.map { $0 } }
    return (value as? any Sequence).map { all(of: $0) } ?? []
  }
}
