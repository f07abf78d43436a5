import LarderJSON
import LarderPlatform

/// Reads documents from one snapshot. It is lent to a closure, and used on one thread.
///
/// An expired document stays in the file until it is swept. `document(id:in:)` leaves it out, as
/// queries do. Everything else here is about what is stored, and sees it.
package class DocumentReader {
  /// A snapshot, as a later one needs to know it to say what has changed since.
  struct Moment {
    let snapshotID: Int
    /// That of its layout.
    let revision: UInt64?
    /// Nil if it has no change log.
    let logPosition: Int?
  }

  package final let storage: any StorageTransaction
  @exclusivity(unchecked) package internal(set) final var layout: Layout
  /// The number of a snapshot that cannot change under this reader, so that what has been found in it
  /// can be remembered; nil in a write.
  @exclusivity(unchecked) package private(set) final var fixedSnapshotID: Int?
  final let clock: StoreClock
  /// Hears of each collection that is looked up, while an observed query runs.
  final var recorder: RegionRecorder?
  /// Made when expiry is first judged.
  private var cachedNow: [UInt8]?
  /// For a look at one document that ends before any other begins.
  final lazy var spareFields: FieldReader = FieldReader()
  /// The document that a column read last in this snapshot, with its collection's prefix.
  final var lastRowDocument: (prefix: UInt32, document: StoredDocument)?
  /// The prefixes of indexes that are known to have no entry for an array's element.
  @exclusivity(unchecked) final var indexesWithoutElements: [UInt32] = []
  private var expiryKey: ByteBuffer = ByteBuffer()

  init(_ storage: any StorageTransaction, layout: Layout, clock: StoreClock) {
    self.storage = storage
    self.layout = layout
    self.clock = clock
  }

  /// Tells a reader that is used again which snapshot its storage has moved to.
  final func didMove(to snapshotID: Int) {
    fixedSnapshotID = snapshotID
    forgetWhatWasRead()
  }

  /// Nil unless it reads a snapshot of the store.
  var moment: Moment? { nil }

  /// Keys among which are those of all the documents that have changed since another snapshot.
  ///
  /// Nil if that is not known, and perhaps if the store has had more than `limit` changes.
  func changedKeys(in collection: DocumentCollection, since earlier: Moment, atMost limit: Int)
    -> [DocumentKey]?
  { nil }

  @inline(__always)
  final func forgetWhatWasRead() {
    (cachedNow, lastRowDocument) = (nil, nil)
    if !indexesWithoutElements.isEmpty { indexesWithoutElements = [] }
  }

  package final func collection(withPrefix prefix: UInt32) -> DocumentCollection? {
    recorder?.region.add(prefix)
    return layout.collection(withPrefix: prefix)
  }

  /// The collection with this name; the error suggests the nearest one.
  package final func collection(named name: String) throws -> DocumentCollection {
    guard let collection = layout.collection(named: name) else {
      throw layout.catalog.noCollection(named: name)
    }
    recorder?.region.add(collection.prefix)
    return collection
  }

  package final func document(at key: DocumentKey, in collection: DocumentCollection) throws
    -> StoredDocument?
  {
    try collection.withStorageKey(key) { storageKey in
      try storage.value(for: storageKey, in: .documents).map {
        try collection.open($0, storageKey: storageKey)
      }
    }
  }

  /// The document with this id, whether or not it has expired.
  package final func storedDocument(id: DocumentID, in collection: DocumentCollection) throws
    -> StoredDocument?
  {
    try document(at: id.key, in: collection).flatMap { collection.holds(id, in: $0) ? $0 : nil }
  }

  /// Nil if there is no such document, or it has expired.
  package final func document(id: DocumentID, in collection: DocumentCollection) throws
    -> StoredDocument?
  {
    try storedDocument(id: id, in: collection).flatMap { isExpired($0, in: collection) ? nil : $0 }
  }

  /// The id of the document at `key`, for a message.
  final func id(at key: DocumentKey, in collection: DocumentCollection) throws -> DocumentID {
    try document(at: key, in: collection).map(collection.id) ?? .uuid(key)
  }

  /// Visits documents in key order, from `start` if given, until `body` returns false.
  ///
  /// A damaged key can end a scan early, so one of the whole collection checks its count.
  package final func scan(
    _ collection: DocumentCollection, from start: DocumentKey? = nil,
    _ body: (StoredDocument) throws -> Bool
  ) throws {
    let cursor = try storage.cursor(in: .documents)
    defer { cursor.close() }
    var (count, last) = (0, DocumentKey.first)
    var ahead = KeyRun()
    var entry = try collection.withStorageKey(start ?? .first, cursor.seek(to:))
    while let (key, value) = entry, collection.has(storageKey: key) {
      let document = try collection.open(value, storageKey: key)
      guard last < document.key || count == 0 else { throw collection.keysAreOutOfOrder }
      (count, last) = (count &+ 1, document.key)
      guard try body(document) else { return }
      // A scan that stops early has read at most twice what it needed.
      if ahead.isEmpty { try cursor.nextEntries(upTo: min(count, 64), into: &ahead) }
      entry = ahead.popEntry()
    }
    if start == nil { try checkCount(count, of: collection) }
  }

  /// Visits every document, for a caller that writes what it makes of them.
  ///
  /// Nothing can be written during a scan. So it stops for `write` whenever `gather` returns that a batch
  /// is full, and at the end.
  package final func scanInBatches(
    _ collection: DocumentCollection, gather: (StoredDocument) throws -> Bool,
    write: () throws -> Void
  ) throws {
    var resumeAt: DocumentKey?
    repeat {
      var isFull = false
      try scan(collection, from: resumeAt.take()) { document in
        if isFull { resumeAt = document.key } else { isFull = try gather(document) }
        return resumeAt == nil
      }
      try write()
    } while resumeAt != nil
  }

  /// The number of documents, which is kept and not counted.
  package func count(of collection: DocumentCollection) throws -> Int {
    try DocumentTable.storedCount(of: collection, in: storage)
  }

  final func checkCount(_ found: Int, of collection: DocumentCollection) throws {
    let recorded = try count(of: collection)
    guard recorded != found else { return }
    throw StoreError(
      .damaged, "\(collection.name) has \(found) documents, but its count says \(recorded)",
      advice: "Run `larder verify`.", collection: collection.name)
  }

  /// Whether a document may lack a field whose default is generated.
  package final func mayLackDefaults(_ collection: DocumentCollection) throws -> Bool {
    try storage.has(.missingDefaults(in: collection))
  }

  /// Writes whatever a write is holding back for its indexes, so that a cursor will find it.
  package func flushIndexes() throws {}

  /// The key of the one instant that this transaction judges expiry by.
  final var now: [UInt8] {
    if let cachedNow { return cachedNow }
    var key = ByteBuffer()
    key.appendKey(of: clock.now())
    cachedNow = key.view.array
    return key.view.array
  }

  @inline(__always)
  package final func isExpired(_ document: StoredDocument, in collection: DocumentCollection)
    -> Bool
  {
    collection.expires
      && collection.expiryIndex.map { hasPassed($0.fields[0], of: document) } == true
  }

  /// Whether the field is a date that is not in the future.
  private func hasPassed(_ field: Field, of document: StoredDocument) -> Bool {
    expiryKey.truncate()
    expiryKey.appendKey(of: spareFields.read(document.json).value(of: field), as: field.encoding)
    return expiryKey[0] == ValueKey.Tag.date.rawValue
      && now.withView { expiryKey.view.compare($0) <= 0 }
  }
}
