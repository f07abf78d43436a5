import Foundation
import Larder

func relatedFilters(_ tx: borrowing StoreTransaction<some Any>) throws {
  let inRecentHorror = Person.where(.any(\.films, \.year > 2000 && .contains(\.genres, "Horror")))
  let people = try tx.fetch(inRecentHorror)
  check(people.map(\.name), #"["Bo"]"#)

  let byCy = Film.where(.related(\.director, \.name == "Cy"))
  let alsoByCy = Film.where(\.director?.name == "Cy")
  let onlyDramas = Person.where(.all(\.films, .contains(\.genres, "Drama")))
  let workedWithCy = Person.where(.any(\.films, .related(\.director, \.name == "Cy")))
  let busy = Person.where(\.films.count >= 2)
  check(try tx.fetch(byCy).map(\.id), "[1, 2]")
  check(try tx.fetch(alsoByCy).map(\.id), "[1, 2]")
  check(try tx.fetch(onlyDramas).map(\.name).sorted(), #"["Bo", "Cy"]"#)
  check(try tx.fetch(workedWithCy).map(\.name).sorted(), #"["Ann", "Bo"]"#)
  check(try tx.fetch(busy).map(\.name).sorted(), #"["Ann", "Bo"]"#)

  let recent = Person.where(#Predicate { $0.films.contains { $0.year > 2000 } })
  check(try tx.count(recent), "2")
}

func linkFilters(_ tx: borrowing StoreTransaction<some Any>) throws {
  let ofRecentFilms = Rating.where(.in(\.filmID, Film.where(\.year > 2000)))
  let loved = Film.where(.linked(from: \Rating.filmID, of: Rating.where(\.stars == 5)))
  let unrated = Film.where(!.linked(from: \Rating.filmID))
  check(try tx.count(ofRecentFilms), "3")
  check(try tx.fetch(loved).map(\.id), "[1]")
  check(try tx.fetch(unrated).map(\.id), "[7]")
  check(
    try tx.explain(Rating.where(.in(\.filmID, Film.where(\.year == 1958)))),
    "index filmID from Film by index year")
}

func relatedSorts(_ tx: borrowing StoreTransaction<some Any>) throws {
  let byDirector = Film.all.sorted(by: \.director?.name)
  let byFilmYear = Rating.all.sorted(by: .via(\.filmID, \Film.year))
  let largestCast = Film.all.sorted(by: .count(\.cast), .descending)
  let bestRated = Film.all.sorted(
    by: .average(of: .linked(from: \Rating.filmID, \.stars)), .descending)
  check(try tx.fetch(byDirector).map(\.id), "[7, 3, 1, 2]")
  check(try tx.fetch(byFilmYear).prefix(2).map(\.filmID), "[1, 1]")
  check(try tx.fetch(largestCast).map(\.id), "[2, 1, 3, 7]")
  check(try tx.fetch(bestRated).map(\.id), "[1, 3, 2, 7]")
}

func prefetches(_ tx: borrowing StoreTransaction<some Any>) throws {
  let withPeople = Film.all.prefetching(\.cast, \.director)
  let withRecent = Person.all.prefetching(\.films, where: \.year > 2000)
  let withLatest = Person.all.prefetching(
    \.films, with: Film.all.sorted(by: \.year, .descending).limit(1).prefetching(\.cast))
  check(try tx.fetch(withPeople).map(\.cast.count), "[1, 2, 1, 0]")
  check(try tx.fetch(withRecent.sorted(by: \.name)).map { $0.films.map(\.id) }, "[[2], [2, 3], []]")
  check(try tx.fetch(withLatest.sorted(by: \.name)).map { $0.films.map(\.id) }, "[[2], [2], []]")
}
