import LarderJSON
import LarderPlatform

/// The documents that are related to an inner query's results, each once and in no useful order.
///
/// A step is about the work of one index entry, so that a race can tell what the join costs.
/// If it reaches its end, it keeps what it has found, and starting again repeats no work.
final class JoinCursor: CandidateCursor {
  private enum State {
    case notBegun
    case searching(MatchCursor)
    case finished
  }

  /// A rival that takes a few steps at a time seldom gets to its end, and so is not worth sifting.
  private enum Sifting { case premature, worthwhile, tried }

  /// Reading a document costs about as much as this many index entries.
  private static var stepsForOneDocument: Int { 8 }

  /// After this many of the inner query's candidates, it tries a second index on them.
  private static var siftingPoint: Int { 64 }

  let traits: CursorTraits

  private let hop: Hop
  /// Has the outer documents: the hop's own reader, or a context's unsaved ones.
  private let outer: DocumentReader
  private var inner: DocumentQuery
  /// For a step forwards, the index that leads back from an id.
  private let index: IndexDefinition?
  private let row: QueryRow
  private var holders: HolderCursor?
  private var state: State = .notBegun
  /// The inner query's unsaved results, which come before its stored ones.
  private var unsaved: UnsavedMatches?
  @exclusivity(unchecked) private var found: [DocumentKey] = []
  @exclusivity(unchecked) private var seen: Set<DocumentKey> = []
  /// How many of the inner side's unsaved documents it may look at in one step.
  private var paidSteps: Int = 32
  private var givenCount: Int = 0
  private var innerCount: Int = 0
  private var sifting: Sifting = .premature
  /// While it is measured, the steps that it has yet to show for the document that it read last.
  private var owedSteps: Int?

  /// Nil if no index leads from the inner side to the outer.
  init?(_ hop: Hop, inner: DocumentQuery, covering conjunct: Int, in outer: DocumentReader) throws {
    index = hop.direction == .forward ? hop.holding.index(in: hop.source) : nil
    guard index != nil || hop.direction == .backward else { return nil }
    (self.hop, self.outer) = (hop, outer)
    self.inner = inner
    row = QueryRow(in: hop.target, reader: hop.reader)
    var traits = CursorTraits(
      covered: [conjunct], isNarrow: true, order: .unrelated, isInKeyOrder: false)
    traits.isJoin = true
    self.traits = traits
  }

  var name: String {
    let inner = (try? innerChoice())?.candidates.name ?? "scan"
    return "\(index.map(OrderedIndex.describe) ?? "id") from \(hop.target.name) by \(inner)"
  }

  func start(_ pass: CursorPass) throws {
    givenCount = 0
    owedSteps = if case .measuring = pass { 0 } else { nil }
    if owedSteps == nil && sifting == .premature { sifting = .worthwhile }
  }

  func next() throws -> Candidate? {
    if givenCount == found.count {
      if let owed = owedSteps, owed > 0 {
        owedSteps = owed &- 1
      } else if try !step() {
        return nil
      }
      guard givenCount < found.count else {
        return Candidate(key: .first, evidence: .notACandidate)
      }
    }
    givenCount &+= 1
    return Candidate(key: found[givenCount &- 1], evidence: .proven)
  }

  func skip(_ steps: Int) throws -> Int {
    if steps > 32 && sifting == .premature { sifting = .worthwhile }
    var count = 0
    while count < steps {
      let given = min(found.count &- givenCount, steps &- count)
      let owed = min(owedSteps ?? 0, steps &- count &- given)
      givenCount &+= given
      owedSteps? &-= owed
      count &+= given &+ owed
      guard count < steps, try next() != nil else { break }
      count &+= 1
    }
    return count
  }

  func close() {
    guard case .searching(let matches) = state else { return }
    matches.close()
    holders?.close()
    (state, found, seen, givenCount, innerCount) = (.notBegun, [], [], 0, 0)
    sifting = .premature
  }

  /// Returns false at the end.
  private func step() throws -> Bool {
    switch state {
    case .finished: return false
    case .notBegun:
      // The unsaved results are found all at once, so a race is first charged for that.
      if owedSteps != nil,
        try hop.pending?.areNarrowed(by: inner, to: paidSteps, like: hop.reader) == false
      {
        owedSteps? += paidSteps
        paidSteps *= 4
      } else {
        try begin()
      }
    case .searching(let matches):
      if let key = try holders?.next() {
        add(key)
      } else if let document = try unsaved?.next(before: nil) {
        try expand(document)
      } else if innerCount >= Self.siftingPoint && sifting == .worthwhile,
        let sifted = try siftedSearch()
      {
        matches.close()
        state = .searching(sifted)
      } else if let candidate = try matches.candidates.next() {
        innerCount &+= 1
        owedSteps? += Self.stepsForOneDocument
        if let document = try matches.document(ifMatching: candidate) { try expand(document) }
      } else {
        matches.close()
        holders?.close()
        (state, seen) = (.finished, [])
        return false
      }
    }
    return true
  }

  private func begin() throws {
    hop.pending?.apply(to: &inner)
    if inner.unsaved != nil {
      unsaved = try UnsavedMatches(of: inner, in: hop.target, reader: hop.reader)
    }
    if let index, holders == nil {
      holders = try HolderCursor(
        IndexLookup(index: index, collection: hop.source, reader: outer))
    }
    seen.reserveCapacity(256)
    let (candidates, run) = try innerChoice()
    state = .searching(try MatchCursor(candidates, rivals: [], for: run, after: nil))
  }

  /// A new search, once the first has gone far enough to pay for one that reads fewer documents.
  ///
  /// What has been found stays, and is not given twice.
  private func siftedSearch() throws -> MatchCursor? {
    sifting = .tried
    let run = QueryRun(inner, in: hop.target, reader: hop.reader)
    guard run.conjuncts.count > 1, !run.distrustsIndexes, case .searching(let matches) = state,
      matches.candidates.traits.isNarrow,
      matches.candidates.traits.covered.count < run.conjuncts.count
    else { return nil }
    let ways = try hop.reader.ways(for: run)
    let covered = matches.candidates.traits.covered
    guard let source = ways.first(where: { $0.traits.covered == covered && $0.traits.isNarrow }),
      let sieve = ways.lazy.compactMap({ $0 as? EntryCursor }).first(where: {
        !Set($0.traits.covered).isSubset(of: covered)
      }), let sifted = try SiftedCursor(source, through: sieve, mostEntries: 64 * Self.siftingPoint)
    else { return nil }
    return try MatchCursor(sifted, rivals: [], for: run, after: nil)
  }

  private func innerChoice() throws -> (candidates: any CandidateCursor, run: QueryRun) {
    let run = QueryRun(inner, in: hop.target, reader: hop.reader)
    return (try PathChoice.forPart(hop.reader.ways(for: run), conjuncts: run.conjuncts.count), run)
  }

  /// Turns to the outer documents that are related to one inner result.
  private func expand(_ document: StoredDocument) throws {
    row.read(document)
    guard hop.direction == .backward else { return try holders?.start(at: row.id()) ?? () }
    let exists = hop.isChecked && !row.isUnsaved && outer === hop.reader
    try hop.holding.forEachID(in: row.json(of: hop.holding.field)) { id in
      if try exists || outer.storedDocument(id: id, in: hop.source) != nil { add(id.key) }
      return true
    }
  }

  private func add(_ key: DocumentKey) {
    if seen.insert(key).inserted { found.append(key) }
  }
}
