/// Makes a long list equal to the array that its setter was given, by changing only the stretch that differs.
///
///     the list    the array    gone     come
///     a b c d     a b c d e    -        e        append
///     a b c d     a d          b c      -        remove
///     a b c d     a e b c d    -        e        add before b
///     a b c d     a e d        b c      e        replace
///     a b c d     a d c b      b c d    d c b    swap the ends
///     a b c d     a d c d      b        d        substitute d, as the first of two assignments that swap does
///     a d c d     a d c b      d        b        substitute b
struct ListPatch<Target: ClassModel> {
  private let owner: any ClassModel
  private let position: Int
  private let list: MemberList
  /// Nil outside a context.
  private let inContext: (editor: RelationshipEditor, side: Relationship)?

  init(of list: MemberList, at position: Int, in owner: any ClassModel) {
    (self.list, self.position, self.owner) = (list, position, owner)
    inContext = owner._state.record.flatMap { record in
      record.type?.relationships[position].map { (record.context.bothSides, $0) }
    }
  }

  /// Patches the list if one stretch has come, or gone, or given way to one member, or two members have changed places.
  ///
  /// Otherwise it returns false, perhaps part of the way there. If it returns true, it may have taken the array.
  func apply(_ new: inout [Target]) -> Bool {
    let visible = visibleArray()
    let (gone, come) = visible.difference(from: new)
    guard !gone.isEmpty || !come.isEmpty else {
      removeDeleted()
      if inContext?.side.partner == nil { owner._state.markChanged(owner) }
      return adopt(new)
    }
    if gone.isEmpty && (gone.upperBound == visible.places.count || list.goesByKey) {
      owner.append(takeOut(come, of: &new), at: position)
      return true
    }
    if visible.hasEndsSwapped(gone, in: new) {
      let ends = [gone.lowerBound, gone.upperBound - 1].map { (new[$0], visible.places[$0]) }
      return ends.allSatisfy { substitute($0.current, at: $1) } && adopt(new)
    }
    guard come.count <= 1, case let member = new[come].first?.current,
      member?._state.isDeleted != true
    else { return false }
    let entries = visible.places[gone].compactMap(list.entry(at:))
    // A two-sided list has repeats only while assignments move its members round.
    let isMoving = list.repeatCount > 0 && inContext?.side.partner != nil
    guard !isMoving || list.hasRankedRepeats || inContext?.side.partner?.rankField == nil else {
      return false
    }
    guard let member else {
      remove(entries)
      return adopt(new)
    }
    if entries.count == 1 && (isMoving || list.contains(member)) {
      return assign(member, at: entries[0].place) && adopt(new)
    }
    guard !isMoving || !list.contains(member) else { return false }
    return gone.isEmpty
      ? add(member, before: visible.places[gone.upperBound], at: come.lowerBound, in: &new)
      : replace(entries, with: member, &new)
  }

  private func add(
    _ member: Target, before next: MemberList.Place, at index: Int, in new: inout [Target]
  ) -> Bool {
    guard inContext?.side.partner != nil, let own = list.entries(of: member).first else {
      return insert(member, before: next) && adopt(new)
    }
    // A two-sided list holds a model once, at the first of its places.
    let oldIndex = visibleArray().places(before: own.place).count
    guard oldIndex != index,
      oldIndex < index || insert(member, before: next, removing: [own])
    else { return false }
    removeDeleted()
    new.remove(at: oldIndex < index ? index : oldIndex + 1)
    return adopt(new)
  }

  private func replace(_ entries: [MemberList.Entry], with member: Target, _ new: inout [Target])
    -> Bool
  {
    guard inContext != nil, !list.contains(member) else { return false }
    let count = list.count
    remove(entries)
    return list.count < count && apply(&new)
  }

  /// Substitutes one member, and leaves a repeat that this makes for the save to judge.
  private func assign(_ member: Target, at place: MemberList.Place) -> Bool {
    let isRepeat = list.contains(member)
    guard let (editor, side) = inContext, substitute(member, at: place) else { return false }
    if isRepeat && side.partner != nil {
      editor.context.unsettled.noteReordering(of: side, in: owner, withRepeatAtLength: list.count)
    }
    return true
  }

  private func substitute(_ member: Target, at place: MemberList.Place) -> Bool {
    guard let (editor, side) = inContext else { return false }
    _ = visibleArray()
    return editor.substitute(member, at: place, of: list, in: side, of: owner)
  }

  private func insert(
    _ member: any ClassModel, before next: MemberList.Place,
    removing others: [MemberList.Entry] = []
  ) -> Bool {
    guard let (editor, side) = inContext else { return false }
    remove(others)
    _ = visibleArray()
    return editor.insert(member, before: next, in: side, of: owner)
  }

  /// As in any assignment but an append, deleted members leave for good too.
  private func remove(_ given: [MemberList.Entry]) {
    let entries = given + list.hiddenEntries
    if let (editor, side) = inContext {
      return editor.remove(entries, from: list, in: side, of: owner)
    }
    owner.notifying(position) {
      for entry in entries {
        owner.relation(position).apply(entry, isAdded: false, to: list, storedIDs: nil)
      }
    }
    owner._state.markChanged(owner)
  }

  private func removeDeleted() { remove([]) }

  /// Added members may not stay where they were put, so the array goes back to what it was, to be patched.
  private func takeOut(_ added: Range<Int>, of new: inout [Target]) -> [any ClassModel] {
    let members: [any ClassModel] = new[added].map { $0 }
    new.removeSubrange(added)
    visibleArray().adopt(unchanged: &new)
    return members
  }

  /// Keeps the array for the getter, and returns true.
  private func adopt(_ new: [Target]) -> Bool {
    if owner.relation(position).contents.list === list { visibleArray().adopt(new) }
    return true
  }

  private func visibleArray() -> MemberArray<Target> {
    list.visibleArray(of: Target.self, deletions: inContext?.editor.changes.deletions)
  }
}
