import LarderJSON
import LarderPlatform

/// Reads the documents that a cursor of candidates names, and keeps those that match.
final class MatchCursor {
  /// How many entries a rival may take for each candidate. An entry costs a fraction of a document.
  private static var rivalSteps: Int { 3 }

  /// The `tie` of the match that was given last.
  private(set) var tie: ByteView?
  /// The rival that ran out first, if that is why this cursor has ended.
  private(set) var winner: (any CandidateCursor)?
  private(set) var candidateCount: Int = 0
  private(set) var matchCount: Int = 0

  let candidates: any CandidateCursor
  let race: Race?
  private let run: QueryRun
  /// What is left to test on a proven candidate; nil for nothing.
  private let uncoveredCondition: Condition?
  private let after: [UInt8]?
  /// Nil once the cursor is closed.
  @exclusivity(unchecked) private var documents: DocumentFinder?
  private var evaluator: Evaluator?
  private var evaluatedKey: DocumentKey?
  private var position: ByteBuffer = ByteBuffer()

  /// `after` is the position that matches must be beyond. The caller closes it.
  init(
    _ candidates: any CandidateCursor, rivals: [any CandidateCursor], for run: QueryRun,
    after: [UInt8]?
  ) throws {
    self.candidates = candidates
    self.run = run
    self.after = after
    let covered = run.distrustsIndexes ? [] : candidates.traits.covered
    uncoveredCondition =
      covered.count == run.conjuncts.count
      ? nil : .all(run.conjuncts.indices.filter { !covered.contains($0) }.map { run.conjuncts[$0] })
    race = rivals.isEmpty ? nil : try Race(among: rivals)
    do {
      documents = try DocumentFinder(in: run.reader)
      // If a rival has only a few entries, it is used and this cursor never starts.
      winner = try race?.run(steps: 32)
      if winner == nil {
        try candidates.start(.reading(after: after, confirming: run.distrustsIndexes))
      }
    } catch {
      close()
      throw error
    }
  }

  func next() throws -> StoredDocument? {
    while winner == nil, let candidate = try candidates.next() {
      candidateCount &+= 1
      if let race, let rival = try race.run(steps: Self.rivalSteps) {
        winner = rival
        return nil
      }
      guard let document = try document(ifMatching: candidate) else { continue }
      tie = candidate.tie
      matchCount &+= 1
      return document
    }
    return nil
  }

  @inline(__always)
  func document(ifMatching candidate: Candidate) throws -> StoredDocument? {
    guard candidate.evidence != .notACandidate,
      run.query.hidden.isEmpty || !run.query.hidden.contains(candidate.key)
    else { return nil }
    let document = try candidate.document ?? read(candidate.key)
    guard !run.reader.isExpired(document, in: run.collection) else { return nil }
    guard uncoveredCondition != nil || after != nil || candidate.evidence == .doubtful else {
      return document
    }
    let untested = candidate.evidence == .proven ? uncoveredCondition : run.query.condition
    return try passes(document, untested) ? document : nil
  }

  func read(_ key: DocumentKey) throws -> StoredDocument {
    guard let document = try documents?.document(at: key, in: run.collection) else {
      preconditionFailure("The cursor has been closed.")
    }
    return document
  }

  func close() {
    candidates.close()
    race?.close()
    documents.take()?.close()
    if let used = evaluator.take() { (run.reader.spareEvaluator, evaluatedKey) = (used, nil) }
  }

  /// What it has found in a document while testing it need not be found again for a sort.
  func evaluator(reading document: StoredDocument) -> Evaluator {
    if evaluator == nil { evaluator = run.reader.spareEvaluator.take() ?? Evaluator() }
    guard let evaluator else { preconditionFailure("It has just been made.") }
    if evaluatedKey != document.key { evaluator.read(document) }
    evaluatedKey = document.key
    return evaluator
  }

  private func passes(_ document: StoredDocument, _ condition: Condition?) throws -> Bool {
    let evaluator = evaluator(reading: document)
    if let condition, try !evaluator.matches(condition, fallback: run.query.fallback) {
      return false
    }
    guard let after else { return true }
    position.truncate()
    _ = try evaluator.appendPosition(sortedBy: run.query.sort, to: &position)
    return after.withView { position.view.compare($0) > 0 }
  }
}
