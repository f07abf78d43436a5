import LarderJSON
import LarderPlatform

/// Asks one ordered index which documents have a value.
struct IndexLookup {
  let index: IndexDefinition
  let collection: DocumentCollection
  let reader: DocumentReader

  /// Visits the documents that have `value`, as a field or as an element, until `body` returns false.
  ///
  /// Each that is not trusted is first checked against its entry.
  func forEachHolder(
    of value: ByteView, trusting isTrusted: (DocumentKey) -> Bool = { _ in true },
    _ body: (DocumentKey) throws -> Bool
  )
    throws
  {
    // A unique index holds nothing back.
    if !index.rule.isUnique { try reader.flushIndexes() }
    var prefix = ByteBuffer()
    prefix.appendHeader(of: index, lane: 0)
    prefix.append(entryValue: value, format: index.format)
    var wantsMore = true
    for lane in try 0...(hasElements() ? index.fields.count : 0) where wantsMore {
      prefix[4] = UInt8(lane)
      try reader.storage.scan(.entries, prefix: prefix.view) { key, _ in
        let entry = try IndexEntry(key: key)
        if !isTrusted(entry.documentKey) { try confirm(entry, lane: lane) }
        if entry.isCut, try !document(at: entry.documentKey, has: value) { return true }
        wantsMore = try body(entry.documentKey)
        return wantsMore
      }
    }
  }

  /// Whether any lane but the first has an entry. Most indexes have none, which spares a search of each lane.
  private func hasElements() throws -> Bool {
    guard !reader.indexesWithoutElements.contains(index.prefix) else { return false }
    var start = ByteBuffer()
    start.appendHeader(of: index, lane: 1)
    var isFound = false
    try reader.storage.scan(.entries, prefix: start.view.slice(0, 4), from: start.view) { _, _ in
      isFound = true
      return false
    }
    _ = consume start
    if !isFound { reader.indexesWithoutElements.append(index.prefix) }
    return isFound
  }

  func holder(of value: ByteView, otherThan key: DocumentKey? = nil) throws -> DocumentKey? {
    var other: DocumentKey?
    try forEachHolder(of: value) { holder in
      if holder != key { other = holder }
      return other == nil
    }
    return other
  }

  func document(at key: DocumentKey, has value: ByteView) throws -> Bool {
    guard let stored = try reader.document(at: key, in: collection) else { return false }
    return try index.gives(value, for: FieldReader().read(stored.json))
  }

  /// Throws `damaged` unless the document that an entry names really gives it that entry.
  ///
  /// An entry has no checksum, so this comes before anything is deleted or changed on its word.
  @discardableResult
  func confirm(_ entry: IndexEntry, lane: Int) throws -> StoredDocument {
    let document = try reader.indexedDocument(at: entry.documentKey, in: collection)
    var scratch = ByteBuffer()
    var isGiven = false
    try index.forEachValue(of: reader.spareFields.read(document.json), scratch: &scratch) {
      let kept = $1.slice(0, min($1.count, IndexEntry.longestValue))
      isGiven = isGiven || ($0 == lane && kept.equals(entry.value))
    }
    guard isGiven else { throw collection.indexDisagrees }
    return document
  }

  /// Visits the complete values that the documents give the index, whatever entries it has.
  func forEachValueOfDocuments(_ body: (ByteView, DocumentKey) throws -> Void) throws {
    let fields = FieldReader()
    var scratch = ByteBuffer()
    try reader.scan(collection) { document in
      try index.forEachValue(of: fields.read(document.json), scratch: &scratch) { _, value in
        if index.hasNoNullOrArray(value) { try body(value, document.key) }
      }
      return true
    }
  }
}

extension DocumentReader {
  /// The document that an index entry names.
  package final func indexedDocument(at key: DocumentKey, in collection: DocumentCollection) throws
    -> StoredDocument
  {
    guard let document = try document(at: key, in: collection) else {
      throw collection.indexNamesNothing
    }
    return document
  }

  /// Visits the keys that the expiry index gives as expired, oldest first, until `body` returns false.
  final func forEachExpired(
    in collection: DocumentCollection, leavingOut hidden: HiddenKeys = HiddenKeys(),
    _ body: (DocumentKey) throws -> Bool
  )
    throws
  {
    guard let index = collection.expiryIndex else { return }
    try flushIndexes()
    var entries = EntryRanges(KeySet(below: now, inclusive: true).ranges, of: index, lane: 0)
    try entries.open(over: index, of: collection, in: self, leavingOut: hidden)
    defer { entries.close() }
    var entry = try entries.first(from: .empty)
    while let key = entry?.documentKey, try hidden.contains(key) || body(key) {
      entry = try entries.next()
    }
  }

  package final func countExpired(in collection: DocumentCollection, upTo limit: Int = .max) throws
    -> Int
  {
    var count = 0
    try forEachExpired(in: collection) { _ in
      count += 1
      return count < limit
    }
    return count
  }
}

extension DocumentCollection {
  var indexDisagrees: StoreError { damagedIndex("does not agree with its documents") }
  var indexNamesNothing: StoreError { damagedIndex("names a document that does not exist") }

  package func damagedIndex(_ problem: String) -> StoreError {
    StoreError(
      .damaged, "an index of \(name) \(problem)", advice: "Run `larder verify --repair`.",
      collection: name)
  }
}
