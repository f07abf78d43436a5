import LarderPlatform

/// Finds the members of one relationship, for any number of owners. Owners share the objects that it makes.
struct MemberLoader: ~Copyable {
  private typealias Holder = (rank: Double, key: DocumentKey, member: any ClassModel)

  let side: Relationship
  private let scope: Scope
  private var hop: Hop?
  /// Nil where there is no need: a context has its own, or a member can have only one owner.
  private var shared: [DocumentKey: any ClassModel]?

  init(for side: Relationship, in scope: Scope, sharingMembers: Bool = false) {
    self.side = side
    self.scope = scope
    if sharingMembers && scope.context == nil && side.partner?.isToMany != false { shared = [:] }
  }

  /// The members of an owner's relation, which is not loaded.
  mutating func members(of relation: Relation, in owner: any ClassModel) throws -> [any ClassModel]
  {
    let members =
      try relation.contents.storedIDs?.ids.compactMap { id in
        if let member = try relation.unstored?.known[id]?.model ?? member(withID: id) {
          return member
        }
        // In a stored document, such an id means that somebody else has deleted the model since.
        let isAwaited = owner._state.record?.context.isUnresolved(side, of: owner) == true
        guard owner._state.revision == nil || isAwaited else { return nil }
        throw side.danglingLink(to: id, from: owner)
      } ?? holders(of: owner.documentID)
    scope.journal?.didLoad(members, at: side.position, of: owner)
    return members
  }

  /// The member that a stored side names, even if the context has deleted it.
  private mutating func member(withID id: DocumentID) throws -> (any ClassModel)? {
    guard shared != nil else {
      return try scope.object(id, of: side.target, includingDeleted: true)
    }
    if let known = shared?[id.key] { return known }
    let member = try scope.object(id, of: side.target)
    shared?[id.key] = member
    return member
  }

  /// The members of a stored side with these ids that pass a test.
  mutating func members(withIDs ids: [DocumentID], where passes: (QueryRow) throws -> Bool) throws
    -> [any ClassModel]
  {
    try ids.compactMap { id in
      guard let row = try madeHop().target(withID: id), try passes(row) else { return nil }
      return try object(for: row.document(), in: row.collection)
    }
  }

  /// The members of an inverse side: the models whose stored side holds `id`, in their order.
  ///
  /// Pending ones come from the context's index of relationships, so none of them is encoded.
  private mutating func holders(of id: DocumentID) throws -> [any ClassModel] {
    guard side.isInverse, let stored = side.partner, let path = stored.field?.rule.path else {
      return []
    }
    let (target, transaction) = (side.target, scope.transaction)
    let collection = try target.collection(in: transaction)
    let changed = scope.context?.table(for: target).ifChanged
    var found: [Holder] = []
    // Whether a pending model has expired is a question about its JSON.
    guard changed == nil || !collection.expires,
      try transaction.forEachHolder(
        of: id, in: path, of: collection, leavingOut: { changed?[$0]?.hasChange == true },
        { document in
          guard let member = try object(for: document, in: collection) else { return }
          found.append(holder(member, of: stored, at: document.key, json: document.json))
        })
    else { return try holders(of: id) { _ in true } }
    for record in changed?.holders(of: id.key, in: stored) ?? [] where record.hasWrite {
      guard let member = record.trackedObject else { continue }
      let rank = member.relation(stored.position).rank
      let old =
        try rank == nil && stored.rankField != nil && record.isStored
        ? transaction.document(at: record.key, in: collection)?.json : nil
      found.append(
        rank.map { ($0, record.key, member) }
          ?? holder(member, of: stored, at: record.key, json: old ?? .empty))
    }
    return Self.inOrder(&found)
  }

  /// The members of an inverse side that pass a test, in their order.
  mutating func holders(of id: DocumentID, where passes: (QueryRow) throws -> Bool) throws
    -> [any ClassModel]
  {
    guard side.isInverse, let stored = side.partner else { return [] }
    var found: [Holder] = []
    try madeHop().forEachHolder(of: id) { row in
      guard try passes(row), let member = try object(for: row.document(), in: row.collection) else {
        return true
      }
      found.append(holder(member, of: stored, at: row.key, json: try row.document().json))
      return true
    }
    return Self.inOrder(&found)
  }

  /// A member with the rank that its document has, which it keeps unless it has one.
  private func holder(
    _ member: any ClassModel, of stored: Relationship, at key: DocumentKey, json: ByteView
  ) -> Holder {
    guard let rank = stored.rank(in: json) else { return (-.infinity, key, member) }
    let relation =
      member._state.existingRelation(stored.position) ?? member.relation(stored.position)
    if relation.rank == nil { relation.rank = rank }
    return (rank, key, member)
  }

  private static func inOrder(_ found: inout [Holder]) -> [any ClassModel] {
    func precedes(_ left: Int, _ right: Int) -> Bool {
      (found[left].rank, found[left].key) < (found[right].rank, found[right].key)
    }
    guard found.indices.dropFirst().contains(where: { precedes($0, $0 - 1) }) else {
      return found.map(\.member)
    }
    return found.indices.sorted(by: precedes).map { found[$0].member }
  }

  private mutating func madeHop() throws -> Hop {
    let made = try hop ?? scope.hop(through: side)
    hop = made
    return made
  }

  private mutating func object(for document: StoredDocument, in collection: DocumentCollection)
    throws -> (any ClassModel)?
  {
    if let known = shared?[document.key] { return known }
    let object = try scope.object(for: document, of: side.target, in: collection)
    shared?[document.key] = object
    return object
  }
}
