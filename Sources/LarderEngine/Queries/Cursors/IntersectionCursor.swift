import LarderJSON
import LarderPlatform

/// The documents that all of several cursors give, found by seeking each to the furthest key so far.
final class IntersectionCursor: CandidateCursor {
  let traits: CursorTraits
  /// Each is in key order.
  let parts: [any CandidateCursor]
  /// What each part has given last; empty before the first step.
  private var heads: [Candidate] = []
  private var isAtMatch: Bool = false

  init(_ parts: [any CandidateCursor]) {
    assert(parts.allSatisfy(\.traits.isInKeyOrder))
    self.parts = parts
    traits = CursorTraits(
      covered: Set(parts.flatMap(\.traits.covered)).sorted(), isNarrow: true,
      // If the order of keys is the right one for a part, so it is for any of its candidates.
      order: parts.contains { $0.traits.order == .exact } ? .exact : .unrelated, isInKeyOrder: true)
  }

  var name: String { "intersection of " + parts.map(\.name).joined(separator: " and ") }

  func start(_ pass: CursorPass) throws {
    (heads, isAtMatch) = ([], false)
    // Seeking needs the parts in order, even to measure.
    let ordered: CursorPass =
      if case .measuring = pass { .reading(after: nil, confirming: false) } else { pass }
    for part in parts { try part.start(ordered.keepingPosition(if: part.traits.order == .exact)) }
  }

  /// One round of seeks, so that a step's work is bounded even where the parts share nothing.
  func next() throws -> Candidate? {
    if heads.isEmpty {
      heads = try parts.compactMap { try $0.next() }
      guard heads.count == parts.count else { return nil }
    } else if isAtMatch {
      guard let head = try parts[0].next() else { return nil }
      heads[0] = head
    }
    guard var furthest = heads.lazy.map(\.key).max() else { return nil }
    for position in parts.indices where heads[position].key < furthest {
      // Only a damaged page makes a seek land before its target. Stop, or this would loop.
      guard let head = try parts[position].advance(to: furthest), head.key >= furthest else {
        return nil
      }
      (heads[position], furthest) = (head, head.key)
    }
    isAtMatch = heads.allSatisfy { $0.key == furthest }
    guard isAtMatch else { return Candidate(key: furthest, evidence: .notACandidate) }
    return Candidate(
      key: furthest, evidence: heads.allSatisfy { $0.evidence == .proven } ? .proven : .doubtful)
  }

  func close() { for part in parts { part.close() } }
}
