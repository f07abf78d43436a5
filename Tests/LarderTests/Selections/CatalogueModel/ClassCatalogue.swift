import Foundation
import Larder

enum ClassCatalogue: Catalogue {
  @Model final class Person {
    var id: Int
    var name: String = ""
    var age: Int?
    @Relationship(inverse: \Film.director) var directed: [Film] = []
    @Relationship(inverse: \Film.cast) var films: [Film] = []

    init(id: Int) { self.id = id }
  }

  @Model final class Film {
    var id: Int
    var title: String = ""
    var year: Int = 0
    var genres: [String] = []
    var price: Decimal = 0
    var director: Person?
    var cast: [Person] = []
    @Relationship(deleteRule: .cascade, inverse: \Rating.film) var ratings: [Rating] = []

    init(id: Int) { self.id = id }
  }

  @Model final class Rating {
    static let schema: Schema<Rating> = [.unique(\.user, \.slot)]
    var id: Int
    var user: Int = 0
    var slot: Int = 0
    var stars: Int = 0
    var note: String?
    var film: Film?

    init(id: Int) { self.id = id }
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
      film: .toOne(\.film), ratings: .toMany(\.ratings), director: .toOne(\.director),
      directed: .toMany(\.directed), cast: .toMany(\.cast), films: .toMany(\.films),
      paths: .init(
        filmID: \.film?.id, filmYear: \.film?.year, filmDirectorName: \.film?.director?.name,
        directorAge: \.director?.age, ratingCount: \.ratings.count, hasNoFilms: \.films.isEmpty))
  }

  static func relate(_ film: inout Film, director: Person?, cast: [Person]) {
    film.director = director
    film.cast = cast
  }

  static func relate(_ rating: inout Rating, film: Film?) { rating.film = film }
}
