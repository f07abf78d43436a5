import Foundation
import Larder

/// Plain `Codable` structs whose ids are only fields, so that no index leads back and they can dangle.
enum PlainCatalogue: Catalogue {
  struct Person: Model {
    static let schema: Schema<Person> = [
      .field(\.id, "id"), .field(\.name, "name"), .field(\.age, "age"),
    ]
    var id: Int
    var name: String = ""
    var age: Int?
  }

  /// The schema does not name `price`, which is therefore read from the model.
  struct Film: Model {
    static let schema: Schema<Film> = [
      .field(\.title, "title"), .field(\.year, "year"), .field(\.genres, "genres"),
      .field(\.director, "director"), .field(\.cast, "cast"),
    ]
    var id: Int
    var title: String = ""
    var year: Int = 0
    var genres: [String] = []
    var price: Decimal = 0
    var director: Int?
    var cast: [Int] = []
  }

  struct Rating: Model {
    static let schema: Schema<Rating> = [
      .unique((\.user, "user"), (\.slot, "slot")), .field(\.stars, "stars"), .field(\.note, "note"),
      .field(\.film, "film"),
    ]
    var id: Int
    var user: Int = 0
    var slot: Int = 0
    var stars: Int = 0
    var note: String?
    var film: Int?
  }

  static let hasLinks: Bool = false

  static var fields: CatalogueFields<Self> {
    CatalogueFields(
      personID: \.id, name: \.name, age: \.age, filmID: \.id, title: \.title, year: \.year,
      genres: \.genres, price: \.price, director: \Film.director, cast: \Film.cast, ratingID: \.id,
      user: \.user, slot: \.slot, stars: \.stars, note: \.note, film: \Rating.film)
  }

  static func person(id: Int) -> Person { Person(id: id) }
  static func film(id: Int) -> Film { Film(id: id) }
  static func rating(id: Int) -> Rating { Rating(id: id) }

  static var steps: CatalogueSteps<Self> {
    CatalogueSteps(
      film: .subquery { .in(\.film, $0) },
      ratings: .subquery { .linked(from: \Rating.film, of: $0) },
      director: .subquery { .in(\.director, $0) },
      directed: .subquery { .linked(from: \Film.director, of: $0) },
      cast: .subquery { .in(\.cast, $0) }, films: .subquery { .linked(from: \Film.cast, of: $0) })
  }

  static func relate(_ film: inout Film, director: Person?, cast: [Person]) {
    (film.director, film.cast) = (director?.id, cast.map(\.id))
  }

  static func relate(_ rating: inout Rating, film: Film?) { rating.film = film?.id }
}

enum LinkedCatalogue: Catalogue {
  @Model struct Person {
    var id: Int
    var name: String = ""
    var age: Int?
  }

  @Model struct Film {
    var id: Int
    var title: String = ""
    var year: Int = 0
    var genres: [String] = []
    var price: Decimal = 0
    @Attribute(.link(to: Person.self, onDelete: .nullify)) var director: Int?
    @Attribute(.link(to: Person.self, onDelete: .nullify)) var cast: [Int] = []
  }

  @Model struct Rating {
    static let schema: Schema<Rating> = [.unique(\.user, \.slot)]
    var id: Int
    var user: Int = 0
    var slot: Int = 0
    var stars: Int = 0
    var note: String?
    @Attribute(.link(to: Film.self, onDelete: .cascade)) var film: Int?
  }

  static let hasLinks: Bool = true

  static var fields: CatalogueFields<Self> {
    CatalogueFields(
      personID: \.id, name: \.name, age: \.age, filmID: \.id, title: \.title, year: \.year,
      genres: \.genres, price: \.price, director: \Film.director, cast: \Film.cast, ratingID: \.id,
      user: \.user, slot: \.slot, stars: \.stars, note: \.note, film: \Rating.film)
  }

  static func person(id: Int) -> Person { Person(id: id) }
  static func film(id: Int) -> Film { Film(id: id) }
  static func rating(id: Int) -> Rating { Rating(id: id) }

  static var steps: CatalogueSteps<Self> {
    CatalogueSteps(
      film: .subquery { .in(\.film, $0) },
      ratings: .subquery { .linked(from: \Rating.film, of: $0) },
      director: .subquery { .in(\.director, $0) },
      directed: .subquery { .linked(from: \Film.director, of: $0) },
      cast: .subquery { .in(\.cast, $0) }, films: .subquery { .linked(from: \Film.cast, of: $0) })
  }

  static func relate(_ film: inout Film, director: Person?, cast: [Person]) {
    (film.director, film.cast) = (director?.id, cast.map(\.id))
  }

  static func relate(_ rating: inout Rating, film: Film?) { rating.film = film?.id }
}
