import Larder

@Model final class FilmObject {
  var id: Int
  var title: String
  @Attribute(.indexed) var year: Int
  @Attribute(.indexed) var genres: [String]
  var cast: [PersonObject]
  var views: Int = 0
  var extract: String?

  var decade: Int { year / 10 * 10 }

  static let schema: Schema<FilmObject> = [.index(\.title, \.year)]

  init(_ film: Catalogue.Film, cast: [PersonObject]) {
    (id, title, year, genres, extract) = (film.id, film.title, film.year, film.genres, film.extract)
    self.cast = cast
  }
}

@Model final class PersonObject {
  var id: Int
  @Attribute(.indexed) var name: String
  @Relationship(inverse: \FilmObject.cast) var films: [FilmObject] = []

  init(id: Int, name: String) {
    self.id = id
    self.name = name
  }
}

@Model final class RatingObject {
  var id: Int
  var userID: Int
  var film: FilmObject?
  var stars: Int

  static let schema: Schema<RatingObject> = [.unique(\.userID, \.film), .index(\.film, \.stars)]

  init(_ rating: Catalogue.Rating, of film: FilmObject) {
    (id, userID, stars) = (rating.id, rating.user, rating.stars)
    self.film = film
  }
}

/// The catalogue as classes with relationships.
struct ClassAnswers: Answers {
  private let store: DocumentStore

  init(_ catalogue: Catalogue, ratings: [Catalogue.Rating], at path: String) throws {
    store = try DocumentStore(path: path, for: RatingObject.self)
    let people = catalogue.people.enumerated().map(PersonObject.init)
    let films = catalogue.films.map { FilmObject($0, cast: $0.cast.map { people[$0] }) }
    try store.write { tx in
      for person in people { try tx.insert(person) }
      for film in films { try tx.insert(film) }
      for rating in ratings { try tx.insert(RatingObject(rating, of: films[rating.film])) }
    }
  }

  func horrorActors(firstByName: Bool, _ found: (Int, String) -> Void) throws {
    let actors = PersonObject.where(.any(\.films, \.year > 2000 && .contains(\.genres, "Horror")))
    try store.read { tx in
      for person in try tx.fetch(firstByName ? actors.sorted(by: \.name).limit(20) : actors) {
        found(person.id, person.name)
      }
    }
  }

  func filmsOfNineties(with actors: [Int], _ found: (String, Int) -> Void) throws {
    for actor in actors {
      let films = FilmObject.where(.any(\.cast, \.id == actor) && .in(\.year, range: 1990..<2000))
        .sorted(by: \.year)
      for (title, year) in try store.read({ try $0.fetch(films.select(\.title, \.year)) }) {
        found(title, year)
      }
    }
  }

  func busiestActors(_ found: (Int, Int) -> Void) throws {
    let top = FilmObject.all.grouped(byEach: \.cast).sorted(by: .count, .descending).limit(10)
      .select(.count)
    for (actor, count) in try store.read({ try $0.fetch(top) }) { found(actor.id, count) }
  }

  func averagesByFilm(_ found: (Int, Int, Double?) -> Void) throws {
    let averages = RatingObject.all.grouped(by: \.film?.id).select(.count, .average(\.stars))
    for (film, count, average) in try store.read({ try $0.fetch(averages) }) {
      found(film ?? -1, count, average)
    }
  }

  func averagesByGenreAndDecade(_ found: (String?, Int?, Double?) -> Void) throws {
    let averages = RatingObject.all.grouped(
      by: .via(\.film, .each(\FilmObject.genres)), .via(\.film, \FilmObject.decade)
    )
    .select(.average(\.stars))
    for (genre, decade, average) in try store.read({ try $0.fetch(averages) }) {
      found(genre, decade, average)
    }
  }

  func titles(_ found: (String, Int) -> Void) throws {
    for (title, year) in try store.read({ try $0.fetch(FilmObject.all.select(\.title, \.year)) }) {
      found(title, year)
    }
  }

  func page(offset: Int, _ found: (String, Int) -> Void) throws {
    let page = FilmObject.all.sorted(by: \.title).sorted(by: \.year).offset(offset).limit(50)
      .select(\.title, \.year)
    for (title, year) in try store.read({ try $0.fetch(page) }) { found(title, year) }
  }

  func countViewsOfOldFilms() throws -> Int {
    try store.write { try $0.update(FilmObject.where(\.year < 1985), .increment(\.views)) }
  }

  func upsert(_ ratings: [Catalogue.Rating]) throws {
    try store.write { tx in
      let films = try tx.fetch(FilmObject.self)
      for rating in ratings {
        try tx.upsert(RatingObject(rating, of: films[rating.film]), on: \.userID, \.film)
      }
    }
  }
}
