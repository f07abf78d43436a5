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
  /// Whether the one range has every entry of the lane, so that no entry need be compared with it.
  private let isWholeLane: Bool

  init(_ ranges: [KeySet.Range], of index: IndexDefinition, lane: Int) {
    self.ranges = ranges
    isWholeLane =
      ranges.count == 1 && ranges[0].lower.count == 1 && ranges[0] == KeySet.all.ranges[0]
    sought.appendHeader(of: index, lane: lane)
  }

  mutating func open(in reader: DocumentReader, leavingOut hidden: HiddenKeys = HiddenKeys()) throws
  {
    assert(cursor == nil, "The cursor was not closed.")
    cursor = try hidden.skipping(
      reader.storage.cursor(in: .entries), prefix: sought.view.load(UInt32.self, at: 0).bigEndian,
      inSnapshot: reader.fixedSnapshotID)
  }

  mutating func close() { cursor.take()?.close() }

  /// The first entry at or after `bound`.
  mutating func first(from bound: ByteView) throws -> IndexEntry? {
    position = bound.isEmpty ? 0 : ranges.firstPosition(notBelow: bound)
    guard position < ranges.count else { return nil }
    return try settleForwards(
      on: ranges[position].startsAfter(bound) ? seekStartOfRange() : seek(to: bound))
  }

  @inline(__always)
  mutating func next() throws -> IndexEntry? {
    let found = try cursor?.next()
    return try isWholeLane ? entry(inLane: found) : settleForwards(on: found)
  }

  /// Goes on from the entry that was given last, and returns false if `body` does before the end.
  ///
  /// It costs half of what calling `next` for each would.
  @inline(__always)
  mutating func forEachFollowing(_ body: (IndexEntry) throws -> Bool) throws -> Bool {
    guard let cursor else { return true }
    while true {
      let range = ranges[position]
      var found: StorageEntry?
      let wantsMore = try (range.isPoint ? range.lower : range.upper).withView { bound in
        while true {
          found = try cursor.next()
          guard let entry = try entry(inLane: found),
            isWholeLane
              || (range.isPoint ? entry.bytes.hasPrefix(bound) : entry.bytes.compare(bound) < 0)
          else { return true }
          guard try body(entry) else { return false }
        }
      }
      guard wantsMore else { return false }
      guard let entry = try settleForwards(on: found) else { return true }
      guard try body(entry) else { return false }
    }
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

  mutating func previous() throws -> IndexEntry? { try settleBackwards(on: cursor?.previous()) }

  /// Goes on from what the cursor has found to the first entry that is in a range.
  @inline(__always)
  private mutating func settleForwards(on first: StorageEntry?) throws -> IndexEntry? {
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

  private mutating func settleBackwards(on first: StorageEntry?) throws -> IndexEntry? {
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
  private func entry(inLane found: StorageEntry?) throws -> IndexEntry? {
    guard let key = found?.key, key.hasPrefix(sought.view.slice(0, IndexEntry.headerLength)) else {
      return nil
    }
    return try IndexEntry(key: key)
  }

  private mutating func seekStartOfRange() throws -> StorageEntry? {
    let start = ranges[position].lower
    return try start.withView { try seek(to: $0) }
  }

  private mutating func seek(to bound: ByteView) throws -> StorageEntry? {
    sought.truncate(to: IndexEntry.headerLength)
    sought.append(bound)
    return try cursor?.seek(to: sought.view)
  }

  private mutating func seek(before bound: [UInt8]) throws -> StorageEntry? {
    sought.truncate(to: IndexEntry.headerLength)
    sought.append(bound)
    return try cursor?.seek(before: sought.view)
  }
}
