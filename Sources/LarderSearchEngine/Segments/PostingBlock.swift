import LarderJSON

/// Up to 128 postings of one term, packed so that any one can be read without the others.
///
/// A header of varints gives the range of each column. Then each posting is a row of four numbers, each
/// in just the bits that its column's range needs:
///
///     ordinals 700, 703, 710   ->  10, 7, 0 before the last, in 4 bits
///     frequencies 1, 2, 1      ->  0, 1, 0 above one, in 1 bit
///     lengths 80, 95, 80       ->  0, 15, 0 above the least, in 4 bits
///     positions at 0, 1, 3     ->  0, 1, 3 bytes into the block's, in 2 bits
struct PostingBlock {
  static var capacity: Int { 128 }
  /// No header is longer.
  static var longestHeader: Int { 48 }

  let count: Int
  /// The last ordinal, the greatest frequency and the least length.
  let bounds: Posting
  /// How many bytes its postings' positions take.
  let positionBytes: Int
  private let widths: (ordinal: Int, frequency: Int, length: Int, position: Int)
  private let rowWidth: Int

  /// A block before any posting.
  init() {
    self.init(
      count: 0, bounds: Posting(ordinal: -1, frequency: 1, length: 0), spans: (0, 0),
      positionBytes: 0)
  }

  /// Reads a header. `previous` is the last ordinal of the block before, or −1.
  init(count: Int, after previous: Int, header: inout VarintReader) {
    let bounds = Posting(
      ordinal: previous + header.next(), frequency: header.next(), length: header.next())
    self.init(
      count: count, bounds: bounds, spans: (header.next(), header.next()),
      positionBytes: header.next())
  }

  private init(
    count: Int, bounds: Posting, spans: (ordinals: Int, lengths: Int), positionBytes: Int
  ) {
    func width(_ greatest: Int) -> Int { Int.bitWidth - max(0, greatest).leadingZeroBitCount }
    (self.count, self.bounds, self.positionBytes) = (count, bounds, positionBytes)
    widths = (
      width(spans.ordinals), width(bounds.frequency - 1), width(spans.lengths),
      width(positionBytes - 1)
    )
    rowWidth = widths.ordinal + widths.frequency + widths.length + widths.position
  }

  /// The size of its rows.
  var size: Int { (count * rowWidth + 7) / 8 }

  /// Appends a whole block. Each posting comes with where its positions start.
  static func append(
    _ rows: [(posting: Posting, positions: Int)], after previous: Int, positionBytes: Int,
    to bytes: inout ByteBuffer
  ) {
    var (bounds, longest) = (rows[rows.count - 1].posting, 0)
    for (posting, _) in rows {
      bounds.frequency = max(bounds.frequency, posting.frequency)
      (bounds.length, longest) = (min(bounds.length, posting.length), max(longest, posting.length))
    }
    let spans = (
      ordinals: bounds.ordinal - rows[0].posting.ordinal, lengths: longest - bounds.length
    )
    bytes.append(varint: bounds.ordinal - previous)
    bytes.append(varint: bounds.frequency)
    bytes.append(varint: bounds.length)
    bytes.append(varint: spans.ordinals)
    bytes.append(varint: spans.lengths)
    bytes.append(varint: positionBytes)
    let widths = PostingBlock(
      count: rows.count, bounds: bounds, spans: spans, positionBytes: positionBytes
    ).widths
    var (bits, used): (UInt64, Int) = (0, 0)
    @inline(__always) func append(_ number: Int, width: Int) {
      bits |= UInt64(number) &<< UInt64(used)
      used &+= width
      guard used >= 64 else { return }
      bytes.append(bytesOf: bits.littleEndian)
      used &-= 64
      bits = UInt64(number) &>> UInt64(width &- used)
    }
    for (posting, positions) in rows {
      append(bounds.ordinal &- posting.ordinal, width: widths.ordinal)
      append(posting.frequency &- 1, width: widths.frequency)
      append(posting.length &- bounds.length, width: widths.length)
      append(positions, width: widths.position)
    }
    bytes.append(bytesOf: bits.littleEndian)
    bytes.truncate(to: bytes.count - 8 + (used + 7) / 8)
  }

  // In each of these, `rows` must have eight more bytes than the block's.

  func ordinal(at index: Int, in rows: ByteView) -> Int {
    bounds.ordinal &- Self.number(atBit: index &* rowWidth, width: widths.ordinal, in: rows)
  }

  @inline(__always)
  func posting(at index: Int, in rows: ByteView) -> Posting {
    let start = index &* rowWidth &+ widths.ordinal
    return Posting(
      ordinal: ordinal(at: index, in: rows),
      frequency: 1 &+ Self.number(atBit: start, width: widths.frequency, in: rows),
      length: bounds.length
        &+ Self.number(atBit: start &+ widths.frequency, width: widths.length, in: rows))
  }

  /// Where a posting's positions start among the block's, and for `count` where they all end.
  @inline(__always)
  func startOfPositions(at index: Int, in rows: ByteView) -> Int {
    guard index < count else { return positionBytes }
    return Self.number(
      atBit: (index &+ 1) &* rowWidth &- widths.position, width: widths.position, in: rows)
  }

  private static func number(atBit bit: Int, width: Int, in rows: ByteView) -> Int {
    rows.load(Int.self, at: bit &>> 3).littleEndian &>> (bit & 7) & (1 &<< width &- 1)
  }
}
