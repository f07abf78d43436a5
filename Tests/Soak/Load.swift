import Foundation
import Larder
import TestSupport

private struct Sample {
  let memory: Int
  let descriptors: Int
  let fileSize: Int

  init(of process: pid_t, store: String) throws {
    let status = String(
      decoding: try FileHandle(forReadingFrom: URL(filePath: "/proc/\(process)/status")).readToEnd()
        ?? Data(), as: UTF8.self)
    memory = (status.firstMatch(of: /RssAnon:\s*(\d+)/).flatMap { Int($0.1) } ?? 0) * 1024
    descriptors = try FileManager.default.contentsOfDirectory(atPath: "/proc/\(process)/fd").count
    fileSize = try Engine(path: store).fileSize()
  }
}

/// Runs four busy processes on one store. The first is watched for growth, and the others are killed
/// and restarted at random.
func soakLoad(seconds: Int, seed: UInt64) throws {
  let directory = try TemporaryDirectory()
  let path = directory.path("store")
  try Ledger.create(at: path)
  var random = SeededGenerator(seed: seed)
  var children = try (0..<4).map { try Child("serve", "\($0)", path, in: directory) }
  var (samples, acknowledged, kills) = ([Sample](), [String: Int](), 0)
  func end(_ child: Child) throws {
    try child.kill()
    for words in child.lines.map({ $0.split(separator: " ") }) {
      // A transfer that was lost would be made again, under the same number.
      let (clerk, number) = (String(words[0]), Int(words[1]) ?? 0)
      try require(number > acknowledged[clerk] ?? 0, "\(clerk) made transfer \(number) twice")
      acknowledged[clerk] = number
    }
  }
  let deadline = ContinuousClock.now + .seconds(seconds)
  for child in children { try child.waitForFirstLine() }
  repeat {
    usleep(UInt32(random.int(100_000...900_000)))
    try children[0].requireRunning()
    samples.append(try Sample(of: children[0].id, store: path))
    let victim = random.int(1...3)
    try end(children[victim])
    kills += 1
    children[victim] = try Child("serve", "\(victim)", path, in: directory)
  } while ContinuousClock.now < deadline
  for child in children { try end(child) }
  try Ledger.check(at: path, has: acknowledged.map { "\($0) \($1)" })
  say(
    "load: \(seconds) s, \(kills) kills, \(acknowledged.values.reduce(0, +)) transfers; every snapshot balanced"
  )

  // A short run is all warm-up.
  guard seconds >= 120 else { return }
  let measures: [(String, KeyPath<Sample, Int>)] = [
    ("memory", \.memory), ("descriptors", \.descriptors), ("file size", \.fileSize),
  ]
  for (name, measure) in measures {
    let (half, whole) = (
      samples.prefix(samples.count / 2).map { $0[keyPath: measure] }.max() ?? 0,
      samples.map { $0[keyPath: measure] }.max() ?? 0
    )
    say("load: the peak of \(name) was \(half) at half time and \(whole) at the end")
    try require(whole * 4 <= half * 5, "\(name) grew by more than a quarter in the second half")
  }
}

/// Eight writers of three kinds, three readers, a follower, an observer and a sweep, until it is killed.
func serveUntilKilled(number: Int, at path: String) async throws {
  let store = try Ledger.open(path)
  func onThread(_ body: @escaping @Sendable () throws -> Void) {
    Thread.detachNewThread {
      do {
        while true { try body() }
      } catch { fail(error) }
    }
  }
  onThread {
    say("clerk\(number * 8) \(try store.write { try Ledger.transfer(by: number * 8, in: $0) })")
  }
  for _ in 0..<3 {
    onThread {
      try store.read { _ = try Ledger.checkBooks($0) }
      usleep(20_000)
    }
  }
  await withThrowingTaskGroup { group in
    for clerk in number * 8 + 1..<number * 8 + 8 {
      group.addTask {
        while true {
          let transfer =
            try await clerk % 8 == 1
            ? store.perform(attempts: .max) { try Ledger.transfer(by: clerk, in: $0) }
            : store.write { tx in
              try tx.insert(Ticket(ends: .now + 0.2))
              return try Ledger.transfer(by: clerk, in: tx)
            }
          say("clerk\(clerk) \(transfer)")
        }
      }
    }
    group.addTask {
      while true {
        var last = try await store.read { try $0.changePosition() }
        do {
          for try await change in store.changes(since: last) {
            try require(change.position > last, "the change log went backwards")
            last = change.position
          }
        } catch StoreError.Code.changesLost {}
      }
    }
    group.addTask {
      for try await accounts in store.observe(Account.all) {
        try require(accounts.map(\.balance).reduce(0, +) == 0, "an observer saw half a transfer")
      }
    }
    // The others never end, so the group would never report a failure by itself.
    if case .failure(let error) = await group.nextResult() { fail(error) }
  }
}
