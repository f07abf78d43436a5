import Larder
import TestSupport
import Testing

/// Questions that the engine answers in a way of their own, beside plain arrays.
@Suite struct ShortCutTests {
  @Model struct Actor: Equatable {
    var id: Int
  }

  @Model struct Film: Equatable {
    static let schema: Schema<Film> = [.index(\.title, \.year)]
    var id: Int
    var title: String
    @Attribute(.indexed) var year: Int
    @Attribute(.indexed) var genre: Int
    @Attribute(.link(to: Actor.self)) var leadID: Int
    @Attribute(.link(to: Actor.self)) var castIDs: [Int]
    var views: Int = 0
    var plot: String = String(repeating: "A long plot. ", count: 30)
  }

  /// Actor `n` is in about `1200 / n` films.
  private let films: [Film] = (0..<1200).map { id in
    Film(
      id: id - 600, title: ["Kes", "Amélie", "Up"][id % 3] + " \(id * 7919 % 500)",
      year: 1980 + id * 31 % 40, genre: id % 3, leadID: id % 100,
      castIDs: (1..<100).filter { id % $0 == 0 })
  }

  private func withStore(_ body: (DocumentStore, WatchedStore) throws -> Void) throws {
    try WatchedStore.with(Film.self) { store, watched in
      try store.insert(contentsOf: (0..<100).map(Actor.init))
      try store.insert(contentsOf: films)
      try body(store, watched)
    }
  }

  @Test func aSelectionOfEveryLargeDocumentComesFromAnIndexInKeyOrder() throws {
    try withStore { store, watched in
      let all = Film.all.select(\.id, \.title, \.year)
      let found = try watched.read { try $0.fetch(all) }
      #expect(found.result.map { "\($0)" } == films.map { "\(($0.id, $0.title, $0.year))" })
      #expect(try store.read { try $0.explain(all) } == "index title,year alone")
      // Only a title whose key could stand for another spelling needs its document.
      #expect(found.tally.documentReads < films.count * 3 / 4)
    }
  }

  @Test(arguments: [2, 36, 38, 99, 100])
  func aLinksDocumentsAreFilteredAndSortedWhetherFewOrMany(actor: Int) throws {
    try withStore { store, _ in
      let query = Film.where(.contains(\.castIDs, actor) && .in(\.year, range: 1990..<2010))
      let matches = films.filter { $0.castIDs.contains(actor) && (1990..<2010).contains($0.year) }
      let byYear = matches.sorted { ($1.year, $0.id) < ($0.year, $1.id) }
      try store.read { (tx) throws in
        #expect(try tx.fetch(query) == matches)
        #expect(try tx.fetch(query.offset(1).limit(2)) == Array(matches.dropFirst().prefix(2)))
        #expect(try tx.fetch(query.sorted(by: \.year, .descending)) == byYear)
        #expect(try tx.fetch(Film.where(\.leadID == actor)) == films.filter { $0.leadID == actor })
      }
    }
  }

  @Test func aLongJoinWithTwoIndexesFindsEveryModel() throws {
    try withStore { _, watched in
      let inner = Film.where(\.genre == 1 && \.year > 2004)
      let found = try watched.read {
        try $0.fetch(Actor.where(.linked(from: \Film.leadID, of: inner))).map(\.id)
      }
      let matches = films.filter { $0.genre == 1 && $0.year > 2004 }
      #expect(found.result == Set(matches.map(\.leadID)).sorted())
    }
  }

  @Test func anOffsetDoesNotCountALongValueThatOnlyStartsLikeAMatch() throws {
    let store = try DocumentStore.temporary(for: Film.self)
    let long = String(repeating: "a", count: 600)
    try store.insert(contentsOf: [Actor(id: 0)])
    try store.insert(
      contentsOf: [long, "b", "c", "d"].enumerated().map {
        Film(id: $0, title: $1, year: 2000, genre: 0, leadID: 0, castIDs: [])
      })
    let query = Film.where(\.title > long).sorted(by: \.title).sorted(by: \.year).offset(1)
    #expect(try store.rows(query.select(\.title)) == ["c", "d"])
  }

  @Model struct Pairing {
    static let schema: Schema<Pairing> = [.index(\.left, \.right)]
    var id: Int
    var left: [Int]?
    var right: [Int]?
  }

  @Test func aPendingModelThatAnIndexRefusesCanStillBeFound() throws {
    let context = ModelContext(try DocumentStore.temporary(for: Pairing.self))
    for id in 0..<20 { context.insert(Pairing(id: id, left: [1], right: id == 7 ? [2] : nil)) }
    #expect(try context.fetch(Pairing.where(\.right != nil)).map(\.id) == [7])
    #expect(throws: StoreError.self) { try context.save() }
  }

  @Test func aSelectionInsideAnotherOfTheSameFieldsHasItsOwnRows() throws {
    try withStore { store, _ in
      func titles(of id: Int) -> QuerySelection<Film, (String, Int)> {
        Film.where(\.leadID == id).select(\.title, \.views)
      }
      var (outer, inner): ([String], [String]) = ([], [])
      try store.read { tx in
        try tx.forEach(titles(of: 1)) { row in
          inner = try tx.fetch(titles(of: 2)).map(\.0)
          outer.append(row.0)
        }
      }
      #expect(outer == films.filter { $0.leadID == 1 }.map(\.title))
      #expect(inner == films.filter { $0.leadID == 2 }.map(\.title))
    }
  }
}
