import LarderPlatform

/// Finds the members of one relationship, for any number of owners. Owners share the objects that it makes.
final class MemberLoader {
  let side: Relationship
  private let scope: Scope
  private let fields: FieldReader = FieldReader()
  private var hop: Hop?
  /// Nil where there is no need: a context has its own, or a member can have only one owner.
  private var shared: [DocumentKey: any ClassModel]?

  init(for side: Relationship, in scope: Scope, sharingMembers: Bool = false) {
    self.side = side
    self.scope = scope
    if sharingMembers && scope.context == nil && side.partner?.isToMany != false { shared = [:] }
  }

  /// The member that a stored side names, even if the context has deleted it.
  func member(withID id: DocumentID) throws -> (any ClassModel)? {
    guard shared != nil else {
      return try scope.object(id, of: side.target, includingDeleted: true)
    }
    let key = id.key
    if let known = shared?[key] { return known }
    shared?[key] = try scope.object(id, of: side.target)
    return shared?[key]
  }

  /// The members of a stored side with these ids that pass a test.
  func members(withIDs ids: [DocumentID], where passes: (QueryRow) throws -> Bool) throws
    -> [any ClassModel]
  {
    try ids.compactMap { id in
      guard let row = try madeHop().target(withID: id), try passes(row) else { return nil }
      return try object(for: row)
    }
  }

  /// The members of an inverse side: the models whose stored side holds `id`, in their order.
  func holders(of id: DocumentID, where passes: (QueryRow) throws -> Bool = { _ in true }) throws
    -> [any ClassModel]
  {
    guard side.isInverse, let stored = side.partner else { return [] }
    var found: [(rank: Double, key: DocumentKey, member: any ClassModel)] = []
    try madeHop().forEachHolder(of: id) { row in
      guard try passes(row), let member = try object(for: row) else { return true }
      var rank: Double?
      if let rankField = stored.rankField {
        var reader = JSONReader(try row.json(of: rankField))
        rank = reader.kind == .number ? try? reader.readDouble() : nil
        let relation = member.relation(stored.position)
        if relation.contents.rank == nil && rank != nil { relation.contents.rank = rank }
      }
      found.append((rank ?? -.infinity, row.key, member))
      return true
    }
    found.sort { $0.rank != $1.rank ? $0.rank < $1.rank : $0.key < $1.key }
    return found.map(\.member)
  }

  private func madeHop() throws -> Hop {
    if let hop { return hop }
    // A walk loads one relationship of many objects, and a plain read cannot change under it.
    let isFixed = scope.context == nil && scope.transaction.fixedSnapshotID != nil
    let made = try (isFixed ? scope.hops[ObjectIdentifier(side)] : nil) ?? scope.hop(through: side)
    if isFixed && shared == nil { scope.hops[ObjectIdentifier(side)] = made }
    hop = made
    return made
  }

  private func object(for row: QueryRow) throws -> (any ClassModel)? {
    if let known = shared?[row.key] { return known }
    let object = try scope.object(for: row.document(), of: side.target, in: row.collection)
    shared?[row.key] = object
    return object
  }
}
