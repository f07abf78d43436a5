/// Unloads a relationship when the pending changes that it was loaded among are undone.
///
/// A loop that loads a long list and then undoes its work would read the list each time round. So from
/// the second time on it is loaded again at once, ahead of the next round's changes.
final class UndoneLoads {
  private typealias List = (owner: any ClassModel, side: Relationship)

  private var undoneBefore: Set<SideOfModel> = []
  private var toReload: [List] = []
  /// Those that no undo would unload any more, and the snapshot that the first of them was read from.
  private var kept: [List] = []
  private var keptSnapshot: Int?

  /// For a relationship that is about to take so many members, while its context can undo.
  func willLoad(_ position: Int, of object: some ClassModel, in record: Record, count: Int) {
    let relation = object.relation(position)
    let ownerIfLong = count > Relation.shortCount ? object : nil
    record.context.changes.log(for: record) {
      [unowned self, weak object, unstored = relation.unstored] in
      guard let object else { return }
      if let ownerIfLong, let side = record.type?.relationships[position],
        !undoneBefore.insert(SideOfModel(side, of: ownerIfLong)).inserted
      {
        toReload.append((ownerIfLong, side))
      }
      object.notifying(position) {
        (relation.contents.members, relation.unstored) = (nil, unstored)
      }
    }
  }

  /// After a save, the kept lists are like any others that have loaded.
  func didSave() {
    (kept, keptSnapshot) = ([], nil)
    if undoneBefore.count > 1024 { undoneBefore = [] }
  }

  /// For the end of an undo. A retry after a conflict must find the store as it is now, so a rollback
  /// first unloads the kept lists if anything has been committed since they were read.
  func reload(in context: ModelContext, afterRollback: Bool) {
    guard !toReload.isEmpty || (afterRollback && !kept.isEmpty) else { return }
    let (due, old) = (toReload, kept)
    toReload = []
    let snapshot = try? context.withScope(\.transaction.storage.snapshotID)
    if afterRollback && snapshot != keptSnapshot {
      (kept, keptSnapshot) = ([], nil)
      for (owner, side) in old where owner._state.record?.context === context {
        owner.notifying(side.position) { side.unload(in: owner) }
      }
    }
    for (owner, side) in due where owner._state.record?.context === context {
      // Nobody has asked for the list, so a failure is left for its next read to meet.
      guard (try? owner.loadRelated(at: side.position)) != nil else {
        owner.relation(side.position).failure = nil
        continue
      }
      guard !context.changes.canUndo else { continue }
      keptSnapshot = keptSnapshot ?? snapshot
      kept.append((owner, side))
    }
  }
}
