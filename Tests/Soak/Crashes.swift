import Foundation
import Larder
import TestSupport

/// Kills workers at random moments, and checks the store after each.
func soakCrashes(count: Int, seed: UInt64) throws {
  var random = SeededGenerator(seed: seed)
  var directory = try TemporaryDirectory()
  var acknowledgements = 0
  for round in 0..<count {
    // A fresh store now and then keeps the list of migrations short.
    if round % 100 == 0 {
      directory = try TemporaryDirectory()
      try Ledger.create(at: directory.path("store"))
    }
    let (work, path) = (Work.allCases[round % Work.allCases.count], directory.path("store"))
    let start = ContinuousClock.now
    let child = try Child("work", work.rawValue, path, in: directory)
    // Most kills come within two steps of the first; the others, while it starts and opens the store.
    let waits = !random.oneIn(8)
    if waits { try child.waitForFirstLine() }
    let span = waits ? Int((ContinuousClock.now - start) / .microseconds(1)) : 40_000
    usleep(UInt32(random.int(0...span)))
    try child.kill()
    let lines = child.lines
    acknowledgements += lines.count
    do {
      try Ledger.check(at: path, has: lines)
      let backups = try directory.names.filter { $0.hasPrefix("backup-") }
      try require(
        lines.filter { $0.hasPrefix("backup-") }.allSatisfy(backups.contains), "a backup is lost")
      for backup in backups {
        try Ledger.check(at: directory.path(backup), has: lines.prefix { $0 != backup })
        try FileManager.default.removeItem(atPath: directory.path(backup))
      }
    } catch {
      throw Violation(description: "after kill \(round) of seed \(seed), during \(work): \(error)")
    }
  }
  say(
    "crashes: \(count) kills across \(Work.allCases.count) kinds of work; all \(acknowledgements) acknowledged steps were kept"
  )
}

func workUntilKilled(_ work: Work, at path: String) async throws -> Never {
  let store = work.sharesOpenStore ? try Ledger.open(path) : nil
  while true { try await work.step(at: path, in: store, say) }
}

/// Opens a store with a slow migration, for tests that start several of these together.
func migrateSlowly(at path: String) throws {
  let slow = Migration("count") { store in
    say("migrating")
    usleep(200_000)
    try store.transform("Counter") { $0["runs"] = JSONValue(($0["runs"]?.int ?? 0) + 1) }
  }
  _ = try DocumentStore(path: path, for: [], migrations: [slow])
}
