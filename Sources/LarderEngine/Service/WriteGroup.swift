/// The async writes that share one commit, and how each of them is to be answered after it.
struct WriteGroup {
  typealias Work = WriteBacklog.Work

  /// What the writes that succeeded have changed.
  private(set) var changed: Region = .nothing
  private var started: [Work] = []
  private var answers: [() -> Void] = []
  private var failures: Int = 0

  var count: Int { started.count }

  /// Throws only for the first write, which has no child transaction to fail in.
  mutating func run(_ work: Work, in transaction: any StorageTransaction, of engine: Engine) throws
  {
    var (answer, region) = ({}, Region.nothing)
    func run(in transaction: any StorageTransaction) throws {
      region = try engine.run({ answer = try work.run($0) }, in: transaction)
    }
    started.append(work)
    do {
      if count == 1 { try run(in: transaction) } else { try transaction.child(run) }
      changed.add(region)
    } catch  where count > 1 {
      // It may have seen the writes before it, so its error holds only if they commit.
      answer = { work.fail(error) }
      failures += 1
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
