import LarderPlatform

/// A context's records of one collection.
final class RecordTable {
  let name: String
  /// Nil for a collection that only delete rules have reached.
  let type: ModelType?
  @exclusivity(unchecked) private var records: [DocumentKey: Record] = [:]
  /// The first revision read of each struct that has needed no record yet.
  @exclusivity(unchecked) private var revisions: [DocumentKey: UInt64] = [:]
  /// Made by the first query that needs it.
  @exclusivity(unchecked) var unsaved: UnsavedDocuments?
  @exclusivity(unchecked) private(set) var isOpen: Bool = true
  @exclusivity(unchecked) var freedCount: Int = 0

  init(name: String, type: ModelType?) {
    self.name = name
    self.type = type
  }

  subscript(key: DocumentKey) -> Record? {
    get { records[key] }
    set { records[key] = newValue }
  }

  func noteRead(of key: DocumentKey, revision: UInt64) {
    if let earlier = revisions.updateValue(revision, forKey: key) {
      revisions[key] = earlier
    }
  }

  func revision(of key: DocumentKey) -> UInt64? { self[key]?.revision ?? revisions[key] }

  func add(_ record: Record) {
    self[record.key] = record
    guard !revisions.isEmpty, let read = revisions.removeValue(forKey: record.key) else {
      return
    }
    (record.revision, record.isStored) = (read, true)
  }

  var all: some Collection<Record> { records.values }

  /// Parts from every object at once, without visiting any.
  func close() {
    isOpen = false

    (records, unsaved) = ([:], nil)
  }

  /// Forgets the objects that have been freed, once they are enough to pay for the search.
  func sweepNowAndThen() {
    guard freedCount > 256 + records.count / 2 else { return }
    freedCount = 0
    for record in records.values.filter({ !$0.isListed && $0.trackedObject == nil }) {
      self[record.key] = nil
    }
  }
}
