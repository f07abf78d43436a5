import Foundation
import Larder

/// The values, sorts and summaries of each of a catalogue's types.
struct CatalogueSubjects<C: Catalogue> {
  let people: CatalogueSubject<C.Person>
  let films: CatalogueSubject<C.Film>
  let ratings: CatalogueSubject<C.Rating>

  init(_ rows: CatalogueRows) {
    (people, films, ratings) = (Self.people(in: rows), Self.films(in: rows), Self.ratings(in: rows))
  }

  private static func people(in rows: CatalogueRows) -> CatalogueSubject<C.Person> {
    let fields = C.fields
    var subject = CatalogueSubject(id: fields.personID, ids: rows.people.keys)
    subject.add("name", fields.name) { rows.people[$0]?.name }
    subject.add("age", optional: fields.age) { rows.people[$0]?.age }
    subject.addTotals("age", sum: .sum(fields.age), average: .average(fields.age)) {
      [rows.people[$0]?.age]
    }
    subject.order(
      "folded name", { $0.sorted(by: fields.name, .ignoringCase, $1) },
      { rows.people[$0].map { CatalogueRows.folded($0.name) } })
    subject.add("films.year", related: .linked(from: fields.cast, fields.year)) {
      rows.films(with: $0).map { rows.films[$0]?.year }
    }
    let stars: QueryValue<C.Film, Int?> = .linked(from: fields.film, fields.stars)
    subject.add("directed.ratings.stars", related: .linked(from: fields.director, stars)) {
      rows.films(directedBy: $0).flatMap(rows.ratings(ofFilm:)).map { rows.ratings[$0]?.stars }
    }
    let filmCount: QueryValue<C.Person, Int> = .count(linkedFrom: fields.cast)
    subject.add("film count", value: filmCount) { rows.films(with: $0).count }
    subject.order("film count", { $0.sorted(by: filmCount, $1) }, { rows.films(with: $0).count })
    return subject
  }

  private static func films(in rows: CatalogueRows) -> CatalogueSubject<C.Film> {
    let fields = C.fields
    var subject = CatalogueSubject(id: fields.filmID, ids: rows.films.keys)
    subject.add("title", fields.title) { rows.films[$0]?.title }
    subject.add("year", fields.year) { rows.films[$0]?.year }
    subject.add("price", fields.price) { rows.films[$0]?.price }
    subject.add("title.count", fields.title.appending(path: \.count)) {
      rows.films[$0]?.title.count
    }
    subject.addKey("genres", QueryValue<C.Film, String>.each(fields.genres)) {
      rows.films[$0]?.genres ?? []
    }
    subject.add("genre count", value: .count(fields.genres)) { rows.films[$0]?.genres.count }
    subject.addTotals("year", sum: .sum(fields.year), average: .average(fields.year)) {
      [rows.films[$0]?.year]
    }
    subject.addTotals("price", sum: .sum(fields.price), average: .average(fields.price)) {
      [rows.films[$0]?.price]
    }
    subject.order(
      "folded title", { $0.sorted(by: fields.title, .ignoringCase, $1) },
      { rows.films[$0].map { CatalogueRows.folded($0.title) } })
    subject.add("director.name", related: .via(fields.director, fields.name), isSingle: true) {
      [rows.director(ofFilm: $0).first.flatMap { rows.people[$0]?.name }]
    }
    let ages: QueryValue<C.Film, Int?> = .via(fields.cast, fields.age)
    subject.add("cast.age", related: ages) { rows.cast(ofFilm: $0).map { rows.people[$0]?.age } }
    let stars: QueryValue<C.Film, Int?> = .linked(from: fields.film, fields.stars)
    let readStars = { (id: Int) in rows.ratings(ofFilm: id).map { rows.ratings[$0]?.stars } }
    subject.add("ratings.stars", related: stars, readStars)
    subject.addTotals("ratings.stars", sum: .sum(stars), average: .average(stars), readStars)
    subject.add("sum of stars", value: .sum(of: stars)) {
      readStars($0).compactMap(\.self).reduce(0, +)
    }
    let average: QueryValue<C.Film, Double?> = .average(of: stars)
    subject.add("average of stars", related: average, isSingle: true) {
      [CatalogueSubject<C.Film>.mean(readStars($0).map { AnswerCell($0) }).number]
    }
    guard let paths = C.steps.paths else { return subject }
    subject.add("ratings.count", paths.ratingCount) { rows.ratings(ofFilm: $0).count }
    subject.add("director?.age", optional: paths.directorAge) {
      rows.director(ofFilm: $0).first.flatMap { rows.people[$0]?.age }
    }
    return subject
  }

  private static func ratings(in rows: CatalogueRows) -> CatalogueSubject<C.Rating> {
    let fields = C.fields
    let film = { (id: Int) in rows.film(ofRating: id).first.flatMap { rows.films[$0] } }
    let directorName = { (id: Int) in film(id)?.director.flatMap { rows.people[$0]?.name } }
    var subject = CatalogueSubject(id: fields.ratingID, ids: rows.ratings.keys)
    subject.add("user", fields.user) { rows.ratings[$0]?.user }
    subject.add("stars", fields.stars) { rows.ratings[$0]?.stars }
    subject.add("note", optional: fields.note) { rows.ratings[$0]?.note }
    subject.addTotals("stars", sum: .sum(fields.stars), average: .average(fields.stars)) {
      [rows.ratings[$0]?.stars]
    }
    if let link = fields.film as? KeyPath<C.Rating, Int?> {
      subject.add("film", optional: link) { rows.ratings[$0]?.film }
    }
    subject.add("film.year", related: .via(fields.film, fields.year), isSingle: true) {
      [film($0)?.year]
    }
    let price: QueryValue<C.Rating, Decimal?> = .via(fields.film, fields.price)
    subject.addTotals("film.price", sum: .sum(price), average: .average(price)) {
      [film($0)?.price]
    }
    let genres: QueryValue<C.Film, String?> = .each(fields.genres)
    subject.add("film.genres", related: .via(fields.film, genres)) { film($0)?.genres ?? [nil] }
    let name: QueryValue<C.Film, String?> = .via(fields.director, fields.name)
    subject.add("film.director.name", related: .via(fields.film, name), isSingle: true) {
      [directorName($0)]
    }
    guard let paths = C.steps.paths else { return subject }
    subject.add("film?.id", optional: paths.filmID) { film($0)?.id }
    subject.add("film?.year", optional: paths.filmYear) { film($0)?.year }
    subject.add("film?.director?.name", optional: paths.filmDirectorName, directorName)
    return subject
  }
}
