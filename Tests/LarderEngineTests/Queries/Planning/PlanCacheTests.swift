import LarderEngine
import Testing

@Suite struct PlanCacheTests {
  private let store: TestStore

  init() throws {
    store = try TestStore()
    try store.declare(CollectionRules(indexes: ["group", "x"]))
    try store.put((0..<50).map { #"{"id":\#($0),"group":\#($0 / 10),"x":\#($0 % 10),"plain":1}"# })
  }

  private var plansMade: Int {
    get throws { try store.engine.read(\.plansMade) }
  }

  @Test func aShapeIsPlannedOnceWhateverItsValuesAndTheSnapshot() throws {
    for group in 0..<5 {
      #expect(try store.ids("group = \(group) and x < 2") == [group * 10, group * 10 + 1])
      try store.put([#"{"id":\#(100 + group)}"#])
    }
    #expect(try store.ids("group > 3 and x in [1, 5]") == [41, 45])
    #expect(try plansMade == 1)
  }

  @Test func aShapeWithTheIDAndAFieldThatHasNoIndexIsPlannedOnceToo() throws {
    for id in 0..<5 { #expect(try store.ids("id = \(id) and plain > 0", sort: ["other"]) == [id]) }
    #expect(try plansMade == 1)
  }

  @Test func anotherSortIsAnotherShape() throws {
    for _ in 0..<2 {
      #expect(try store.ids("group = 1", sort: ["x"], limit: 1) == [10])
      #expect(try store.ids("group = 1", sort: ["-x"], limit: 1) == [19])
    }
    #expect(try plansMade == 2)
  }

  @Test func aNewCatalogGetsNewPlans() throws {
    #expect(try store.explain("group = 1") == "index group")
    _ = try store.engine.dropIndex(
      IndexRule(fields: FieldPath.list("group"), isUnique: false), of: "c")
    #expect(try store.explain("group = 1") == "scan")
    #expect(try plansMade == 2)
  }

  @Test func writesShareTheirPlans() throws {
    let counts = try (0..<3).map { group in
      try store.engine.writing { writer in
        let collection = try writer.collection(named: "c")
        _ = try writer.count(
          DocumentQuery("group = \(group)", in: collection, of: writer), in: collection)
        return writer.plansMade
      }
    }
    #expect(counts == [1, 1, 1])
  }

  @Test func aQueryCanRunInsideAnotherOfItsShape() throws {
    var counts: [Int] = []
    try store.ask("x = 0") { reader, outer, collection in
      try reader.forEach(outer, in: collection) { _ in
        let inner = try DocumentQuery("x < \(counts.count)", in: collection, of: reader)
        counts.append(try reader.ids(matching: inner, in: collection).count)
        return true
      }
    }
    #expect(counts == [0, 5, 10, 15, 20])
    #expect(try plansMade == 1)
  }
}
