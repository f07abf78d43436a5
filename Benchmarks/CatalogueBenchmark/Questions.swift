import BenchmarkHarness

/// A film catalogue's questions, each asked of SQLite and of Larder in two styles.
struct Questions {
  static let peer: String = "SQLite"
  static let styles: [String] = ["Larder structs", "Larder classes"]
  private static var kinds: [(name: String, type: any Answers.Type)] {
    [(peer, SQLiteAnswers.self), (styles[0], StructAnswers.self), (styles[1], ClassAnswers.self)]
  }

  /// Those that have been asked.
  private(set) var names: [String] = []
  private let benchmark: Benchmark
  private let catalogue: Catalogue
  private let folder: Folder = Folder()
  private var stores: [(name: String, answers: any Answers)] = []

  init(for benchmark: Benchmark) throws {
    self.benchmark = benchmark
    catalogue = try Catalogue(ratings: benchmark.size)
  }

  mutating func askAll() throws {
    try ask("horror actors", times: 20) { store, sum in
      try store.horrorActors(firstByName: false) { sum.add($1, $0) }
    }
    try ask("first 20 of them", times: 50) { store, sum in
      try store.horrorActors(firstByName: true) { sum.add($1, $0) }
    }
    let actors = catalogue.actors
    try ask("an actor's decade", times: 2, operations: actors.count) { store, sum in
      try store.filmsOfNineties(with: actors) { sum.add($0, $1) }
    }
    try ask("ten busiest actors", times: 5) { store, sum in
      try store.busiestActors { sum.add($0 &* $1) }
    }
    try ask("average by film") { store, sum in
      try store.averagesByFilm { sum.add(nil, $0 &+ $1, average: $2) }
    }
    try ask("average by genre") { store, sum in
      try store.averagesByGenreAndDecade { sum.add($0, $1 ?? 0, average: $2) }
    }
    try ask("every title", times: 10) { store, sum in try store.titles { sum.add($0, $1) } }
    try ask("a page of 50", times: 50, operations: 10) { store, sum in
      for page in 0..<10 { try store.page(offset: 50 * page) { sum.add($0, $1) } }
    }
    try ask("change a sixth") { store, sum in sum.add(try store.countViewsOfOldFilms()) }
    try askForUpserts()
  }

  /// A round asks the question `times` times, and each is so many `operations`.
  private mutating func ask(
    _ name: String, times: Int = 1, operations: Int = 1,
    _ question: @escaping (any Answers, inout Checksum) throws -> Void
  ) throws {
    guard benchmark.selects(name) else { return }
    if stores.isEmpty {
      let path = try folder.emptied()
      stores = try Self.kinds.map {
        ($0.name, try $0.type.init(catalogue, ratings: catalogue.ratings, at: "\(path)/\($0.name)"))
      }
    }
    names.append(name)
    try benchmark.compare(
      name, operations: times * operations,
      stores.map { name, store in
        Contender(name) { sum in for _ in 0..<times { try question(store, &sum) } }
      })
  }

  /// Each round starts from a store that has films and no ratings.
  private mutating func askForUpserts() throws {
    guard benchmark.selects("upserts") else { return }
    names.append("upserts")
    let contenders = Self.kinds.map { [catalogue] name, type in
      let folder = Folder()
      var store: (any Answers)?
      return Contender(name) {
        store = nil
        store = try type.init(catalogue, ratings: [], at: folder.emptied() + "/store")
      } run: { _ in
        try store?.upsert(catalogue.repeatedRatings)
      } inspect: { sum in
        try store?.averagesByFilm { sum.add(nil, $0 &+ $1, average: $2) }
      }
    }
    try benchmark.compare(
      "upserts", operations: catalogue.repeatedRatings.count, rounds: 5, contenders)
  }
}
