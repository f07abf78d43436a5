import LarderJSON

/// Goes through the documents of one part that have all of a phrase's terms.
///
/// A phrase scores as its words do. Whether they are next to each other is asked last, since it costs the most.
final class PhraseCursor {
  private struct Word {
    let cursor: PostingCursor
    let rarity: Double
    /// Nil for a loose word, which may be anywhere.
    let offset: Int?
  }

  /// The document that it has stopped at.
  private(set) var ordinal: Int = -1
  /// More than any document can score.
  let ceiling: Double
  /// How many documents have its rarest word.
  let count: Int
  private let found: [TextSnapshot.Found]
  private let words: [Word]
  /// Their cursors, rarest first.
  private let leaders: [PostingCursor]
  private let rarest: Word
  /// For the rest of the words in the stretch that was last bounded: their rarities' sum, and their greatest frequency.
  private var others: (rarity: Double, frequency: Int) = (0, 0)
  private let scoring: BM25
  private let needsPositions: Bool
  /// Where the phrase may start in the document, given the words that have been looked at.
  @exclusivity(unchecked) private var starts: [Int] = []

  /// With `stored`, the snapshot has a context's pending documents, which score by the stored ones' counts.
  init(_ phrase: TextQuery.Phrase, in snapshot: TextSnapshot, scoredAs stored: PhraseCursor? = nil)
    throws
  {
    var found = try phrase.words.map { try $0.term.withView(snapshot.find) }
    if let loose = phrase.loose { found.append(try snapshot.find(loose)) }
    let words = found.indices.map { position in
      Word(
        cursor: PostingCursor(in: snapshot.entries),
        rarity: stored?.words[position].rarity ?? snapshot.scoring.rarity(found[position].count),
        offset: position < phrase.words.count ? phrase.words[position].offset : nil)
    }
    (self.found, self.words, scoring) = (found, words, stored?.scoring ?? snapshot.scoring)
    let byRarity = words.sorted { $0.rarity > $1.rarity }
    (leaders, rarest) = (byRarity.map(\.cursor), byRarity[0])
    ceiling = words.reduce(0) { $0 + $1.rarity * BM25.greatestWeight }
    count = found.map(\.count).min() ?? 0
    needsPositions = phrase.words.count > 1
  }

  /// Whether the part has any posting of each word.
  func mayOccur(in part: Int) -> Bool {
    found.allSatisfy {
      part < $0.entries.count ? !$0.entries[part].isEmpty : !$0.tail.postings.isEmpty
    }
  }

  func open(part: Int, of snapshot: TextSnapshot) throws {
    ordinal = -1
    for (word, found) in zip(words, found) {
      if part == found.entries.count {
        word.cursor.open(found.tail)
      } else if found.entries[part].count <= 1 {
        word.cursor.open(found.entries[part].first)
      } else {
        let postings = try Completions.union(
          of: found.entries[part], in: snapshot.segments[part], using: word.cursor)
        word.cursor.open(PostingCursor.List(postings: postings))
      }
    }
  }

  /// Moves on to the first document that is not before `target`, and returns its ordinal.
  @inline(__always) @discardableResult
  func advance(to target: Int) throws -> Int {
    if ordinal < target { try move(to: target) }
    return ordinal
  }

  /// The same, but up to the `last` that `bound` has given, it may pass documents that score less than `floor`.
  func advance(to target: Int, through last: Int, scoringAtLeast floor: Double) throws -> Int {
    guard ordinal < target else { return ordinal }
    let (cursor, scoring) = (rarest.cursor, scoring)
    if try cursor.advance(to: target) <= last && floor > 0 {
      let (rarity, others) = (rarest.rarity, others)
      cursor.skip(through: last) { posting in
        let own = rarity * scoring.weight(posting)
        guard others.rarity > 0 else { return own < floor }
        let best = Posting(ordinal: 0, frequency: others.frequency, length: posting.length)
        return own + others.rarity * scoring.weight(best) < floor
      }
    }
    return try advance(to: cursor.current.ordinal)
  }

  /// The most that any document from `target` to `last` can score.
  func bound(from target: Int) throws -> (score: Double, last: Int) {
    guard ordinal != PostingCursor.end else { return (0, PostingCursor.end) }
    var (score, last) = (0.0, PostingCursor.end)
    others = (0, 0)
    for word in words {
      try word.cursor.skipBlocks(before: target)
      if word.cursor !== rarest.cursor {
        others = (others.rarity + word.rarity, max(others.frequency, word.cursor.bounds.frequency))
      }
      score += word.rarity * scoring.weight(word.cursor.bounds)
      last = min(last, word.cursor.bounds.ordinal)
    }
    return (score, last)
  }

  /// That of the document that it has stopped at, if `isInOrder`.
  var score: Double {
    var score = 0.0
    for word in words { score += word.rarity * scoring.weight(word.cursor.current) }
    return score
  }

  /// Whether that document has the words at their distances.
  func isInOrder() throws -> Bool {
    guard needsPositions else { return true }
    starts.removeAll(keepingCapacity: true)
    for (number, word) in words.enumerated() {
      guard let offset = word.offset else { continue }
      var (gaps, start, read, kept) = (VarintReader(try word.cursor.gaps()), -offset, 0, 0)
      while !gaps.isAtEnd {
        start &+= gaps.next()
        guard number > 0 else {
          starts.append(start)
          continue
        }
        while read < starts.count && starts[read] < start { read &+= 1 }
        guard read < starts.count && starts[read] == start else { continue }
        starts[kept] = start
        (read, kept) = (read &+ 1, kept &+ 1)
      }
      if number > 0 { starts.removeLast(starts.count - kept) }
      guard !starts.isEmpty else { return false }
    }
    return true
  }

  private func move(to first: Int) throws {
    var (target, position) = (first, 0)
    while position < leaders.count && target != PostingCursor.end {
      let reached = try leaders[position].advance(to: target)
      (target, position) = (reached, reached == target || position == 0 ? position &+ 1 : 0)
    }
    ordinal = target
  }
}
