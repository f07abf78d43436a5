import LarderEngine
import LarderJSON
import TestSupport
import Testing

/// One store's change sets, applied to another.
@Suite struct ReplicationTests {
  private let source: TestStore
  private let replica: TestStore

  init() throws {
    source = try TestStore(format: .one)
    replica = try TestStore(on: .memory, clock: source.clock)
    try source.engine.write { try $0.prepareForChangeSets(keeping: 60) }
  }

  /// Returns whether that took a snapshot.
  @discardableResult
  private func follow(_ source: TestStore, with replica: TestStore) throws -> Bool {
    let header = try replica.catchUp(with: source)
    try #require(try replica.dump() == source.dump())
    try #require(try replica.engine.verify().problems == [])
    try #require(try replica.engine.verify().unchecked == [])
    // A dump leaves out documents that have expired.
    try #require(try replica.engine.verify().documentCount == source.engine.verify().documentCount)
    return header.from == nil
  }

  @Test(arguments: SeededGenerator.seeds(2))
  func aReplicaDumpsTheSameBytesAfterEveryChange(seed: UInt64) throws {
    var workload = try Workload(on: source, seed: seed)
    var random = SeededGenerator(seed: seed)
    // This one follows the replica, and less often, so that its change sets span several steps.
    let distant = try TestStore(clock: source.clock)
    try follow(source, with: replica)
    try replica.engine.write { try $0.prepareForChangeSets(keeping: 60) }
    var snapshots = 0
    for step in 0..<40 {
      if step == 20 { _ = try source.engine.upgrade() } else { try workload.runAnyStep() }
      if try follow(source, with: replica) { snapshots += 1 }
      if random.oneIn(4) { try follow(replica, with: distant) }
    }
    #expect(snapshots < 20)
    #expect(try replica.catalog.format == .two)
  }

  @Test(arguments: Workload.Step.allCases.filter { $0 != .changeRules })
  func onlyAMigrationNeedsASnapshot(step: Workload.Step) throws {
    var workload = try Workload(on: source, seed: 1)
    try workload.run(.passTime)
    #expect(try follow(source, with: replica))
    try workload.run(step)
    let isMigration = [.transform, .renameField, .renameCollection].contains(step)
    #expect(try follow(source, with: replica) == isMigration)
  }

  @Test func aReplicaHasItsSourcesFormatAndAnUpgradeNeedsNoSnapshot() throws {
    _ = try Workload(on: source, seed: 1)
    try follow(source, with: replica)
    #expect(try replica.catalog.format == .one)
    _ = try source.engine.upgrade()
    #expect(try !follow(source, with: replica))
    #expect(try replica.catalog.format == .two)
  }

  @Test func aTrimmedLogGivesASnapshotThatAlsoRemovesDocuments() throws {
    try source.declare(CollectionRules(indexes: ["n"]))
    try source.put([#"{"id":-1}"#])
    try follow(source, with: replica)
    try source.put((0..<60).map { #"{"id":\#($0),"n":1}"# })
    #expect(try !follow(source, with: replica))
    try source.engine.write { try $0.delete(-1) }
    try source.put((0..<60).map { #"{"id":\#($0),"n":2}"# })
    #expect(try follow(source, with: replica))
  }

  @Test func aChangeSetHasEachDocumentOnceAndTheCatalogOnlyIfItChanged() throws {
    try source.declare(CollectionRules())
    try follow(source, with: replica)
    for round in 0..<5 { try source.put([#"{"id":1,"round":\#(round)}"#]) }
    let bytes = try source.changeSet(since: replica.sourcePosition)
    #expect(String(decoding: bytes, as: UTF8.self).ranges(of: "round").count == 1)
    #expect(try replica.apply(bytes).catalog == nil)
    try source.declare(CollectionRules(indexes: ["round"]))
    #expect(try replica.catchUp(with: source).catalog == source.catalog)
  }

  @Test func applyingRunsNoRuleOnTheStatesInBetween() throws {
    try source.declare(CollectionRules(unique: ["n"]).linking("up", to: "c", onDelete: .cascade))
    try source.put([#"{"id":1,"n":1}"#, #"{"id":2,"n":2,"up":1}"#, #"{"id":3,"n":3}"#])
    try follow(source, with: replica)
    // In key order, 1 would take 2 with it, and 2 would clash with 3 and link to nothing.
    try source.put([#"{"id":3,"n":4}"#, #"{"id":4}"#, #"{"id":2,"n":3,"up":4}"#])
    try source.engine.write { try $0.delete(1) }
    #expect(try !follow(source, with: replica))
  }

  @Test func aNewIndexIsBuiltAfterTheDocumentsThatItWouldRefuseHaveChanged() throws {
    try source.declare(CollectionRules())
    try source.put([#"{"id":1,"a":[1],"b":[2]}"#])
    try follow(source, with: replica)
    try source.put([#"{"id":1,"a":[1],"b":2}"#])
    try source.declare(CollectionRules(indexes: ["a,b"]))
    #expect(try !follow(source, with: replica))
  }

  @Test func everySpellingOfAnIDLeadsToItsDocument() throws {
    try source.declare(CollectionRules())
    try follow(source, with: replica)
    let ids = [
      "1e1", #""7""#, #""e\u0301""#, #"{"$oid":"5f0000000000000000000001"}"#,
      #"{"$numberLong":"8"}"#, #""bcff262d-8d3e-4168-b997-ad26670c1433""#,
    ]
    try source.put(ids.map { #"{"id":\#($0)}"# })
    #expect(try !follow(source, with: replica))
  }
}
