/// A read transaction that an engine uses again and again, with its plans.
package final class SnapshotReader: DocumentTransaction {
  let reader: any StorageReader
  private let watcher: CommitWatcher

  init(_ reader: any StorageReader, watcher: CommitWatcher, configuration: Engine.Configuration) {
    (self.reader, self.watcher) = (reader, watcher)
    super.init(
      reader, layout: Layout(), clock: configuration.clock, kinds: configuration.kinds,
      plans: PlanCache(kinds: configuration.kinds))
  }

  override var moment: Moment? {
    fixedSnapshotID.map {
      Moment(
        snapshotID: $0, revision: layout.revision,
        logPosition: try? ChangeLog.stored(in: self)?.last)
    }
  }

  /// The engine knows of its own commits. Only the change log knows of any other's.
  override func changedKeys(
    in collection: DocumentCollection, since earlier: Moment, atMost limit: Int
  )
    -> [DocumentKey]?
  {
    guard let now = fixedSnapshotID, earlier.snapshotID < now, earlier.revision == layout.revision
    else { return nil }
    func isUntouched(_ region: Region) -> Bool {
      watcher.lastChange(of: region, upTo: now) <= earlier.snapshotID
    }
    if isUntouched(.collections([collection.prefix])) { return [] }
    if isUntouched(.collections([])),
      let keys = watcher.recentChanges.keys(
        in: collection.prefix, after: earlier.snapshotID, upTo: now, room: limit)
    {
      return keys
    }
    guard let position = earlier.logPosition,
      let logged = try? changes(after: position, limit: limit).changes, logged.count < limit
    else { return nil }
    return try? logged.filter { $0.collection == collection.name }.map { try $0.documentKey() }
  }
}
