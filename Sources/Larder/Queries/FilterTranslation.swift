import LarderPlatform

/// Turns a filter into the engine's condition, and tests on decoded models what the JSON cannot tell.
///
/// It is not generic over the model, which would cost every query several metadata look-ups.
final class FilterTranslation {
  let scope: Scope
  let type: ModelType
  let collection: DocumentCollection
  /// The document that was decoded last, so that it is not decoded again as a result.
  @exclusivity(unchecked) private(set) var decodedKey: UUID?
  private(set) var decodedModel: Any?

  init(for type: ModelType, in scope: Scope) throws {
    self.scope = scope
    self.type = type
    collection = try type.collection(in: scope.transaction)
  }

  func condition(for node: FilterNode) throws -> Condition {
    switch node {
    case .all(let parts): .and(try parts.map(condition))
    case .any(let parts): .or(try parts.map(condition))
    case .not(let inner): try condition(for: inner).negated
    case .comparison(let comparison):
      try comparison.condition(for: type, in: collection, scope: scope) {
        .document(testInSwift(node))
      }
        ?? .document(testInSwift(node))
    case .custom: .document(testInSwift(node))
    case .tooLarge: throw QueryLimits.error
    }
  }

  func testInSwift(_ node: FilterNode) -> (StoredDocument) throws -> Bool {
    { try node.matches(self.model(for: $0)) }
  }

  private func model(for document: StoredDocument) throws -> Any {
    if decodedKey == document.key, let decodedModel { return decodedModel }
    let model = try type.swiftType.model(for: document, of: type, in: collection, scope: scope)
    (decodedKey, decodedModel) = (document.key, model)
    return model
  }
}

extension Model {
  fileprivate static func model(
    for document: StoredDocument, of type: ModelType, in collection: DocumentCollection,
    scope: Scope
  ) throws -> Any {
    try scope.model(Self.self, for: document, of: type, in: collection)
  }
}
