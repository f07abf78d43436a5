import Foundation
import LarderSearch
import TestSupport
import Testing

@Suite struct TextSearchTests {
  @Embeddable struct Address {
    var city: String
    var street: String
  }

  @Model struct Shop {
    var id: Int
    var address: Address
    @Attribute(.searchable) var branches: [Address] = []
    @Attribute(.searchable) var slogan: String = "open daily"

    static let schema: Schema<Shop> = [.searchable(\.address.city, weight: 2)]
  }

  @Test func aCountHasEveryHitAndHeedsTheQuery() throws {
    let store = try DocumentStore.temporary(for: Plain.self)
    try store.write { tx in
      for id in 1...100 {
        try tx.insert(Plain(id: id, name: id % 2 == 0 ? "red star" : "star", place: []))
      }
    }
    let context = ModelContext(store)
    #expect(try context.count(Plain.all, text: "star") == 100)
    #expect(try context.count(Plain.where(\.id > 10), text: "star re", matching: .prefix) == 45)
    #expect(try context.count(Plain.all.limit(30), text: "star") == 30)
    #expect(try context.count(Plain.all, text: "") == 0)
    context.insert(Plain(id: 101, name: "star", place: []))
    #expect(try context.count(Plain.all, text: "star -red") == 51)
  }

  struct Plain: Model {
    var id: Int
    var name: String
    var place: [Double]

    static let schema: Schema<Plain> = [
      .searchable(\.name, "name"), .vector(\.place, "place", dimensions: 2, metric: .euclidean),
    ]
  }

  @Model struct Aviso {
    var id: Int
    @Attribute(.searchable) var texto: String

    static let schema: Schema<Aviso> = [.language(.portuguese)]
  }

  @Model final class Author {
    var id: Int
    @Attribute(.searchable) var name: String
    @Relationship(deleteRule: .cascade, inverse: \Book.author) var books: [Book] = []

    init(_ id: Int, _ name: String) { (self.id, self.name) = (id, name) }
  }

  @Model final class Book {
    var id: Int
    @Attribute(.searchable) var title: String
    var author: Author?

    init(_ id: Int, _ title: String) { (self.id, self.title) = (id, title) }
  }

  private let place: SearchedStore

  init() throws {
    place = try SearchedStore()
  }

  /// One word in one of two documents: its rarity is ln 2, and the average length is 3.
  @Test func aScoreIsBM25WithFieldWeights() throws {
    let store = try place.open(Film.self)
    try store.insert(
      Film(id: 1, title: "Alien", plot: "an alien aboard"),
      Film(id: 2, title: "Jaws", plot: "shark"))
    let score = try #require(
      try store.read { try $0.search(Film.all, text: "ALIENS") }.first?.score)
    let (frequency, damping): (Double, Double) = (11, 1.2 * (0.25 + 0.75 * 4.0 / 3.0))
    let expected = log(2.0) * frequency * 2.2 / (frequency + damping)
    #expect(abs(score - expected) < 1e-12)
  }

  @Test func everyStepOfTypingAWordFindsIt() throws {
    let store = try place.open(Film.self)
    try store.insert(
      Film(id: 1, title: "Running Happily", plot: "Générations of skies"), Film(id: 2, title: "Zoo")
    )
    for word in ["running", "happily", "generations", "skies"] {
      for length in 1...word.count {
        #expect(
          try store.find(Film.all, String(word.prefix(length)), .prefix) == [1],
          "\(word.prefix(length))")
      }
    }
    #expect(try store.find(Film.all, "runway", .prefix) == [])
  }

  @Test func aStemmerSeesAccentsAndASearchNeedsNone() throws {
    let store = try place.open(Aviso.self)
    try store.insert(
      Aviso(id: 1, texto: "mais INFORMAÇÕES"), Aviso(id: 2, texto: "mais informação"),
      Aviso(id: 3, texto: "mais informacoes"))
    func found(_ text: String) throws -> [Int] { try store.find(Aviso.all, text).sorted() }
    #expect(try found("informações") == [1, 2, 3])
    #expect(try found("informação") == [1, 2])
    #expect(try found("informacoes") == [1, 3])
    #expect(try found(#""mais informações""#) == [1, 3])
    #expect(try found("mais -informação") == [3])
  }

  @Test(arguments: [("\u{600}" + "aaaa", "aaaa"), ("ทำงานงาน", "างาน"), ("🇫🇷x\u{200D}\u{FE0F}", "x")])
  func aMatchInsideACharacterTakesAllOfIt(text: String, sought: String) throws {
    let store = try place.open(Film.self)
    try store.insert(Film(id: 1, title: text))
    let hit = try #require(
      try store.read { try $0.search(Film.all, text: sought, highlighting: true) }.first)
    let range = try #require(hit.matches?.first?.ranges.first)
    #expect(text.indices.contains(range.lowerBound))
    #expect((1...4).allSatisfy { hit.snippet(length: $0)?.ranges.count == 1 })
  }

  @Test func aDocumentWithTooMuchTextIsRefused() throws {
    let store = try place.open(Film.self)
    expectError(.limitExceeded, mentioning: "8 MiB") {
      try store.insert(Film(id: 1, title: "", plot: String(repeating: "a", count: 8 << 20)))
    }
  }

  @Test func aPhraseStaysWithinOneString() throws {
    let store = try place.open(Shop.self)
    try store.insert(
      Shop(id: 1, address: Address(city: "New York", street: "Broadway")),
      Shop(
        id: 2, address: Address(city: "Leeds", street: "x"),
        branches: [Address(city: "New", street: "York 12")]))
    #expect(try store.find(Shop.all, "york new") == [1, 2])
    #expect(try store.find(Shop.all, #""new york""#) == [1])
    #expect(try store.find(Shop.all, "12") == [2])
    #expect(try store.find(Shop.all, "broadway or city or street") == [])
  }

  @Test func scriptsWithoutSpacesAreFoundByAnyPart() throws {
    let store = try place.open(Film.self)
    try store.insert(Film(id: 1, title: "東京物語"), Film(id: 2, title: "京都の黒猫"))
    #expect(
      try ["物語", "東京物", "猫", "京東"].map { try store.find(Film.all, $0) } == [[1], [1], [2], []])
    #expect(try store.find(Film.all, "京") == [1, 2])
  }

  @Test func textWithNoWordToFindHasNoHits() throws {
    let store = try place.open(Film.self)
    try store.insert(Film(id: 1, title: "Up"))
    #expect(try ["", " ?! ", "-down", "\0"].flatMap { try store.find(Film.all, $0) } == [])
  }

  @Test func aPlainCodableModelDeclaresBothInItsSchema() throws {
    let store = try place.open(Plain.self)
    try store.insert(
      Plain(id: 1, name: "Oslo", place: [59.9, 10.7]),
      Plain(id: 2, name: "Rome", place: [41.9, 12.5]))
    #expect(try store.find(Plain.all, "rome") == [2])
    #expect(try store.find(Plain.all, near: [40, 14]) == [2, 1])
  }

  @Test func matchesAreRangesInTheDocumentsOwnText() throws {
    let store = try place.open(Film.self)
    try store.insert(
      Film(
        id: 1, title: "Cafe\u{301}s 東京都",
        plot: "<b>\"Star\n wars\"</b>, a star, a war, and warm CAFÉS"))
    func marked(_ text: String, _ matching: TextMatching = .all) throws -> [String] {
      try store.read { try $0.search(Film.all, text: text, matching: matching, highlighting: true) }
        .flatMap { $0.matches ?? [] }.flatMap { match in
          match.ranges.map { "\(match.field):\(match.text[$0])" }
        }
    }
    #expect(try marked("cafe 東京都") == ["title:Cafe\u{301}s", "title:東京都", "plot:CAFÉS"])
    #expect(try marked(#""star wars""#) == ["plot:Star\n wars"])
    #expect(try marked("wa", .prefix) == ["plot:wars", "plot:war", "plot:warm"])
    #expect(try store.read { try $0.search(Film.all, text: "cafe") }.map(\.matches) == [nil])
  }

  @Test func aSnippetIsTheDensestStretchOnWholeWords() throws {
    let store = try place.open(Film.self)
    let filler = String(repeating: "and so on ", count: 30)
    try store.insert(
      Film(
        id: 1, title: "Whale", plot: "A whale. \(filler)The white whale sinks the ship. \(filler)"))
    let hit = try #require(
      try store.read { try $0.search(Film.all, text: "white whale ship", highlighting: true) }.first
    )
    let snippet = try #require(hit.snippet(length: 50))
    #expect(snippet.text == "…on The white whale sinks the ship. and so on and…")
    #expect(snippet.ranges.map { snippet.text[$0] } == ["white", "whale", "ship"])
    #expect(hit.matches?.first?.snippet().text == "Whale")
  }

  @Test func theQueryMayGiveTheLimitButNoSort() throws {
    let store = try place.open(Film.self)
    try store.write { tx in for id in 0..<30 { try tx.insert(Film(id: id, title: "same")) } }
    #expect(try store.find(Film.all, "same") == Array(0..<20))
    #expect(try store.find(Film.all.offset(3).limit(2), "same") == [3, 4])
    #expect(try store.find(Film.all.limit(0), "same") == [])
    expectError(.invalidQuery, mentioning: "sort") {
      try store.find(Film.all.sorted(by: \.year), "same")
    }
    expectError(.invalidQuery, mentioning: "both") {
      try store.read { try $0.search(Film.all.limit(1), text: "same", limit: 2) }
    }
    expectError(.invalidQuery, mentioning: "negative") {
      try store.read { try $0.search(Film.all, text: "same", offset: -1) }
    }
  }

  @Test func aContextGivesItsOwnObjectsAndSeesItsChanges() throws {
    let store = try place.open(Author.self)
    let (context, author) = (ModelContext(store), Author(1, "Le Guin"))
    author.books = [Book(1, "The Dispossessed"), Book(2, "The Lathe of Heaven")]
    context.insert(author)
    #expect(try context.search(Book.all, text: "lathe").first?.model === author.books[1])
    try context.save()
    author.books[1].title = "Lavinia"
    #expect(try context.search(Book.all, text: "lathe").isEmpty)
    #expect(
      try context.search(Book.where(\.author?.name == "Le Guin"), text: "lav", matching: .prefix)
        .map(\.id) == [2])
    context.rollback()
    #expect(try context.search(Book.all, text: "lathe").map(\.id) == [2])
    context.delete(author)
    #expect(try context.search(Book.all, text: "the").isEmpty)
    try context.save()
    #expect(try store.find(Book.all, "the") == [])
  }

  @Test func aPendingModelThatNamesAMissingOneIsSearchedLikeAnyOther() throws {
    let context = ModelContext(try place.open(Author.self))
    let json = #"{"id": 1, "title": "Lavinia", "author": 7}"#
    context.upsert(try LarderJSONDecoder().decode(Book.self, from: Array(json.utf8)))
    let query = Book.where(\.author?.name == "Le Guin")
    #expect(try context.search(query, text: "lavinia").isEmpty)
    context.insert(Author(7, "Le Guin"))
    #expect(try context.search(query, text: "lavinia").map(\.id) == [1])
  }

  @Test func aNarrowFilterSparesReadingEveryMatch() throws {
    let storage = WatchedStorage(try LMDBStorage(path: place.path, mode: .unsynced))
    let store = try DocumentStore(
      Engine(storage, path: place.path, configuration: .searching()), for: [Film.self],
      migrations: [], options: .init())
    try store.write { tx in
      for id in 0..<2000 {
        try tx.insert(Film(id: id, title: "same", embedding: [1, 1], year: id))
      }
    }
    var found: [[Int]] = []
    let late = Film.where(\.year > 1997)
    let tally = try storage.watch {
      found = [try store.find(late, "same"), try store.find(late, near: [1, 0])]
    }
    #expect(found == [[1998, 1999], [1998, 1999]])
    #expect(tally.documentReads < 100)
  }
}
