import LarderJSON
import LarderPlatform

/// Puts in order the matches that their cursor cannot order: one group of ties, or all of them.
///
/// It keeps little more than their positions, and with a limit only as many as can be results.
final class TieSorter {
  private(set) var sortedCount: Int = 0
  private let sort: [SortField]
  private let wantedCount: Int?
  /// The group's first documents. A position ends with the place of its own here, or else with 255.
  private var kept: [StoredDocument] = []
  private var positions: KeyBatch = KeyBatch()
  private var nextPosition: Int = 0
  /// The match that ended the last group, and so begins what comes next.
  private var following: (document: StoredDocument, tie: ByteView?)?
  private var hasEnded: Bool = false

  init(for query: DocumentQuery) {
    (sort, wantedCount) = (query.sort, query.wantedCount)
  }

  /// Gathers and sorts the group that starts with `first`. A nil `tie` means all that is left.
  ///
  /// - Throws: `UnexpectedValue` for a value that the asker would sort otherwise.
  func gather(from first: StoredDocument, tie: ByteView?, of matches: MatchCursor) throws {
    positions.removeAll()
    kept.removeAll(keepingCapacity: true)
    kept.reserveCapacity(16)
    nextPosition = 0
    var document = first
    while true {
      try add(document, using: matches.evaluator(reading: document))
      guard let next = try matches.next() else {
        hasEnded = true
        break
      }
      if let tie, matches.tie?.equals(tie) != true {
        following = (next, matches.tie)
        break
      }
      document = next
    }
    // A rival took over in the middle of this group, and will find these again.
    if matches.winner != nil { positions.removeAll() }
    positions.sort()
  }

  /// The next match in order, from the sorted group or else from `matches`.
  func next(of matches: MatchCursor) throws -> StoredDocument? {
    while nextPosition == positions.count {
      guard !hasEnded,
        let (document, tie) = try following.take() ?? matches.next().map({ ($0, matches.tie) })
      else { return nil }
      guard tie != nil else { return document }
      try gather(from: document, tie: tie, of: matches)
    }
    let position = positions[nextPosition]
    nextPosition += 1
    let place = Int(position[position.count - 1])
    return try place < kept.count
      ? kept[place] : matches.read(position.documentKey(at: position.count - 17))
  }

  private func add(_ document: StoredDocument, using evaluator: Evaluator) throws {
    guard try evaluator.appendPosition(sortedBy: sort, to: &positions.bytes) else {
      throw UnexpectedValue()
    }
    positions.bytes.append(UInt8(kept.count))
    if kept.count < 255 { kept.append(document) }
    positions.endKey(keepingLowest: wantedCount ?? .max)
    sortedCount += 1
  }
}
