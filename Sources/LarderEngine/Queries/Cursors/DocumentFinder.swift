import LarderJSON
import LarderPlatform

/// Reads the documents that an index names.
///
/// Those that come together were often made together, and a step costs a fraction of a search. So
/// it tries the next document first, until that has failed twice.
struct DocumentFinder {
  private let cursor: any StorageCursor
  private var triesNext: Bool = false
  private var misses: Int = 0

  /// The caller closes it.
  init(in reader: DocumentReader) throws {
    cursor = try reader.storage.cursor(in: .documents)
  }

  @inline(__always)
  mutating func document(at key: DocumentKey, in collection: DocumentCollection) throws
    -> StoredDocument
  {
    try collection.withStorageKey(key) { storageKey in
      guard let value = try value(for: storageKey) else { throw collection.indexNamesNothing }
      return try collection.open(value, storageKey: storageKey)
    }
  }

  func close() { cursor.close() }

  @inline(__always)
  private mutating func value(for storageKey: ByteView) throws -> ByteView? {
    if triesNext {
      if let next = try cursor.next(), next.key.equals(storageKey) { return next.value }
      misses &+= 1
    }
    let value = try cursor.value(for: storageKey)
    triesNext = value != nil && misses < 2
    return value
  }
}
