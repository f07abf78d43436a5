import LarderJSON

/// The entries of one lane that lie in some ranges, as one sequence that can be walked either way.
///
/// It seeks over the gaps. Ranges and bounds leave out the header, as an `IndexEntry` does.
struct EntryRanges: ~Copyable {
  /// Sorted, and with no overlap.
  let ranges: [KeySet.Range]
  private var cursor: (any StorageCursor)?
  /// The header, and after it the key that was sought last.
  private var sought: ByteBuffer = ByteBuffer()
  /// The range that the cursor is in.
  private var position: Int = 0
  /// Where the range at `endPosition` ends, in a form that is quick to compare with.
  private var end: ByteBuffer = ByteBuffer()
  private var endPosition: Int = -1
  /// The keys that the cursor has stepped over and that are yet to be given.
  private var ahead: KeyRun = KeyRun()
  /// About how many steps have followed the last seek.
  private var stepCount: Int = 0

  init(_ ranges: [KeySet.Range], of index: IndexDefinition, lane: Int) {
    self.ranges = ranges
    sought.appendHeader(of: index, lane: lane)
  }

  mutating func open(in reader: DocumentReader) throws {
    assert(cursor == nil, "The cursor was not closed.")
    cursor = try reader.storage.cursor(in: .entries)
  }

  /// Lets it pass over the entries of documents that a context has changed.
  mutating func open(
    over index: IndexDefinition, of collection: DocumentCollection, in reader: DocumentReader,
    leavingOut hidden: HiddenKeys
  ) throws {
    assert(cursor == nil, "The cursor was not closed.")
    cursor = try hidden.cursor(over: index, of: collection, reader: reader)
  }

  mutating func close() {
    ahead.removeAll()
    cursor.take()?.close()
  }

  /// The first entry at or after `bound`.
  mutating func first(from bound: ByteView) throws -> IndexEntry? {
    position = bound.isEmpty ? 0 : ranges.firstPosition(notBelow: bound)
    guard position < ranges.count else { return nil }
    return try settleForwards(
      on: ranges[position].startsAfter(bound) ? seekStartOfRange() : seek(to: bound))
  }

  @inline(__always)
  mutating func next() throws -> IndexEntry? {
    guard let key = try ahead.popFirst() ?? readAhead(), let entry = try entry(inLane: key) else {
      return nil
    }
    if endPosition == position && entry.bytes.compare(end.view) < 0 { return entry }
    return try settleAfterStep(on: key)
  }

  /// Passes the entries that have been read ahead and have the last one's whole value, and counts them.
  @inline(__always)
  mutating func skipAhead(having value: ByteView) -> Int {
    let (header, end) = (
      sought.view.slice(0, IndexEntry.headerLength), IndexEntry.headerLength &+ value.count
    )
    return ahead.dropFirst {
      $0.count == end &+ 16 && $0.slice(IndexEntry.headerLength, end).equals(value)
        && $0.hasPrefix(header)
    }
  }

  /// Passes up to `count` entries that have been read ahead, if all of those are in the present range.
  mutating func skipAhead(upTo count: Int) -> Int {
    guard endPosition == position, let last = ahead.last,
      last.hasPrefix(sought.view.slice(0, IndexEntry.headerLength)),
      last.slice(IndexEntry.headerLength, last.count).compare(end.view) < 0
    else { return 0 }
    return ahead.dropFirst(upTo: count)
  }

  /// A short scan reads little more than it needs, and a long one makes few calls.
  @inline(never)
  private mutating func readAhead() throws -> ByteView? {
    let count = 1 + stepCount / 2
    try cursor?.next(upTo: count, into: &ahead)
    stepCount = min(stepCount + count, 320)
    return ahead.popFirst()
  }

  @inline(never)
  private mutating func settleAfterStep(on key: ByteView) throws -> IndexEntry? {
    let entry = try settleForwards(on: key)
    guard entry != nil && endPosition != position else { return entry }
    end.truncate()
    end.append(ranges[position].upper)
    endPosition = position
    return entry
  }

  /// The last entry before `bound`, or with nil the last of all.
  mutating func last(before bound: [UInt8]?) throws -> IndexEntry? {
    let bound = bound ?? ranges.last?.upper ?? []
    position = min(bound.withView(ranges.firstPosition), ranges.count - 1)
    guard position >= 0 else { return nil }
    let entry = try settleBackwards(on: seek(before: bound))
    // On a damaged page, a key that is out of order would keep a walk from ending.
    return entry.flatMap { entry in bound.withView { entry.bytes.compare($0) < 0 } ? entry : nil }
  }

  mutating func previous() throws -> IndexEntry? {
    try settleBackwards(on: cursor?.previous()?.key)
  }

  /// Goes on from what the cursor has found to the first entry that is in a range.
  private mutating func settleForwards(on first: ByteView?) throws -> IndexEntry? {
    var found = first
    while let entry = try entry(inLane: found) {
      guard ranges[position].endsBefore(entry.bytes) else { return entry }
      repeat {
        position += 1
      } while position < ranges.count && ranges[position].endsBefore(entry.bytes)
      guard position < ranges.count else { return nil }
      guard ranges[position].startsAfter(entry.bytes) else { return entry }
      found = try seekStartOfRange()
    }
    return nil
  }

  private mutating func settleBackwards(on first: ByteView?) throws -> IndexEntry? {
    var found = first
    var lastSought = ranges.count
    while let entry = try entry(inLane: found) {
      while position >= 0 && ranges[position].startsAfter(entry.bytes) { position -= 1 }
      guard position >= 0, position < lastSought || !ranges[position].endsBefore(entry.bytes) else {
        return nil
      }
      guard ranges[position].endsBefore(entry.bytes) else { return entry }
      lastSought = position
      found = try seek(before: ranges[position].upper)
    }
    return nil
  }

  @inline(__always)
  private func entry(inLane found: ByteView?) throws -> IndexEntry? {
    guard let key = found, key.hasPrefix(sought.view.slice(0, IndexEntry.headerLength)) else {
      return nil
    }
    return try IndexEntry(key: key)
  }

  private mutating func seekStartOfRange() throws -> ByteView? {
    let start = ranges[position].lower
    return try start.withView { try seek(to: $0) }
  }

  private mutating func seek(to bound: ByteView) throws -> ByteView? {
    sought.truncate(to: IndexEntry.headerLength)
    sought.append(bound)
    ahead.removeAll()
    stepCount = 0
    return try cursor?.seek(to: sought.view)?.key
  }

  private mutating func seek(before bound: [UInt8]) throws -> ByteView? {
    sought.truncate(to: IndexEntry.headerLength)
    sought.append(bound)
    ahead.removeAll()
    return try cursor?.seek(before: sought.view)?.key
  }
}
