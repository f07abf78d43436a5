// A filtered prefetch makes a relationship's getter show only some of its members. What is stored, and
// what a context works with, is still all of them.
extension ClassModel {
  /// Has the getter show just these members, or with nil all of them.
  func show(_ members: [any ClassModel]?, at position: Int) {
    let relation = relation(position)
    guard members != nil || relation.shown != nil else { return }
    notifying(position) {
      relation.shown = members.map { Relation.Shown(ids: $0.map(\.documentID), members: $0) }
    }
    guard members != nil, let record = _state.record else { return }
    record.context.didFilterPrefetch()
    record.table.didChangeRelationships(of: record)
    // The members may include pending ones.
    guard record.context.changes.canUndo else { return }
    record.context.changes.log(for: record) { [weak self] in self?.show(nil, at: position) }
  }

  /// A context gives one object to every query, and a later one has not asked for the filter.
  func showAllMembers() {
    for relation in _state.usedRelations { show(nil, at: relation.position) }
  }

  /// What the getter gives, but for members that have been deleted.
  func shownMembers(at position: Int) throws -> [any ClassModel] {
    let relation = relation(position)
    guard let shown = relation.shown else { return try loadRelated(at: position) }
    if let members = shown.members { return members }
    guard let store = _state.store,
      let side = try store.modelType(Self.self).relationships[position]
    else { return [] }
    func load(in scope: Scope) throws -> [any ClassModel] {
      try shown.ids.compactMap { try scope.object($0, of: side.target) }
    }
    let members = try _state.record?.context.withScope(load) ?? store.withCurrentScope(load)
    relation.shown?.members = members
    return members
  }

  /// All the members that a list has once the part that it shows has become `edited`.
  ///
  /// Hidden members stay in their places, and new ones go last.
  func allMembers(afterEditingShown edited: [any ClassModel], at position: Int) throws
    -> [any ClassModel]
  {
    let shown = Set(relation(position).shown?.ids ?? [])
    let editedIDs = Set(edited.map(\.documentID))
    var kept = edited.filter { shown.contains($0.documentID) }[...]
    let old = try loadRelated(at: position).compactMap { member in
      guard shown.contains(member.documentID) else { return member }
      return editedIDs.contains(member.documentID) ? kept.popFirst() : nil
    }
    return old + kept + edited.filter { !shown.contains($0.documentID) }
  }
}
