import LarderPlatform

/// A context's records of one collection.
final class RecordTable {
  /// A UUID with a cheaper hash than the standard one, since every fetched model needs one.
  private struct Key: Hashable {
    let high: UInt64
    let low: UInt64

    init(_ key: UUID) {
      (high, low) = key.halves
    }

    func _rawHashValue(seed: Int) -> Int {
      let salt = UInt64(truncatingIfNeeded: seed)
      let first = (high ^ salt ^ 0x9E37_79B9_7F4A_7C15).multipliedFullWidth(
        by: 0xC2B2_AE3D_27D4_EB4F)
      let second = (low ^ first.high ^ first.low).multipliedFullWidth(by: 0x9E37_79B1_85EB_CA87)
      return Int(truncatingIfNeeded: second.high ^ second.low)
    }
  }

  let name: String
  /// Nil for a collection that only delete rules have reached.
  let type: ModelType?
  @exclusivity(unchecked) private var records: [Key: Record] = [:]
  /// The first revision read of each struct that has needed no record yet.
  @exclusivity(unchecked) private var revisions: [Key: UInt64] = [:]
  /// Made by the first query that needs it.
  @exclusivity(unchecked) var unsaved: UnsavedDocuments?
  @exclusivity(unchecked) private(set) var isOpen: Bool = true
  @exclusivity(unchecked) var freedCount: Int = 0

  init(name: String, type: ModelType?) {
    self.name = name
    self.type = type
  }

  subscript(key: UUID) -> Record? {
    get { records[Key(key)] }
    set { records[Key(key)] = newValue }
  }

  func noteRead(of key: UUID, revision: UInt64) {
    if let earlier = revisions.updateValue(revision, forKey: Key(key)) {
      revisions[Key(key)] = earlier
    }
  }

  func revision(of key: UUID) -> UInt64? { self[key]?.revision ?? revisions[Key(key)] }

  func add(_ record: Record) {
    self[record.key] = record
    guard !revisions.isEmpty, let read = revisions.removeValue(forKey: Key(record.key)) else {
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
