import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Reads documents from one snapshot. It is lent to a closure, and used on one thread.
package class DocumentTransaction {
  package final let storage: any StorageTransaction
  @exclusivity(unchecked) package final var layout: Layout
  @exclusivity(unchecked) final var seesExpired: Bool = false
  /// Made when expiry is first judged.
  @exclusivity(unchecked) final var clockKey: [UInt8]?

  /// Indexes that have none of these values in their first field; nil in a write, which could add one.
  @exclusivity(unchecked) final var knownAbsences: [(index: UInt32, lane: Int, values: KeySet)]?

  init(_ storage: any StorageTransaction, layout: Layout) {
    self.storage = storage
    self.layout = layout
  }

  package final func collection(withPrefix prefix: UInt32) -> DocumentCollection? {
    layout.collection(withPrefix: prefix)
  }

  /// The collection with this name; the error suggests the nearest one.
  package final func collection(named name: String) throws -> DocumentCollection {
    guard let collection = layout.collection(named: name) else {
      throw layout.catalog.noCollection(named: name)
    }
    return collection
  }

  package final func document(at key: UUID, in collection: DocumentCollection) throws
    -> StoredDocument?
  {
    try collection.withStorageKey(key) { storageKey in
      try storage.value(for: storageKey, in: .documents).map {
        try collection.open($0, storageKey: storageKey)
      }
    }
  }

  /// Nil if there is no such document, or it has expired.
  package final func document(id: DocumentID, in collection: DocumentCollection) throws
    -> StoredDocument?
  {
    guard let document = try document(at: id.key, in: collection),
      !isExpired(document, in: collection)
    else { return nil }
    return !id.mayShareKey || collection.holds(id, in: document) ? document : nil
  }

  /// Visits documents in key order, from `start` if given, until `body` returns false.
  ///
  /// A damaged key can end a scan early, so one of the whole collection checks its count.
  package final func scan(
    _ collection: DocumentCollection, from start: UUID? = nil,
    _ body: (StoredDocument) throws -> Bool
  ) throws {
    var (count, wantsMore) = (0, true)
    try collection.withStorageKey(start ?? UUID(high: 0, low: 0)) { first in
      let prefix = first.slice(0, 4)
      try storage.scan(.documents, from: first, backwards: false) { key, value in
        guard key.hasPrefix(prefix) else { return false }
        count &+= 1
        wantsMore = try body(collection.open(value, storageKey: key))
        return wantsMore
      }
    }
    if wantsMore && start == nil { try checkCount(count, of: collection) }
  }

  /// The number of documents, which is kept and not counted.
  package func count(of collection: DocumentCollection) throws -> Int {
    try CatalogKey.count(of: collection).withView { key in
      guard let value = try storage.value(for: key, in: .catalog) else { return 0 }
      guard let (bytes, _) = Seal.open(value, key: key), bytes.count == 8 else {
        throw StoreError(
          .damaged, "the count of \(collection.name) does not match its checksum",
          advice: "Run `larder verify --repair`.", collection: collection.name)
      }
      return bytes.load(Int.self, at: 0).bigEndian
    }
  }

  final func checkCount(_ found: Int, of collection: DocumentCollection) throws {
    let recorded = try count(of: collection)
    guard recorded != found else { return }
    throw StoreError(
      .damaged, "\(collection.name) has \(found) documents, but its count says \(recorded)",
      advice: "Run `larder verify`.", collection: collection.name)
  }

  /// Whether a document may lack a field whose default is generated.
  package final func isUnfilled(_ collection: DocumentCollection) throws -> Bool {
    try CatalogKey.unfilled(in: collection).withView { try storage.value(for: $0, in: .catalog) }
      != nil
  }

  /// Makes every index entry of this transaction visible to a scan.
  func flushEntries() throws {}

  /// Nil if the store keeps none.
  package func changeLog() throws -> ChangeLog? { try storedChangeLog() }
}

extension DocumentCollection {
  /// Whether the document at `id`'s key has that id, and not another with the same key.
  func holds(_ id: DocumentID, in document: StoredDocument) -> Bool {
    // The id is nearly always the first member, and this look allocates nothing.
    var reader = JSONReader(document.json)
    if idFields.count == 1, idFields[0].names.count == 1,
      idFields[0].names[0].withView({ try? reader.findMember($0) }) == true
    {
      return (try? reader.readRawValue()).flatMap(DocumentID.init(json:)) == id
    }
    return self.id(of: document) == id
  }
}
