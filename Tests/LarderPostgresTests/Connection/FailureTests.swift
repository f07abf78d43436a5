import Foundation
import LarderPlatform
import LarderPostgres
import TestSupport
import Testing

@testable import LarderPostgresEngine

@Suite(.needsPostgres) struct FailureTests {
  private let cluster: Cluster

  init() throws { cluster = try Cluster() }

  @Test(arguments: CuttingProxy.Cut.allCases)
  func aCommitWhoseConnectionIsCutSaysWhatBecameOfIt(cut: CuttingProxy.Cut) throws {
    let store = try cluster.open("a", throughProxy: true, stallTimeout: .seconds(2))
    cluster.proxy.cutNextCommit(cut)
    var runs = 0
    let outcome = Result {
      try store.write { tx in
        runs += 1
        try tx.increment()
      }
    }
    let isStored = cut == .afterCommit || cut == .commitIsLate
    if isStored { try outcome.get() } else { expectError(.unavailable, in: outcome.get) }
    #expect(runs == 1)
    #expect(try store.count() == (isStored ? 1 : nil))
    try store.increment()
    #expect(try cluster.open("b").count() == (isStored ? 2 : 1))
    #expect(store.metrics.reconnections >= 1)
  }

  @Test func aCommitThatCannotBeLookedForIsUnknownAndIsNotPerformedAgain() throws {
    let store = try cluster.open("a", throughProxy: true, stallTimeout: .milliseconds(700))
    try store.increment()
    cluster.proxy.cutNextCommit(.afterCommit, thenRefusing: true)
    var runs = 0
    expectError(.outcomeUnknown) {
      try store.perform { context -> Void in
        runs += 1
        context.update(
          Counter(id: 1, count: try #require(try context.get(Counter.self, id: 1)).count + 1))
      }
    }
    cluster.proxy.isRefusing = false
    try store.catchUp()
    #expect(try (runs, store.count()) == (1, 2))
  }

  @Test func withoutPostgreSQLReadsGoOnAndWritesAreRefused() async throws {
    let (store, other) = (try cluster.open("a", throughProxy: true), try cluster.open("b"))
    try store.increment()
    cluster.proxy.isRefusing = true
    cluster.proxy.cutAll()
    try other.increment()
    expectError(.unavailable) { try store.increment() }
    expectError(.unavailable) { try store.catchUp() }
    #expect(try cluster.open("a", throughProxy: true).count() == 1)
    expectError(.unavailable) { try cluster.open("new", throughProxy: true) }
    #expect(store.metrics.upstreamLag > .zero)
    let errors = cluster.errors.withLock { $0 }
    #expect(!errors.isEmpty && !errors.contains { $0.contains("hunter2") })
    cluster.proxy.isRefusing = false
    try await eventually { try store.count() == 2 && store.metrics.upstreamLag == .zero }
    #expect(
      try Data(contentsOf: URL(filePath: store.path + "/data.mdb")).firstRange(
        of: Data("hunter2".utf8)) == nil)
  }

  @Test func aWriteThatOutlastsTheStallTimeoutKeepsItsLock() throws {
    let (slow, other) = (
      try cluster.open("a", stallTimeout: .seconds(1)),
      try cluster.open("b", stallTimeout: .seconds(1))
    )
    let waiter = DispatchGroup()
    try slow.write { tx in
      DispatchQueue(label: "other").async(group: waiter) { try? other.increment() }
      sleep(3)
      try tx.increment()
    }
    waiter.wait()
    #expect(try other.count() == 2)
  }

  @Test func aSessionThatStallsInTheMiddleOfAnAnswerLosesTheLock() throws {
    let store = try cluster.open("a", stallTimeout: .milliseconds(500))
    let (stalled, isDone) = (Monitor(false), Monitor(false))
    let connection = try Connection(PostgresSettings(url: cluster.url, schema: cluster.schema))
    let lock = "SELECT FROM \(cluster.schema.sqlName).larder_head FOR UPDATE"
    try connection.run([Statement("BEGIN"), Statement(lock)], patience: nil)
    Thread.detachNewThread {
      let endless = Statement("SELECT generate_series(1, 100000000)")
      _ = try? connection.run([endless], patience: nil) { _ in
        stalled.update { $0 = true }
        isDone.wait(for: { $0 }, then: { _ in })
        throw CancellationError()
      }
    }
    defer { isDone.update { $0 = true } }
    stalled.wait(for: { $0 }, then: { _ in })
    try store.increment()
    #expect(try store.count() == 1)
  }

  @Test func aStalledProcessThatSharesACopyHoldsUpOnlyThatCopy() throws {
    let (blocked, other) = (try cluster.open("a", stallTimeout: .seconds(1)), try cluster.open("b"))
    let (writes, before) = (DispatchGroup(), blocked.metrics.roundTrips)
    try Engine.inItsRole(at: blocked.path, configuration: .init()).write { _ in
      DispatchQueue(label: "blocked").async(group: writes) { try? blocked.increment() }
      let holders = "SELECT count(*)::text FROM larder_head WHERE xmax::text <> '0'"
      for _ in 0..<500
      where try blocked.metrics.roundTrips == before || cluster.sql(holders) == ["0"] {
        usleep(10_000)
      }
      try other.increment()
    }
    writes.wait()
    #expect(try blocked.count() == 2)
  }

  @Test func aWriteWhoseTransactionHasBeenEndedCommitsNothing() throws {
    _ = try cluster.open("a")
    let session = Session(
      try PostgresSettings(url: cluster.url, schema: cluster.schema), counts: SessionCounts())
    _ = try session.lockHead(after: 0)
    #expect(throws: PostgresFailure.self) { try session.proceed([Statement("SELECT 1 / 0")]) }
    #expect(throws: PostgresFailure.self) { try session.confirmEarlierCommits() }
    let error = #expect(throws: PostgresFailure.self) {
      try cluster.sql("SELECT larder_commit(0, 1, 0, NULL, 0, NULL, NULL, '')")
    }
    #expect(error?.message == "another commit has come first")
  }

  @Test func aCopyThatOthersHaveFilledTakesALargerLimit() throws {
    try cluster.open("a") { $0.maximumSize = 1 << 20 }.close()
    try cluster.open("b").write {
      try $0.insert(Counter(id: 1, name: String(repeating: "x", count: 2 << 20)))
    }
    expectError(.full) { try cluster.open("a") }
    #expect(try cluster.open("a") { $0.maximumSize = 1 << 30 }.count() == 0)
  }

  @Test func aWriteThatOnlyPostgreSQLCouldCommitHasSucceeded() throws {
    let result = try cluster.shell(#"soak full-copy copy "$SCHEMA""#)
    #expect(
      result.lines == ["The write was stored, and reads threw until there was room."],
      "\(result.errors)")
  }

  @Test func aCopyThatIsBehindTheKeptLogIsFetchedAgainInPlace() throws {
    let (behind, other) = (
      try cluster.open("a", throughProxy: true) { $0.keptChanges = 100 }, try cluster.open("b")
    )
    let position = try behind.read { try $0.changePosition() }
    try cluster.sql("UPDATE larder_head SET kept_commits = 3")
    cluster.proxy.isRefusing = true
    cluster.proxy.cutAll()
    for id in 1...10 { try other.increment(id) }
    #expect(try cluster.sql("SELECT count(*)::text FROM larder_log") == ["3"])
    cluster.proxy.isRefusing = false
    try behind.increment(10)
    #expect(try behind.count(of: 10) == 2)
    expectError(.changesLost) {
      try behind.engine.read { try $0.changes(after: position, limit: 1) }
    }
    try cluster.expectSame(behind, other)
  }

  @Test(arguments: [0, 1, 3])
  func aCopyWhoseCommitAFailoverHasLostIsFetchedAgain(laterCommits: Int) throws {
    let store = try cluster.open("a", throughProxy: true)
    try store.increment()
    let tables = ["larder_head", "larder_documents", "larder_log"]
    for table in tables { try cluster.sql("CREATE TABLE old_\(table) AS TABLE \(table)") }
    try store.increment(2)
    cluster.proxy.isRefusing = true
    cluster.proxy.cutAll()
    for table in tables {
      try cluster.sql("DELETE FROM \(table)", "INSERT INTO \(table) TABLE old_\(table)")
    }
    let other = try cluster.open("b")
    for _ in 0..<laterCommits { try other.increment(3) }
    let promotion = try cluster.shell(#"larder promote a --postgres "$URL""#)
    #expect(promotion.status == 1 && promotion.errors.contains("has lost"), "\(promotion.errors)")
    cluster.proxy.isRefusing = false
    try cluster.expectSame(store, other)
    #expect(cluster.errors.withLock { $0 }.contains { $0.contains("has been fetched again") })
    #expect(try store.count(of: 2) == nil)
  }

  @Test func aDeletedCopyStoresNothingAndIsFetchedByTheNextOpen() throws {
    let store = try cluster.open("a")
    try store.increment()
    try FileManager.default.removeItem(atPath: store.path)
    expectError(.replaced) { try store.increment() }
    #expect(try cluster.open("a").count() == 1)
  }

  @Test func aRowThatSomethingElseHasChangedIsNotFetched() throws {
    try cluster.open("a").increment()
    try cluster.sql("UPDATE larder_documents SET json = '{\"id\":1'")
    expectError(.damaged, mentioning: "other than Larder") { try cluster.open("b") }
    try cluster.sql("DELETE FROM larder_documents")
    expectError(.damaged, mentioning: "other than Larder") { try cluster.open("b") }
  }

  @Test func aCopyIsNeverWipedByTheWrongSchema() throws {
    try cluster.open("a").increment()
    let other = try Cluster()
    try FileManager.default.copyItem(
      atPath: cluster.directory.path("a"), toPath: other.directory.path("a"))
    expectError(.notFound, mentioning: "there is no store in") { try other.open("a") }
    try other.open("b").increment(2)
    expectError(.misuse, mentioning: "a copy of another store") { try other.open("a") }
    let alone = try DocumentStore(path: other.directory.path("a"), for: Counter.self)
    #expect(try alone.count() == 1)
    expectError(.readOnly, mentioning: "is a copy") { try alone.increment() }
  }

  @Test func aSchemaThatIsNewerOrSomeoneElsesIsRefused() throws {
    try cluster.sql("CREATE SCHEMA \(cluster.schema.sqlName)", "CREATE TABLE theirs ()")
    expectError(.alreadyExists, mentioning: "not Larder's") { try cluster.open("a") }
    try cluster.sql("DROP TABLE theirs")
    let store = try cluster.open("a")
    try cluster.sql("UPDATE larder_head SET version = 2")
    expectError(.unsupportedFormat, mentioning: "version 2") { try store.increment() }
    expectError(.unsupportedFormat, mentioning: "version 2") { try cluster.open("b") }
  }
}
