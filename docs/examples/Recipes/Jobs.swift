import Foundation
import Larder

@Model struct Job {
  var payload: String
  var dueAt: Date
  var attempts = 0

  static let schema: Schema<Job> = [.index(\.dueAt).where(\.attempts < 5)]
}

func claimJob(in store: DocumentStore, at now: Date = Date()) throws -> Job? {
  try store.write { tx in
    let due = Job.where(\.attempts < 5 && \.dueAt <= now).sorted(by: \.dueAt)
    guard let id = try tx.first(due.select(\.id)) else { return nil }
    return try tx.update(Job.self, id: id) { job in
      job.dueAt = now + 60
      job.attempts += 1
    }
  }
}

func finish(_ job: Job, in store: DocumentStore) throws -> Bool {
  try store.write { tx in
    try tx.delete(Job.where(\.id == job.id && \.attempts == job.attempts)) == 1
  }
}

func jobQueue() throws {
  let store = try DocumentStore.temporary(for: Job.self)
  let start = Date()
  try store.write { tx in
    try tx.insert(Job(payload: "second", dueAt: start - 1))
    try tx.insert(Job(payload: "first", dueAt: start - 2))
  }
  let claims = try (0..<3).compactMap { _ in try claimJob(in: store, at: start) }
  check(claims.map(\.payload), #"["first", "second"]"#)
  check(try finish(claims[0], in: store), "true")

  // The second job's worker has stalled, so the job comes round again until it has had five attempts.
  let retries = try (1...9).compactMap { try claimJob(in: store, at: start + Double($0) * 61) }
  check(retries.map(\.attempts), "[2, 3, 4, 5]")
  check(try finish(claims[1], in: store), "false")
  check(try store.read { try $0.count(Job.where(\.attempts >= 5)) }, "1")
  let due = Job.where(\.attempts < 5 && \.dueAt <= start).sorted(by: \.dueAt)
  check(try store.read { try $0.explain(due) }.hasPrefix("index dueAt"), "true")
}
