import LarderPlatform

extension ModelContext {

  /// What a relationship's setter does for an object in a context.
  func setRelated(
    _ members: [any ClassModel], of owner: any ClassModel, side: Relationship, keepingIDs: Bool
  ) {
    let assigned = members.map { $0.current }
    for member in assigned where member._state.record?.context !== self && !member._state.isDeleted
    { attach(member) }
    attempting(owner) {
      let old = try owner.loadRelated(at: side.position)
      let new =
        (keepingIDs ? old : [])
        + assigned.filter { $0._state.record?.context === self || $0._state.isDeleted }
      try replace(old, with: new, in: side, of: owner)
    }
  }

  /// Adds to the end of a loaded to-many relationship, at a cost that does not depend on its length.
  func append(_ added: [any ClassModel], to side: Relationship, of owner: any ClassModel) {
    let relation = owner.relation(side.position)
    for member in added.map({ $0.current }) {
      if member._state.record?.context !== self && !member._state.isDeleted { attach(member) }
      guard member._state.record?.context === self || member._state.isDeleted,
        side.partner == nil || !relation.contains(member)
      else { continue }
      attempting(owner) {
        try connect([member], to: owner, in: side)
        if let partner = side.partner, partner.rankField != nil {
          let rank = rankAfterSiblings(in: side, of: owner)
          edit(partner, of: member) { $0.contents.rank = rank }
        }
        edit(side, of: owner) { $0.append(member) }
      }
    }
  }

  /// Changes one relationship of one object, and no other side.
  func edit(_ side: Relationship, of owner: any ClassModel, _ change: (Relation) -> Void) {
    let relation = owner.relation(side.position)
    if relation.shown != nil { relation.shown = nil }
    guard let record = owner._state.record else {
      logState(of: relation, for: nil)
      return change(relation)
    }
    if isFirstChange(to: side.position, of: record) {
      let old = relation.contents
      log(for: record) { owner.notifying(side.position) { relation.contents = old } }
    }
    owner.notifying(side.position) { change(relation) }
    if !side.isInverse { markChanged(record, holding: owner) }
  }

  func replace(
    _ old: [any ClassModel], with assigned: [any ClassModel], in side: Relationship,
    of owner: any ClassModel
  ) throws {
    guard let partner = side.partner else {
      return edit(side, of: owner) { $0.contents = .init(members: assigned) }
    }
    var kept: Set<ObjectIdentifier> = []
    var new = assigned.filter { kept.insert(ObjectIdentifier($0)).inserted }
    // Adding a member again changes nothing. But halfway through a swap, one is there twice.
    let hasRepeats =
      new.count < assigned.count && assigned.count == old.count(where: { !$0._state.isDeleted })
    guard !(hasRepeats ? assigned : new).elementsEqual(old, by: ===) else { return }
    if hasRepeats { noteReordering(of: side, in: owner) }
    let had = Set(old.map { ObjectIdentifier($0) })

    for member in old where !kept.contains(ObjectIdentifier(member)) {
      try unlink([ObjectIdentifier(owner)], from: partner, of: member)
    }
    try connect(new.filter { !had.contains(ObjectIdentifier($0)) }, to: owner, in: side)
    if partner.rankField != nil {
      let places = new.map {
        had.contains(ObjectIdentifier($0))
          ? ($0.relation(partner.position).contents.rank, $0.documentID.key) : nil
      }
      for (index, rank) in Rank.changes(toOrder: places) {
        edit(partner, of: new[index]) { $0.contents.rank = rank }
      }
    } else if side.isInverse && side.isToMany {
      if new.filter({ had.contains(ObjectIdentifier($0)) }).isInKeyOrder {
        new.sortByKey()
      } else {
        noteReordering(of: side, in: owner)
      }
    }
    let rank =
      side.rankField == nil ? nil : new.first.map { rankAfterSiblings(in: partner, of: $0) }
    edit(side, of: owner) { $0.contents = .init(members: hasRepeats ? assigned : new, rank: rank) }
  }

  /// Puts `owner` in the other side of each member, taking it from its old owner if it can have only one.
  func connect(
    _ members: [any ClassModel], to owner: any ClassModel, in side: Relationship
  ) throws {
    guard let partner = side.partner else { return }
    var leaving: [ObjectIdentifier: (owner: any ClassModel, members: Set<ObjectIdentifier>)] = [:]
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
      if partner.isInverse && partner.isToMany && relation.contents.members == nil { continue }
      let current = try member.loadRelated(at: partner.position)
      if !partner.isToMany {
        for other in current where other !== owner {
          leaving[ObjectIdentifier(other), default: (other, [])].members.insert(
            ObjectIdentifier(member))
        }
        if current.count != 1 || current[0] !== owner {
          edit(partner, of: member) { $0.contents = .init(members: [owner]) }
        }
      } else if !relation.contains(owner) {
        if side.rankField != nil, owner.relation(side.position).contents.members?.first === member {
          let rank = rankAfterSiblings(in: partner, of: member)
          edit(side, of: owner) { $0.contents.rank = rank }
        }
        edit(partner, of: member) { relation in
          let keepsKeyOrder = partner.isInverse && side.isToMany
          guard keepsKeyOrder, let last = relation.contents.members?.last,
            last.documentID.key > owner.documentID.key
          else {
            return relation.append(owner)
          }
          let position = relation.contents.members?.firstIndex {
            $0.documentID.key > owner.documentID.key
          }
          relation.contents.members?.insert(owner, at: position ?? 0)
        }
      }
    }
    for (other, members) in leaving.values { try unlink(members, from: side, of: other) }
  }

  private func unlink(
    _ members: Set<ObjectIdentifier>, from side: Relationship, of owner: any ClassModel
  ) throws {
    guard !side.isInverse || owner.relation(side.position).contents.members != nil else { return }
    // A deleted object whose id another has taken has no record, but a rollback brings it back.
    if owner._state.record == nil { logState(of: owner.relation(side.position), for: nil) }
    let remaining = try owner.loadRelated(at: side.position).filter {
      !members.contains(ObjectIdentifier($0))
    }
    edit(side, of: owner) { $0.contents = .init(members: remaining) }
  }

  private func rankAfterSiblings(in side: Relationship, of parent: any ClassModel) -> Double {
    let last = parent.relation(side.position).contents.members?.suffix(2).compactMap { sibling in
      side.partner.flatMap { sibling.relation($0.position).contents.rank }
    }
    return Rank.next(after: last?.max())
  }

  /// Has the save look at the list, which may be left with a repeat or an order that cannot be kept.
  private func noteReordering(of side: Relationship, in owner: any ClassModel) {
    let count = reordered.count
    log(for: nil) { [unowned self] in reordered.removeLast(Swift.max(0, reordered.count - count)) }
    reordered.append((owner, side))
  }
}

extension [any ClassModel] {
  var isInKeyOrder: Bool {
    let keys = map(\.documentID.key)
    return zip(keys, keys.dropFirst()).allSatisfy(<=)
  }

  fileprivate mutating func sortByKey() {
    self = map { (key: $0.documentID.key, model: $0) }.sorted { $0.key < $1.key }.map(\.model)
  }
}
