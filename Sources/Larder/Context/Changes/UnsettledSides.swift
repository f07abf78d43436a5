/// One relationship of the model at a key.
struct SideOfModel: Hashable {
  private let side: ObjectIdentifier
  private let model: DocumentKey

  init(_ side: Relationship, of owner: any ClassModel) {
    (self.side, model) = (ObjectIdentifier(side), owner.documentID.key)
  }
}

/// The relationships that may be wrong for now, since later calls can put them right. A save judges them.
final class UnsettledSides {
  /// The relation has the ids, unless they are still to be merged into it from `given`.
  typealias Unresolved = (owner: any ClassModel, side: Relationship, given: GivenSide?)

  /// Those that were given ids of models which the context did not have yet.
  private(set) var unresolved: [Unresolved] = []
  private var unresolvedCounts: [SideOfModel: Int] = [:]
  /// Lists that have had a repeat, or for the inverse of a many-to-many have been out of key order.
  /// One that was given a repeat has its length then.
  private var reordered: [(owner: any ClassModel, side: Relationship, length: Int?)] = []
  private let changes: PendingChanges

  init(undoneBy changes: PendingChanges) {
    self.changes = changes
  }

  var hasReordering: Bool { !reordered.isEmpty }

  func resolveLater(_ side: Relationship, of owner: any ClassModel, given: GivenSide? = nil) {
    let key = SideOfModel(side, of: owner)
    changes.log(for: nil) { [unowned self] in
      if unresolved.popLast() != nil { unresolvedCounts[key]? -= 1 }
    }
    unresolved.append((owner, side, given))
    unresolvedCounts[key, default: 0] += 1
  }

  func isUnresolved(_ side: Relationship, of owner: any ClassModel) -> Bool {
    unresolvedCounts[SideOfModel(side, of: owner)] ?? 0 > 0
  }

  func noteReordering(
    of side: Relationship, in owner: any ClassModel, withRepeatAtLength length: Int? = nil
  ) {
    changes.log(for: nil) { [unowned self, count = reordered.count] in
      reordered.removeLast(max(0, reordered.count - count))
    }
    reordered.append((owner, side, length))
  }

  /// Refuses a list that is left with a repeat, or in an order that cannot be kept.
  ///
  /// A repeat in a list that has grown or shrunk since is no unfinished swap, and is dropped as an added one is.
  func settleOrders(with editor: RelationshipEditor) throws {
    var settled: Set<ObjectIdentifier> = []
    for case (let owner, let side, let length?) in reordered.reversed()
    where !owner._state.isDeleted {
      let relation = owner.relation(side.position)
      guard settled.insert(ObjectIdentifier(relation)).inserted, relation.hasRepeats,
        relation.contents.members?.count != length
      else { continue }
      try editor.dropRepeats(in: side, of: owner)
    }
    var checked: Set<ObjectIdentifier> = []
    for (owner, side, _) in reordered where !owner._state.isDeleted {
      guard checked.insert(ObjectIdentifier(owner.relation(side.position))).inserted else {
        continue
      }
      try side.checkOrder(of: owner)
    }
  }

  func forgetReordering() { reordered = [] }

  func forgetAll() { (reordered, unresolved, unresolvedCounts) = ([], [], [:]) }
}
