import LarderEngine
import LarderJSON
import TestSupport
import Testing

/// Where the two formats differ, each with its own answer.
@Suite struct Format2Tests {
  private func record(of store: TestStore) throws -> AnyJSON {
    try store.engine.read {
      let sealed = try $0.storage.value(for: ByteView("catalog"), in: .catalog)
      return try AnyJSON(String(decoding: (sealed?.array ?? []).dropLast(8), as: UTF8.self))
    }
  }

  @Test func aNewStoreIsFormat2AndNeedsNoFeature() throws {
    let store = try TestStore()
    try store.declare(CollectionRules())
    #expect(try record(of: store)["format"] == .number(2))
    #expect(try record(of: store)["rules"]?["features"] == .array([]))
  }

  @Test func aFormat1StoreStaysSoAndGetsNoMemberThatRelease1Lacks() throws {
    let store = try TestStore(format: .one)
    try store.engine.write { try $0.prepareForChangeSets(keeping: 10) }
    var workload = try Workload(on: store, seed: 1)
    for step in Workload.Step.allCases { try workload.run(step) }
    _ = try store.engine.repair()
    let record = try record(of: store.reopened())
    #expect(record["format"] == .number(1))
    #expect(record["rules"]?["format"] == .number(1))
    #expect(record["rules"]?["features"] == nil)
    func indexMembers(of collections: AnyJSON?) -> Set<String> {
      let indexes = (collections?.elements ?? []).flatMap { $0["indexes"]?.elements ?? [] }
      return Set(indexes.flatMap(\.members.keys))
    }
    #expect(indexMembers(of: record["places"]) == ["fields", "prefix"])
    #expect(indexMembers(of: record["rules"]?["collections"]) == ["fields", "isUnique"])
  }

  @Test(arguments: StoreFormat.allCases, [[], ["n", "list", "at"]])
  func format2ReadsMongoDBsWrappers(format: StoreFormat, indexes: [String]) throws {
    let store = try TestStore(format: format)
    try store.declare(CollectionRules(indexes: indexes))
    try store.put([
      #"{"id":1,"n":{"$numberInt":"10"},"list":[{"$numberLong":"7"}],"at":{"$date":{"$numberLong":"-1000"}}}"#,
      #"{"id":2,"n":{"$numberInt":"5"},"list":[],"at":{"$date":"2020-01-01T00:00:00Z"}}"#,
    ])
    let found = try ["n < 7", "list contains 7", #"at < "1970-01-01""#].map { try store.ids($0) }
    #expect(found == (format == .two ? [[2], [1], [1]] : [[], [], []]))
    #expect(try store.ids(sort: ["n"]) == (format == .two ? [2, 1] : [1, 2]))
  }

  @Test(arguments: StoreFormat.allCases)
  func format2KeepsEveryDigitOfADecimal(format: StoreFormat) throws {
    let store = try TestStore(format: format)
    var rules = try CollectionRules(indexes: ["n"])
    rules.fields = [FieldRule(path: FieldPath(name: "n"), kind: .decimal)]
    try store.declare(rules)
    try store.put([#"{"id":1,"n":1.000000000000000002}"#, #"{"id":2,"n":1.0000000000000000010}"#])
    #expect(try store.ids("n = 1.000000000000000001") == (format == .two ? [2] : [1, 2]))
    #expect(try store.catalog["c"]?.fields == (format == .two ? rules.fields : []))
  }

  @Test(arguments: [
    #""20200913T122640Z""#, #""2020-09-13 12:26:40 UTC""#, #"{"$$date":1600000000000}"#,
    #"{"_seconds":1600000000,"_nanoseconds":0}"#, #""\/Date(1600000000000)\/""#,
  ])
  func onlyFormat2GivesARareSpellingOfADateItsKey(json: String) {
    let areAlike = StoreFormat.allCases.map { format in
      let keys = [json, #""2020-09-13T12:26:40Z""#].map { text in
        text.withView { ValueKey.make($0, as: KeyEncoding(.date(nil), format: format)) }
      }
      return keys[0] == keys[1]
    }
    #expect(areAlike == [false, true])
  }

  @Test(arguments: StoreFormat.allCases)
  func format2FindsALongUniqueValueWithoutReadingItsNeighbours(format: StoreFormat) throws {
    let store = try TestStore(format: format)
    try store.declare(CollectionRules(unique: ["url"]))
    let start = String(repeating: "u", count: 600)
    try store.put((0..<50).map { #"{"id":\#($0),"url":"\#(start)\#($0)"}"# })
    let tally = try store.storage.watch {
      try store.put([#"{"id":50,"url":"\#(start)50"}"#])
      #expect(try store.ids(#"url = "\#(start)7""#) == [7])
    }
    #expect((tally.documentReads < 5) == (format == .two))
    let error = #expect(throws: StoreError.self) {
      try store.put([#"{"id":51,"url":"\#(start)7"}"#])
    }
    #expect(error?.code == .uniqueViolation)
  }
}
