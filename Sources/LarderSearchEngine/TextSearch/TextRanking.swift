import LarderEngine

/// Finds the documents that best match a text query, one part of the index after another.
///
/// It passes over documents that cannot reach the score of the worst hit so far, in one of two ways.
/// Both leave the score itself to `judge`, so neither can change it.
final class TextRanking {
  /// Bounds are added up in other orders than scores are, and must not fall short by rounding.
  private static var margin: Double { 1 - 1e-9 }

  private let snapshot: TextSnapshot
  private let hits: TopHits
  /// In the query's order.
  private let choices: [[PhraseCursor]]
  private let excluded: [PhraseCursor]
  private var part: Int = 0

  private init(
    _ query: TextQuery, in index: TextIndex, wanted: Int, filter: HitFilter,
    scoredAs stored: TextRanking? = nil
  ) throws {
    let snapshot = try TextSnapshot(of: index, in: filter.transaction)
    self.snapshot = snapshot
    choices = try query.choices.enumerated().map { choice, phrases in
      try phrases.enumerated().map {
        try PhraseCursor($1, in: snapshot, scoredAs: stored?.choices[choice][$0])
      }
    }
    excluded = try query.excluded.map { try PhraseCursor($0, in: snapshot) }
    var keys = KeyReader()
    hits = TopHits(wanted, passing: filter) { number in
      let (part, ordinal) = (number >> 32, number & 0xFFFF_FFFF)
      return part == snapshot.segments.count
        ? snapshot.tailKeys[ordinal]
        : try keys.key(at: ordinal, of: snapshot.segments[part].number, in: snapshot.entries)
    }
  }

  static func best(_ wanted: Int, for query: TextQuery, in index: TextIndex, filter: HitFilter)
    throws -> [ScoredKey]
  {
    let stored = try TextRanking(query, in: index, wanted: wanted, filter: filter)
    guard !query.choices.isEmpty else { return [] }
    let pending = try filter.rankPending(by: index.index) {
      try TextRanking(query, in: index, wanted: wanted, filter: $0, scoredAs: stored).best()
    }
    return try pending.isEmpty ? stored.best() : (stored.best() + pending).best(wanted)
  }

  private func best() throws -> [ScoredKey] {
    for part in 0...snapshot.segments.count { try search(part: part) }
    return try hits.best()
  }

  private var floor: Double { hits.threshold * Self.margin }

  private func search(part: Int) throws {
    guard choices.allSatisfy({ $0.contains { $0.mayOccur(in: part) } }) else { return }
    self.part = part
    for phrase in choices.joined() { try phrase.open(part: part, of: snapshot) }
    for phrase in excluded { try phrase.open(part: part, of: snapshot) }
    if choices.count == 1 && choices[0].count > 1 {
      try searchForAny(of: choices[0].sorted { $0.ceiling < $1.ceiling })
    } else {
      try searchForEach(
        of: choices.sorted { $0.reduce(0) { $0 + $1.count } < $1.reduce(0) { $0 + $1.count } })
    }
  }

  /// Follows the rarest choice, and skips each stretch in which the blocks' bounds add up to too little.
  private func searchForEach(of choices: [[PhraseCursor]]) throws {
    let leader = choices[0].count == 1 ? choices[0][0] : nil
    var (target, last, others) = (0, -1, 0.0)
    while target != PostingCursor.end {
      if target > last {
        var all = 0.0
        (last, others) = (PostingCursor.end, 0)
        for choice in choices {
          for phrase in choice {
            let bound = try phrase.bound(from: target)
            (all, last) = (all + bound.score, min(last, bound.last))
            if phrase !== leader { others += bound.score }
          }
        }
        guard last != PostingCursor.end else { return }
        guard all >= floor else {
          target = last + 1
          continue
        }
      }
      if let leader {
        target = try leader.advance(to: target, through: last, scoringAtLeast: floor - others)
        guard target <= last else { continue }
        if choices.count == 1 {
          if leader.score >= floor { try judge(target) }
          target += 1
          continue
        }
      }
      var (reached, score) = (target, 0.0)
      for choice in choices where reached == target {
        reached = PostingCursor.end
        for phrase in choice {
          reached = min(reached, try phrase.advance(to: target))
          if phrase.ordinal == target { score += phrase.score }
        }
      }
      if reached == target && score >= floor { try judge(target) }
      target = max(reached, target + 1)
    }
  }

  /// Turtle and Flood's MaxScore. Phrases whose ceilings add up to too little can make no hit by
  /// themselves, so they are only asked about documents that the others lead to.
  private func searchForAny(of phrases: [PhraseCursor]) throws {
    var ceilings = [0.0]
    for phrase in phrases { ceilings.append(ceilings[ceilings.count - 1] + phrase.ceiling) }
    var (target, firstLeader) = (0, 0)
    while true {
      let floor = floor
      while firstLeader < phrases.count && ceilings[firstLeader + 1] < floor { firstLeader += 1 }
      var (next, score) = (PostingCursor.end, 0.0)
      for phrase in phrases[firstLeader...] { next = min(next, try phrase.advance(to: target)) }
      guard next != PostingCursor.end else { return }
      for phrase in phrases[firstLeader...] where phrase.ordinal == next { score += phrase.score }
      var unasked = firstLeader
      while unasked > 0 && score + ceilings[unasked] >= floor {
        unasked -= 1
        if try phrases[unasked].advance(to: next) == next { score += phrases[unasked].score }
      }
      if unasked == 0 && score >= floor { try judge(next) }
      target = next + 1
    }
  }

  /// Scores a document that every cursor of a choice has reached or passed, and offers it if it matches.
  private func judge(_ ordinal: Int) throws {
    guard try !snapshot.deleted(in: part).contains(ordinal) else { return }
    var score = 0.0
    for choice in choices {
      var isMet = false
      for phrase in choice where try phrase.ordinal == ordinal && phrase.isInOrder() {
        (score, isMet) = (score + phrase.score, true)
      }
      guard isMet else { return }
    }
    guard score >= hits.threshold,
      try !excluded.contains(where: { try $0.advance(to: ordinal) == ordinal && $0.isInOrder() })
    else { return }
    try hits.offer(score, of: part << 32 | ordinal)
  }
}
