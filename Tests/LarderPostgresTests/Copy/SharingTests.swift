import Foundation
import LarderPlatform
import LarderPostgres
import LarderSearch
import TestSupport
import Testing

@Model private struct Article {
  var id: Int
  @Attribute(.searchable) var text: String
  var made: Date = Date()
}

@Model private struct Ticket {
  var id: Int
  @Attribute(.expiry) var ends: Date
}

@Suite(.needsPostgres) struct SharingTests {
  private let cluster: Cluster

  init() throws { cluster = try Cluster() }

  @Test func everyKindOfWriteTakesItsTurnAmongMachines() async throws {
    let stores = try ["a", "b", "c"].map { try cluster.open($0) }
    try await withThrowingTaskGroup { group in
      for store in stores {
        for _ in 1...4 {
          group.addTask { for _ in 1...10 { try await store.write { try $0.increment() } } }
        }
        group.addTask {
          for _ in 1...10 {
            try await store.perform { context in
              context.upsert(
                Counter(id: 1, count: (try context.get(Counter.self, id: 1)?.count ?? 0) + 1))
            }
          }
        }
      }
      try await group.waitForAll()
    }
    try cluster.expectSame(stores[0], stores[1], stores[2])
    #expect(try stores[0].count() == 150)
  }

  @Test func aRuleHoldsAgainstWhatAnotherMachineHasJustWritten() throws {
    let (first, second) = (try cluster.open("a"), try cluster.open("b"))
    try first.write { try $0.insert(Counter(id: 1, name: "taken")) }
    expectError(.uniqueViolation) {
      try second.write { try $0.insert(Counter(id: 2, name: "taken")) }
    }
    try first.increment(3)
    try cluster.expectSame(first, second)
  }

  @Test func aWriteTakesTwoRoundTrips() throws {
    let store = try cluster.open("a")
    let (before, start) = (store.metrics.roundTrips, ContinuousClock.now)
    for _ in 1...50 { try store.increment() }
    // The follower asks twice a second, and twice as it starts.
    let idle = 4 + Int((ContinuousClock.now - start) / .milliseconds(400))
    #expect((100...100 + idle).contains(store.metrics.roundTrips - before))
  }

  @Test func anObserverAndASearchSeeAnotherMachinesWrite() async throws {
    let (first, second) = (
      try cluster.open("a", for: [Article.self]), try cluster.open("b", for: [Article.self])
    )
    var results = second.observe(Article.all).makeAsyncIterator()
    #expect(try await results.next()?.count == 0)
    try await first.write { try $0.insert(Article(id: 1, text: "a lost dog")) }
    #expect(try await results.next()?.count == 1)
    #expect(try await second.read { try $0.search(Article.all, text: "dog").count } == 1)
    let reader = try cluster.open("b", for: [Article.self]) { $0.isReadOnly = true }
    expectError(.readOnly) { try reader.deleteArticles() }
  }

  @Test func aChangePositionIsTheSameOnEveryMachine() async throws {
    let first = try cluster.open("a") { $0.keptChanges = 100 }
    let second = try cluster.open("b") { $0.keptChanges = 100 }
    let start = try await first.read { try $0.changePosition() }
    for store in [first, second, first] {
      try await store.write { tx in for id in [2, 1, 2] { try tx.increment(id) } }
    }
    var logs: [[String]] = []
    for store in [first, second] {
      logs.append(
        try await store.changes(since: start).prefix(9).reduce([]) { $0 + [$1.description] })
    }
    #expect(logs[0] == logs[1])
    let late = try cluster.open("c")
    let end = try await first.read { try $0.changePosition() }
    #expect(try await late.read { try $0.changePosition() } == end)
    await #expect(throws: StoreError.self) {
      try await late.changes(since: start).first { _ in true }
    }
    try cluster.expectSame(first, second, late)
  }

  @Test func ofMachinesThatStartTogetherOneMigrates() async throws {
    let old = try cluster.open("old")
    try old.increment()
    let (runs, opened) = (Locked(0), Locked<[DocumentStore]>([]))
    let migration = Migration("double") { store in
      runs.withLock { $0 += 1 }
      try store.transform("Counter") { $0["count"] = JSONValue(($0["count"]?.int ?? 0) * 2) }
    }
    try await onThreads(4) { [cluster] number in
      let store = try? cluster.open("new-\(number)", migrations: [migration])
      opened.withLock { $0 += store.map { [$0] } ?? [] }
    }
    #expect(runs.withLock { $0 } == 1)
    #expect(try opened.withLock { $0 }.map { try $0.count() } == [2, 2, 2, 2])
    expectError(.migrationMismatch) { try old.increment() }
    expectError(.migrationMismatch) { try old.count() as Any }
  }

  @Test func machinesThatStartOnAnEmptySchemaShareOneStore() async throws {
    try await onThreads(4) { [cluster] number in
      #expect(throws: Never.self) { try cluster.open("\(number)").increment() }
    }
    #expect(try cluster.open("last").count() == 4)
  }

  @Test func renamedDroppedAndRemadeCollectionsReachCopiesAndViews() throws {
    let (first, second) = (
      try cluster.open("a", for: []) { $0.keptChanges = 50 }, try cluster.open("b", for: [])
    )
    let long = "larder_" + String(repeating: "é", count: 100)
    let json =
      #"{"one":[{"id":1,"n":"\u0000\\u0000"}],"two":[{"id":2}],"it's \"3\"":[{"id":3}],"\#(long)":[{"id":4}]}"#
    try first.load(from: URL(filePath: cluster.directory.write(json, to: "in.json")))
    #expect(try cluster.sql("SELECT document->>'n' FROM one") == ["\u{FFFD}\\u0000"])
    #expect(try cluster.sql(#"SELECT document::text FROM "it's ""3""""#) == [#"{"id": 3}"#])
    try cluster.sql("CREATE VIEW mine AS SELECT * FROM one")
    try cluster.expectSame(first, second)
    let migration = Migration("shuffle") { store in
      try store.dropCollection("two")
      try store.renameCollection("one", to: "two")
      try store.renameCollection(long, to: "four")
    }
    let migrated = try cluster.open("a", for: [], migrations: [migration])
    try cluster.expectSame(migrated, cluster.open("b", for: [], migrations: [migration]))
    #expect(
      try cluster.sql("SELECT document->>'id' FROM two UNION ALL SELECT document->>'id' FROM four")
        == ["1", "4"])
    #expect(
      try cluster.sql("SELECT count(*)::text FROM pg_views WHERE schemaname = current_schema") == [
        "5"
      ])
  }

  @Test func aCommitOfManyPagesArrivesWhole() throws {
    let (first, second) = (try cluster.open("a"), try cluster.open("b"))
    try first.write { tx in
      for id in 1...100 {
        try tx.insert(Counter(id: id, name: "\(id)" + String(repeating: "x", count: 200_000)))
      }
    }
    try second.write { try $0.delete(Counter.where(\.id > 2)) }
    try cluster.expectSame(first, second)
  }

  @Test func aFastClockSweepsNothingThatPostgreSQLStillHas() throws {
    let fast = try cluster.open("fast", for: [Ticket.self]) {
      $0.clock = StoreClock { .now + 86_400 }
    }
    try fast.write { tx in
      try tx.insert(Ticket(id: 1, ends: .now + 3600))
      try tx.insert(Ticket(id: 2, ends: .now - 1))
    }
    try fast.sweep()
    #expect(try cluster.sql("SELECT document->>'id' FROM \"Ticket\"") == ["1"])
  }

  @Test func aCopyHasAContinuousBackupOfEveryMachinesWrites() throws {
    let (first, second) = (try cluster.open("a"), try cluster.open("b"))
    let backup = #"larder replicate a backup --once --postgres "$URL""#
    try first.increment()
    #expect(try cluster.shell(backup).status == 0)
    try second.increment()
    let result = try cluster.shell(
      backup + "; larder restore backup r; larder delete r Counter 1; larder history backup")
    #expect(result.output.contains("changes since 1"), "\(result.errors)")
  }
}

extension DocumentStore {
  fileprivate func deleteArticles() throws { try write { try $0.delete(Article.all) } }
}
