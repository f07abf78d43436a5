import LarderEngine
import LarderJSON

/// A text index as one transaction sees it.
///
/// Its *parts* are its segments, and last its tail.
final class TextSnapshot {
  /// Where a term's postings are, or those of all a loose word's terms.
  struct Found {
    /// For each segment.
    var entries: [[TermEntry]]
    var tail: PostingCursor.List = .init()
    /// How many documents have the term; for a loose word, its commonest term.
    var count: Int = 0
  }

  /// A prefix that starts more terms than this stands for the commonest of them.
  private static var mostCompletions: Int { 50_000 }

  let entries: IndexEntries
  let segments: [Segment]
  let scoring: BM25
  private(set) var tailKeys: [DocumentKey] = []
  private let analyser: Analyser
  private let terms: TermCursor
  private let postings: PostingCursor
  private var tail: [TailRecord] = []
  @exclusivity(unchecked) private var deleted: [OrdinalSet?]

  init(of index: TextIndex, in reader: DocumentReader) throws {
    entries = index.entries(in: reader)
    let manifest = try index.manifest(in: entries)
    (segments, analyser) = (manifest.segments, index.analyser)
    scoring = BM25(over: manifest.total, unit: index.settings.unit)
    (terms, postings) = (TermCursor(in: entries), PostingCursor(in: entries))
    deleted = segments.map { _ in nil }
    if manifest.tail.documents > 0 {
      try entries.scan(TailRecord.section) { name, record in
        tailKeys.append(name.documentKey(at: 0))
        tail.append(TailRecord(record))
        return true
      }
    }
    guard tail.count == manifest.tail.documents else { throw entries.damage }
  }

  func deleted(in part: Int) throws -> OrdinalSet {
    guard part < segments.count else { return OrdinalSet() }
    let set = try deleted[part] ?? OrdinalSet(deletedFrom: segments[part], in: entries)
    deleted[part] = set
    return set
  }

  func find(_ term: ByteView) throws -> Found {
    var found = Found(entries: [])
    for (part, segment) in segments.enumerated() {
      let entry = try terms.find(term, inSegment: segment.number)
      found.entries.append(entry.map { [$0] } ?? [])
      found.count += try entry.map { try countLiving($0, in: part) } ?? 0
    }
    for (ordinal, record) in tail.enumerated() {
      guard case let position = record.position(of: term), position < record.count,
        case let item = record[position], item.term.equals(term)
      else { continue }
      found.tail.postings.append(
        Posting(ordinal: ordinal, frequency: item.frequency, length: record.length))
      found.tail.gaps.append(item.gaps)
      found.count += 1
    }
    return found
  }

  /// A word's own terms, and if it is unfinished the terms and spellings that start as it does.
  func find(_ word: TextQuery.LooseWord) throws -> Found {
    var completions = Completions()
    for term in word.terms where word.start.map(term.starts(with:)) != true {
      try term.withView {
        try gather(startingWith: $0, onlyWhole: true, into: &completions) { _ in true }
      }
    }
    try word.start?.withView { try gather(startingWith: $0, into: &completions) { _ in true } }
    if let start = word.start, analyser.stems {
      try ([Analyser.spellingMark] + start).withView { marked in
        // A spelling adds nothing if its term has been gathered.
        try gather(startingWith: marked, into: &completions) { spelling in
          !word.standsFor(analyser.stem(spelling.slice(1, spelling.count)))
        }
      }
    }
    return completions.commonest(
      Self.mostCompletions, always: word.terms, segmentCount: segments.count)
  }

  private func gather(
    startingWith start: ByteView, onlyWhole: Bool = false, into completions: inout Completions,
    where isWanted: (ByteView) -> Bool
  ) throws {
    func isInRange(_ term: ByteView) -> Bool {
      onlyWhole ? term.equals(start) : term.hasPrefix(start)
    }
    for (part, segment) in segments.enumerated() {
      try terms.seek(to: start, inSegment: segment.number)
      while let entry = terms.entry, isInRange(terms.term) {
        if isWanted(terms.term), case let count = try countLiving(entry, in: part), count > 0 {
          completions.add(terms.term, count: count, at: .segment(part, entry))
        }
        try terms.advance()
      }
    }
    for (ordinal, record) in tail.enumerated() {
      for position in record.position(of: start)..<record.count {
        guard case let item = record[position], isInRange(item.term) else { break }
        guard isWanted(item.term) else { continue }
        let posting = Posting(ordinal: ordinal, frequency: item.frequency, length: record.length)
        completions.add(item.term, count: 1, at: .tail(posting))
      }
    }
  }

  /// A score must not depend on whether a merge has dropped the deleted documents yet.
  private func countLiving(_ entry: TermEntry, in part: Int) throws -> Int {
    guard segments[part].deleted.documents > 0 else { return entry.count }
    let deleted = try deleted(in: part)
    var count = 0
    postings.open(entry)
    // With few deleted documents, it is quicker to look for each.
    guard segments[part].deleted.documents > entry.count / 8 else {
      try deleted.forEach(notIn: OrdinalSet()) {
        if try postings.advance(to: $0) == $0 { count += 1 }
      }
      return entry.count - count
    }
    try postings.forEachPosting { if !deleted.contains($0.ordinal) { count &+= 1 } }
    return count
  }
}
