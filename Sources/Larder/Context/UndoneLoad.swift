/// What a relationship had loaded when a savepoint's undo took that away.
///
/// Unless the undo goes on to something that the load saw, it can be put back. A loop of savepoints that
/// fail would otherwise read a long list each time.
struct UndoneLoad {
  private let object: any ClassModel
  private let side: Relationship
  private let contents: Relation.Contents
  private let targets: RecordTable
  private let targetsUndone: Int

  /// Nil unless the relationship is loaded, and long enough to matter.
  init?(at position: Int, of object: any ClassModel) {
    contents = object.relation(position).contents
    guard let record = object._state.record, let side = record.type?.relationships[position],
      contents.list?.count ?? contents.members?.count ?? 0 > Relation.shortCount
    else { return nil }
    (self.object, self.side, targets) = (object, side, record.context.table(for: side.target))
    targetsUndone = targets.undoneCount
  }

  func restoreIfStillTrue(in context: ModelContext) {
    let relation = object.relation(side.position)
    guard object._state.record?.context === context, !relation.isLoaded, relation.unstored == nil,
      side.isInverse ? targets.undoneCount == targetsUndone : hasSameMembers(as: relation)
    else { return }
    context.didLoad(side.position, of: object)
    relation.contents = contents
  }

  private func hasSameMembers(as relation: Relation) -> Bool {
    let members = contents.members ?? []
    return relation.ids == members.map(\.documentID)
      && members.allSatisfy { targets[$0.documentID.key]?.trackedObject === $0 }
  }
}
