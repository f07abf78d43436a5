import LarderEngine
import LarderJSON

/// One document's terms in order, as the tail keeps a document that is in no segment yet.
///
/// Writing one costs a commit a page or two, where a segment's terms would each cost it one.
struct TailRecord {
  struct Item {
    let term: ByteView
    let frequency: Int
    let gaps: ByteView
  }

  /// Each record is named by its document's key.
  static var section: IndexEntries.Section { .init(group: 0, part: "t") }

  /// How many words the document has, and how many different terms.
  let length: Int
  let count: Int
  private let bytes: ByteView

  /// The items come first, then where each starts, and last the two counts.
  init(_ bytes: ByteView) {
    self.bytes = bytes
    (length, count) = (Self.number(in: bytes, fromEnd: 2), Self.number(in: bytes, fromEnd: 1))
  }

  /// Appends the record of a document. The gatherer must be empty, and is left so.
  static func append(
    _ document: StoredDocument, using gatherer: TermGatherer, to record: inout [UInt8]
  )
    throws
  {
    defer { gatherer.removeAll() }
    try gatherer.add(document)
    var (starts, frequency, gaps): ([Int], Int, [UInt8]) = ([], 0, [])
    let origin = record.count
    try gatherer.forEachTerm { posting, own in
      frequency = posting.frequency
      gaps.replaceSubrange(gaps.indices, with: own)
    } end: { term in
      starts.append(record.count - origin)
      record.append(varint: term.count)
      record += term
      record.append(varint: frequency)
      record.append(varint: gaps.count)
      record += gaps
    }
    for number in starts + [gatherer.lengths[0], starts.count] {
      ByteView.with(bytesOf: UInt32(number).littleEndian) { record += $0 }
    }
  }

  subscript(position: Int) -> Item {
    var reader = reader(at: position)
    return Item(term: reader.nextCounted(), frequency: reader.next(), gaps: reader.nextCounted())
  }

  /// The position of the first term that is not before this one.
  func position(of term: ByteView) -> Int {
    (0..<count).partitionPoint {
      var reader = reader(at: $0)
      return reader.nextCounted().compare(term) < 0
    }
  }

  private func reader(at position: Int) -> VarintReader {
    VarintReader(bytes, at: Self.number(in: bytes, fromEnd: 2 &+ count &- position))
  }

  private static func number(in bytes: ByteView, fromEnd place: Int) -> Int {
    Int(bytes.load(UInt32.self, at: bytes.count &- 4 &* place).littleEndian)
  }
}
