import LarderJSON
import LarderPlatform

/// Walks the entries of an ordered index in a query's order, whatever its directions.
///
/// With one direction that is a plain scan. With several, it goes from group to group. For an index
/// on priority and time, and a sort by priority descending and then by time ascending:
///
///     1,10  1,20  2,10  2,30  3,05       the entries as they are stored
///                             3,05       the last entry gives the last priority; scan that upwards
///                 2,10  2,30             the last entry before it gives the next, and so on
///
/// A descending sort of a whole index is such a case too, because ties go by rising key.
final class EntryCursor: CandidateCursor {
  /// The entries from `lower` up to `upper` that have yet to be given, to be walked by the run at `level`.
  private struct Span {
    var lower: [UInt8] = []
    var upper: [UInt8]?
    var level: Int = 0
  }

  private enum State {
    case betweenSpans
    /// Up to the end of the ranges.
    case rising
    /// Up to `bound`.
    case risingToBound
    /// Down to `bound`.
    case falling
  }

  let traits: CursorTraits
  private let lookup: IndexLookup
  let lane: Int
  private let order: EntryOrder
  /// The keys of the columns that are held to one value.
  private let fixedValues: [UInt8]
  @exclusivity(unchecked) private var entries: EntryRanges
  /// The next one is last.
  private var spans: [Span] = []
  private var state: State = .betweenSpans
  private var bound: [UInt8] = []
  /// Whether the one span of a plain rising scan is still to come, which spares making it.
  private var isAtPlainStart: Bool = false
  private var confirms: Bool = false
  private var hidden: HiddenKeys = HiddenKeys()
  /// A document with several long elements that start alike has an entry for each, and is given once.
  private var holdersOfCutElements: Set<DocumentKey> = []

  init(
    _ lookup: IndexLookup, lane: Int, ranges: [KeySet.Range], fixedValues: [UInt8] = [],
    order: EntryOrder = .natural, traits: CursorTraits
  ) {
    self.lookup = lookup
    self.lane = lane
    self.fixedValues = fixedValues
    self.order = order
    self.traits = traits
    entries = EntryRanges(ranges, of: lookup.index, lane: lane)
  }

  var index: IndexDefinition { lookup.index }
  var name: String { OrderedIndex.describe(index) }

  func mayLeaveOut(_ hidden: HiddenKeys) { self.hidden = hidden }

  func start(_ pass: CursorPass) throws {
    try entries.open(
      over: lookup.index, of: lookup.collection, in: lookup.reader, leavingOut: hidden)
    (spans, state, isAtPlainStart, confirms) = ([], .betweenSpans, true, false)
    if lane > 0 { holdersOfCutElements = [] }
    guard case .reading(let after, let confirming) = pass else { return }
    confirms = confirming
    let target = after.flatMap { order.entry(at: $0, fixedValues: fixedValues) }
    guard target != nil || !order.runs.isEmpty else { return }
    isAtPlainStart = false
    if let target { skip(to: target) } else { spans = [Span()] }
  }

  func next() throws -> Candidate? {
    guard let entry = try nextEntry() else { return nil }
    return try candidate(for: entry)
  }

  @inline(__always)
  func nextEntry() throws -> IndexEntry? {
    if state == .rising, let entry = try entries.next() { return entry }
    return try state == .rising ? firstOfNextSpan() : step() ?? firstOfNextSpan()
  }

  /// Visits the entries that have yet to be given, until `body` returns false.
  func forEachEntry(_ body: (IndexEntry) throws -> Bool) throws {
    while let entry = try nextEntry(), try body(entry) {}
  }

  /// The keys of all its entries' documents, in no order; nil if it has as many as `count`.
  func keys(fewerThan count: Int) throws -> [DocumentKey]? {
    defer { close() }
    try start(.measuring)
    var keys: [DocumentKey] = []
    try forEachEntry { entry in
      keys.append(entry.documentKey)
      return keys.count < count
    }
    return keys.count < count ? keys : nil
  }

  /// Passes the entries that have this whole value, counting them, and gives the next.
  @inline(never)
  func nextEntry(otherThan value: ByteView, counting count: inout Int) throws -> IndexEntry? {
    while true {
      if state == .rising { count &+= entries.skipAhead(having: value) }
      guard let entry = try nextEntry() else { return nil }
      guard entry.value.equals(value) else { return entry }
      count &+= 1
    }
  }

  func skip(_ steps: Int) throws -> Int {
    var count = 0
    while count < steps, try nextEntry() != nil {
      count &+= 1
      if state == .rising { count &+= entries.skipAhead(upTo: steps &- count) }
    }
    return count
  }

  /// Entries that agree in this many columns are left in no order; nil if there are no such ties.
  var tieColumns: Int? { order.tieColumns }

  /// Whether no bound of its ranges has been cut, so that even a cut entry is sure to lie within them.
  var hasWholeBounds: Bool {
    entries.ranges.allSatisfy { max($0.lower.count, $0.upper.count) < IndexEntry.longestValue / 2 }
  }

  /// Whether it follows every step of a sort, so that its ties go by key.
  func leavesOnlyKeysUnsorted(by sort: [SortField]) -> Bool { order.stepCount == sort.count }

  /// A cursor over the same ranges in another lane, in the order of the entries.
  func inLane(_ lane: Int) -> EntryCursor {
    EntryCursor(lookup, lane: lane, ranges: entries.ranges, traits: traits)
  }

  /// Every column is fixed, so an entry is the one range's start and then a key.
  func advance(to key: DocumentKey) throws -> Candidate? {
    assert(traits.isInKeyOrder)
    (spans, state, isAtPlainStart) = ([], .rising, false)
    var bound = ByteBuffer()
    bound.append(entries.ranges.first?.lower ?? [])
    bound.append(key)
    return try entries.first(from: bound.view).map(candidate)
  }

  func close() { entries.close() }

  private func candidate(for entry: IndexEntry) throws -> Candidate {

    var candidate = Candidate(key: entry.documentKey, evidence: entry.isCut ? .doubtful : .proven)
    if confirms { candidate.document = try lookup.confirm(entry, lane: lane) }
    if entry.isCut && lane > 0 && !holdersOfCutElements.insert(candidate.key).inserted {
      candidate.evidence = .notACandidate
    }
    if let tie = tieColumns.map(entry.start) {
      candidate.tie = tie
    } else if entry.isCut && (order.sortedColumns > 0 || !order.runs.isEmpty) {
      candidate.tie = entry.value
    }
    return candidate
  }

  /// The next entry of the span that is being scanned.
  @inline(never)
  private func step() throws -> IndexEntry? {
    switch state {
    case .betweenSpans: nil
    case .rising: try entries.next()
    case .risingToBound: try entries.next().flatMap { Self.entry($0, below: bound) }
    case .falling: try entries.previous().flatMap { Self.entry($0, from: bound) }
    }
  }

  @inline(never)
  private func firstOfNextSpan() throws -> IndexEntry? {
    state = .betweenSpans
    if isAtPlainStart {
      isAtPlainStart = false
      let first = try entries.first(from: .empty)
      if first != nil { state = .rising }
      return first
    }
    while let span = spans.popLast() {
      let isDescending = isDescending(at: span.level)
      let edge =
        try isDescending
        ? entries.last(before: span.upper) : span.lower.withView { try entries.first(from: $0) }
      guard let edge, Self.entry(edge, below: span.upper) != nil,
        Self.entry(edge, from: span.lower) != nil
      else { continue }
      guard span.level + 1 < order.runs.count else {
        state = isDescending ? .falling : span.upper == nil ? .rising : .risingToBound
        bound = isDescending ? span.lower : span.upper ?? []
        return edge
      }
      spans.append(split(span, atGroupOf: edge.value))
    }
    return nil
  }

  /// Keeps what comes after a value's group for later, and returns the span of that group.
  private func split(_ span: Span, atGroupOf value: ByteView) -> Span {
    let group = value.slice(0, EntryOrder.end(of: order.runs[span.level].end, in: value)).array
    var rest = span
    if isDescending(at: span.level) { rest.upper = group } else { rest.lower = group.successor }
    spans.append(rest)
    return Span(lower: group, upper: group.successor, level: span.level + 1)
  }

  /// Leaves the spans of everything from the entry that starts with `target` onwards.
  private func skip(to target: [UInt8]) {
    var span = Span()
    while span.level + 1 < order.runs.count {
      span = target.withView { split(span, atGroupOf: $0) }
    }
    if isDescending(at: span.level) { span.upper = target.successor } else { span.lower = target }
    spans.append(span)
  }

  private func isDescending(at level: Int) -> Bool {
    level < order.runs.count && order.runs[level].isDescending
  }

  private static func entry(_ entry: IndexEntry, below upper: [UInt8]?) -> IndexEntry? {
    upper?.withView { entry.bytes.compare($0) < 0 } == false ? nil : entry
  }

  private static func entry(_ entry: IndexEntry, from lower: [UInt8]) -> IndexEntry? {
    lower.withView { entry.bytes.compare($0) >= 0 } ? entry : nil
  }
}
