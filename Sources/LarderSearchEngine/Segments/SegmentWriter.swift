import LarderEngine
import LarderJSON

/// Writes a segment: its documents' keys, and its terms in order, each with its postings in order.
///
/// The format page has the bytes.
final class SegmentWriter {
  /// How much of each part has been written, which is all that another transaction needs to go on.
  struct Extent {
    var (keys, terms, postings, positions): (Int, Int, Int, Int) = (0, 0, 0, 0)

    var bytes: Int { keys + terms + postings + positions }
  }

  /// A page of terms is searched from its start, so it is kept short.
  private static var termPageSize: Int { 900 }

  private let entries: IndexEntries
  private let number: Int
  private var keys: PagedStream.Writer
  @exclusivity(unchecked) private var postings: PagedStream.Writer
  @exclusivity(unchecked) private var positions: PagedStream.Writer
  private var termBytes: Int
  @exclusivity(unchecked) private var termPage: ByteBuffer = ByteBuffer()
  @exclusivity(unchecked) private var lastTerm: ByteBuffer = ByteBuffer()

  /// Where the open term's postings and positions start, and how many postings it has.
  private var term: (postings: Int, positions: Int, count: Int)
  /// The open block's postings, each with where its positions start among the block's.
  @exclusivity(unchecked) private var block: [(posting: Posting, positions: Int)] = []
  /// The last ordinal before that block, and where its positions start.
  private var blockStart: (ordinal: Int, positions: Int)

  init(segment number: Int, continuing extent: Extent = Extent(), in entries: IndexEntries) throws {
    func stream(_ part: Unicode.Scalar, _ length: Int) throws -> PagedStream.Writer {
      try .init(continuing: .init(group: number, part: part), ofLength: length, in: entries)
    }
    (self.entries, self.number, termBytes) = (entries, number, extent.terms)
    keys = try stream(Segment.Part.keys, extent.keys)
    postings = try stream(Segment.Part.postings, extent.postings)
    positions = try stream(Segment.Part.positions, extent.positions)
    (term, blockStart) = ((extent.postings, extent.positions, 0), (-1, extent.positions))
  }

  /// Gives the next ordinal its document.
  func add(_ key: DocumentKey) throws {
    keys.unstored.append(key)
    try keys.storeWholePages(in: entries)
  }

  /// Adds to the open term. `gaps` is the varints of the posting's positions, each less the one before.
  @inline(__always)
  func add(_ posting: Posting, gaps: ByteView) throws {
    block.append((posting, positions.length &- blockStart.positions))
    positions.unstored.append(gaps)
    term.count &+= 1
    if block.count == PostingBlock.capacity { try endBlock() }
  }

  /// Says whose the postings since the last call are. A term that has none is left out.
  func endTerm(_ text: ByteView) throws {
    guard term.count > 0 else { return }
    if !block.isEmpty { try endBlock() }
    if termPage.count == 0 {
      termPage.append(varint: term.postings)
      termPage.append(varint: term.positions)
      lastTerm.truncate()
    }
    let shared = lastTerm.view.lengthOfPrefix(sharedWith: text)
    termPage.append(varint: shared)
    termPage.append(varint: text.count - shared)
    termPage.append(text.slice(shared, text.count))
    termPage.append(varint: term.count)
    termPage.append(varint: postings.length - term.postings)
    termPage.append(varint: positions.length - term.positions)
    lastTerm.truncate()
    lastTerm.append(text)
    if termPage.count >= Self.termPageSize { try endTermPage() }
    (term, blockStart.ordinal) = ((postings.length, positions.length, 0), -1)
  }

  /// Stores all that it has been given. No term may be open.
  func finish() throws -> Extent {
    if termPage.count > 0 { try endTermPage() }
    try keys.storeAll(in: entries)
    try postings.storeAll(in: entries)
    try positions.storeAll(in: entries)
    return Extent(
      keys: keys.length, terms: termBytes, postings: postings.length, positions: positions.length)
  }

  private func endBlock() throws {
    PostingBlock.append(
      block, after: blockStart.ordinal, positionBytes: positions.length - blockStart.positions,
      to: &postings.unstored)
    blockStart = (block[block.count - 1].posting.ordinal, positions.length)
    block.removeAll(keepingCapacity: true)
    try postings.storeWholePages(in: entries)
    try positions.storeWholePages(in: entries)
  }

  /// A page is named by its last term, so one seek finds the page that would have any term.
  private func endTermPage() throws {
    let section = IndexEntries.Section(group: number, part: Segment.Part.terms)
    try entries.put(termPage.view, named: lastTerm.view, in: section)
    termBytes += termPage.count
    termPage.truncate()
  }
}
