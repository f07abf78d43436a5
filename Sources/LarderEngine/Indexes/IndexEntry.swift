import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// The key of an index entry: the index's prefix, a lane, the fields' keys and the document's key.
///
/// Lane 0 has exactly one entry for each document. Where field `n` is an array, lane `n + 1` has
/// one more for each element. The fields' keys are cut at `longestValue` bytes.
struct IndexEntry {
  static var headerLength: Int { 5 }
  static var longestValue: Int { 480 }

  let bytes: ByteView

  init(_ bytes: ByteView) {
    self.bytes = bytes
  }

  init(checking bytes: ByteView) throws {
    guard bytes.count > Self.headerLength + 16 else {
      throw StoreError(
        .damaged, "an index entry is malformed", advice: "Run `larder verify --repair`.")
    }
    self.bytes = bytes
  }

  var prefix: UInt32 { bytes.load(UInt32.self, at: 0).bigEndian }
  var lane: Int { Int(bytes[4]) }
  var value: ByteView { bytes.slice(Self.headerLength, bytes.count - 16) }
  /// Everything but the document's key.
  var stem: ByteView { bytes.slice(0, bytes.count - 16) }
  var key: UUID { bytes.uuid(at: bytes.count - 16) }
  /// Whether the value may be incomplete, so that the document has to be checked.
  var isCut: Bool { bytes.count - Self.headerLength - 16 >= Self.longestValue }
}

extension Index {
  var prefixBytes: [UInt8] { ByteView.with(bytesOf: prefix.bigEndian) { $0.array } }

  func header(lane: Int) -> [UInt8] { prefixBytes + [UInt8(lane)] }

  /// Calls `body` with the lane and the whole, uncut value of each of the document's entries.
  func forEachValue(
    of document: inout FieldReader, scratch: inout ByteBuffer,
    _ body: (_ lane: Int, _ value: ByteView) throws -> Void
  ) throws {
    var array: (position: Int, keyOffset: Int)?
    scratch.truncate()
    for position in fields.indices {
      let field = fields[position]
      let json = document.value(of: field)
      if json[0] == .openBracket {
        if let array { throw twoArrays(fields[array.position], field) }
        array = (position, scratch.count)
      }
      scratch.appendKey(of: json, as: field.kind)
    }
    try body(0, scratch.view)

    guard let array else { return }
    let field = fields[array.position]
    let following =
      array.keyOffset + 1 < scratch.count
      ? scratch.view.slice(array.keyOffset + 1, scratch.count).array : []
    try document.value(of: field).forEachElement { element in
      scratch.truncate(to: array.keyOffset)
      scratch.appendKey(of: element, as: field.kind)
      scratch.append(following)
      try body(array.position + 1, scratch.view)
      return true
    }
  }

  func append(entryInLane lane: Int, value: ByteView, key: UUID, to batch: inout KeyBatch) {
    batch.bytes.append(bytesOf: prefix.bigEndian)
    batch.bytes.append(UInt8(lane))
    batch.bytes.append(value.slice(0, min(value.count, IndexEntry.longestValue)))
    batch.bytes.append(key)
    batch.endKey()
  }

  func appendEntries(
    of document: inout FieldReader, key: UUID, scratch: inout ByteBuffer, to batch: inout KeyBatch
  ) throws {
    try forEachValue(of: &document, scratch: &scratch) {
      append(entryInLane: $0, value: $1, key: key, to: &batch)
    }
  }

  /// Whether a value takes part in uniqueness and links: none of its fields is null or a whole array.
  func isComplete(_ value: ByteView) -> Bool {
    var offset = 0
    while offset < value.count {
      if value[offset] == ValueKey.Tag.null.rawValue || value[offset] == ValueKey.Tag.array.rawValue
      {
        return false
      }
      offset = fields.count == 1 ? value.count : ValueKey.end(ofKeyAt: offset, in: value)
    }
    return true
  }

  private func twoArrays(_ first: Field, _ second: Field) -> StoreError {
    StoreError(
      .invalidSchema,
      "\(first.label) and \(second.label) are both arrays, and one index can cover only one array",
      field: second.rule.path.description)
  }
}

extension DocumentTransaction {
  /// Visits the documents that have `value` in `index`, as a field or as an element, until `body`
  /// returns false. With `confirming`, each is first checked against its entry.
  final func forEachHolder(
    of value: ByteView, in index: Index, of collection: DocumentCollection,
    confirming: Bool = false,
    _ body: (UUID) throws -> Bool
  ) throws {
    if !index.rule.isUnique { try flushEntries() }
    var stem = ByteBuffer()
    stem.append(bytesOf: index.prefix.bigEndian)
    stem.append(0)
    stem.append(value.slice(0, min(value.count, IndexEntry.longestValue)))
    var wantsMore = true
    for lane in 0...index.fields.count where wantsMore {
      stem[4] = UInt8(lane)
      try storage.scan(.entries, prefix: stem.view) { bytes, _ in
        let entry = try IndexEntry(checking: bytes)
        if confirming { try confirm(entry, in: collection) }
        if entry.isCut, try !document(at: entry.key, in: collection, has: value, in: index) {
          return true
        }
        wantsMore = try body(entry.key)
        return wantsMore
      }
    }
  }

  final func document(
    at key: UUID, in collection: DocumentCollection, has value: ByteView, in index: Index
  ) throws -> Bool {
    guard let stored = try document(at: key, in: collection) else { return false }
    var fields = FieldReader()
    var scratch = ByteBuffer()
    var isFound = false
    fields.read(stored.json)
    try index.forEachValue(of: &fields, scratch: &scratch) { isFound = isFound || $1.equals(value) }
    return isFound
  }
}

extension DocumentTransaction {
  /// Throws `damaged` unless the document that an entry names really gives it that entry.
  ///
  /// An entry has no checksum, so this comes before anything is deleted or changed on its word.
  final func confirm(_ entry: IndexEntry, in collection: DocumentCollection) throws {
    var fields = FieldReader()
    var scratch = ByteBuffer()
    var isGiven = false
    fields.read(try indexedDocument(at: entry.key, in: collection).json)
    let index = collection.indexes.first { $0.prefix == entry.prefix }
    try index?.forEachValue(of: &fields, scratch: &scratch) { lane, value in
      let kept = value.slice(0, min(value.count, IndexEntry.longestValue))
      isGiven = isGiven || (lane == entry.lane && kept.equals(entry.value))
    }
    guard isGiven else { throw collection.indexDisagrees }
  }
}

extension DocumentCollection {
  var indexDisagrees: StoreError {
    StoreError(
      .damaged, "an index of \(name) does not agree with its documents",
      advice: "Run `larder verify --repair`.", collection: name)
  }
}
