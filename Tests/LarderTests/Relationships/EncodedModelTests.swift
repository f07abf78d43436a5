import Foundation
import Larder
import TestSupport
import Testing

@Suite struct EncodedModelTests {
  @Model final class Viewer {
    var id: Int
    var email: String
  }

  @Model final class Review {
    var id: Int
    @Relationship(.encodedAsIDs) var viewer: Viewer?
    var film: Film?
  }

  @Model final class Performer {
    var id: Int
    var agent: Viewer?
  }

  @Model final class Film {
    var id: Int
    var cast: [Performer] = []
    @Relationship(.encodedAsIDs, inverse: \Review.film) var reviews: [Review] = []
  }

  private func withFilm(_ body: (Film, DocumentStore) throws -> Void) throws {
    try TestStore.with(Film.self) { store, test in
      try test.load(#"[{"id":7,"email":"a@example.com"}]"#, into: "Viewer")
      try test.load(#"[{"id":2,"agent":7},{"id":3,"agent":7}]"#, into: "Performer")
      try test.load(#"[{"id":1,"cast":[3,2]}]"#, into: "Film")
      try test.load(#"[{"id":5,"viewer":7,"film":1}]"#, into: "Review")
      try body(#require(try store.get(Film.self, 1)), store)
    }
  }

  private func expect(
    _ value: some Encodable, encodesAs json: String,
    sourceLocation: SourceLocation = #_sourceLocation
  ) throws {
    let expected = try AnyJSON(json.replacing("VIEWER", with: #"{"id":7,"email":"a@example.com"}"#))
    #expect(try AnyJSON(JSONEncoder().encode(value)) == expected, sourceLocation: sourceLocation)
    #expect(
      try AnyJSON(Data(LarderJSONEncoder().encode(value))) == expected,
      sourceLocation: sourceLocation)
  }

  @Test func aMarkedRelationshipIsWrittenAsIDsAndAnyOtherIsNested() throws {
    try withFilm { film, _ in
      try expect(
        film,
        encodesAs:
          #"{"id":1,"cast":[{"id":3,"agent":VIEWER},{"id":2,"agent":VIEWER}],"reviews":[5]}"#)
    }
  }

  @Test func onlyNamedRelationshipsAreNested() throws {
    try withFilm { film, _ in
      try expect(film.encoded(), encodesAs: #"{"id":1,"cast":[3,2]}"#)
      try expect(
        film.encoded(including: \.cast),
        encodesAs: #"{"id":1,"cast":[{"id":3,"agent":7},{"id":2,"agent":7}]}"#)
      try expect(
        film.encoded(including: \.reviews),
        encodesAs: #"{"id":1,"cast":[3,2],"reviews":[{"id":5,"viewer":7,"film":1}]}"#)
    }
  }

  @Test func aFurtherLevelIsNamedByItself() throws {
    try withFilm { film, _ in
      try expect(
        film.encoded(including: \.reviews).including(\Review.viewer),
        encodesAs: #"{"id":1,"cast":[3,2],"reviews":[{"id":5,"viewer":VIEWER,"film":1}]}"#)
    }
  }

  @Test func eachEncodedModelInAReplyHasItsOwnChoice() throws {
    try withFilm { film, _ in
      try expect(
        [film.encoded(including: \.cast), film.encoded()],
        encodesAs:
          #"[{"id":1,"cast":[{"id":3,"agent":7},{"id":2,"agent":7}]},{"id":1,"cast":[3,2]}]"#)
      try expect(film.cast[0], encodesAs: #"{"id":3,"agent":VIEWER}"#)
    }
  }

  @Test func membersThatAPrefetchHidAreNotWritten() throws {
    try withFilm { _, store in
      let film = try #require(try store.fetch(Film.all.prefetching(\.cast, where: \.id == 2)).first)
      try expect(
        film.encoded(including: \.cast), encodesAs: #"{"id":1,"cast":[{"id":2,"agent":7}]}"#)
    }
  }

  @Test func whatWasWrittenAsIDsCanBeReadAndStored() throws {
    try withFilm { film, store in
      let json = try JSONEncoder().encode(film.reviews[0].encoded())
      let review = try JSONDecoder().decode(Review.self, from: json)
      try store.write { try $0.update(review) }
      #expect(try store.get(Review.self, 5)?.viewer?.email == "a@example.com")
      #expect(try store.get(Film.self, 1)?.reviews.map(\.id) == [5])
    }
  }

  @Test func onlyARelationshipCanBeIncluded() throws {
    try withFilm { film, _ in
      expectError(.misuse, mentioning: "Film.id is not a relationship") {
        try JSONEncoder().encode(film.encoded(including: \.id))
      }
    }
  }
}
