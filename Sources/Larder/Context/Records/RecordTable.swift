import LarderPlatform

/// A context's records of one collection.
final class RecordTable {
  let name: String
  /// Nil for a collection that only delete rules have reached.
  let type: ModelType?
  private(set) var isOpen: Bool = true
  /// How many records a save would write or delete.
  var pendingCount: Int = 0
  var freedCount: Int = 0
  /// How many of its models have been refreshed, and how many of those were given a new object.
  var refreshes: (count: Int, replacing: Int) = (0, 0)
  @exclusivity(unchecked) private var records: [DocumentKey: Record] = [:]
  /// The first revision read of each struct that has needed no record yet.
  @exclusivity(unchecked) private var revisions: [DocumentKey: UInt64] = [:]
  /// Nil while no record has had a change since the last save or rollback.
  private var changes: EncodedChanges?
  /// The records whose objects may hold others, and so be part of a cycle.
  private(set) var related: [Record] = []
  /// Each is made when it is first needed.
  @exclusivity(unchecked) private var holderIndexes: [HolderIndex] = []

  init(name: String, type: ModelType?) {
    self.name = name
    self.type = type
  }

  subscript(key: DocumentKey) -> Record? {
    get { records[key] }
    set {
      records[key] = newValue
      for index in holderIndexes { index.didChange(key) }
    }
  }

  var all: some Collection<Record> { records.values }

  /// Nil if no record can have a change.
  var ifChanged: RecordTable? { changes == nil ? nil : self }

  func noteRead(of key: DocumentKey, revision: UInt64) {
    if let earlier = revisions.updateValue(revision, forKey: key) { revisions[key] = earlier }
  }

  func revision(of key: DocumentKey) -> UInt64? { self[key]?.revision ?? revisions[key] }

  func add(_ record: Record) {
    self[record.key] = record
    guard !revisions.isEmpty, let read = revisions.removeValue(forKey: record.key) else { return }
    record.stored = .read(revision: read)
  }

  /// Notes that a record's document is no longer what was last encoded.
  func didChange(_ record: Record) {
    didChangeRelationships(of: record)
    guard !record.awaitsEncoding && (changes != nil || record.hasChange) else { return }
    if changes == nil { changes = EncodedChanges() }
    changes?.add(record)
  }

  /// The same for a record that had a write already, when just a long list's members have changed.
  func didChangeLongList(of record: Record) {
    didChangeRelationships(of: record)
    changes?.addLongListChange(of: record)
  }

  /// Notes that its object's relationships may hold other objects, as after a load.
  func didChangeRelationships(of record: Record) {
    if !record.mayHoldObjects && record.trackedObject != nil && type?.sides.isEmpty == false {
      record.mayHoldObjects = true
      related.append(record)
    }
    for index in holderIndexes { index.didChange(record.key) }
  }

  /// Starts again from no changes, as after a save.
  func forgetChanges() { changes.take()?.forget() }

  /// The pending changes, for the engine to answer queries with; nil if there are none.
  ///
  /// Unless `withLongLists`, a long list in them may be missing or out of date.
  func unsaved(in collection: DocumentCollection, for scope: Scope, withLongLists: Bool)
    throws -> UnsavedDocuments?
  {
    if withLongLists { changes?.includeLongLists(for: scope) }
    return try changes?.documents(in: collection, of: self, reader: scope.transaction)
  }

  /// The records whose objects hold a model in one relationship, which is loaded or has a change pending.
  func holders(of key: DocumentKey, in side: Relationship) -> [Record] {
    let index =
      holderIndexes.first { $0.side === side } ?? HolderIndex(of: side, keys: records.keys)
    if !holderIndexes.contains(where: { $0 === index }) { holderIndexes.append(index) }
    return index.holders(of: key, in: self)
  }

  /// Parts from every object at once, without visiting any.
  func close() {
    isOpen = false
    (records, changes, holderIndexes, related) = ([:], nil, [], [])
  }

  /// Forgets the objects that have been freed, once they are enough to pay for the search.
  func sweepNowAndThen() {
    guard freedCount > 256 + records.count / 2 else { return }
    (freedCount, holderIndexes) = (0, [])
    related.removeAll { record in
      record.mayHoldObjects = record.trackedObject != nil
      return !record.mayHoldObjects
    }
    for record in records.values.filter({ !$0.isListed && $0.trackedObject == nil }) {
      self[record.key] = nil
    }
  }
}
