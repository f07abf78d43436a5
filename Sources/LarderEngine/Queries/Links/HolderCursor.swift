import LarderJSON
import LarderPlatform

/// Steps through the documents that hold one id in an indexed field, alone or in an array.
final class HolderCursor {
  private let lookup: IndexLookup
  private let format: StoreFormat
  /// The lanes that have any id: 0 for ids alone, and 1 for those in arrays.
  private let lanes: Range<Int>
  private var cursor: (any StorageCursor)?
  @exclusivity(unchecked) private var value: ByteBuffer = ByteBuffer()
  @exclusivity(unchecked) private var prefix: ByteBuffer = ByteBuffer()
  private var lane: Int = 0
  private var isInLane: Bool = false

  /// The index must have been flushed, and must not change while the cursor lives.
  init(_ lookup: IndexLookup) throws {

    let entries = try lookup.reader.storage.cursor(in: .entries)
    defer { entries.close() }
    func hasIDs(inLane lane: Int) throws -> Bool {
      var start = ByteBuffer()
      start.appendHeader(of: lookup.index, lane: lane)
      start.append(ValueKey.Tag.negative.rawValue)
      guard let key = try entries.seek(to: start.view)?.key else { return false }
      return key.count > IndexEntry.headerLength
        && key.hasPrefix(start.view.slice(0, IndexEntry.headerLength))
        && key[IndexEntry.headerLength] <= ValueKey.Tag.uuid.rawValue
    }
    (self.lookup, format) = (lookup, lookup.index.format)
    lanes = try (hasIDs(inLane: 0) ? 0 : 1)..<(hasIDs(inLane: 1) ? 2 : 1)
    prefix.appendHeader(of: lookup.index, lane: 0)
  }

  /// Turns to the holders of an id. The caller closes the cursor when it has done.
  func start(at id: DocumentID) throws {
    if cursor == nil { cursor = try lookup.reader.storage.cursor(in: .entries) }
    value.truncate()
    value.appendKey(of: id)
    prefix.truncate(to: IndexEntry.headerLength)
    prefix.append(entryValue: value.view, format: format)
    (lane, isInLane) = (lanes.lowerBound, false)
  }

  /// Nil at the end, and before the start.
  func next() throws -> DocumentKey? {
    guard let cursor else { return nil }
    while lane < lanes.upperBound {
      if !isInLane { prefix[IndexEntry.headerLength - 1] = UInt8(lane) }
      guard let key = try (isInLane ? cursor.next() : cursor.seek(to: prefix.view))?.key,
        key.hasPrefix(prefix.view)
      else {
        (lane, isInLane) = (lane + 1, false)
        continue
      }
      isInLane = true
      let entry = try IndexEntry(key: key)
      if try !entry.isCut || lookup.document(at: entry.documentKey, has: value.view) {
        return entry.documentKey
      }
    }
    return nil
  }

  func close() { cursor.take()?.close() }
}

extension DocumentReader {
  /// Visits the stored documents that hold an id in a link, but for those that have expired or are left out.
  ///
  /// - Returns: False, before any document, in a write, where entries have to be checked, or with no link.
  package final func forEachHolder(
    of id: DocumentID, in field: Field, of collection: DocumentCollection,
    leavingOut isHidden: (DocumentKey) -> Bool, _ body: (StoredDocument) throws -> Void
  ) throws -> Bool {
    guard fixedSnapshotID != nil,
      let index = collection.link(on: field)?.index, !index.isStale
    else { return false }
    var value = ByteBuffer()
    var documents = try DocumentFinder(in: self)
    defer { documents.close() }
    value.appendKey(of: id)
    try IndexLookup(index: index, collection: collection, reader: self).forEachHolder(
      of: value.view
    ) {
      key in
      guard !isHidden(key) else { return true }
      let document = try documents.document(at: key, in: collection)
      if !isExpired(document, in: collection) { try body(document) }
      return true
    }
    _ = consume value
    return true
  }
}
