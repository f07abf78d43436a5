import Foundation
import Larder
import TestSupport

/// Makes random filters and queries about one state of a catalogue, each with the ids that it should give.
final class RandomQuestions<C: Catalogue> {
  struct Test<M: Model> {
    let text: String
    let filter: Filter<M>
    let ids: Set<Int>
  }

  struct Listing<M: Model> {
    var text: String
    var query: Query<M>
    var ids: [Int]
    var isWindow: Bool = false
  }

  let subjects: CatalogueSubjects<C>
  var random: SeededGenerator
  private let rows: CatalogueRows
  private let fields: CatalogueFields<C> = C.fields
  private let steps: CatalogueSteps<C> = C.steps

  init(about rows: CatalogueRows, seed: UInt64) {
    (self.rows, subjects, random) = (rows, CatalogueSubjects(rows), SeededGenerator(seed: seed))
  }

  /// `depth` is the most joins that may be nested.
  func people(depth: Int) -> Test<C.Person> {
    combining(subjects.people) { [self] in
      let (word, age) = (random.pick(CatalogueRows.words), random.int(20...26))
      let folded = CatalogueRows.folded(word)
      func own(
        _ text: String, _ filter: Filter<C.Person>, _ isMatch: (CatalogueRows.Person) -> Bool
      ) -> Test<C.Person> {
        Test(text: text, filter: filter, ids: Set(rows.people.values.filter(isMatch).map(\.id)))
      }
      switch random.int(0...(depth > 0 ? 11 : 5)) {
      case 0: return own("name = \(word)", fields.name == word) { $0.name == word }
      case 1:
        return own("name ~ \(word)", .equals(fields.name, word, .ignoringCase)) {
          CatalogueRows.folded($0.name) == folded
        }
      case 2: return own("age < \(age)", fields.age < age) { $0.age ?? .max < age }
      case 3: return own("age = nil", .isNil(fields.age)) { $0.age == nil }
      case 4:
        guard let paths = steps.paths else { fallthrough }
        return own("films.isEmpty", paths.hasNoFilms == true) { rows.films(with: $0.id).isEmpty }
      case 5: return own("age = \(age)", fields.age == age) { $0.age == age }
      case 6...8:
        return join(
          "films", steps.films, subjects.people, subjects.films, films(depth: depth - 1),
          rows.films(with:))
      default:
        return join(
          "directed", steps.directed, subjects.people, subjects.films, films(depth: depth - 1),
          rows.films(directedBy:))
      }
    }
  }

  func films(depth: Int) -> Test<C.Film> {
    combining(subjects.films) { [self] in
      let (word, genre) = (random.pick(CatalogueRows.words), random.pick(CatalogueRows.genres))
      let (year, count, price) = (
        random.int(1998...2006), random.int(0...3), Decimal(random.int(0...9)) / 10
      )
      func own(_ text: String, _ filter: Filter<C.Film>, _ isMatch: (CatalogueRows.Film) -> Bool)
        -> Test<C.Film>
      {
        Test(text: text, filter: filter, ids: Set(rows.films.values.filter(isMatch).map(\.id)))
      }
      switch random.int(0...(depth > 0 ? 16 : 7)) {
      case 0:
        return own("genres has \(genre)", .contains(fields.genres, genre)) {
          $0.genres.contains(genre)
        }
      case 1:
        return own("title ~ \(word)…", .hasPrefix(fields.title, word, .ignoringCase)) {
          CatalogueRows.folded($0.title).hasPrefix(CatalogueRows.folded(word))
        }
      case 2:
        return own(
          "year >= \(year) and price < \(price)", fields.year >= year && fields.price < price
        ) {
          $0.year >= year && $0.price < price
        }
      case 3:
        let id = subjects.films.ids.randomElement(using: &random) ?? 0
        return own("id = \(id)", fields.filmID == id) { $0.id == id }
      case 4:
        guard let paths = steps.paths else { fallthrough }
        return own("ratings.count > \(count)", paths.ratingCount > count) {
          rows.ratings(ofFilm: $0.id).count > count
        }
      case 5: return own("year = \(year)", fields.year == year) { $0.year == year }
      case 6:
        guard let paths = steps.paths else { fallthrough }
        return own("director?.age = nil", paths.directorAge == nil) {
          $0.director.flatMap { rows.people[$0]?.age } == nil
        }
      case 7: return own("year > \(year)", fields.year > year) { $0.year > year }
      case 8...10:
        return join(
          "cast", steps.cast, subjects.films, subjects.people, people(depth: depth - 1),
          rows.cast(ofFilm:))
      case 11...13:
        return join(
          "director", steps.director, subjects.films, subjects.people, people(depth: depth - 1),
          rows.director(ofFilm:))
      default:
        return join(
          "ratings", steps.ratings, subjects.films, subjects.ratings, ratings(depth: depth - 1),
          rows.ratings(ofFilm:))
      }
    }
  }

  func ratings(depth: Int) -> Test<C.Rating> {
    combining(subjects.ratings) { [self] in
      let (word, stars, user) = (
        random.pick(CatalogueRows.words), random.int(1...5), random.int(1...10)
      )
      func own(
        _ text: String, _ filter: Filter<C.Rating>, _ isMatch: (CatalogueRows.Rating) -> Bool
      ) -> Test<C.Rating> {
        Test(text: text, filter: filter, ids: Set(rows.ratings.values.filter(isMatch).map(\.id)))
      }
      func film(of rating: CatalogueRows.Rating) -> CatalogueRows.Film? {
        rating.film.flatMap { rows.films[$0] }
      }
      switch random.int(0...(depth > 0 ? 12 : 6)) {
      case 0: return own("note = \(word)", fields.note == word) { $0.note == word }
      case 1:
        guard let paths = steps.paths else { fallthrough }
        let year = random.int(1998...2006)
        return own("film?.year <= \(year)", paths.filmYear <= year) {
          film(of: $0)?.year ?? .max <= year
        }
      case 2: return own("stars = \(stars)", fields.stars == stars) { $0.stars == stars }
      case 3:
        guard let paths = steps.paths else { fallthrough }
        let id = random.oneIn(4) ? nil : subjects.films.ids.randomElement(using: &random)
        return own("film?.id = \(id as Any)", paths.filmID == id) { $0.film == id }
      case 4:
        return own(
          "stars >= \(stars) and user <= \(user)", fields.stars >= stars && fields.user <= user
        ) {
          $0.stars >= stars && $0.user <= user
        }
      case 5:
        guard let paths = steps.paths else { fallthrough }
        return own("film?.director?.name != \(word)", paths.filmDirectorName != word) {
          film(of: $0)?.director.flatMap { rows.people[$0]?.name } != word
        }
      case 6: return own("user = \(user)", fields.user == user) { $0.user == user }
      default:
        return join(
          "film", steps.film, subjects.ratings, subjects.films, films(depth: depth - 1),
          rows.film(ofRating:))
      }
    }
  }

  private func combining<M>(_ subject: CatalogueSubject<M>, _ term: () -> Test<M>) -> Test<M> {
    let left = term()
    switch random.int(0...7) {
    case 0:
      return Test(
        text: "not (\(left.text))", filter: !left.filter,
        ids: Set(subject.ids).subtracting(left.ids))
    case 1:
      let right = combining(subject, term)
      return Test(
        text: "(\(left.text) and \(right.text))", filter: left.filter && right.filter,
        ids: left.ids.intersection(right.ids))
    case 2:
      let right = combining(subject, term)
      return Test(
        text: "(\(left.text) or \(right.text))", filter: left.filter || right.filter,
        ids: left.ids.union(right.ids))
    default: return left
    }
  }

  private func join<From, To>(
    _ name: String, _ step: CatalogueStep<From, To>, _ subject: CatalogueSubject<From>,
    _ other: CatalogueSubject<To>, _ inner: Test<To>, _ targets: (Int) -> [Int]
  ) -> Test<From> {
    func test(_ text: String, _ filter: Filter<From>, _ isMatch: ([Int]) -> Bool) -> Test<From> {
      Test(text: text, filter: filter, ids: Set(subject.ids.filter { isMatch(targets($0)) }))
    }
    if let every = step.every, random.oneIn(4) {
      return test("all \(name) [\(inner.text)]", every(inner.filter)) {
        $0.allSatisfy(inner.ids.contains)
      }
    }
    guard random.oneIn(4) else {
      return test("any \(name) [\(inner.text)]", step.some(inner.filter)) {
        $0.contains(where: inner.ids.contains)
      }
    }
    let listing = listing(of: other, passing: inner, windowOdds: 1)
    let filter = step.among?(listing.query) ?? step.some(.in(other.id, listing.query))
    return test("\(name) in [\(listing.text)]", filter) { $0.contains(where: listing.ids.contains) }
  }
}
