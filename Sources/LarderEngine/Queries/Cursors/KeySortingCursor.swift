import LarderJSON
import LarderPlatform

/// Another cursor's candidates in key order. Sorting only keys lets a limit spare the reading of documents.
final class KeySortingCursor: CandidateCursor {
  let traits: CursorTraits
  private let source: any CandidateCursor
  private var keys: KeyBatch = KeyBatch()
  /// The next key's position; nil while the cursor is only measured.
  private var position: Int?
  private var evidence: Candidate.Evidence = .proven

  init(_ source: any CandidateCursor) {
    self.source = source
    traits = CursorTraits(
      covered: source.traits.covered, isNarrow: source.traits.isNarrow, order: .exact,
      isInKeyOrder: true)
  }

  var name: String { source.name }

  func mayLeaveOut(_ hidden: HiddenKeys) { source.mayLeaveOut(hidden) }

  func start(_ pass: CursorPass) throws {
    try source.start(pass.keepingPosition(if: false))
    (position, evidence) = (nil, .proven)
    guard case .reading = pass else { return }
    keys.removeAll()
    while let candidate = try source.nextCandidate() {
      keys.bytes.append(candidate.key)
      keys.endKey()
      if candidate.evidence == .doubtful { evidence = .doubtful }
    }
    keys.sort()
    position = 0
  }

  func next() throws -> Candidate? {
    guard let current = position else { return try source.next() }
    guard current < keys.count else { return nil }
    position = current + 1
    return Candidate(key: keys[current].documentKey(at: 0), evidence: evidence)
  }

  func close() { source.close() }
}

extension CandidateCursor {
  /// Passes over the steps that give no candidate.
  func nextCandidate() throws -> Candidate? {
    while let candidate = try next() {
      if candidate.evidence != .notACandidate { return candidate }
    }
    return nil
  }
}

extension CursorPass {
  /// A cursor that is not in the query's order has no use for a position in it.
  func keepingPosition(if isKept: Bool) -> CursorPass {
    guard case .reading(_, let confirming) = self, !isKept else { return self }
    return .reading(after: nil, confirming: confirming)
  }
}
