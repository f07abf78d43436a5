import Foundation
import Larder

@Model final class Person {
  @Attribute(.unique) var name: String
  @Relationship(.encodedAsIDs, inverse: \Film.cast) var films: [Film] = []

  init(name: String) { self.name = name }
}

@Model final class Film {
  var id: Int
  var title: String
  @Attribute(.indexed) var year: Int
  @Attribute(.indexed) var genres: [String]
  var views = 0
  var isClassic = false
  @Relationship(.encodedAsIDs, .oneWay) var director: Person?
  @Relationship(.encodedAsIDs) var cast: [Person] = []

  init(id: Int, title: String, year: Int, genres: [String]) {
    self.id = id
    self.title = title
    self.year = year
    self.genres = genres
  }
}

@Model struct Rating {
  @Attribute(.link(to: Film.self, onDelete: .cascade)) var filmID: Int
  var userID: Int
  var stars: Int

  static let schema: Schema<Rating> = [.unique(\.userID, \.filmID)]
}

/// A store with four films, their people and five ratings.
func makeCatalogue() throws -> DocumentStore {
  let store = try DocumentStore.temporary(for: Film.self, Person.self, Rating.self)
  try store.perform { context in
    let (ann, bo, cy) = (Person(name: "Ann"), Person(name: "Bo"), Person(name: "Cy"))
    let films = [
      (Film(id: 1, title: "Fog", year: 1958, genres: ["Horror"]), cy, [ann]),
      (Film(id: 2, title: "Harbour", year: 2004, genres: ["Drama"]), cy, [ann, bo]),
      (Film(id: 3, title: "Attic", year: 2004, genres: ["Horror", "Drama"]), ann, [bo]),
      (Film(id: 7, title: "Tide", year: 2019, genres: ["Drama"]), nil, []),
    ]
    for (film, director, cast) in films {
      context.insert(film)
      film.director = director
      film.cast = cast
    }
    for (filmID, userID, stars) in [(1, 1, 5), (1, 2, 4), (2, 1, 2), (3, 1, 3), (3, 2, 4)] {
      context.insert(Rating(filmID: filmID, userID: userID, stars: stars))
    }
  }
  return store
}

/// Stops the program unless `value` prints as `expected`.
func check(_ value: some Any, _ expected: String, file: StaticString = #file, line: UInt = #line) {
  precondition("\(value)" == expected, "\(value) is not \(expected)", file: file, line: line)
}
