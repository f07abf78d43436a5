import LarderPlatform

/// Changes a relationship, and keeps its other side in step.
struct RelationshipEditor: ContextOperation {
  let context: ModelContext

  /// What a relationship's setter does for an object in a context.
  func setRelated(
    _ members: [any ClassModel], of owner: any ClassModel, side: Relationship, keepingIDs: Bool
  ) {
    let assigned = members.map(admitting)
    changes.attempting(owner) {
      // Members that are only added to a long list need not be compared with all that it has.
      if keepingIDs, owner.relation(side.position).indexed(mayGoByKey: side.goesByKey) != nil {
        return append(assigned, to: side, of: owner)
      }
      let old = try owner.loadRelated(at: side.position)
      let new =
        (keepingIDs ? old : [])
        + assigned.filter { $0._state.record?.context === context || $0._state.isDeleted }
      try replace(old, with: new, in: side, of: owner)
    }
  }

  /// Takes in an object that is being related to one of the context's, and returns the one that stands for it.
  func admitting(_ given: any ClassModel) -> any ClassModel {
    let member = given.current
    guard member._state.record?.context !== context && !member._state.isDeleted else {
      return member
    }
    context.attachment.attach(member)
    return member.current
  }

  /// Adds to a loaded to-many relationship, at a cost that does not depend on its length.
  func append(_ added: [any ClassModel], to side: Relationship, of owner: any ClassModel) {
    for member in added.lazy.map(admitting) {
      guard member._state.record?.context === context || member._state.isDeleted,
        side.partner == nil || !context.oneSide.holds(member, in: side, of: owner)
      else { continue }
      changes.attempting(owner) {
        try connect([member], to: owner, in: side)
        if let partner = side.partner, partner.rankField != nil {
          let rank = rankAfterSiblings(in: side, of: owner)
          context.oneSide.edit(partner, of: member) { $0.rank = rank }
        }
        context.oneSide.add(member, to: side, of: owner)
      }
    }
  }

  func replace(
    _ old: [any ClassModel], with assigned: [any ClassModel], in side: Relationship,
    of owner: any ClassModel
  ) throws {
    guard let partner = side.partner else {
      return context.oneSide.edit(side, of: owner) { $0.contents = .init(members: assigned) }
    }
    // Adding a member again changes nothing. But halfway through a swap, one is there twice.
    let withoutNewRepeats = Self.dropping(repeatsOf: assigned, beyondThoseOf: old)
    let isSameLength = assigned.count == old.count(where: { !$0._state.isDeleted })
    let listed = isSameLength ? assigned : withoutNewRepeats
    guard !listed.elementsEqual(old, by: ===) else { return }
    if listed.count > withoutNewRepeats.count {
      context.unsettled.noteReordering(of: side, in: owner, withRepeatAtLength: listed.count)
    }
    var new = Self.dropping(repeatsOf: listed, beyondThoseOf: [])
    let hasRepeats = new.count < listed.count
    let kept = Set(new.map { ObjectIdentifier($0) })
    let had = Set(old.map { ObjectIdentifier($0) })

    for member in old where !kept.contains(ObjectIdentifier(member)) {
      try context.oneSide.take([owner], outOf: partner, of: member)
    }
    try connect(new.filter { !had.contains(ObjectIdentifier($0)) }, to: owner, in: side)
    if partner.rankField != nil {
      let places = new.map {
        had.contains(ObjectIdentifier($0))
          ? ($0.relation(partner.position).rank, $0.documentID.key) : nil
      }
      for (index, rank) in Rank.changes(toOrder: places) {
        context.oneSide.edit(partner, of: new[index]) { $0.rank = rank }
      }
    } else if side.isInverse && side.isToMany {
      // SwiftData keeps no order, so its programs lose nothing here.
      if context.store.isContainer
        || new.filter({ had.contains(ObjectIdentifier($0)) }).isInKeyOrder
      {
        new.sortByKey()
      } else {
        context.unsettled.noteReordering(of: side, in: owner)
      }
    }
    let rank =
      side.rankField == nil ? nil : new.first.map { rankAfterSiblings(in: partner, of: $0) }
    context.oneSide.edit(side, of: owner) {
      $0.contents = .init(members: hasRepeats ? listed : new, rank: rank)
    }
  }

  /// Keeps only the first place of each member of a two-sided list.
  func dropRepeats(in side: Relationship, of owner: any ClassModel) throws {
    let old = owner.relation(side.position).contents.members ?? []
    try replace(old, with: Self.dropping(repeatsOf: old, beyondThoseOf: []), in: side, of: owner)
  }

  /// Each member once, or as often as `old` has it.
  private static func dropping(
    repeatsOf members: [any ClassModel], beyondThoseOf old: [any ClassModel]
  ) -> [any ClassModel] {
    var room = Dictionary(old.map { (ObjectIdentifier($0), 1) }, uniquingKeysWith: +)
    return members.filter { member in
      room[ObjectIdentifier(member), default: 1] -= 1
      return room[ObjectIdentifier(member), default: 0] >= 0
    }
  }

  /// Puts `owner` in the other side of each member, taking it from its old owner if it can have only one.
  func connect(
    _ members: [any ClassModel], to owner: any ClassModel, in side: Relationship
  ) throws {
    guard let partner = side.partner else { return }
    var leaving: [ObjectIdentifier: (owner: any ClassModel, members: [any ClassModel])] = [:]
    for member in members {
      guard !(side.isInverse && member._state.isDeleted) else {
        throw StoreError(
          .misuse,
          "\(side.target.name) \(member.documentID.label) has been deleted, and cannot be added to \(side.label)",
          advice: "Roll back, and move it before the delete or insert it again.",
          collection: side.target.name, id: member.documentID)
      }
      let relation = member.relation(partner.position)
      // An inverse list that is not loaded finds its members when it is.
      if partner.isInverse && partner.isToMany && !relation.isLoaded { continue }
      if !relation.isLoaded { _ = try member.loadRelated(at: partner.position) }
      if !partner.isToMany {
        let current = relation.contents.members ?? []
        for other in current where other !== owner {
          leaving[ObjectIdentifier(other), default: (other, [])].members.append(member)
        }
        if current.count != 1 || current[0] !== owner {
          context.oneSide.edit(partner, of: member) { $0.contents = .init(members: [owner]) }
        }
      } else if !context.oneSide.holds(owner, in: partner, of: member) {
        if side.rankField != nil, owner.relation(side.position).contents.members?.first === member {
          let rank = rankAfterSiblings(in: partner, of: member)
          context.oneSide.edit(side, of: owner) { $0.rank = rank }
        }
        context.oneSide.add(owner, to: partner, of: member)
      }
    }
    for (other, members) in leaving.values {
      try context.oneSide.take(members, outOf: side, of: other)
    }
  }

  private func rankAfterSiblings(in side: Relationship, of parent: any ClassModel) -> Double {
    let contents = parent.relation(side.position).contents
    let last = (contents.members ?? []).suffix(2).map { sibling in
      side.partner.flatMap { sibling.relation($0.position).rank }
    }
    return Rank.next(after: (last + [contents.list?.greatestRepeatRank]).compactMap(\.self).max())
  }
}
