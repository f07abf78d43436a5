import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

extension DocumentTransaction {
  /// Visits a query's results in order until `body` returns false. `body` may read, but not write.
  package final func forEach(
    _ query: DocumentQuery, in collection: DocumentCollection,
    _ body: (StoredDocument) throws -> Bool
  ) throws {
    guard !query.isEverything || collection.expires else { return try scan(collection, body) }
    var query = query
    if self is DocumentWriter { query.distrustsIndexes = true }
    let (path, rest) = try plan(query, in: collection)
    guard query.limit != 0 else { return }
    try withoutActuallyEscaping(body) { body in
      try QueryRun(query, path: path, rest: rest, in: collection, transaction: self, deliver: body)
        .run()
    }
  }

  /// The keys of a query's results, in order, for a caller that writes as it goes.
  package final func keys(matching query: DocumentQuery, in collection: DocumentCollection) throws
    -> [UUID]
  {
    var keys: [UUID] = []
    try forEach(query, in: collection) { document in
      keys.append(document.key)
      return true
    }
    return keys
  }

  /// Counts without reading documents wherever an index, or the collection's own count, can tell.
  package final func count(_ query: DocumentQuery, in collection: DocumentCollection) throws -> Int
  {
    var query = query
    query.ignoresOrder = query.after == nil
    let (path, rest) = try plan(query, in: collection)
    var total = 0
    // Only the documents themselves say which of an index's entries are those of expired ones.
    let needsDocuments =
      try collection.expires
      && (!query.hidden.isEmpty || (path.isNarrow && countExpired(in: collection, upTo: 1) > 0))
    guard rest.isEmpty && query.after == nil && !needsDocuments else {
      try forEach(query, in: collection) { _ in
        total += 1
        return true
      }
      return total
    }

    var evaluator = Evaluator()
    func matches(_ document: StoredDocument) throws -> Bool {
      evaluator.read(document)
      return try evaluator.matches(query.condition, fallback: query.fallback)
    }
    for (key, json) in query.unsaved
    where try json.withView({ try matches(StoredDocument(key: key, json: $0, revision: 0)) }) {
      total += 1
    }
    let limit = query.limit ?? .max
    if path.isNarrow {
      try walk(path, in: collection) { key, _, entry in
        guard !query.hidden.contains(key) else { return true }
        if try entry?.isCut != true || matches(indexedDocument(at: key, in: collection)) {
          total += 1
        }
        return total - query.offset < limit
      }
    } else {
      total +=
        try count(of: collection) - countExpired(in: collection)
        - query.hidden.count { try document(at: $0, in: collection) != nil }
    }
    return min(max(0, total - query.offset), limit)
  }

  /// How the query would be answered: `scan`, `id` or `index year`, perhaps with `, then sort`.
  package final func explain(_ query: DocumentQuery, in collection: DocumentCollection) throws
    -> String
  {
    let path = try plan(query, in: collection).path
    return path.name + (query.sort.isEmpty || path.order != .unrelated ? "" : ", then sort")
  }

  private func plan(_ query: DocumentQuery, in collection: DocumentCollection) throws -> (
    path: AccessPath, rest: [Condition]
  ) {
    try Self.check(limit: query.limit, offset: query.offset)
    try flushEntries()
    return try Planner(transaction: self, collection: collection).plan(query)
  }

  package static func check(limit: Int?, offset: Int) throws {
    guard limit ?? 0 < 0 || offset < 0 else { return }
    for case (let name, let value?) in [("limit", limit), ("offset", offset)] where value < 0 {
      throw StoreError(
        .invalidQuery, "a query's \(name) cannot be negative, and this one is \(value)")
    }
  }
}
