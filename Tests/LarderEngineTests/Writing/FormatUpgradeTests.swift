import LarderEngine
import TestSupport
import Testing

@Suite struct FormatUpgradeTests {
  private let store: TestStore

  init() throws {
    store = try TestStore(format: .one)
  }

  /// The text of the refusal, which must have changed nothing.
  private func refusal() throws -> String {
    let before = try store.contents()
    let error = try #require(throws: StoreError.self) { try store.engine.upgrade() }
    #expect(error.code == .unsupportedFormat)
    #expect(try store.contents() == before)
    return error.description
  }

  @Test func itChangesNoDocumentRevisionRuleOrChangePosition() throws {
    try store.changeRules { $0.keptChanges = 1000 }
    _ = try Workload(on: store, seed: 1)
    let (contents, catalog) = try (store.contents(of: [.documents, .changes]), store.catalog)
    let log = try store.engine.read { try $0.changeLog() }
    #expect(try store.engine.upgrade() == (.one, 0))
    #expect(try store.contents(of: [.documents, .changes]) == contents)
    #expect(try store.catalog == catalog.converted(to: .two))
    #expect(try store.engine.read { try $0.changeLog() } == log)
  }

  @Test func aSecondUpgradeDoesNothing() throws {
    try store.declare(CollectionRules(indexes: ["n"]))
    _ = try store.engine.upgrade()
    let before = try store.contents()
    #expect(try store.engine.upgrade() == (.two, 0))
    #expect(try store.contents() == before)
  }

  @Test func indexesGetTheNewKeysForAProgramThatHasTheStoreOpen() throws {
    try store.declare(CollectionRules(indexes: ["n"]))
    try store.put([#"{"id":1,"n":{"$numberInt":"5"}}"#, #"{"id":2,"n":5}"#])
    #expect(try store.ids("n = 5") == [2])
    _ = try store.reopened().engine.upgrade()
    #expect(try store.ids("n = 5") == [1, 2])
    #expect(try store.explain("n = 5") == "index n")
  }

  @Test func itNamesTheDocumentsThatWouldClash() throws {
    try store.declare(CollectionRules(unique: ["n"]))
    try store.put([#"{"id":1,"n":{"$numberInt":"5"}}"#, #"{"id":2,"n":5}"#, #"{"id":3,"n":6}"#])
    #expect(try refusal().contains(#""n" of c 2 is already used by c 1"#))
    try store.engine.write { try $0.delete(2) }
    #expect(try store.engine.upgrade().from == .one)
  }

  @Test func itNamesTwentyDocumentsThatWouldExpireAndCountsTheRest() throws {
    try store.declare(CollectionRules().expiring(at: "until"))
    try store.put((0..<23).map { #"{"id":\#($0),"until":"20000101T000000Z"}"# })
    #expect(try store.ids().count == 23)
    let text = try refusal()
    #expect(text.contains("c 0 would expire; c 1 would expire"))
    #expect(text.contains("c 19 would expire; and 3 more"))
  }

  @Test func itCountsNewExpiriesInTheFutureAndAcceptsThoseThatWereKnown() throws {
    try store.declare(CollectionRules().expiring(at: "until"))
    try store.put([
      #"{"id":1,"until":"20200914T000000Z"}"#, #"{"id":2,"until":"2000-01-01T00:00:00Z"}"#,
      #"{"id":3,"until":"never"}"#,
    ])
    #expect(try store.engine.upgrade().newExpiries == 1)
    #expect(try store.ids() == [1, 3])
    store.clock.advance(by: 86_400)
    #expect(try store.ids() == [3])
  }

  @Test func aRefusalThatIsCaughtStillFailsTheWrite() throws {
    try store.declare(CollectionRules(unique: ["n"]))
    try store.put([#"{"id":1,"n":{"$numberInt":"5"}}"#, #"{"id":2,"n":5}"#])
    #expect(throws: StoreError.self) {
      try store.engine.write { _ = try? FormatUpgrade(writer: $0).run() }
    }
    #expect(try store.catalog.format == .one)
  }

  @Test func aFailureAtAnyStorageCallLeavesTheStoreAsItWas() throws {
    try store.declare(CollectionRules(indexes: ["n"], unique: ["m"]))
    try store.put((0..<4).map { #"{"id":\#($0),"n":{"$numberInt":"5"},"m":\#($0)}"# })
    let before = try store.contents()
    var call = 1
    while store.storage.watch(failing: call, { _ = try? store.engine.upgrade() }).failure != nil {
      try #require(try store.contents() == before)
      call += 1
    }
    #expect(call > 20)
    #expect(try store.catalog.format == .two)
  }

  @Test func besideAnotherProcessItHasToBeForced() throws {
    let shared = try TestStore(
      WatchedStorage(MemoryStorage(isOpenElsewhere: true)), in: TemporaryDirectory())
    try shared.changeRules { $0 = $0.converted(to: .one) }
    #expect(#expect(throws: StoreError.self) { try shared.engine.upgrade() }?.code == .busy)
    #expect(try shared.reopened(forcesUpgrade: true).engine.upgrade().from == .one)
  }
}
