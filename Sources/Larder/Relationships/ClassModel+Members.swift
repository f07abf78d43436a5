// What the getter and the setter of a to-many relationship do with arrays of the members' own type.
extension ClassModel {
  /// The members that the getter gives: those that are shown, and not deleted.
  func visibleMembers<Target: ClassModel>(at position: Int) throws -> [Target] {
    let relation = relation(position)
    let mark = withState { $0.record?.context.changes.deletions.mark } ?? -1
    if let given = relation.given {
      if given.deletions == mark {
        // Invariant: the same property made `given`, and so for the same `Target`.
        return unsafeDowncast(given.array, to: GivenArray<Target>.self).elements
      }
      // Where models are being deleted, a long list is cheaper to patch than to filter again.
      if relation.shown == nil { _ = relation.indexed(mayGoByKey: goesByKey(at: position)) }
    }
    if relation.shown == nil, let list = relation.contents.list {
      let deletions = _state.record?.context.changes.deletions
      return list.visibleArray(of: Target.self, deletions: deletions).elements(list.visibleMember)
    }
    let members = try relation.shown == nil ? loadRelated(at: position) : shownMembers(at: position)
    var visible: [Target] = []
    visible.reserveCapacity(members.count)
    for member in members {
      // The property's type says what its members are.
      let target = unsafeDowncast(member, to: Target.self)
      if !target.withState(\.isDeleted) { visible.append(target) }
    }
    relation.given = (GivenArray(visible), mark)
    return visible
  }

  /// Changes only what differs, if that is little. Otherwise it returns false.
  ///
  /// If it returns true, it may have taken the array.
  @usableFromInline
  func patchMembers<Target: ClassModel>(toBe new: inout [Target], at position: Int) -> Bool {
    let relation = relation(position)
    guard relation.shown == nil, relation.isLoaded,
      _state.record != nil || !isInverse(position) || _state.revision == nil
    else { return false }
    let goesByKey = goesByKey(at: position)
    if let list = relation.indexed(mayGoByKey: goesByKey) {
      return list.goesByKey == goesByKey && ListPatch(of: list, at: position, in: self).apply(&new)
    }
    let old = relation.contents.members?.filter { !$0._state.isDeleted } ?? []
    guard !goesByKey, old.count < new.count, zip(old, new).allSatisfy({ $0 === $1 }) else {
      return false
    }
    append(Array(new[old.count...]), at: position)
    return true
  }

  func append(_ added: [any ClassModel], at position: Int) {
    if let record = _state.record, let side = record.type?.relationships[position] {
      return record.context.bothSides.append(added, to: side, of: self)
    }
    notifying(position) { for member in added { relation(position).append(member) } }
    _state.markChanged(self)
    joinContext(ofAny: added)
  }

  private func goesByKey(at position: Int) -> Bool {
    _state.record?.type?.relationships[position]?.goesByKey == true
  }
}

/// Invariant: a relation keeps only the one that its own property's getter made.
private final class GivenArray<Target> {
  let elements: [Target]

  init(_ elements: [Target]) {
    self.elements = elements
  }
}
