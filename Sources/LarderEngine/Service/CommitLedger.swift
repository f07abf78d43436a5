/// Knows the last snapshot in which each region may have changed.
///
/// Snapshots are numbered without gaps. This engine announces each of its commits before it can be
/// seen, so any number that was not announced is another's, and may have changed anything:
///
///     announced  5: books    6: authors    8: books
///     books last changed in 8, and authors in 7, which nobody announced
struct CommitLedger {
  /// By the prefix of their collection.
  private var lastChanges: [UInt32: Int] = [:]
  private var lastChangeOfEverything: Int = 0
  /// Every snapshot up to this one has been entered.
  private var lastEntered: Int = 0

  /// Call with the write lock held, so that announcements come in order.
  mutating func announce(_ snapshotID: Int, changing region: Region) {
    notice(snapshotID - 1)
    lastEntered = max(lastEntered, snapshotID)
    guard case .collections(let prefixes) = region else { return disown(snapshotID) }
    for prefix in prefixes { lastChanges[prefix] = snapshotID }
  }

  /// Takes a snapshot to change anything, as when its commit has failed and left the number to another.
  mutating func disown(_ snapshotID: Int) {
    lastChangeOfEverything = max(lastChangeOfEverything, snapshotID)
  }

  /// Enters a snapshot that is known to exist.
  mutating func notice(_ snapshotID: Int) {
    guard snapshotID > lastEntered else { return }
    lastEntered = snapshotID
    disown(snapshotID)
  }

  /// It can be a snapshot that has been announced and is not yet committed.
  func lastChange(of region: Region) -> Int {
    guard case .collections(let prefixes) = region else { return lastEntered }
    return prefixes.reduce(lastChangeOfEverything) { max($0, lastChanges[$1] ?? 0) }
  }
}
