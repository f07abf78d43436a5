/// Changes one relationship of one object, and no other side. Each change logs its undo and tells observers.
struct SideEditor: ContextOperation {
  let context: ModelContext

  /// Changes the relation as a whole.
  func edit(_ side: Relationship, of owner: any ClassModel, _ change: (Relation) -> Void) {
    let relation = owner.relation(side.position)
    if relation.shown != nil { relation.shown = nil }
    guard let record = owner._state.record else {
      changes.logState(of: relation, for: nil)
      return change(relation)
    }
    if changes.isFirstChange(to: side.position, of: record) {
      logUndo(of: side, in: owner) { [old = relation.contents] in relation.contents = old }
    }
    owner.notifying(side.position) { change(relation) }
    didEdit(side, of: owner)
  }

  /// Adds one entry to a long list, or takes it out.
  func apply(
    _ entry: MemberList.Entry, isAdded: Bool, to list: MemberList, in side: Relationship,
    of owner: any ClassModel
  ) {
    let relation = owner.relation(side.position)
    if relation.shown != nil { relation.shown = nil }
    logUndo(of: side, in: owner, isInLongList: true) { [old = relation.contents.storedIDs] in
      relation.apply(entry, isAdded: !isAdded, to: list, storedIDs: old)
    }
    owner.notifying(side.position) {
      relation.apply(entry, isAdded: isAdded, to: list, storedIDs: nil)
    }
    guard !side.isInverse, let record = owner._state.record, record.hasWrite else {
      return didEdit(side, of: owner)
    }
    changes.touchLongList(of: record)
  }

  /// Adds a member to a loaded list: last, or where its key belongs.
  func add(_ member: any ClassModel, to side: Relationship, of owner: any ClassModel) {
    if let list = owner.relation(side.position).indexed(mayGoByKey: side.goesByKey),
      list.goesByKey == side.goesByKey, let entry = list.entry(appending: member)
    {
      return apply(entry, isAdded: true, to: list, in: side, of: owner)
    }
    edit(side, of: owner) { relation in
      var members = relation.contents.members ?? []
      let key = side.goesByKey ? member.documentID.key : nil
      let next = key.flatMap { key in members.firstIndex { $0.documentID.key > key } }
      members.insert(member, at: next ?? members.count)
      relation.contents = .init(members: members)
    }
  }

  /// Takes members out of a relationship, which it loads unless that is an inverse side.
  func take(_ members: [any ClassModel], outOf side: Relationship, of owner: any ClassModel) throws
  {
    let relation = owner.relation(side.position)
    guard !side.isInverse || relation.isLoaded else { return }
    // A deleted object whose id another has taken has no record, but a rollback brings it back.
    if owner._state.record == nil { changes.logState(of: relation, for: nil) }
    if !relation.isLoaded { _ = try owner.loadRelated(at: side.position) }
    if let list = relation.indexed(mayGoByKey: side.goesByKey) {
      for entry in members.flatMap(list.entries) {
        apply(entry, isAdded: false, to: list, in: side, of: owner)
      }
      return
    }
    let remaining = relation.contents.members?.filter { held in !members.contains { $0 === held } }
    edit(side, of: owner) { $0.contents = .init(members: remaining) }
  }

  /// Whether a loaded relationship has this member.
  func holds(_ member: any ClassModel, in side: Relationship, of owner: any ClassModel) -> Bool {
    let relation = owner.relation(side.position)
    return relation.indexed(mayGoByKey: side.goesByKey)?.contains(member)
      ?? relation.contains(member)
  }

  private func didEdit(_ side: Relationship, of owner: any ClassModel) {
    guard let record = owner._state.record else { return }
    if side.isInverse {
      record.table.didChangeRelationships(of: record)
    } else {
      changes.markChanged(record, holding: owner)
    }
  }

  /// What an undo puts back is out of date if a model that it could hold has been refreshed meanwhile.
  private func logUndo(
    of side: Relationship, in owner: any ClassModel, isInLongList: Bool = false,
    _ undo: @escaping () -> Void
  ) {
    let targets = context.table(for: side.target)
    changes.log(for: owner._state.record, isInLongList: isInLongList) {
      [before = targets.refreshes] in
      owner.notifying(side.position) {
        undo()
        let now = targets.refreshes
        guard side.isInverse ? now.count != before.count : now.replacing != before.replacing,
          owner._state.record?.isStored == true
        else { return }
        side.unload(in: owner)
      }
    }
  }
}
