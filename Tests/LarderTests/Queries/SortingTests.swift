import Foundation
import Larder
import Synchronization
import TestSupport
import Testing

@Model private struct Score {
  var id: Int
  @Attribute(.indexed) var round: Int
  var points: Int
  var weight: Float = 0
}

@Model private struct Pair {
  var id: Int
  @Attribute(.indexed) var left: Int
  @Attribute(.indexed) var right: Int
  var rest: Int = 0
}

@Embeddable private struct Detail {
  var rank: Int? = 5
}

@Model private struct Separate {
  var id: Int
  @Attribute(.indexed) var group: Int
  var detail: Detail
}

@Model private struct Compound {
  var id: Int
  var group: Int
  var detail: Detail

  static let schema: Schema<Compound> = [.index(\.group, \.detail.rank)]
}

/// Counts how many of it are alive at once.
private final class Witness: Codable, Sendable {
  static let counts: Mutex<(alive: Int, most: Int)> = Mutex((0, 0))

  init(from decoder: any Decoder) {
    Self.counts.withLock { $0 = ($0.alive + 1, max($0.most, $0.alive + 1)) }
  }

  func encode(to encoder: any Encoder) throws { try 0.encode(to: encoder) }

  deinit { Self.counts.withLock { $0.alive -= 1 } }
}

@Model private struct Watched {
  var id: String
  var witness: Witness
}

@Suite struct SortingTests {
  @Test func aSortInSwiftKeepsLittleMoreThanItsLimit() throws {
    try TestStore.with(Watched.self) { store, test in
      let ids = (0..<2000).map { "user-\($0)" }
      try test.load(ids.map { #"{"id":"\#($0)","witness":0}"# }.joined(), into: "Watched")
      let query = Watched.all.sorted(by: \.id)
      #expect(try store.ids(query.offset(5).limit(10)) == Array(ids.sorted()[5..<15]))
      let token = try store.read { try $0.page(query, size: 20).next }
      #expect(
        try store.read { try $0.page(query, size: 20, after: token).items.map(\.id) }
          == Array(ids.sorted()[20..<40]))
      #expect(Witness.counts.withLock(\.most) < 200)
    }
  }

  /// The engine meets the wrapped number only after it has given the first rounds.
  @Test(arguments: [1, 2]) func aSortThatMovesToSwiftHalfwayGivesEachResultOnce(number: Int) throws
  {
    try TestStore.with(Score.self, format: #require(StoreFormat(rawValue: number))) { store, test in
      try store.insert(contentsOf: (0..<9).map { Score(id: $0, round: $0 / 3, points: -$0) })
      try test.load(#"{"id":7,"round":2,"points":{"$numberLong":"-70"}}"#, into: "Score")
      let query = Score.all.sorted(by: \.round).sorted(by: \.points)
      var visited: [Int] = []
      try store.read { try $0.forEach(query.offset(1)) { visited.append($0.id) } }
      #expect(visited == [1, 0, 5, 4, 3, 7, 8, 6])
      #expect(try store.ids(query.limit(8)) == [2] + visited.dropLast())
      #expect(try store.read { try $0.sum(\.id, of: query.limit(7)) } == 22)
    }
  }

  @Test func twoIndexesAnswerASortByOneOfThemPageByPage() throws {
    try TestStore.with(Pair.self) { store, _ in
      try store.insert(contentsOf: (0..<600).map { Pair(id: $0, left: $0 % 2, right: $0 % 3) })
      let both = Pair.where(\.left == 1 && \.right == 2)
      let expected = Array(stride(from: 5, to: 600, by: 6))
      for query in [
        both.sorted(by: \.left), both.sorted(by: \.right, .descending),
        both.sorted(by: \.left).sorted(by: \.rest),
      ] {
        #expect(try store.ids(query.limit(60)) == Array(expected.prefix(60)))
        let token = try store.read { try $0.page(query, size: 60).next }
        #expect(
          try store.read { try $0.page(query, size: 60, after: token).items.map(\.id) }
            == Array(expected.dropFirst(60)))
      }
    }
  }

  /// The last document's rank reads as 5, and has another key.
  @Test(arguments: [(1, "{}"), (2, "{}"), (1, #"{"rank":{"$numberInt":"5"}}"#)], [4, 300])
  func aLaterSortFieldThatOnlyTheModelCanReadKeepsItsPlaceOnEveryPage(
    stored: (format: Int, detail: String), groups: Int
  ) throws {
    let format = try #require(StoreFormat(rawValue: stored.format))
    try TestStore.with(Separate.self, Compound.self, format: format) { store, test in
      let json =
        (0..<groups).map { #"{"id":\#($0),"group":\#($0),"detail":{"rank":1}}"# }.joined()
        + #"{"id":1000,"group":3,"detail":{"rank":9}}{"id":1001,"group":3,"detail":\#(stored.detail)}"#
      let expected = [0, 1, 2, 3, 1001, 1000]
      func check<M>(_ query: Query<M>) throws where M.ID == Int {
        try test.load(json, into: M.collection)
        #expect(try store.ids(query.limit(6)) == expected)
        var token: String?
        for start in [0, 2, 4] {
          let (ids, next) = try store.read { tx in
            let page = try tx.page(query, size: 2, after: token)
            return (page.items.map(\.id), page.next)
          }
          #expect(ids == Array(expected[start..<start + 2]))
          token = next
        }
      }
      try check(Separate.all.sorted(by: \.group).sorted(by: \.detail.rank))
      try check(Compound.all.sorted(by: \.group).sorted(by: \.detail.rank))
    }
  }

  @Test func analyzeShowsEachStepWithItsRows() throws {
    try TestStore.with(Score.self) { store, _ in
      try store.insert(contentsOf: (0..<100).map { Score(id: $0, round: $0 / 10, points: $0 % 2) })
      let query = Score.where(\.round == 3 && \.points == 1)
      #expect(try store.read { try $0.analyze(query) } == "index round: 10\nfilter: 5\nresults: 5")
      #expect(
        try store.read { try $0.analyze(query.sorted(by: \.weight).limit(2)) }
          == "index round: 10\nfilter: 5\nsort in Swift: 5\nresults: 2")
    }
  }
}
