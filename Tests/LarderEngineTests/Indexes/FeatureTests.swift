import LarderEngine
import LarderJSON
import TestSupport
import Testing

/// One store, as a program with `BucketIndex` and a program without it see it.
@Suite struct FeatureTests {
  private let having: TestStore
  private let lacking: TestStore

  init() throws {
    having = try Self.makeStore(format: .newest)
    try having.changeRules { $0["c"]?.indexes = [BucketIndex.rule(on: "color")] }
    lacking = try having.reopened()
  }

  private static func makeStore(format: StoreFormat) throws -> TestStore {
    let store = try TestStore(format: format, kinds: [BucketIndex.self])
    try store.declare(CollectionRules("owners", indexes: ["name"]))
    try store.declare(CollectionRules().linking("owner", to: "owners", onDelete: .cascade))
    try store.put([#"{"id":1}"#], into: "owners")
    try store.put((0..<20).map { #"{"id":\#($0),"color":\#($0 % 10),"owner":1}"# })
    return store
  }

  @Test func theCatalogListsAFeatureForAsLongAsAnIndexNeedsIt() throws {
    #expect(try having.engine.statistics().features == ["buckets"])
    try lacking.changeRules { $0["c"]?.indexes = [] }
    #expect(try having.engine.statistics().features == [])
    try lacking.put([#"{"id":100}"#])
  }

  @Test func aProgramWithoutItReadsTheWholeStore() throws {
    #expect(try lacking.dump() == having.dump())
    #expect(try lacking.explain("color = 7") == "scan")
    #expect(try lacking.ids("color = 7") == [7, 17])
    #expect(
      try lacking.engine.verify().unchecked == [
        "bucket index color of c is of a kind that this program lacks"
      ])
  }

  @Test func aProgramWithoutItIsRefusedAWriteByName() throws {
    let before = try having.contents()
    let writes: [(DocumentWriter) throws -> Void] = [
      { try $0.put(#"{"id":100}"#) }, { try $0.delete(7) }, { try $0.delete(1, from: "owners") },
    ]
    for write in writes {
      let error = try #require(throws: StoreError.self) { try lacking.engine.write(write) }
      #expect(error.code == .unsupportedFormat)
      #expect(error.description.contains(#"the feature "buckets""#))
      #expect(error.description.contains("LarderBuckets"))
    }
    #expect(try having.contents() == before)
  }

  @Test func aProgramWithoutItCanChangeOtherCollectionsAndRules() throws {
    try lacking.put([#"{"id":2}"#], into: "owners")
    _ = try lacking.engine.makeIndex(
      IndexRule(fields: FieldPath.list("size"), isUnique: false), of: "c")
    #expect(try having.engine.statistics().features == ["buckets"])
    #expect(try having.explain("color = 7") == "buckets color")
  }

  @Test func aProgramWithoutItNeedsACatalogThatDescribesItToAddSuchAnIndex() throws {
    let other = try TestStore()
    let error = #expect(throws: StoreError.self) {
      try other.changeRules { $0.collections = try having.catalog.collections }
    }
    #expect(error?.description == #"there is no kind of index called "bucket""#)
    try other.changeRules { $0 = try having.catalog }
    #expect(try other.engine.verify().unchecked == ["bucket index color of c is stale"])
  }

  @Test func aChangeSetThatIsAppliedWithoutItLeavesTheIndexStaleUntilItIsRebuilt() throws {
    try having.engine.write { try $0.prepareForChangeSets(keeping: 100) }
    let replica = try TestStore(kinds: [BucketIndex.self])
    try replica.catchUp(with: having)
    #expect(try replica.explain("color = 7") == "buckets color")

    try having.put([#"{"id":2}"#], into: "owners")
    try replica.reopened().catchUp(with: having)
    #expect(try replica.explain("color = 7") == "buckets color")

    try having.put([#"{"id":100,"color":7}"#])
    try replica.reopened().catchUp(with: having)
    #expect(try replica.engine.verify().unchecked == ["buckets color of c is stale"])
    #expect(try replica.explain("color = 7") == "scan")
    #expect(try replica.ids("color = 7") == [7, 17, 100])
    #expect(try replica.dump() == having.dump())

    try replica.changeRules { _ in }
    #expect(try replica.engine.verify().unchecked == [])
    #expect(try replica.explain("color = 7") == "buckets color")
    #expect(try replica.ids("color = 7") == [7, 17, 100])
  }

  @Test func theNextChangeSetThatIsAppliedWithItRebuildsTheIndex() throws {
    try having.engine.write { try $0.prepareForChangeSets(keeping: 100) }
    let replica = try TestStore()
    try replica.catchUp(with: having)
    #expect(try replica.engine.statistics().collections[1].indexes.map(\.isStale) == [true, nil])

    try having.put([#"{"id":100,"color":7}"#])
    let able = try replica.reopened(kinds: [BucketIndex.self])
    try able.catchUp(with: having)
    #expect(try able.explain("color = 7") == "buckets color")
    #expect(try able.ids("color = 7") == [7, 17, 100])
  }

  @Test func addingItUpgradesAFormat1Store() throws {
    let old = try Self.makeStore(format: .one)
    let documents = try old.contents(of: [.documents])
    try old.changeRules { $0["c"]?.indexes = [BucketIndex.rule(on: "color")] }
    #expect(try old.catalog == having.catalog)
    #expect(try old.contents(of: [.documents]) == documents)
    #expect(try old.explain("color = 7") == "buckets color")
  }

  @Test func addingItBesideAnotherProcessHasToBeForced() throws {
    let shared = try TestStore(
      WatchedStorage(MemoryStorage(isOpenElsewhere: true)), in: TemporaryDirectory(),
      kinds: [BucketIndex.self])
    try shared.declare(CollectionRules())
    func add(to catalog: inout Catalog) { catalog["c"]?.indexes = [BucketIndex.rule(on: "color")] }
    #expect(#expect(throws: StoreError.self) { try shared.changeRules(add) }?.code == .busy)
    try shared.reopened(kinds: [BucketIndex.self], forcesUpgrade: true).changeRules(add)
    #expect(try shared.explain("color = 7") == "buckets color")
  }

  @Test func aFeatureFromALaterReleaseSaysWhatItIsNeededFor() throws {
    let readable = try Self.openStore(withFeatureNeededFor: "writing")
    let refusals = [
      #expect(throws: StoreError.self) { try readable.write { _ in } },
      #expect(throws: StoreError.self) { try Self.openStore(withFeatureNeededFor: "reading") },
      #expect(throws: StoreError.self) { try Self.openStore(withFeatureNeededFor: "unheard of") },
    ]
    for refusal in refusals { #expect(refusal?.description.contains(#"feature "later""#) == true) }
  }

  /// This release would not write such a catalog, so the stored one is edited.
  private static func openStore(withFeatureNeededFor need: String) throws -> Engine {
    let storage = MemoryStorage()
    try Engine(storage, path: "memory").write { try $0.changeRules { _ in } }
    try storage.write { writer in
      let key = ByteView("catalog")
      let sealed = try #require(try writer.value(for: key, in: .catalog))
      let feature = #"{"name":"later","product":"Later","indexKinds":[],"neededFor":"\#(need)"}"#
      let json = sealed.slice(0, sealed.count - 8).string
        .replacing(#""features":[]"#, with: #""features":[\#(feature)]"#)
      let hash = json.withView { XXHash64.hash($0, seed: XXHash64.hash(key)) }
      _ = try (json.utf8 + withUnsafeBytes(of: hash.littleEndian, Array.init)).withView {
        try writer.put($0, for: key, in: .catalog, overwriting: true)
      }
    }
    return try Engine(storage, path: "memory")
  }
}
