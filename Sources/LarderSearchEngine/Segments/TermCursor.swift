import LarderJSON

/// Where one segment has a term's postings.
struct TermEntry {
  let segment: Int
  /// Those of deleted documents included.
  let count: Int
  let postings: Range<Int>
  /// Empty for a spelling or a key's term.
  let positions: Range<Int>
}

/// Walks a segment's terms in order. It copies each page, so a write in between does it no harm.
final class TermCursor {
  /// Nil at the end.
  private(set) var entry: TermEntry?
  private let entries: IndexEntries
  private var segment: Int = 0
  @exclusivity(unchecked) private var text: ByteBuffer = ByteBuffer()
  private var page: ByteBuffer = ByteBuffer()
  /// Where the next term is in the page, and where its postings and positions start.
  private var next: (offset: Int, postings: Int, positions: Int) = (0, 0, 0)

  init(in entries: IndexEntries) {
    self.entries = entries
  }

  /// The term that `entry` is of, until the cursor moves.
  var term: ByteView { text.view }

  func find(_ term: ByteView, inSegment segment: Int) throws -> TermEntry? {
    try seek(to: term, inSegment: segment)
    return text.view.equals(term) ? entry : nil
  }

  /// Goes to the first term that is not before this one.
  func seek(to term: ByteView, inSegment segment: Int) throws {
    self.segment = segment
    guard try loadPage(reaching: term) else { return }
    repeat {
      guard next.offset < page.count else { throw entries.damage }
      readTerm()
    } while text.view.compare(term) < 0
  }

  func advance() throws {
    if next.offset >= page.count {
      // Nothing sorts between a term and itself with a zero after it.
      text.append(0)
      guard try loadPage(reaching: text.view) else { return }
    }
    readTerm()
  }

  private func loadPage(reaching term: ByteView) throws -> Bool {
    entry = nil
    page.truncate()
    try entries.scan(.init(group: segment, part: Segment.Part.terms), from: term) { name, value in
      // A damaged tree could lead back to an earlier page, again and again.
      guard name.compare(term) >= 0 else { throw entries.damage }
      page.append(value)
      return false
    }
    var reader = VarintReader(page.view)
    (next.postings, next.positions) = (reader.next(), reader.next())
    next.offset = reader.offset
    return page.count > 0
  }

  @inline(__always)
  private func readTerm() {
    var reader = VarintReader(page.view, at: next.offset)
    text.truncate(to: min(reader.next(), text.count))
    text.append(reader.nextCounted())
    let count = reader.next()
    let ends = (postings: next.postings + reader.next(), positions: next.positions + reader.next())
    entry = TermEntry(
      segment: segment, count: count, postings: next.postings..<ends.postings,
      positions: next.positions..<ends.positions)
    next = (reader.offset, ends.postings, ends.positions)
  }
}
