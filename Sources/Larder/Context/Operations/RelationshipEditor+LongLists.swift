// Changes to single entries of a `MemberList`, none of which visits the other members.
extension RelationshipEditor {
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
    let rankedSide = side.partner?.rankField == nil ? nil : side.partner
    let ranks = rankedSide.map { self.ranks(before: next, in: list, storedIn: $0) } ?? []
    guard rankedSide == nil || !ranks.isEmpty else { return false }
    changes.attempting(owner) {
      try connect([member], to: owner, in: side)
      if let rankedSide {
        context.oneSide.edit(rankedSide, of: member) { $0.rank = ranks[0] }
        let moved = list.places(before: next).suffix(ranks.count - 1).compactMap(list.entry(at:))
        for (entry, rank) in zip(moved.reversed(), ranks.dropFirst()) {
          if entry.repeatRank == nil {
            context.oneSide.edit(rankedSide, of: entry.member) { $0.rank = rank }
          } else {
            setRepeatRank(rank, of: entry, on: list, in: side, of: owner)
          }
        }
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

  /// A new member's rank, and then those that the entries before it must take, nearest first; none if it cannot tell.
  private func ranks(
    before next: MemberList.Place, in list: MemberList, storedIn partner: Relationship
  ) -> [Double] {
    func rank(at place: MemberList.Place) -> Double? {
      list.entry(at: place)?.rank(storedIn: partner)
    }
    guard list.hasRankedRepeats, let high = rank(at: next) else { return [] }
    let earlier = list.places(before: next)
    let middle = earlier.last.flatMap(rank).map { $0 + (high - $0) / 2 } ?? high - 1
    guard middle >= high || middle <= earlier.last.flatMap(rank) ?? -.infinity else {
      return [middle]
    }
    return Rank.makingRoom(before: high, among: earlier.count) {
      rank(at: earlier[earlier.count - $0])
    }
  }

  private func setRepeatRank(
    _ rank: Double?, of entry: MemberList.Entry, on list: MemberList, in side: Relationship,
    of owner: any ClassModel
  ) {
    context.oneSide.apply(entry, isAdded: false, to: list, in: side, of: owner)
    context.oneSide.apply(
      .init(member: entry.member, place: entry.place, repeatRank: rank), isAdded: true, to: list,
      in: side, of: owner)
  }

  /// Takes entries out of a long list, and the owner out of the other side of each member that has no more.
  func remove(
    _ entries: [MemberList.Entry], from list: MemberList, in side: Relationship,
    of owner: any ClassModel
  ) {
    changes.attempting(owner) {
      for place in entries.map(\.place) {
        guard let entry = list.entry(at: place) else { continue }
        let twin = side.partner == nil ? nil : list.twin(of: entry)
        if let partner = side.partner, twin == nil {
          try context.oneSide.take([owner], outOf: partner, of: entry.member)
        }
        context.oneSide.apply(entry, isAdded: false, to: list, in: side, of: owner)
        // A child that has lost the place of its rank takes that of a place that it still has.
        guard entry.repeatRank == nil, let twin, let rank = twin.repeatRank,
          let partner = side.partner
        else { continue }
        setRepeatRank(nil, of: twin, on: list, in: side, of: owner)
        context.oneSide.edit(partner, of: twin.member) { $0.rank = rank }
      }
    }
  }

  /// Gives a place in a long list, and its rank, to another member. It returns false if the list must be redone whole.
  ///
  /// The list may have that member already, as it does while assignments move members round.
  func substitute(
    _ given: any ClassModel, at place: MemberList.Place, of list: MemberList,
    in side: Relationship, of owner: any ClassModel
  ) -> Bool {
    let member = admitting(given)
    guard member._state.record?.context === context, !list.goesByKey else { return false }
    remove(list.hiddenEntries, from: list, in: side, of: owner)
    let rankedSide = side.partner?.rankField == nil ? nil : side.partner
    let rank = rankedSide.flatMap { distinctRank(at: place, in: list, storedIn: $0) }
    guard rankedSide == nil || rank != nil, let entry = list.entry(at: place) else { return false }
    remove([entry], from: list, in: side, of: owner)
    let isRepeat = list.contains(member)
    changes.attempting(owner) {
      if !isRepeat {
        try connect([member], to: owner, in: side)
        if let rankedSide { context.oneSide.edit(rankedSide, of: member) { $0.rank = rank } }
      }
      context.oneSide.apply(
        .init(member: member, place: place, repeatRank: isRepeat ? rank : nil), isAdded: true,
        to: list, in: side, of: owner)
    }
    return true
  }

  /// A rank that puts any child at this place. If the place has none, or shares it, every child is ranked anew.
  private func distinctRank(
    at place: MemberList.Place, in list: MemberList, storedIn partner: Relationship
  ) -> Double? {
    func rank(at place: MemberList.Place) -> Double? {
      list.entry(at: place)?.rank(storedIn: partner)
    }
    guard list.hasRankedRepeats else { return nil }
    let low = list.places(before: place).last.flatMap(rank) ?? -.infinity
    let high = list.place(after: place).flatMap(rank) ?? .infinity
    if let own = rank(at: place), low < own && own < high { return own }
    guard list.repeatCount == 0 else { return nil }
    for child in list.all { context.oneSide.edit(partner, of: child) { $0.rank = Rank.next() } }
    return rank(at: place)
  }
}

extension MemberList.Entry {
  fileprivate func rank(storedIn partner: Relationship) -> Double? {
    repeatRank ?? member.relation(partner.position).rank
  }
}
