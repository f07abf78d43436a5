import LarderPlatform

extension Scope {
  /// Answers a query for just the models that have one id in a link, as each step of a walk is.
  ///
  /// Translating and planning it would cost as much as ten of its results.
  ///
  /// - Returns: False, before any result, for another query, and in a context or a write.
  @inline(__always)
  func lookUp<M>(_ query: Query<M>, _ body: (M) throws -> Void) throws -> Bool {
    guard context == nil, !store.hearsOfSlowOperations, query.sort.isEmpty, !query.isWindow,
      query.prefetched.isEmpty, let (keyPath, id) = query.filter.equalityWithID
    else { return false }
    let type = try store.modelType(M.self)
    // Only a macro's codec is sure to read an id as the link does.
    guard let named = type.field(for: keyPath), named.isMacroProperty else { return false }
    let collection = try type.collection(in: transaction)
    return try transaction.forEachHolder(
      of: id, in: named.field, of: collection, leavingOut: { _ in false },
      { try body(decode(M.self, from: $0, of: type, in: collection)) })
  }
}

extension FilterNode {
  fileprivate var equalityWithID: (AnyKeyPath, DocumentID)? {
    guard case .comparison(let comparison) = self, case .oneOf(let values) = comparison.operation,
      values.count == 1
    else { return nil }
    return DocumentID(commonID: values[0]).map { (comparison.keyPath, $0) }
  }
}

extension DocumentID {
  /// Nil unless the value is an `Int` or a `UUID`. A cast to a protocol would cost far more.
  init?(commonID value: Any) {
    let id: DocumentID? =
      switch ObjectIdentifier(type(of: value)) {
      case ObjectIdentifier(Int.self): (value as? Int)?._identity.id
      case ObjectIdentifier(UUID.self): (value as? UUID)?._identity.id
      default: nil
      }
    guard let id else { return nil }
    self = id
  }
}
