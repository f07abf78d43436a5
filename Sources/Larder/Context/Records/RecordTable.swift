import LarderPlatform

/// A context's records of one collection.
final class RecordTable {
  /// Invariant: a table is reached only through its context, or through an object's state while it
  /// `isOpen`, and the context closes its tables as it goes.
  unowned(unsafe) let context: ModelContext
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
  /// The objects that have needed no record yet. None of their keys is in `records`.
  @exclusivity(unchecked) private var readObjects: [DocumentKey: ReadObject] = [:]
  /// Nil while no record has had a change since the last save or rollback.
  private var changes: EncodedChanges?
  /// The records whose objects may hold others, and so be part of a cycle.
  private(set) var related: [Record] = []
  /// Each is made when it is first needed.
  @exclusivity(unchecked) private var holderIndexes: [HolderIndex] = []

  init(name: String, type: ModelType?, of context: ModelContext) {
    (self.name, self.type, self.context) = (name, type, context)
  }

  subscript(key: DocumentKey) -> Record? {
    get { records[key] ?? recordOfReadObject(at: key) }
    set {
      _ = recordOfReadObject(at: key)
      records[key] = newValue
      for index in holderIndexes { index.didChange(key) }
    }
  }

  var all: some Collection<Record> {
    for key in Array(readObjects.keys) { _ = recordOfReadObject(at: key) }
    return records.values
  }

  /// Those that may have a change, which an object that has only been read has not.
  var changed: some Sequence<Record> { records.values.lazy.filter(\.hasChange) }

  /// Nil if no record can have a change.
  var ifChanged: RecordTable? { changes == nil ? nil : self }

  func noteRead(of key: DocumentKey, revision: UInt64) {
    if let earlier = revisions.updateValue(revision, forKey: key) { revisions[key] = earlier }
  }

  /// Takes in an object that has just been read, and whose key has no record.
  func noteRead(of object: some ClassModel, key: DocumentKey, revision: UInt64) {
    guard let read = ReadObject(object, key: key, revision: revision) else {
      let record = newRecord(for: object.documentID, key: key)
      record.stored = .read(revision: revision)
      return record.bind(object)
    }
    sweepNowAndThen()
    readObjects[key] = read
    object.withState { $0.join(self, at: key) }
  }

  func readObjectWasFreed(at key: DocumentKey) {
    readObjects[key]?.objectWasFreed()
    freedCount += 1
  }

  func revision(of key: DocumentKey) -> UInt64? { self[key]?.revision ?? revisions[key] }

  /// Makes a record, in place of any other with its key.
  func newRecord(for id: DocumentID, key: DocumentKey) -> Record {
    sweepNowAndThen()
    let read = revisions.isEmpty ? nil : revisions.removeValue(forKey: key)
    let record = Record(id: id, key: key, in: self, stored: read.map(StoredState.read) ?? .unknown)
    self[key] = record
    return record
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
    (records, readObjects, changes, holderIndexes, related) = ([:], [:], nil, [], [])
  }

  private func recordOfReadObject(at key: DocumentKey) -> Record? {
    guard !readObjects.isEmpty, let read = readObjects.removeValue(forKey: key),
      let classType = type?.classType
    else { return nil }
    let record = read.makeRecord(of: classType, at: key, in: self)
    records[key] = record
    return record
  }

  /// Forgets the objects that have been freed, once they are enough to pay for the search.
  private func sweepNowAndThen() {
    guard freedCount > 256 + (records.count + readObjects.count) / 2, !context.checksReads else {
      return
    }
    readObjects = readObjects.filter { !$0.value.isFreed }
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
