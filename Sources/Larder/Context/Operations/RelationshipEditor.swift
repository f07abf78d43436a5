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
  private func admitting(_ given: any ClassModel) -> any ClassModel {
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

  /// Puts a new member before another in a long list. It returns false if the list must be redone whole.
  func insert(
    _ given: any ClassModel, before next: MemberList.Place, in side: Relationship,
    of owner: any ClassModel
  ) -> Bool {
    let member = admitting(given)
    guard member._state.record?.context === context,
      let list = owner.relation(side.position).contents.list,
      !list.goesByKey, side.partner == nil || !list.contains(member)
    else { return false }
    var ranks: [(member: any ClassModel, rank: Double)] = []
    if let partner = side.partner, partner.rankField != nil {
      ranks = self.ranks(inserting: member, before: next, in: list, storedIn: partner)
      guard !ranks.isEmpty else { return false }
    }
    changes.attempting(owner) {
      try connect([member], to: owner, in: side)
      if let partner = side.partner {
        for (member, rank) in ranks { context.oneSide.edit(partner, of: member) { $0.rank = rank } }
      }
      let (place, moves) = list.place(before: next)
      if !moves.isEmpty {
        changes.log(for: owner._state.record) {
          list.move(moves.map { (from: $0.to, to: $0.from) })
        }
        list.move(moves)
      }
      context.oneSide.apply(
        .init(member: member, place: place), isAdded: true, to: list, in: side, of: owner)
    }
    return true
  }

  /// The new member's rank, and those that others must take to leave it room; none if the next has no rank.
  private func ranks(
    inserting member: any ClassModel, before next: MemberList.Place, in list: MemberList,
    storedIn partner: Relationship
  ) -> [(member: any ClassModel, rank: Double)] {
    func rank(at place: MemberList.Place) -> Double? {
      list.entry(at: place)?.member.relation(partner.position).rank
    }
    guard let high = rank(at: next) else { return [] }
    let earlier = list.places(before: next)
    let middle = earlier.last.flatMap(rank).map { $0 + (high - $0) / 2 } ?? high - 1
    guard middle >= high || middle <= earlier.last.flatMap(rank) ?? -.infinity else {
      return [(member, middle)]
    }
    let ranks = Rank.makingRoom(before: high, among: earlier.count) {
      rank(at: earlier[earlier.count - $0])
    }
    let moved = earlier.suffix(ranks.count - 1).reversed().compactMap { list.entry(at: $0)?.member }
    return Array(zip([member] + moved, ranks))
  }

  /// Takes entries out of a long list, and the owner out of their other sides.
  func remove(
    _ entries: [MemberList.Entry], from list: MemberList, in side: Relationship,
    of owner: any ClassModel
  ) {
    changes.attempting(owner) {
      for entry in entries {
        if let partner = side.partner, list.entries(of: entry.member).count == 1 {
          try context.oneSide.take([owner], outOf: partner, of: entry.member)
        }
        context.oneSide.apply(entry, isAdded: false, to: list, in: side, of: owner)
      }
    }
  }

  /// Gives an entry's place to a member that the long list has already, as the first half of a swap does.
  func repeatMember(
    _ member: any ClassModel, over entry: MemberList.Entry, of list: MemberList,
    in side: Relationship,
    of owner: any ClassModel
  ) {
    remove([entry] + list.hiddenEntries, from: list, in: side, of: owner)
    context.oneSide.apply(
      .init(member: member, place: entry.place), isAdded: true, to: list, in: side, of: owner)
    if side.partner != nil { context.unsettled.noteReordering(of: side, in: owner) }
  }

  func replace(
    _ old: [any ClassModel], with assigned: [any ClassModel], in side: Relationship,
    of owner: any ClassModel
  ) throws {
    guard let partner = side.partner else {
      return context.oneSide.edit(side, of: owner) { $0.contents = .init(members: assigned) }
    }
    var kept: Set<ObjectIdentifier> = []
    var new = assigned.filter { kept.insert(ObjectIdentifier($0)).inserted }
    // Adding a member again changes nothing. But halfway through a swap, one is there twice.
    let hasRepeats =
      new.count < assigned.count && assigned.count == old.count(where: { !$0._state.isDeleted })
    guard !(hasRepeats ? assigned : new).elementsEqual(old, by: ===) else { return }
    if hasRepeats { context.unsettled.noteReordering(of: side, in: owner) }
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
      $0.contents = .init(members: hasRepeats ? assigned : new, rank: rank)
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
    let last = parent.relation(side.position).contents.members?.suffix(2).compactMap { sibling in
      side.partner.flatMap { sibling.relation($0.position).rank }
    }
    return Rank.next(after: last?.max())
  }

}
