/// The async writes that share one commit, and how each of them is to be answered after it.
///
/// The first runs in the transaction itself, so a lone one costs nothing more. The others run in a
/// child of it, so that each can fail alone. A child for each would cost more than a small write does,
/// so they share one. A failure abandons it, and the earlier writes' recorded puts and deletes are
/// repeated in the transaction itself.
struct WriteGroup {
  typealias Work = WriteBacklog.Work

  /// What the writes that succeeded have changed.
  private(set) var changed: Region = .nothing
  private var started: [Work] = []
  private var answers: [() -> Void] = []
  private var failures: Int = 0

  var count: Int { started.count }

  /// Runs the writes that `next` gives. It throws only an error that fails them all.
  mutating func run(
    in transaction: any StorageTransaction, of engine: Engine, next: () -> Work?
  ) throws {
    guard let first = next() else { return }
    started = [first]
    changed = try engine.run({ answers = [try first.run($0)] }, in: transaction)
    while let work = next() {
      try runInChild(of: transaction, of: engine, from: work, next: next)
    }
  }

  /// Runs writes in one child, until one fails or has changed too much to keep a copy of.
  private mutating func runInChild(
    of transaction: any StorageTransaction, of engine: Engine, from first: Work, next: () -> Work?
  ) throws {
    var recording: RecordingTransaction?
    var (answer, work) = ({}, first)
    started.append(work)
    do {
      try transaction.child { child in
        let shared = RecordingTransaction(child)
        recording = shared
        var writer: DocumentWriter?
        while true {
          changed.add(try engine.run({ answer = try work.run($0) }, in: shared, reusing: &writer))
          guard shared.hasEveryChange, let following = next() else { return }
          shared.keepChanges()
          answers.append(answer)
          work = following
          started.append(work)
        }
      }
    } catch {
      // It may have seen the writes before it, so its error holds only if they commit.
      answer = { [work] in work.fail(error) }
      failures += 1
      try recording?.repeatKeptChanges(in: transaction)
    }
    answers.append(answer)
  }

  /// Fails every write. If none has started, the error goes to the one that `next` gives.
  mutating func fail(with error: any Error, orElse next: () -> Work?) {
    if started.isEmpty, let work = next() { started = [work] }
    failures = count
    answers = started.map { work in { work.fail(error) } }
  }

  func answer(countingIn tally: Tally) {
    tally.update {
      $0.writes += count - failures
      $0.failedWrites += failures
    }
    for answer in answers { answer() }
  }
}
