import LarderPlatform

/// Finds the members of one relationship, for any number of owners. Owners share the objects that it makes.
struct MemberLoader: ~Copyable {
  /// The members of an inverse side, as they are found.
  private struct Holders {
    private var members: [any ClassModel] = []
    private var places: [(rank: Double, key: DocumentKey)] = []
    private var isInOrder: Bool = true

    /// A member keeps the rank that its document has, unless it has one.
    mutating func add(
      _ member: consuming any ClassModel, rank: Double?, key: DocumentKey, in position: Int
    ) {
      if let rank, !member.withState({ $0.offer(rank: rank, at: position) }) {
        member.relation(position).offer(rank: rank)
      }
      if members.isEmpty {
        members.reserveCapacity(12)
        places.reserveCapacity(12)
      }
      if let last = places.last, (rank ?? -.infinity, key) < last { isInOrder = false }
      members.append(member)
      places.append((rank ?? -.infinity, key))
    }

    var inOrder: [any ClassModel] {
      isInOrder ? members : places.indices.sorted { places[$0] < places[$1] }.map { members[$0] }
    }
  }

  let side: Relationship
  private let scope: Scope
  private let target: ModelType
  /// The context's records of the members' type.
  private let table: RecordTable?
  private var hop: Hop?
  /// Nil where there is no need: a context has its own, or a member can have only one owner.
  private var shared: [DocumentKey: any ClassModel]?

  init(for side: Relationship, in scope: Scope, sharingMembers: Bool = false) {
    self.side = side
    self.scope = scope
    target = side.target
    table = scope.context?.table(for: target)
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
        let isAwaited = owner._state.record?.context.unsettled.isUnresolved(side, of: owner) == true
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
    guard side.isInverse, let stored = side.partner, let field = stored.field else {
      return []
    }
    let transaction = scope.transaction
    let collection = try target.collection(in: transaction)
    let (changed, rankField, position) = (table?.ifChanged, stored.rankField, stored.position)
    var found = Holders()
    // Whether a pending model has expired is a question about its JSON.
    guard changed == nil || !collection.expires,
      try transaction.forEachHolder(
        of: id, in: field, of: collection, leavingOut: { changed?[$0]?.hasChange == true },
        { document in
          guard let member = try object(for: document, in: collection) else { return }
          found.add(
            member, rank: rankField?.rank(in: document.json), key: document.key, in: position)
        })
    else { return try holders(of: id) { _ in true } }
    for record in changed?.holders(of: id.key, in: stored) ?? [] where record.hasWrite {
      guard let member = record.trackedObject else { continue }
      let rank = member.relation(stored.position).rank
      let old =
        try rank == nil && stored.rankField != nil && record.isStored
        ? transaction.document(at: record.key, in: collection)?.json : nil
      found.add(
        member, rank: rank ?? old.flatMap(stored.rank), key: record.key, in: stored.position)
    }
    return found.inOrder
  }

  /// The members of an inverse side that pass a test, in their order.
  mutating func holders(of id: DocumentID, where passes: (QueryRow) throws -> Bool) throws
    -> [any ClassModel]
  {
    guard side.isInverse, let stored = side.partner else { return [] }
    var found = Holders()
    try madeHop().forEachHolder(of: id) { row in
      guard try passes(row), let member = try object(for: row.document(), in: row.collection) else {
        return true
      }
      found.add(
        member, rank: stored.rank(in: try row.document().json), key: row.key, in: stored.position)
      return true
    }
    return found.inOrder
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
    let object = try scope.object(for: document, of: target, in: collection, table: table)
    shared?[document.key] = object
    return object
  }
}
