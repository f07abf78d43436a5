import LarderJSON

// How a partial index's condition bears on documents and on queries.
extension IndexCondition {
  /// Whether a document belongs in the index.
  func holds(for document: FieldReader, scratch: inout ByteBuffer) -> Bool {
    switch self {
    case .all(let parts): return parts.allSatisfy { $0.holds(for: document, scratch: &scratch) }
    case .any(let parts): return parts.contains { $0.holds(for: document, scratch: &scratch) }
    case .within(let field, let keys):
      scratch.truncate()
      scratch.appendKey(of: document.value(of: field), as: field.encoding)
      return keys.contains(scratch.view)
    }
  }

  /// Whether every document that passes all these conjuncts is sure to be in the index.
  func isImplied(by conjuncts: [Condition]) -> Bool {
    switch self {
    case .all(let parts): return parts.allSatisfy { $0.isImplied(by: conjuncts) }
    case .any(let parts):
      if parts.contains(where: { $0.isImplied(by: conjuncts) }) { return true }
    case .within(let field, let keys):
      var possible = KeySet.all
      for case .test(let tested, .within(let set)) in conjuncts where tested.field.readsLike(field)
      {
        possible = possible.intersection(set)
      }
      if possible.isSubset(of: keys) { return true }
    }
    return conjuncts.contains { conjunct in
      guard case .any(let branches) = conjunct else { return false }
      return branches.allSatisfy { isImplied(by: $0.conjuncts) }
    }
  }

  /// Whether every document in the index is sure to pass this conjunct.
  func implies(_ conjunct: Condition) -> Bool {
    switch self {
    case .all(let parts): return parts.contains { $0.implies(conjunct) }
    case .any(let parts): return parts.allSatisfy { $0.implies(conjunct) }
    case .within(let field, let keys):
      guard case .test(let tested, .within(let set)) = conjunct else { return false }
      return tested.field.readsLike(field) && keys.isSubset(of: set)
        && keys.isSubset(of: tested.expectedKeys ?? .all)
    }
  }

  /// The same, as a query asks it.
  var asCondition: Condition {
    switch self {
    case .all(let parts): .and(parts.map(\.asCondition))
    case .any(let parts): .any(parts.map(\.asCondition))
    case .within(let field, let keys): .test(QueryField(field), .within(keys))
    }
  }
}
