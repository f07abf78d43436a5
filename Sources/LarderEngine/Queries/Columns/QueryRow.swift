import LarderJSON
import LarderPlatform

/// One document as columns read it. It may start as only a key or an index entry, and the document is
/// then read if something needs it.
package final class QueryRow {
  package let collection: DocumentCollection
  @exclusivity(unchecked) package private(set) var key: DocumentKey = .first

  private let reader: DocumentReader
  private let fields: FieldReader = FieldReader()
  private var stored: StoredDocument?
  private var unsavedJSON: ByteBuffer = ByteBuffer()

  /// Set while the row stands for a whole entry of this index.
  private(set) var index: IndexDefinition?
  /// The same, in a form that can be compared without counting references.
  private(set) var indexID: ObjectIdentifier?
  /// The column whose key is that of one element of its array; -1 for none.
  private(set) var elementColumn: Int = -1
  private var entry: ByteView = .empty
  /// Where the entry's first key ends; zero until that has been looked for.
  private var firstEnd: Int = 0
  private var columnCount: Int = 0

  package init(in collection: DocumentCollection, reader: DocumentReader) {
    self.collection = collection
    self.reader = reader
  }

  /// Whether it is a context's version of the document, which no rule has checked.
  var isUnsaved: Bool { stored?.revision == 0 }

  @discardableResult
  package func read(_ document: StoredDocument) -> QueryRow {
    (key, stored) = (document.key, document)
    if indexID != nil { (index, indexID) = (nil, nil) }
    fields.read(document.json)
    return self
  }

  /// Turns to a stored document that is known to exist.
  func read(key: DocumentKey) {
    assert(index == nil)
    (self.key, stored) = (key, nil)
  }

  func read(unsaved json: [UInt8], at key: DocumentKey) {
    unsavedJSON.truncate()
    unsavedJSON.append(json)
    read(StoredDocument(key: key, json: unsavedJSON.view, revision: 0))
  }

  /// Turns to the document at `key`, whose entry in this lane has these whole keys.
  @inline(__always)
  func read(entry: ByteView, at key: DocumentKey, of index: IndexDefinition, lane: Int) {
    (self.key, stored, self.entry, elementColumn) = (key, nil, entry, lane &- 1)
    firstEnd = 0
    if indexID != ObjectIdentifier(index) {
      (self.index, indexID, columnCount) = (index, ObjectIdentifier(index), index.fields.count)
    }
  }

  /// The key in one column of the entry.
  @inline(__always)
  func indexedKey(_ column: Int) -> ByteView {
    if firstEnd == 0 {
      firstEnd = columnCount == 1 ? entry.count : ValueKey.end(ofKeyAt: 0, in: entry)
    }
    guard column > 0 else { return entry.slice(0, firstEnd) }
    var start = firstEnd
    for _ in 1..<column { start = ValueKey.end(ofKeyAt: start, in: entry) }
    return entry.slice(
      start, column == columnCount &- 1 ? entry.count : ValueKey.end(ofKeyAt: start, in: entry))
  }

  /// The key of a field's whole value, if the row is an entry that has it.
  func indexedKey(of field: Field) -> ByteView? {
    index?.fields.firstIndex(where: field.readsLike).flatMap {
      $0 == elementColumn ? nil : indexedKey($0)
    }
  }

  package func document() throws -> StoredDocument {
    if let stored { return stored }
    let document = try reader.rowDocument(at: key, in: collection)
    stored = document
    fields.read(document.json)
    return document
  }

  /// The field as a read sees it. The view lasts until the next call.
  package func json(of field: Field) throws -> ByteView {
    if stored == nil { _ = try document() }
    return fields.value(of: field)
  }

  func id() throws -> DocumentID {
    if stored == nil { _ = try document() }
    return try collection.id(of: fields)
  }
}

extension DocumentReader {
  /// Two columns across one link ask for the same document in turn, which a read then checks only once.
  fileprivate func rowDocument(at key: DocumentKey, in collection: DocumentCollection) throws
    -> StoredDocument
  {
    if let (prefix, last) = lastRowDocument, last.key == key && prefix == collection.prefix {
      return last
    }
    let document = try indexedDocument(at: key, in: collection)
    if fixedSnapshotID != nil { lastRowDocument = (collection.prefix, document) }
    return document
  }
}
