import LarderPlatform

/// The documents that an operator means.
package enum DocumentSelection {
  case ids([DocumentID])
  /// A condition, and the fields that it names.
  case matching(Condition, fields: [FieldPath])
}

extension Engine {
  /// Deletes documents under their delete rules, in one transaction.
  ///
  /// `select` is given the collection, since ids and filters are read by its rules. An id that is missing,
  /// or a field that no document has, is refused.
  ///
  /// - Returns: How many went from that collection, and from each other one that lost any.
  package func delete(from name: String, _ select: (DocumentCollection) throws -> DocumentSelection)
    throws
    -> [(collection: String, count: Int)]
  {
    try writing { writer in
      let collection = try writer.collection(named: name)
      let keys =
        switch try select(collection) {
        case .ids(let ids): try writer.keys(of: ids, in: collection)
        case .matching(let condition, let fields):
          try writer.keys(matching: condition, on: fields, in: collection)
        }
      let deleted = try writer.delete(keys, from: collection)
      let others = writer.layout.collections.filter {
        $0 !== collection && deleted[$0.position] != nil
      }
      return ([collection] + others).map { ($0.name, deleted[$0.position, default: 0]) }
    }
  }
}

extension DocumentTransaction {
  fileprivate func keys(of ids: [DocumentID], in collection: DocumentCollection) throws -> [UUID] {
    let missing = try ids.filter { try document(id: $0, in: collection) == nil }
    guard missing.isEmpty else { throw collection.notFoundError(for: missing) }
    return ids.map(\.key)
  }

  fileprivate func keys(
    matching condition: Condition, on fields: [FieldPath], in collection: DocumentCollection
  ) throws -> [UUID] {
    // A misspelt field reads as null everywhere, so `!=` would match every document.
    if let hint = try hints(for: fields, in: collection).first {
      throw StoreError(.invalidQuery, hint)
    }
    return try keys(matching: DocumentQuery(condition), in: collection)
  }
}

extension DocumentCollection {
  /// The error for ids that have no document.
  package func notFoundError(for ids: [DocumentID]) -> StoreError {
    StoreError(
      .notFound,
      "\(name) has no document with the id \(ids.prefix(10).map(\.label).joined(separator: " or "))",
      collection: name)
  }
}
