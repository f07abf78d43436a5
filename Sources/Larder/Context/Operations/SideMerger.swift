/// What an upserted object held in one relationship, which the model with its id is to take over.
struct GivenSide {
  let object: any ClassModel
  let side: Relationship
  let contents: Relation.Contents
  let ids: [DocumentID]
  /// The objects that were at hand, whether or not the relationship was loaded.
  let objects: [any ClassModel]
  /// Whether the ids come from a stored document, where one with no model has been deleted since.
  let wasRead: Bool
}

/// Gives the models that a context has what upserted objects held in their relationships.
struct SideMerger: ContextOperation {
  let context: ModelContext

  /// Takes a relationship's contents out of the object, and leaves it unloaded.
  func detach(_ side: Relationship, of object: any ClassModel, wasRead: Bool, for record: Record?)
    -> GivenSide
  {
    let relation = object.relation(side.position)
    let given = GivenSide(
      object: object, side: side, contents: relation.contents, ids: relation.ids,
      objects: relation.objects.filter { !$0.current._state.isDeleted }, wasRead: wasRead)
    changes.logState(of: relation, for: record)
    object.notifying(side.position) {
      (relation.contents, relation.unstored) = (.init(), nil)
    }
    return given
  }

  /// An object that stands for a stored model has that model's inverse sides, to which it may add.
  func detachInverseSides(of object: any ClassModel) -> [GivenSide] {
    object.sides.filter(\.isInverse).map {
      detach($0, of: object, wasRead: false, for: object._state.record)
    }
  }

  /// Assigns each stored side that was given.
  func mergeStoredSides(among sides: [GivenSide], joined: [any ClassModel]) {
    guard sides.contains(where: { !$0.side.isInverse }) else { return }
    let owners = InverseOwners(given: sides, joined: joined)
    for given in sides where !given.side.isInverse {
      let (held, side) = (given.object.current, given.side)
      changes.attempting(given.object) {
        let old = try membersToReplace(in: side, of: held)
        guard let members = try unlessDangling({ try members(of: given) }) else {
          try context.bothSides.replace(old, with: [], in: side, of: held)
          let rank = side.rankField.map { _ in Rank.next() }
          context.oneSide.edit(side, of: held) {
            $0.contents = .init(storedIDs: given.contents.storedIDs, rank: rank)
          }
          return context.unsettled.resolveLater(side, of: held)
        }
        let all = members + owners.listing(held, through: side)
        let new = side.isToMany ? side.distinct(all) : Array(all.suffix(1))
        try context.bothSides.replace(old, with: new, in: side, of: held)
      }
    }
  }

  /// Adds to each inverse side what was given.
  func mergeInverseSides(among sides: [GivenSide]) {
    for given in sides where given.side.isInverse {
      changes.attempting(given.object) {
        guard try unlessDangling({ try addMembers(of: given) }) == nil else { return }
        context.unsettled.resolveLater(given.side, of: given.object, given: given)
      }
    }
  }

  func addMembers(of given: GivenSide) throws {
    let (held, side, members) = (given.object.current, given.side, try members(of: given))
    guard !members.isEmpty else { return }
    if !held.relation(side.position).isLoaded { _ = try held.loadRelated(at: side.position) }
    if let list = held.relation(side.position).indexed(mayGoByKey: side.goesByKey),
      members.count * 4 < list.count, list.goesByKey == side.goesByKey
    {
      return moveToEnd(side.distinct(members), of: list, in: side, of: held)
    }
    let old = try held.loadRelated(at: side.position)
    let added = Set(members.map { ObjectIdentifier($0) })
    // Only a one-to-many has an order to take over.
    let kept =
      side.partner?.isToMany == true ? old : old.filter { !added.contains(ObjectIdentifier($0)) }
    try context.bothSides.replace(
      old, with: side.isToMany ? side.distinct(kept + members) : members, in: side, of: held)
  }

  /// Adds a few members to a long inverse side. In a one-to-many, those that it has already move.
  private func moveToEnd(
    _ members: [any ClassModel], of list: MemberList, in side: Relationship,
    of owner: any ClassModel
  ) {
    if !side.goesByKey, !list.all.suffix(members.count).elementsEqual(members, by: ===) {
      for entry in members.flatMap(list.entries) {
        context.oneSide.apply(entry, isAdded: false, to: list, in: side, of: owner)
      }
    }
    context.bothSides.append(members, to: side, of: owner)
  }

  /// Ids that are still waiting for their models have linked nothing, and are simply dropped.
  private func membersToReplace(in side: Relationship, of held: any ClassModel) throws
    -> [any ClassModel]
  {
    if let old = try unlessDangling({ try held.loadRelated(at: side.position) }) { return old }
    context.oneSide.edit(side, of: held) { ($0.contents, $0.failure) = (.init(members: []), nil) }
    return []
  }

  /// The context's own objects for what was given.
  private func members(of given: GivenSide) throws -> [any ClassModel] {
    guard !given.ids.isEmpty else { return [] }
    let members =
      try given.contents.members
      ?? context.withScope { scope in
        try given.ids.compactMap { id in
          let member = try scope.object(id, of: given.side.target, includingDeleted: true)
          guard member == nil && !given.wasRead else { return member }
          throw given.side.danglingLink(to: id, from: given.object)
        }
      }
    return members.map { $0.current }.filter {
      $0._state.record?.context === context && !$0._state.isDeleted
    }
  }

  /// Nil if `body` meets an id that has no model.
  private func unlessDangling<Result>(_ body: () throws -> Result) throws -> Result? {
    do {
      return try body()
    } catch StoreError.Code.danglingLink {
      return nil
    }
  }
}

/// Which objects list each model on an inverse side, which counts as setting its stored side.
private struct InverseOwners {
  private struct Listed: Hashable {
    let member: ObjectIdentifier
    let storedSide: ObjectIdentifier
  }

  private var owners: [Listed: [any ClassModel]] = [:]

  init(given: [GivenSide], joined: [any ClassModel]) {
    for object in joined {
      for side in object.sides {
        add(object.relation(side.position).objects, in: side, of: object)
      }
    }
    for given in given {
      add(given.objects, in: given.side, of: given.object.current)
    }
  }

  func listing(_ member: any ClassModel, through side: Relationship) -> [any ClassModel] {
    owners[Listed(member: ObjectIdentifier(member), storedSide: ObjectIdentifier(side))] ?? []
  }

  private mutating func add(
    _ members: [any ClassModel], in side: Relationship, of owner: any ClassModel
  ) {
    guard side.isInverse, let stored = side.partner else { return }
    for member in members {
      let listed = Listed(
        member: ObjectIdentifier(member.current), storedSide: ObjectIdentifier(stored))
      owners[listed, default: []].append(owner)
    }
  }
}
