/// Which of a context's objects hold each model in one relationship, as a link's index says of stored ones.
///
/// It leaves out a relationship that is neither loaded nor changed, for which the store can answer.
final class HolderIndex {
  let side: Relationship
  /// By a member's key, the keys of the objects that hold it.
  private var holders: [DocumentKey: Set<DocumentKey>] = [:]
  /// By a holder's key, the relation that was looked at and the keys that it had.
  private var held: [DocumentKey: (relation: ObjectIdentifier, keys: Set<DocumentKey>)] = [:]
  /// The holders that may have changed since.
  private var changed: Set<DocumentKey>

  init(of side: Relationship, keys: some Sequence<DocumentKey>) {
    self.side = side
    changed = Set(keys)
  }

  func didChange(_ holder: DocumentKey) { changed.insert(holder) }

  /// In key order.
  func holders(of member: DocumentKey, in table: RecordTable) -> [Record] {
    for key in changed { update(key, from: table[key]) }
    changed = []
    return holders[member]?.sorted().compactMap { table[$0] } ?? []
  }

  private func update(_ holder: DocumentKey, from record: Record?) {
    let relation = record?.trackedObject?.relation(side.position)
    if let relation, held[holder]?.relation == ObjectIdentifier(relation),
      let changes = relation.unindexed
    {
      for (key, isHeld) in changes { set(holder, holds: key, isHeld) }
    } else {
      for key in held.removeValue(forKey: holder)?.keys ?? [] { set(holder, holds: key, false) }
      guard let relation, relation.isLoaded || record?.hasChange == true else { return }
      held[holder] = (ObjectIdentifier(relation), [])
      for id in relation.ids { set(holder, holds: id.key, true) }
    }
    relation?.unindexed = []
  }

  private func set(_ holder: DocumentKey, holds member: DocumentKey, _ isHeld: Bool) {
    if isHeld {
      held[holder]?.keys.insert(member)
      holders[member, default: []].insert(holder)
    } else {
      held[holder]?.keys.remove(member)
      holders[member]?.remove(holder)
      if holders[member]?.isEmpty == true { holders[member] = nil }
    }
  }
}
