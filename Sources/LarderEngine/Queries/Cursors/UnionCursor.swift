import LarderJSON
import LarderPlatform

/// The documents that any of several cursors gives, each once and in key order.
final class UnionCursor: CandidateCursor {
  let traits: CursorTraits
  private let parts: [any CandidateCursor]
  /// The next candidate of each part that has not ended; nil while the cursor is only measured.
  private var heads: [(part: any CandidateCursor, candidate: Candidate)]?
  /// The parts that a measuring pass has yet to finish.
  private var unmeasured: ArraySlice<any CandidateCursor> = []

  init(_ parts: [any CandidateCursor], covering covered: [Int], order: CursorTraits.Order) {
    self.parts = parts.map { $0.traits.isInKeyOrder ? $0 : KeySortingCursor($0) }
    // With a part to sort, its first candidate costs as much as all of them, so it promises no order.
    let isLazy = parts.allSatisfy(\.traits.isInKeyOrder)
    traits = CursorTraits(
      covered: covered, isNarrow: true, order: isLazy ? order : .unrelated, isInKeyOrder: isLazy)
  }

  var name: String {
    parts.map(\.name).reduce(into: []) { if !$0.contains($1) { $0.append($1) } }.joined(
      separator: " and ")
  }

  func mayLeaveOut(_ hidden: HiddenKeys) { for part in parts { part.mayLeaveOut(hidden) } }

  func start(_ pass: CursorPass) throws {
    for part in parts { try part.start(pass.keepingPosition(if: traits.order == .exact)) }
    (heads, unmeasured) = (nil, parts[...])
    guard case .reading = pass else { return }
    heads = try parts.compactMap { part in try part.nextCandidate().map { (part, $0) } }
  }

  func next() throws -> Candidate? {
    guard var heads = heads.take() else { return try nextMeasured() }
    defer { self.heads = heads }
    guard let key = heads.lazy.map(\.candidate.key).min() else { return nil }
    var evidence = Candidate.Evidence.doubtful
    for position in heads.indices.reversed() where heads[position].candidate.key == key {
      if heads[position].candidate.evidence == .proven { evidence = .proven }
      if let next = try heads[position].part.nextCandidate() {
        heads[position].candidate = next
      } else {
        heads.remove(at: position)
      }
    }
    return Candidate(key: key, evidence: evidence)
  }

  func close() { for part in parts { part.close() } }

  private func nextMeasured() throws -> Candidate? {
    while let part = unmeasured.first {
      if let candidate = try part.next() { return candidate }
      unmeasured.removeFirst()
    }
    return nil
  }
}
