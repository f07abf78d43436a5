import Foundation
import Larder
import TestSupport
import Testing

@Suite struct JoinTests {
  @Model final class Person {
    var id: Int
    @Attribute(.indexed) var name: String
    @Relationship(inverse: \Film.cast) var films: [Film] = []

    init(_ id: Int) {
      self.id = id
      name = "person \(id)"
    }
  }

  @Model final class Film {
    var id: Int
    @Attribute(.indexed) var year: Int
    var cast: [Person] = []

    init(_ id: Int) {
      self.id = id
      year = 1900 + id
    }
  }

  @Model final class Rating {
    var id: Int
    @Attribute(.indexed) var user: Int
    var film: Film?

    init(_ id: Int) {
      self.id = id
      user = id
    }
  }

  /// Film `n` has people `n` and `n + 1`, and ratings `n` and `n + 100`. Person 101 and rating 200 have no film.
  private func withFilms(_ body: (DocumentStore, WatchedStore) throws -> Void) throws {
    try WatchedStore.with(Rating.self) { store, watched in
      try store.perform { context in
        let (people, films) = ((0...101).map(Person.init), (0..<100).map(Film.init))
        for person in people { context.insert(person) }
        for film in films { film.cast = [people[film.id], people[film.id + 1]] }
        for rating in (0...200).map(Rating.init) {
          rating.film = rating.id < 200 ? films[rating.id % 100] : nil
          context.insert(rating)
        }
      }
      try body(store, watched)
    }
  }

  @Test func aPredicateThroughRelationshipsIsAJoin() throws {
    try withFilms { store, _ throws in
      let ratings = Rating.where(#Predicate { $0.film?.year == 1907 })
      #expect(try store.ids(ratings) == [7, 107])
      #expect(try store.explain(ratings) == "index film from Film by index year")

      let people = Person.where(#Predicate { $0.films.contains { $0.year == 1907 } })
      #expect(try store.ids(people) == [7, 8])
      #expect(try store.explain(people) == "id from Film by index year")

      let films = Film.where(#Predicate { $0.cast.contains { $0.name == "person 7" } })
      #expect(try store.ids(films) == [6, 7])
      #expect(try store.explain(films) == "index cast from Person by index name")

      let deep = Rating.where(
        #Predicate { $0.film?.cast.contains { $0.name == "person 7" } ?? false })
      #expect(try store.ids(deep) == [6, 7, 106, 107])
      #expect(
        try store.explain(deep) == "index film from Film by index cast from Person by index name")
    }
  }

  @Test func aPredicateMeansWhatSwiftDoesWhereARelationshipIsEmpty() throws {
    try withFilms { store, _ throws in
      #expect(
        try store.ids(Person.where(#Predicate { $0.films.allSatisfy { $0.year < 1901 } })) == [
          0, 101,
        ])
      #expect(try store.ids(Person.where(#Predicate { $0.films.isEmpty })) == [101])
      #expect(try store.ids(Person.where(#Predicate { $0.films.count == 1 })) == [0, 100])
      #expect(
        try store.ids(Rating.where(#Predicate { ($0.film?.year ?? 0) < 1901 })) == [0, 100, 200])
      #expect(
        try store.ids(Rating.where(#Predicate { $0.film?.year != 1900 && $0.user > 198 })) == [
          199, 200,
        ])
    }
  }

  @Test func aRelatedIDIsFoundByTheLinksIndex() throws {
    try withFilms { store, watched throws in
      for query in [Rating.where(\.film?.id == 7), Rating.where(#Predicate { $0.film?.id == 7 })] {
        #expect(try store.ids(query) == [7, 107])
        #expect(try store.explain(query) == "index film")
        #expect(try watched.read { try $0.count(query) }.tally.documentReads == 0)
      }
      #expect(try store.ids(Rating.where(\.film?.id == nil)) == [200])
    }
  }

  @Test func membersAreCountedWithoutDecodingThem() throws {
    try TestStore.with(Person.self) { store, test in
      try test.load(
        #"[{"id":1,"name":"a"},{"id":2,"name":"b"},{"id":3,"name":"c"}]"#, into: "Person")
      try test.load(
        #"[{"id":1,"year":"?","cast":[1,2]},{"id":2,"year":"?","cast":[2]}]"#, into: "Film")
      expectError(.decodingFailed) { try store.fetch(Film.all) }
      #expect(try store.ids(Person.where(\.films.count > 1)) == [2])
      #expect(try store.ids(Person.where(\.films.isEmpty == true)) == [3])
      #expect(try store.ids(Person.where(#Predicate { !$0.films.isEmpty })) == [1, 2])
      #expect(try store.rows(Person.all.select(\.films.count)) == [1, 2, 0])
      #expect(try store.rows(Film.all.select(\.cast.count)) == [2, 1])
    }
  }

  @Test func aJoinStartsFromTheNarrowerSide() throws {
    try withFilms { _, watched in
      func check<M>(
        _ query: Query<M>, gives ids: [M.ID], sourceLocation: SourceLocation = #_sourceLocation
      ) throws {
        let (result, tally) = try watched.read { try $0.fetch(query).map(\.id) }
        #expect(result == ids, sourceLocation: sourceLocation)
        // Either whole side has at least 100.
        #expect(tally.documentReads + tally.entryReads < 100, sourceLocation: sourceLocation)
      }
      try check(Rating.where(\.user >= 0 && \.film?.year == 1907), gives: [7, 107])
      try check(Rating.where(\.user == 107 && \.film?.year >= 1900), gives: [107])
      try check(
        Person.where(.hasPrefix(\.name, "p") && .any(\.films, \.year == 1907)), gives: [7, 8])
      try check(Person.where(\.name == "person 7" && .any(\.films, \.year >= 1900)), gives: [7])
      try check(Rating.where(\.film?.year >= 1900).sorted(by: \.user).limit(2), gives: [0, 1])
    }
  }

  @Test func aNilAmongRelatedValuesComesFirstInAnyKindOfSort() throws {
    typealias Film = LinkedCatalogue.Film
    typealias Person = LinkedCatalogue.Person
    try TestStore.with(Film.self) { store, _ in
      try store.insert(Person(id: 1, age: 20), Person(id: 2, age: 30), Person(id: 3))
      try store.insert(Film(id: 1, cast: [1]), Film(id: 2, cast: [2, 3]))
      let byAge = Film.all.sorted(by: .via(\.cast, \Person.age))
      #expect(try store.ids(byAge) == [2, 1])
      #expect(try store.ids(byAge.sorted(by: \.title.count)) == [2, 1])
    }
  }

  @Test func aStepToAnotherTypeIsRefused() throws {
    try withFilms { store, _ throws in
      expectError(.invalidQuery, mentioning: "film") {
        try store.rows(Rating.all.select(.via(\.film, \Person.name)))
      }
    }
  }
}
