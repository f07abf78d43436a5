/// The async writes that wait for their turn, oldest first.
struct WriteBacklog {
  /// One write. Whoever takes it from the backlog must end it.
  struct Work: Sendable {
    /// Returns what to call once the write is on disk.
    let run: @Sendable (DocumentWriter) throws -> () -> Void
    let fail: @Sendable (any Error) -> Void
  }

  /// A write's place. Invariant: it is touched only under the lock that guards its backlog.
  final class Job: @unchecked Sendable {
    var isCancelled: Bool = false
    /// Nil before it is added, and once it has been taken.
    fileprivate var work: Work?
    fileprivate var deadline: ContinuousClock.Instant?
    /// From the gate's reporter.
    fileprivate var ticket: Int?
  }

  private(set) var count: Int = 0
  /// It may also hold some that have been taken.
  private var jobs: ArraySlice<Job> = []
  private let gate: WriteGate

  init(at gate: WriteGate) {
    self.gate = gate
  }

  /// When the oldest write times out.
  var nextDeadline: ContinuousClock.Instant? { jobs.first { $0.work != nil }?.deadline }

  mutating func add(_ job: Job, _ work: Work) {
    // Cancelled jobs must not pile up behind a writer that holds the lock for long.
    if jobs.count > 2 * count + 1024 { jobs.removeAll { $0.work == nil } }
    (job.work, job.deadline, job.ticket) = (work, gate.deadline, gate.reporter?.begin())
    jobs.append(job)
    count += 1
  }

  /// Nil unless the job is waiting.
  mutating func take(_ job: Job) -> Work? {
    guard let work = job.work.take() else { return nil }
    if let ticket = job.ticket { gate.reporter?.end(ticket) }
    count -= 1
    if count == 0 { jobs = [] }
    return work
  }

  mutating func takeOldest() -> Work? {
    while let job = jobs.popFirst() {
      if let work = take(job) { return work }
    }
    return nil
  }

  mutating func takeOverdue() -> [Work] {
    var overdue: [Work] = []
    let now = ContinuousClock.now
    while let deadline = nextDeadline, deadline <= now, let work = takeOldest() {
      overdue.append(work)
    }
    return overdue
  }
}
