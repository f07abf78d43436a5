import LarderJSON
import LarderPlatform

/// Walks a collection's documents themselves: all of them, or those in some ranges of keys.
final class DocumentCursor: CandidateCursor {
  private static var everyKey: ClosedRange<DocumentKey> {
    DocumentKey(high: 0, low: 0)...DocumentKey(high: .max, low: .max)
  }

  let traits: CursorTraits
  private let ranges: [ClosedRange<DocumentKey>]
  private let isDescending: Bool
  private let collection: DocumentCollection
  private let reader: DocumentReader
  private var hidden: HiddenKeys = HiddenKeys()
  private var cursor: (any StorageCursor)?
  /// The ranges that have not been begun, with the next one last.
  private var waiting: [ClosedRange<DocumentKey>] = []
  /// Where the range that is being walked ends; nil between ranges.
  private var end: DocumentKey?
  /// The key that it gave last in this range.
  private var last: DocumentKey?
  /// How many documents a walk over the whole collection has met; nil for any other walk.
  private var count: Int?

  /// `keyOrder` is `.other` if the query's order is not that of the keys.
  init(
    over ranges: [ClosedRange<DocumentKey>]?, of collection: DocumentCollection,
    in reader: DocumentReader,
    keyOrder: KeyOrder
  ) {
    self.ranges = ranges ?? [Self.everyKey]
    self.collection = collection
    self.reader = reader
    isDescending = keyOrder == .descending
    traits = CursorTraits(
      isNarrow: ranges != nil, order: keyOrder == .other ? .unrelated : .exact,
      isInKeyOrder: !isDescending)
  }

  var name: String { traits.isNarrow ? "id" : "scan" }

  func mayLeaveOut(_ hidden: HiddenKeys) { self.hidden = hidden }

  func start(_ pass: CursorPass) throws {
    cursor = try hidden.cursor(over: nil, of: collection, reader: reader)
    (waiting, end, count) = (
      isDescending ? ranges : ranges.reversed(), nil, traits.isNarrow || !hidden.isEmpty ? nil : 0
    )
    guard case .reading(let after?, _) = pass, after.count >= 16, traits.order == .exact else {
      return
    }
    let key = after.withView { $0.documentKey(at: after.count - 16) }
    let rest = isDescending ? Self.everyKey.lowerBound...key : key...Self.everyKey.upperBound
    (waiting, count) = (waiting.filter(rest.overlaps).map { $0.clamped(to: rest) }, nil)
  }

  func next() throws -> Candidate? {
    if end != nil,
      let candidate = try candidate(at: isDescending ? cursor?.previous() : cursor?.next())
    {
      return candidate
    }
    while let range = waiting.popLast() {
      (last, end) = (nil, isDescending ? range.lowerBound : range.upperBound)
      let entry = try collection.withStorageKey(isDescending ? range.upperBound : range.lowerBound)
      { key in
        try isDescending
          ? (key.array + [0]).withView { try cursor?.seek(before: $0) } : cursor?.seek(to: key)
      }
      if let candidate = try candidate(at: entry) { return candidate }
    }
    end = nil
    // A damaged key can end a scan early.
    if let count = count.take() { try reader.checkCount(count, of: collection) }
    return nil
  }

  func close() { cursor.take()?.close() }

  /// Nil if the entry is past the end of the range.
  private func candidate(at entry: StorageEntry?) throws -> Candidate? {
    guard let (key, value) = entry, let end, key.count >= 4,
      key.load(UInt32.self, at: 0).bigEndian == collection.prefix
    else { return nil }
    if key.count == DocumentCollection.keyLength, case let found = key.documentKey(at: 4),
      isDescending ? found < end : found > end
    {
      return nil
    }
    let document = try collection.open(value, storageKey: key)
    if let last, isDescending ? last <= document.key : document.key <= last {
      throw collection.keysAreOutOfOrder
    }
    (last, count) = (document.key, count.map { $0 &+ 1 })
    var candidate = Candidate(key: document.key, evidence: .proven)
    candidate.document = document
    return candidate
  }
}
