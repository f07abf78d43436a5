import LarderEngine
import LarderJSON
import TestSupport
import Testing

/// Three hundred documents `{id, color, size}`, with a `BucketIndex` on the color.
@Suite struct IndexKindTests {
  private let store: TestStore

  init() throws {
    store = try TestStore(kinds: [BucketIndex.self])
    try store.declare(CollectionRules(indexes: ["size"]))
    try store.put((0..<300).map { #"{"id":\#($0),"color":\#($0 % 100),"size":\#($0 / 100)}"# })
    try add(BucketIndex.rule(on: "color"))
  }

  private func add(_ index: IndexRule) throws {
    try store.changeRules { $0["c"]?.indexes.append(index) }
  }

  private var entryCounts: [Int] {
    get throws { try store.engine.statistics().collections[0].indexes.map(\.entries) }
  }

  @Test func itIsBuiltFromTheDocumentsAndDescribed() throws {
    #expect(try entryCounts == [300, 300])
    #expect(try store.engine.statistics().collections[0].indexes.map(\.kind) == [nil, "bucket"])
    #expect(try store.engine.verify().unchecked == [])
  }

  @Test func thePlannerUsesItsPlanAndChecksItsCandidates() throws {
    #expect(try store.explain("color = 7") == "buckets color")
    var ids: [Int] = []
    let tally = try store.storage.watch { ids = try store.ids("color = 7") }
    #expect(ids == [7, 107, 207])
    #expect(tally.documentReads < 30)
    #expect(try store.ask("color = 7") { try $0.count($1, in: $2) } == 3)
  }

  @Test func itCanDeclineTheValuesOfAQuery() throws {
    #expect(try store.explain("color > 98") == "scan")
    #expect(try store.ids("color > 98") == [99, 199, 299])
  }

  @Test func itsCursorComposesWithOthers() throws {
    let steps = try store.ask("color = 7 and size = 1") { try $0.analyze($1, in: $2) }
    #expect(steps.first?.name == "intersection of index size and buckets color")
    #expect(try store.ids("color = 7 and size = 1") == [107])
    #expect(try store.explain("color = 7 or size = 9") == "buckets color and index size")
    #expect(try store.ids("color = 7", sort: ["-size"], limit: 2) == [207, 107])
  }

  @Test func whatItHoldsBackIsFlushedBeforeAQueryInTheSameWrite() throws {
    var ids: [DocumentID] = []
    try store.engine.write { writer in
      try writer.put(#"{"id":1000,"color":7}"#)
      try writer.put(#"{"id":107,"color":8}"#)
      try writer.delete(7)
      let collection = try writer.collection(named: "c")
      ids = try writer.ids(
        matching: DocumentQuery("color = 7", in: collection, of: writer), in: collection)
      try writer.put(#"{"id":1001,"color":7}"#)
    }
    #expect(ids == [.integer(207), .integer(1000)])
    #expect(try store.ids("color = 7") == [207, 1000, 1001])
  }

  @Test func itsRefusalChangesNothingAndTheWriteGoesOn() throws {
    try store.engine.write { writer in
      #expect(throws: StoreError.self) { try writer.put(#"{"id":7,"color":{},"size":9}"#) }
      try writer.put(#"{"id":8,"color":7}"#)
    }
    #expect(try store.ids("color = 7") == [7, 8, 107, 207])
    #expect(try store.ids("size = 9") == [])
  }

  @Test func aFieldCanHaveAnOrderedIndexAndOthersWithOtherOptions() throws {
    try add(BucketIndex.rule(on: "color", buckets: 3))
    _ = try store.engine.makeIndex(
      IndexRule(fields: FieldPath.list("color"), isUnique: false), of: "c")
    try store.put([#"{"id":1000,"color":99}"#])
    #expect(try entryCounts == [301, 301, 301, 301])
    #expect(try store.explain("color > 98") == "index color")

    #expect(
      try store.engine.dropIndex(
        IndexRule(fields: FieldPath.list("color"), isUnique: false), of: "c") == .dropped)
    #expect(try entryCounts == [301, 301, 301])
    #expect(try store.explain("color = 99") == "buckets color")
    #expect(try store.ids("color = 99") == [99, 199, 299, 1000])
  }

  @Test func itFollowsARenamedField() throws {
    try store.engine.write {
      try MigrationSteps.run(named: "hue", with: $0) {
        try $0.renameField(FieldPath(name: "color"), to: FieldPath(name: "hue"), in: "c")
      }
    }
    #expect(try store.explain("hue = 7") == "buckets hue")
    #expect(try store.ids("hue = 7") == [7, 107, 207])
  }

  @Test func theCheckerAsksItAndRepairRebuildsIt() throws {
    let last = try #require(try store.contents(of: [.entries]).dropLast().last)
    try store.storage.write { writer in try last.withView { try writer.delete($0, in: .entries) } }
    let problems = try store.engine.verify().problems
    #expect(problems.map { $0.hasSuffix("is in no bucket") } == [true])
    #expect(try store.engine.repair() == .rebuilt(nullified: 0))
  }

  @Test func itCannotBeUnique() throws {
    var rule = BucketIndex.rule(on: "id")
    rule.isUnique = true
    #expect(#expect(throws: StoreError.self) { try add(rule) }?.code == .invalidSchema)
  }
}
