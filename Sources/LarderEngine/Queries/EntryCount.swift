import LarderJSON
import LarderPlatform

/// Counts a query's results from the entries of a cursor that covers its whole condition.
struct EntryCount {
  let query: DocumentQuery
  let collection: DocumentCollection
  let reader: DocumentTransaction

  /// Nil if reading the matches themselves would be cheaper.
  func count(with cursor: any CandidateCursor) throws -> Int? {
    let unsaved = try countUnsaved()
    if let limit = query.limit, unsaved - query.offset >= limit { return limit }
    guard let stored = try cursor.traits.isNarrow ? countMatches(with: cursor) : countAll() else {
      return nil
    }
    return min(max(0, stored + unsaved - query.offset), query.limit ?? .max)
  }

  private func countUnsaved() throws -> Int {
    guard let unsaved = query.unsaved else { return 0 }
    return try query.condition.conjuncts.isEmpty
      ? unsaved.countUnexpired(like: reader)
      : UnsavedMatches(of: query, in: collection, reader: reader).count
  }

  private func countAll() throws -> Int {
    var leftOut = try query.hidden.countStored(in: collection, reader: reader)
    try reader.forEachExpired(in: collection, leavingOut: query.hidden) { _ in
      leftOut += 1
      return true
    }
    return try reader.count(of: collection) - leftOut
  }

  /// An index has the entries of expired documents too, so those are read, and taken off if they match.
  private func countMatches(with cursor: any CandidateCursor) throws -> Int? {
    let hasExpired = try reader.countExpired(in: collection, upTo: 1) > 0
    guard !hasExpired || query.wantedCount == nil else { return nil }
    let evaluator = Evaluator()
    func matches(_ key: DocumentKey) throws -> Bool {
      evaluator.read(try reader.indexedDocument(at: key, in: collection))
      return try evaluator.matches(query.condition, fallback: query.fallback)
    }
    defer { cursor.close() }
    try cursor.start(.reading(after: nil, confirming: false))
    var count = 0
    let (wanted, hasHidden) = (query.wantedCount ?? .max, !query.hidden.isEmpty)
    while count < wanted, let candidate = try cursor.next() {
      guard candidate.evidence != .notACandidate,
        !hasHidden || !query.hidden.contains(candidate.key)
      else {
        continue
      }
      if try candidate.evidence == .proven || matches(candidate.key) { count += 1 }
    }
    guard hasExpired else { return count }
    guard try reader.countExpired(in: collection, upTo: count + 1) <= count else { return nil }
    try reader.forEachExpired(in: collection, leavingOut: query.hidden) { key in
      if try matches(key) { count -= 1 }
      return true
    }
    return count
  }
}
