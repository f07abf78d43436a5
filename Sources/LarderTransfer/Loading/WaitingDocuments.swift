import LarderEngine
import LarderJSON
import LarderPlatform

/// Documents that are held back so that they reach the tree in key order, which is much faster.
///
/// Each is one entry of a batch: its key, its line and column, and its JSON. So documents with one
/// id stay in the order of the file.
struct WaitingDocuments: ~Copyable {
  /// The fault of a document that waited, which is not at the place that reading has reached.
  struct Fault: Error {
    let place: TextPosition
    let error: StoreError
  }

  /// With LMDB's 550 MB of dirty pages and the waiting index entries, a load stays under 768 MB.
  private static var budget: Int { 112 << 20 }

  private var batch: KeyBatch = KeyBatch()

  private var lastKey: DocumentKey?
  private var risingCount: Int = 0

  var isEmpty: Bool { batch.count == 0 }

  /// Sorting takes 64 bytes an entry.
  var isFull: Bool { batch.bytes.count + 64 * batch.count > Self.budget }

  /// Notes the next key, and says whether the file has shown that it is in key order already.
  ///
  /// The first documents must wait too: LMDB leaves pages half empty where keys go in below another.
  mutating func isInOrder(_ key: DocumentKey) -> Bool {
    risingCount = lastKey.map { $0 < key } == true ? risingCount + 1 : 0
    lastKey = key
    return risingCount > 1000
  }

  mutating func append(_ json: ByteView, key: DocumentKey, place: TextPosition) {
    // Once the file has proved long, growing in one step saves copying and touching memory twice.
    if batch.count == 2000 { _ = batch.bytes.append(upTo: Self.budget) { _ in 0 } }
    batch.bytes.append(key)
    batch.bytes.append(bytesOf: (place.line.bigEndian, place.column.bigEndian))
    batch.append(json)
  }

  /// Hands over every document, and throws for the first one in the file that `put` refused.
  mutating func drain(_ put: (ByteView, _ key: DocumentKey) throws -> Void) throws {
    defer { batch.removeAll() }
    batch.sort()
    var first: Fault?
    for position in 0..<batch.count {
      batch.warm(from: position)
      let entry = batch[position]
      let place = TextPosition(
        line: entry.load(Int.self, at: 16).bigEndian, column: entry.load(Int.self, at: 24).bigEndian
      )
      if let first, (first.place.line, first.place.column) < (place.line, place.column) { continue }
      do {
        try put(entry.slice(32, entry.count), entry.documentKey(at: 0))
      } catch let error as StoreError where error.collection != nil {
        first = Fault(place: place, error: error)
      }
    }
    if let first { throw first }
  }
}
