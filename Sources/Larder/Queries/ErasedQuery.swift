import LarderPlatform

/// A query inside another, without its model's type.
protocol ErasedQuery: Sendable {
  var modelType: any Model.Type { get }
  var filter: FilterNode { get }
  var prefetched: [Prefetch] { get }
  /// Whether a limit or an offset makes its results only some of its matches.
  var isWindow: Bool { get }
  /// Whether it has no filter, sort, limit or offset.
  var isEverything: Bool { get }

  func bound(to scope: Scope) throws -> any BoundQuery
}

/// A `TypedQuery` without its model's type.
protocol BoundQuery: AnyObject {
  var stored: DocumentQuery { get }

  func ids() throws -> [DocumentID]
  func forEachValue(_ keyPath: AnyKeyPath, _ body: (Any) throws -> Void) throws
  /// Some of its matches in its order, within its offset and limit. With no sort they keep their order.
  func arranged(_ matches: [any ClassModel]) throws -> [any ClassModel]
}

extension Query: ErasedQuery {
  var modelType: any Model.Type { M.self }
  var isWindow: Bool { limit != nil || offset != 0 }
  var isEverything: Bool { filter.conjuncts.isEmpty && sort.isEmpty && !isWindow }

  func bound(to scope: Scope) throws -> any BoundQuery {
    try TypedQuery(self, in: scope)
  }
}

extension TypedQuery: BoundQuery {
  func ids() throws -> [DocumentID] {
    var ids: [DocumentID] = []
    let fields = FieldReader()
    try forEachDocument { ids.append(try collection.id(of: fields.read($0.json))) }
    return ids
  }

  func arranged(_ matches: [any ClassModel]) throws -> [any ClassModel] {
    var members = matches
    if !query.sort.isEmpty {
      let sort = SwiftSort(run: self)
      let rows: [(position: SwiftSort<M>.Position, member: any ClassModel)] =
        try matches.compactMap { member in
          let key = member.documentID.key
          return try withDocument(at: key) {
            ((try sort.values(of: member, document: $0), key), member)
          }
        }
      members = rows.sorted { sort.precedes($0.position, $1.position) }.map(\.member)
    }
    return Array(members.dropFirst(query.offset).prefix(query.limit ?? .max))
  }
}
