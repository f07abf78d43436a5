import LarderJSON

/// Goes through one term's postings in order. Of a block that it passes, it reads only the header.
final class PostingCursor {
  /// The ordinal of a cursor that has no more postings.
  static var end: Int { .max }

  /// Postings that are in memory, with their positions' gaps if they have any.
  struct List {
    var postings: [Posting] = []
    var gaps: [ByteView] = []
  }

  /// The posting that it has stopped at. Before the first, the ordinal is negative.
  private(set) var current: Posting = PostingCursor.beforeFirst
  /// Of the block that it is in: the last ordinal, the greatest frequency and the least length.
  private(set) var bounds: Posting = PostingCursor.beforeFirst

  private let entries: IndexEntries
  @exclusivity(unchecked) private var postingStream: PagedStream.Reader = .init(
    part: Segment.Part.postings)
  @exclusivity(unchecked) private var positionStream: PagedStream.Reader = .init(
    part: Segment.Part.positions)
  /// The blocks after the one that it is in.
  private var rest: TermEntry = PostingCursor.nothing
  /// The block that it is in, and where that block's rows and positions start.
  private var block: PostingBlock = PostingBlock()
  private var starts: (rows: Int, positions: Int) = (0, 0)
  /// A copy of the rows; empty until it stops in the block.
  @exclusivity(unchecked) private var rows: ByteBuffer = ByteBuffer()
  private var index: Int = 0
  /// What it goes through in place of blocks, if it `isListed`.
  private var list: List = List()
  private var isListed: Bool = false

  private static var beforeFirst: Posting { Posting(ordinal: -1, frequency: 0, length: 0) }
  private static var nothing: TermEntry {
    TermEntry(segment: 0, count: 0, postings: 0..<0, positions: 0..<0)
  }

  init(in entries: IndexEntries) {
    self.entries = entries
  }

  /// Goes to before the first of a term's postings. Nil is a term that has none.
  func open(_ entry: TermEntry?) {
    (rest, current, bounds) = (entry ?? Self.nothing, Self.beforeFirst, Self.beforeFirst)
    if isListed { (list, isListed) = (List(), false) }
  }

  /// The same for a list, which counts as one block.
  func open(_ list: List) {
    open(nil)
    (self.list, isListed, index) = (list, true, 0)
    bounds = Posting(ordinal: list.postings.last?.ordinal ?? Self.end, frequency: 0, length: .max)
    for posting in list.postings {
      bounds.frequency = max(bounds.frequency, posting.frequency)
      bounds.length = min(bounds.length, posting.length)
    }
  }

  /// Moves on to the block that would have `target`, and sets only `bounds`.
  @inline(__always)
  func skipBlocks(before target: Int) throws {
    while bounds.ordinal < target { try enterNextBlock() }
  }

  /// Moves on to the first posting that is not before `target`, and returns its ordinal.
  @inline(__always) @discardableResult
  func advance(to target: Int) throws -> Int {
    guard current.ordinal < target else { return current.ordinal }
    try skipBlocks(before: target)
    guard bounds.ordinal != Self.end else {
      current.ordinal = Self.end
      return Self.end
    }
    if rows.count == 0 && !isListed { try copyRows() }
    var (found, last) = (index, count &- 1)
    while found &+ 8 < last && ordinal(at: found &+ 8) < target { found &+= 8 }
    while found < last && ordinal(at: found) < target { found &+= 1 }
    (index, current) = (found, posting(at: found))
    return current.ordinal
  }

  /// Moves on within the block while postings are not beyond `last` and fail a test. It stops at the block's last.
  func skip(through last: Int, while isUseless: (Posting) -> Bool) {
    var (found, posting) = (index, current)
    while posting.ordinal <= last && found &+ 1 < count && isUseless(posting) {
      found &+= 1
      posting = self.posting(at: found)
    }
    (index, current) = (found, posting)
  }

  /// Visits the postings of a term that has just been opened. `gaps` gives each one's positions.
  func forEachPosting(_ body: (Posting) throws -> Void) throws {
    while try advance(to: current.ordinal &+ 1) != Self.end {
      for position in 0..<count {
        (index, current) = (position, posting(at: position))
        try body(current)
      }
    }
  }

  /// The varints of the current posting's positions, each less the one before. They last until it moves.
  @inline(__always)
  func gaps() throws -> ByteView {
    guard !isListed else { return list.gaps.isEmpty ? .empty : list.gaps[index] }
    let start = starts.positions &+ block.startOfPositions(at: index, in: rows.view)
    let end = starts.positions &+ block.startOfPositions(at: index &+ 1, in: rows.view)
    return start < end
      ? try positionStream.bytes(start..<end, ofSegment: rest.segment, in: entries) : .empty
  }

  private var count: Int { isListed ? list.postings.count : block.count }

  private func ordinal(at index: Int) -> Int {
    isListed ? list.postings[index].ordinal : block.ordinal(at: index, in: rows.view)
  }

  @inline(__always)
  private func posting(at index: Int) -> Posting {
    isListed ? list.postings[index] : block.posting(at: index, in: rows.view)
  }

  private func enterNextBlock() throws {
    guard rest.count > 0 else {
      bounds = Posting(ordinal: Self.end, frequency: 0, length: 0)
      return
    }
    let range = rest.postings.prefix(PostingBlock.longestHeader)
    var header = VarintReader(try postingStream.bytes(range, ofSegment: rest.segment, in: entries))
    block = PostingBlock(
      count: min(rest.count, PostingBlock.capacity), after: bounds.ordinal, header: &header)
    (bounds, index) = (block.bounds, 0)
    starts = (rest.postings.lowerBound + header.offset, rest.positions.lowerBound)
    rows.truncate()
    rest = TermEntry(
      segment: rest.segment, count: rest.count - block.count,
      postings: rest.postings.dropFirst(header.offset + block.size),
      positions: rest.positions.dropFirst(block.positionBytes))
  }

  private func copyRows() throws {
    let range = starts.rows..<starts.rows + block.size
    rows.append(try postingStream.bytes(range, ofSegment: rest.segment, in: entries))
    rows.append(bytesOf: 0 as UInt64)
  }
}
