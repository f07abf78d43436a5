import LarderEngine
import TestSupport
import Testing

/// What queries cost, counted in reads of the storage.
///
/// There are 3,000 documents. `rank` falls as the id rises, `x` and `y` each pick one in 30 or 31,
/// `group` picks ten neighbours, `half` picks 1,500 neighbours, and `plain` has no index.
@Suite struct PlannerTests {
  /// Made once, since no test changes it.
  private static let shared: Result<MemoryStorage, any Error> = Result {
    let storage = MemoryStorage()
    let store = try TestStore(WatchedStorage(storage), in: TemporaryDirectory())
    try store.declare(CollectionRules(indexes: ["rank", "x", "y", "group", "half", "level,time"]))
    try store.put(
      (0..<3000).map {
        #"{"id":\#($0),"rank":\#(-$0),"x":\#($0 % 30),"y":\#($0 % 31),"group":\#($0 / 10),"#
          + #""half":\#($0 / 1500),"level":\#($0 % 3),"time":\#($0 / 3),"plain":\#($0 * 7 % 3000)}"#
      })
    return storage
  }

  private let store: TestStore
  /// A query tries the neighbour of the last document first, until that has failed this often.
  private let wrongGuesses: Int = 2

  init() throws {
    store = try TestStore(
      WatchedStorage(Self.shared.get()), in: TemporaryDirectory(), isReadOnly: true)
  }

  private func run(_ filter: String = "", sort: [String] = [], limit: Int? = nil) throws -> (
    ids: [Int], documents: Int, entries: Int
  ) {
    var ids: [Int] = []
    let tally = try store.storage.watch { ids = try store.ids(filter, sort: sort, limit: limit) }
    return (ids, tally.documentReads, tally.entryReads)
  }

  private func analyze(_ filter: String = "", sort: [String] = [], limit: Int? = nil) throws
    -> [String]
  {
    try store.ask(filter, sort: sort, limit: limit) { try $0.analyze($1, in: $2) }
      .map(\.description)
  }

  @Test func anIntersectionReadsOnlyTheDocumentsThatMatch() throws {
    let found = try run("x = 1 and y = 1")
    #expect(found.ids == [1, 931, 1861, 2791])
    #expect(found.documents <= 4 + wrongGuesses)
    #expect(found.entries <= 210)
  }

  @Test func anIntersectionSeeksPastTheEntriesOfItsWiderPart() throws {
    let found = try run("half = 1 and group = 290")
    #expect(found.ids == Array(2900..<2910))
    #expect(found.entries <= 25)
    #expect(try store.explain("half = 1 and group = 290") == "index group")
  }

  @Test func aUnionReadsEachMatchOnce() throws {
    let found = try run("group = 0 or rank > -12")
    #expect(found.ids == Array(0..<12))
    #expect(found.documents <= 12 + wrongGuesses)
  }

  @Test(
    arguments: [
      ("", []), ("half = 1", []), ("half = 1 and x = 3", []), ("half = 1 or x = 3", []),
      ("", ["rank"]), ("rank < -100", ["-rank"]), ("", ["-id"]), ("level = 1", ["-time"]),
    ] as [(String, [String])])
  func aLimitStopsTheReading(filter: String, sort: [String]) throws {
    let found = try run(filter, sort: sort, limit: 3)
    #expect(found.ids == Array(try store.ids(filter, sort: sort).prefix(3)))
    #expect(found.documents <= 5 + wrongGuesses)
    #expect(found.entries <= 15)
  }

  @Test(arguments: [
    (["level", "time"], [0, 3, 6]), (["level", "-time"], [2997, 2994, 2991]),
    (["-level", "time"], [2, 5, 8]), (["-level", "-time"], [2999, 2996, 2993]),
  ])
  func everyMixOfDirectionsUsesTheIndex(sort: [String], expected: [Int]) throws {
    #expect(try store.explain(sort: sort) == "index level,time")
    let found = try run(sort: sort, limit: 3)
    #expect(found.ids == expected)
    #expect(found.documents <= 3 + wrongGuesses)
    #expect(found.entries <= 12)
  }

  /// In the order of `rank` these groups come last, so reading in order would take 2,905 documents.
  @Test func readingInOrderGivesWayToANarrowIndex() throws {
    let found = try run("group < 10", sort: ["rank"], limit: 5)
    #expect(found.ids == [99, 98, 97, 96, 95])
    #expect(found.documents <= 2 * 100)
    #expect(found.entries <= 3 * 100)
    #expect(try analyze("group < 10", sort: ["rank"], limit: 5).contains("gave way to index group"))
  }

  /// The narrow index would take 1,500 documents.
  @Test func readingInOrderGoesOnWhileItFindsMatches() throws {
    let found = try run("half = 1", sort: ["rank"], limit: 5)
    #expect(found.ids == [2999, 2998, 2997, 2996, 2995])
    #expect(found.documents <= 5 + wrongGuesses)
    #expect(found.entries <= 60)
  }

  @Test(arguments: [1, 10, 60, 150, 240, 290], [1, 20])
  func aQueryCostsLittleMoreThanItsBetterPlan(groups: Int, limit: Int) throws {
    let found = try run("group < \(groups)", sort: ["rank"], limit: limit)
    let matches = groups * 10
    #expect(found.ids == Array((0..<matches).reversed().prefix(limit)))
    // Either plan reads an entry and a document for each candidate.
    let better = 2 * min(matches, 3000 - matches + limit)
    #expect(found.documents + found.entries <= 3 * better + 50)
  }

  @Test func resultsThatCameBeforeGivingWayDoNotComeAgain() throws {
    let filter = "group < 10 or group = 299"
    #expect(
      try store.ids(filter, sort: ["rank"], limit: 12) == (2990..<3000).reversed() + [99, 98])
    #expect(try analyze(filter, sort: ["rank"], limit: 12).contains("gave way to index group"))
  }

  @Test func theNarrowerOfTwoRangesIsRead() throws {
    for (filter, index) in [("rank > -20 and x < 29", "rank"), ("rank < 0 and group < 2", "group")]
    {
      #expect(try store.explain(filter) == "index \(index)")
      let found = try run(filter)
      #expect(found.documents <= 20 + wrongGuesses)
      #expect(found.entries <= 70)
    }
  }

  @Test func aSortWithALimitReadsEachDocumentOnceAndOnlyItsResultsAgain() throws {
    #expect(try store.explain(sort: ["-plain"], limit: 4) == "scan, then sort")
    let found = try run(sort: ["-plain"], limit: 4)
    #expect(found.ids.map { $0 * 7 % 3000 } == [2999, 2998, 2997, 2996])
    #expect(found.documents <= 3000 + 4 + wrongGuesses)
  }

  @Test func anIndexOnTheFirstSortFieldLeavesOnlyTiesToSort() throws {
    let found = try run(sort: ["-group", "plain"], limit: 3)
    #expect(found.ids == [2990, 2991, 2992])
    #expect(found.documents <= 10 + 1 + 3 + wrongGuesses)
  }

  @Test func aLaterPageStartsWhereTheLastEnded() throws {
    let tally = try store.storage.watch {
      let ids = try store.ask(sort: ["-level", "time"], limit: 2) { reader, query, collection in
        var query = query
        query.after = try reader.document(id: .integer(1501), in: collection).map(query.position)
        return try reader.ids(matching: query, in: collection)
      }
      #expect(ids == [.integer(1504), .integer(1507)])
    }
    #expect(tally.documentReads + tally.entryReads <= 15)
  }

  @Test func analyzingShowsEveryStepWithItsRows() throws {
    #expect(try analyze("plain < 5") == ["scan: 3000", "filter: 5", "results: 5"])
    #expect(
      try analyze("group = 0 and plain > 20", sort: ["-plain"], limit: 2) == [
        "index group: 10", "filter: 7", "sort: 7", "results: 2",
      ])
    #expect(
      try analyze(sort: ["group", "plain"], limit: 2) == [
        "index group: 11", "filter: 11", "sort ties: 10", "results: 2",
      ])
  }
}
