import LarderJSON
import LarderPlatform

/// An entry of an ordered index, without the index's prefix and the lane that its key starts with.
///
/// It is the keys of the index's fields and then the document's key. Lane 0 has exactly one entry for
/// each document that is in the index. Where field `n` is an array, lane `n + 1` has one more for each element.
///
/// The fields' keys are cut at `longestValue` bytes. In format 2, a hash of all of them then follows,
/// so that long values which start alike can still be looked up.
struct IndexEntry {
  static var headerLength: Int { 5 }
  static var longestValue: Int { 480 }

  let bytes: ByteView

  /// Takes a whole key of the entries table.
  @inline(__always)
  init(key: ByteView) throws {
    guard key.count > Self.headerLength + 16 else {
      throw StoreError(
        .damaged, "an index entry is malformed", advice: "Run `larder verify --repair`.")
    }
    bytes = key.slice(Self.headerLength, key.count)
  }

  /// As much of the fields' keys as it has.
  var value: ByteView { bytes.slice(0, min(bytes.count - 16, Self.longestValue)) }
  var documentKey: DocumentKey { bytes.documentKey(at: bytes.count - 16) }
  /// The keys of its first columns.
  func start(columns: Int) -> ByteView { value.slice(0, EntryOrder.end(of: columns, in: value)) }

  /// Whether the value may be incomplete, so that the document has to be checked.
  var isCut: Bool { bytes.count - 16 >= Self.longestValue }
}

extension ByteBuffer {
  mutating func appendHeader(of index: IndexDefinition, lane: Int) {
    append(bytesOf: index.prefix.bigEndian)
    append(UInt8(lane))
  }

  /// Appends the keys of all of an index's fields as an entry has them.
  mutating func append(entryValue value: ByteView, format: StoreFormat) {
    guard value.count >= IndexEntry.longestValue else { return append(value) }
    append(value.slice(0, IndexEntry.longestValue))
    if format >= .two { append(bytesOf: XXHash64.hash(value).bigEndian) }
  }
}

extension IndexDefinition {
  /// Calls `body` with the lane and the whole, uncut value of each of the document's entries.
  @inline(__always)
  func forEachValue(
    of document: FieldReader, scratch: inout ByteBuffer,
    _ body: (_ lane: Int, _ value: ByteView) throws -> Void
  ) throws {
    guard condition?.holds(for: document, scratch: &scratch) != false else { return }
    var array: (position: Int, keyOffset: Int)?
    scratch.truncate()
    for position in fields.indices {
      let field = fields[position]
      let json = document.value(of: field)
      if json[0] == .openBracket {
        if let array { throw twoArrays(fields[array.position], field) }
        array = (position, scratch.count)
      }
      scratch.appendKey(of: json, as: field.encoding)
    }
    try body(0, scratch.view)

    guard let array else { return }
    let field = fields[array.position]
    let following =
      array.keyOffset + 1 < scratch.count
      ? scratch.view.slice(array.keyOffset + 1, scratch.count).array : []
    try document.value(of: field).forEachElement { element in
      scratch.truncate(to: array.keyOffset)
      scratch.appendKey(of: element, as: field.encoding)
      scratch.append(following)
      try body(array.position + 1, scratch.view)
      return true
    }
  }

  /// Whether one of the document's entries has this whole value.
  func gives(_ value: ByteView, for document: FieldReader) throws -> Bool {
    var scratch = ByteBuffer()
    var isFound = false
    try forEachValue(of: document, scratch: &scratch) { isFound = isFound || $1.equals(value) }
    return isFound
  }

  /// Appends the whole keys of the document's entries.
  func appendEntries(
    of document: FieldReader, key: DocumentKey, scratch: inout ByteBuffer, to batch: inout KeyBatch
  ) throws {
    try forEachValue(of: document, scratch: &scratch) { lane, value in
      batch.bytes.appendHeader(of: self, lane: lane)
      batch.bytes.append(entryValue: value, format: format)
      batch.bytes.append(key)
      batch.endKey()
    }
  }

  /// Whether a change leaves the text of every field of the index as it was.
  package func isUntouched(by mutation: Mutation) -> Bool {
    guard let old = mutation.old, let new = mutation.new else { return false }
    return old === new || decidingFields.allSatisfy { old.value(of: $0).equals(new.value(of: $0)) }
  }

  /// Whether a value takes part in uniqueness and links: none of its fields is null or a whole array.
  func hasNoNullOrArray(_ value: ByteView) -> Bool {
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

extension DocumentCollection {
  /// A document's entries in all the ordered indexes, sorted.
  func orderedEntries(of document: FieldReader, at key: DocumentKey) throws -> KeyBatch {
    var entries = KeyBatch()
    var scratch = ByteBuffer()
    for index in indexes where index.rule.kind == nil && !index.isStale {
      try index.appendEntries(of: document, key: key, scratch: &scratch, to: &entries)
    }
    entries.sort()
    return entries
  }
}
