import Larder

@Model struct Film {
  var id: Int
  var title: String
  @Attribute(.indexed) var year: Int
  @Attribute(.indexed) var genres: [String]
  @Attribute(.link(to: Person.self)) var castIDs: [Int]
  var views: Int = 0
  var extract: String?

  var decade: Int { year / 10 * 10 }

  static let schema: Schema<Film> = [.index(\.title, \.year)]
}

@Model struct Person {
  var id: Int
  @Attribute(.indexed) var name: String
}

@Model struct Rating {
  var id: Int
  var userID: Int
  @Attribute(.link(to: Film.self)) var filmID: Int
  var stars: Int

  static let schema: Schema<Rating> = [.unique(\.userID, \.filmID), .index(\.filmID, \.stars)]
}

/// The catalogue as structs with links.
struct StructAnswers: Answers {
  private let store: DocumentStore

  init(_ catalogue: Catalogue, ratings: [Catalogue.Rating], at path: String) throws {
    store = try DocumentStore(path: path, for: Rating.self)
    try store.write { tx in
      for (id, name) in catalogue.people.enumerated() { try tx.insert(Person(id: id, name: name)) }
      for film in catalogue.films {
        try tx.insert(
          Film(
            id: film.id, title: film.title, year: film.year, genres: film.genres,
            castIDs: film.cast, extract: film.extract))
      }
      for rating in ratings { try tx.insert(Self.model(rating)) }
    }
  }

  func horrorActors(firstByName: Bool, _ found: (Int, String) -> Void) throws {
    let horror = Film.where(\.year > 2000 && .contains(\.genres, "Horror"))
    let actors = Person.where(.linked(from: \Film.castIDs, of: horror))
    try store.read { tx in
      for person in try tx.fetch(firstByName ? actors.sorted(by: \.name).limit(20) : actors) {
        found(person.id, person.name)
      }
    }
  }

  func filmsOfNineties(with actors: [Int], _ found: (String, Int) -> Void) throws {
    for actor in actors {
      let films = Film.where(.contains(\.castIDs, actor) && .in(\.year, range: 1990..<2000)).sorted(
        by: \.year)
      for (title, year) in try store.read({ try $0.fetch(films.select(\.title, \.year)) }) {
        found(title, year)
      }
    }
  }

  func busiestActors(_ found: (Int, Int) -> Void) throws {
    let top = Film.all.grouped(byEach: \.castIDs).sorted(by: .count, .descending).limit(10).select(
      .count)
    for (actor, count) in try store.read({ try $0.fetch(top) }) { found(actor, count) }
  }

  func averagesByFilm(_ found: (Int, Int, Double?) -> Void) throws {
    let averages = Rating.all.grouped(by: \.filmID).select(.count, .average(\.stars))
    for (film, count, average) in try store.read({ try $0.fetch(averages) }) {
      found(film, count, average)
    }
  }

  func averagesByGenreAndDecade(_ found: (String?, Int?, Double?) -> Void) throws {
    let averages = Rating.all.grouped(
      by: .via(\.filmID, .each(\Film.genres)), .via(\.filmID, \Film.decade)
    )
    .select(.average(\.stars))
    for (genre, decade, average) in try store.read({ try $0.fetch(averages) }) {
      found(genre, decade, average)
    }
  }

  func titles(_ found: (String, Int) -> Void) throws {
    for (title, year) in try store.read({ try $0.fetch(Film.all.select(\.title, \.year)) }) {
      found(title, year)
    }
  }

  func page(offset: Int, _ found: (String, Int) -> Void) throws {
    let page = Film.all.sorted(by: \.title).sorted(by: \.year).offset(offset).limit(50).select(
      \.title, \.year)
    for (title, year) in try store.read({ try $0.fetch(page) }) { found(title, year) }
  }

  func countViewsOfOldFilms() throws -> Int {
    try store.write { try $0.update(Film.where(\.year < 1985), .increment(\.views)) }
  }

  func upsert(_ ratings: [Catalogue.Rating]) throws {
    try store.write { tx in
      for rating in ratings { try tx.upsert(Self.model(rating), on: \.userID, \.filmID) }
    }
  }

  private static func model(_ rating: Catalogue.Rating) -> Rating {
    Rating(id: rating.id, userID: rating.user, filmID: rating.film, stars: rating.stars)
  }
}
