import LarderPlatform

/// As much of a sweep as fits in one short write, with the work of its delete rules counted in.
///
/// It takes the oldest expired documents whose cascades fit whole. If the first alone is too much, it
/// takes the far ends of that one's cascade, and leaves the document itself for a later batch:
///
///     session -> visit 1 -> 3,000 events      with room for 4,096, a batch takes visit 1 with its
///             -> visit 2 -> 3,000 events      events, and the first 1,095 events of visit 2
///
/// Every part is an ordinary delete, so the rules hold after each batch whatever it has chosen.
struct SweepBatch {
  /// The documents to delete under their rules.
  private(set) var deleted: [DocumentAddress] = []
  /// References to take away from documents that a later batch will delete.
  private(set) var nullifications: [DeletePlan.Nullification] = []
  /// The keys of the expired documents that it takes, or of the one whose cascade it starts on.
  private(set) var expiredKeys: [DocumentKey] = []
  /// Whether it stopped for want of room.
  private(set) var isFull: Bool

  /// Takes at most `expired` expired documents, and deletes or changes about `work` documents in all.
  init(of collection: DocumentCollection, expired: Int, work: Int, in reader: DocumentReader) throws
  {
    let keys = try ExpiryRules.expiredKeys(in: collection, limit: expired, reader: reader)
    isFull = keys.count == expired
    var walk = CascadeWalk(limit: work, in: reader)
    for key in keys {
      let root = DocumentAddress(collection: collection.position, key: key)
      guard try walk.finishes(root) else {
        if deleted.isEmpty {
          (deleted, nullifications, expiredKeys) = (walk.finished, walk.openNullifications, [key])
        }
        isFull = true
        return
      }
      deleted.append(root)
      expiredKeys.append(key)
    }
  }

  /// The collections whose documents a sweep of this one can delete or change.
  static func collections(reachedFrom collection: DocumentCollection, in layout: Layout)
    -> [DocumentCollection]
  {
    var (waiting, emptied) = ([collection.position], Set<Int>())
    var changed: Set<Int> = []
    while let position = waiting.popLast() {
      guard emptied.insert(position).inserted else { continue }
      let next = layout.collections[position]
      waiting += next.links.filter { $0.rule.onOwnDelete == .cascade }.map(\.target)
      waiting += next.incomingLinks.filter { $0.rule.onDelete == .cascade }.map(\.holder)
      changed.formUnion(next.incomingLinks.map(\.holder))
    }
    return emptied.union(changed).map { layout.collections[$0] }
  }
}
