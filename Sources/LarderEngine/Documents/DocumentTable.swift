import LarderJSON
import LarderPlatform

/// One change to one document.
///
/// `old` reads from the store's own pages, so every stage takes what it needs from it before any
/// stage writes.
package struct Mutation {
  package let collection: DocumentCollection
  package let key: DocumentKey
  /// Nil for an insert.
  package let old: FieldReader?
  /// Nil for a delete.
  package let new: FieldReader?
}

/// The stage of a write that stores the documents themselves, and keeps their counts.
struct DocumentTable: ~Copyable {
  private var seal: Seal = Seal()
  /// By the position of their collection. Counts are written once, when the write ends.
  private var countChanges: [Int] = []

  /// Returns the document's new revision, or 0 for a delete. Nil means that an insert found its key
  /// taken, and changed nothing.
  mutating func apply(_ mutation: Mutation, in storage: any StorageTransaction) throws -> UInt64? {
    let collection = mutation.collection
    guard let new = mutation.new else {
      try collection.withStorageKey(mutation.key) { try storage.delete($0, in: .documents) }
      changeCount(of: collection, by: -1)
      return 0
    }
    let isInsert = mutation.old == nil
    let revision = try collection.withStorageKey(mutation.key) {
      try seal.put(new.json, for: $0, in: .documents, of: storage, overwriting: !isInsert)
    }
    guard let revision else { return nil }
    if isInsert { changeCount(of: collection, by: 1) }
    if collection.generatedFields.contains(where: new.lacks) {
      try storage.setMark(.missingDefaults(in: collection))
    }
    return revision
  }

  func count(of collection: DocumentCollection, in storage: any StorageTransaction) throws -> Int {
    try Self.storedCount(of: collection, in: storage)
      + (collection.position < countChanges.count ? countChanges[collection.position] : 0)
  }

  /// Writes the counts. It must be called before collections change their positions.
  mutating func flush(_ layout: Layout, in storage: any StorageTransaction) throws {
    for (collection, change) in zip(layout.collections, countChanges) where change != 0 {
      try Self.setCount(count(of: collection, in: storage), of: collection, in: storage)
    }
    countChanges.removeAll(keepingCapacity: true)
  }

  static func storedCount(of collection: DocumentCollection, in storage: any StorageTransaction)
    throws -> Int
  {
    let record = try storage.record(.count(of: collection), length: 8) {
      StoreError(
        .damaged, "the count of \(collection.name) does not match its checksum",
        advice: "Run `larder verify --repair`.", collection: collection.name)
    }
    return record?.load(Int.self, at: 0).bigEndian ?? 0
  }

  static func setCount(
    _ count: Int, of collection: DocumentCollection, in storage: any StorageTransaction
  ) throws {
    _ = try ByteView.with(bytesOf: count.bigEndian) {
      try storage.setRecord(.count(of: collection), to: $0)
    }
  }

  /// Removes all that is stored for a collection, but for its indexes.
  static func drop(_ collection: DocumentCollection, in storage: any StorageTransaction) throws {
    try storage.deleteAll(withPrefix: collection.prefixBytes, in: .documents)
    try storage.remove(.count(of: collection))
    try storage.remove(.missingDefaults(in: collection))
  }

  private mutating func changeCount(of collection: DocumentCollection, by change: Int) {
    while countChanges.count <= collection.position { countChanges.append(0) }
    countChanges[collection.position] += change
  }
}
