import Foundation
import Larder
import TestSupport
import Testing

@Suite struct StoreTests {
  struct Note: Model, Equatable {
    var id = UUID.ordered()
    var text: String
    var written = Date(timeIntervalSince1970: 1_700_000_000.123)
  }

  struct Track: Model, Equatable {
    static let collection = "tracks"
    static let schema: Schema<Track> = [.id("TrackId")]
    enum CodingKeys: String, CodingKey {
      case id = "TrackId"
      case length
    }
    var id: Int
    var length: Double
  }

  class Tag: Model {
    let id: String
    init(_ id: String) { self.id = id }
  }

  @Test func modelsWithEachKindOfIDAreWrittenAndReadBack() throws {
    try TestStore.with(Note.self, Track.self, Tag.self) { store, test in
      var note = Note(text: "first")
      try store.write { tx in
        try tx.insert(note)
        for id in [3, -2, Int.max, 0, Int.min] { try tx.upsert(Track(id: id, length: 1)) }
        try tx.insert(Tag("café"))
        note.text = "second"
        try tx.update(note)
        try tx.upsert(Track(id: 3, length: 2))
        #expect(try tx.delete(Track.self, id: 0))
        #expect(try !tx.delete(Track.self, id: 0))
        #expect(try tx.count(Track.self) == 4)
      }
      let reopened = try test.open(Note.self, Track.self, Tag.self)
      #expect(try reopened.get(Note.self, note.id) == note)
      #expect(try reopened.ids(Track.all) == [Int.min, -2, 3, Int.max])
      #expect(try reopened.get(Track.self, 3)?.length == 2)
      #expect(try reopened.get(Tag.self, "cafe\u{301}")?.id == "café")
      #expect(try reopened.get(Tag.self, "Café") == nil)
    }
  }

  @Test func aThrowLeavesNothingBehind() throws {
    try TestStore.with(Note.self) { store, _ in
      #expect(throws: CancellationError.self) {
        try store.write { tx in
          try tx.insert(Note(text: "lost"))
          throw CancellationError()
        }
      }
      let count = try store.read { try $0.count(Note.self) }
      #expect(count == 0)
    }
  }

  @Test func refusedWritesNameTheDocumentAndLetTheTransactionGoOn() throws {
    try TestStore.with(Track.self) { store, _ in
      try store.write { tx in
        try tx.insert(Track(id: 7, length: 1))
        let repeated = expectError(.alreadyExists) { try tx.insert(Track(id: 7, length: 2)) }
        #expect(
          [repeated?.collection, repeated?.id, repeated?.field] == ["tracks", "7", "TrackId"])
        expectError(.notFound, mentioning: "tracks 8") { try tx.update(Track(id: 8, length: 2)) }
        let infinite = expectError(.encodingFailed) { try tx.insert(Track(id: 9, length: .nan)) }
        #expect(infinite?.field == "length")
      }
      #expect(try store.fetch(Track.all) == [Track(id: 7, length: 1)])
    }
  }

  @Test func aDocumentThatNoLongerDecodesIsAnErrorAndNeverAnEmptyResult() throws {
    struct Older: Model {
      static let collection = "people"
      var id: Int
    }
    struct Newer: Model {
      static let collection = "people"
      static let schema: Schema<Newer> = [.index(\.age, "age")]
      var id: Int, age: Int
    }
    try TestStore.with(Older.self) { store, test in
      try store.insert(Older(id: 4))
      let newer = try test.open(Newer.self)
      let reads: [() throws -> Any] = [
        { try newer.get(Newer.self, 4) as Any }, { try newer.fetch(Newer.all) },
        { try newer.fetch(Newer.where(\.age > 1)) },
        { try newer.read { try $0.count(Newer.where(\.age == 1)) } },
        { try newer.fetch(Newer.all.sorted(by: \.age, .descending)) },
      ]
      for read in reads {
        let error = expectError(.decodingFailed, mentioning: "optional", in: read)
        #expect([error?.collection, error?.id, error?.field] == ["people", "4", "age"])
      }
    }
  }

  @Test func mistakesInAModelThrowAtTheFirstWrite() throws {
    struct Forgetful: Model {
      var id = UUID()
      init() {}
      init(from decoder: any Decoder) {}
    }
    struct Renamed: Model {
      enum CodingKeys: String, CodingKey { case id = "key" }
      var id = 1
    }
    struct Misnamed: Model {
      static let schema: Schema<Misnamed> = [.index(\.year, "pages")]
      var id: Int, year: Int, pages: Int
    }
    final class Special: Tag {}
    try TestStore.with(Forgetful.self, Renamed.self, Misnamed.self, Tag.self) { store, _ in
      expectError(.invalidID, mentioning: "does not survive") { try store.insert(Forgetful()) }
      expectError(.invalidID, mentioning: ".id(") { try store.insert(Renamed()) }
      try store.insert(Misnamed(id: 1, year: 5, pages: 5))
      expectError(.invalidSchema, mentioning: "pages") {
        try store.insert(Misnamed(id: 2, year: 5, pages: 6))
      }
      expectError(.invalidSchema, mentioning: "Note.self") { try store.insert(Note(text: "")) }
      expectError(.encodingFailed, mentioning: "subclass") { try store.insert(Special("a") as Tag) }
    }
  }

  @Test func whatTheToolLoadsSwiftReadsAndTheOtherWayRound() throws {
    try TestStore.with(Note.self) { store, test in
      let id = UUID()
      let file = try test.file(
        #"[{"text":"t","written":"2020-01-02 00:00:00","id":"\#(id.uuidString.lowercased())"}]"#,
        named: "Note.json")
      #expect(try test.larder("load", file.path).status == 0)
      #expect(try store.get(Note.self, id)?.written == Date(timeIntervalSince1970: 1_577_923_200))
      let note = Note(text: "from Swift", written: Date(timeIntervalSinceReferenceDate: 0.123))
      try store.insert(note)
      #expect(
        try test.larder("get", "Note", note.id.uuidString.lowercased()).lines
          == [#"{"id":"\#(note.id)","text":"from Swift","written":"2001-01-01T00:00:00.123Z"}"#])
    }
  }

  @Test func aBareNumberIsADateOnlyWithAnEpoch() throws {
    struct Quake: Model {
      static let collection = "Note"
      static let schema: Schema<Quake> = [
        .field(\.written, "written", epoch: .millisecondsSince1970)
      ]
      var id: UUID, written: Date
    }
    try TestStore.with(Note.self) { store, test in
      try test.load(#"{"text":"t","written":1500}"#, into: "Note")
      expectError(.decodingFailed, mentioning: "secondsSince1970") { try store.fetch(Note.all) }
      let date = Date(timeIntervalSince1970: 1.5)
      #expect(
        try test.open(Quake.self).fetch(Quake.where(\.written == date)).map(\.written) == [date])
    }
  }

  @Test func forEachInAWriteMayChangeWhatItVisits() throws {
    try TestStore.with(Track.self) { store, _ in
      try store.insert(contentsOf: (1...300).map { Track(id: $0, length: 1) })
      try store.write { tx in
        try tx.forEach(Track.self) { track in
          try tx.insert(Track(id: track.id + 1000, length: 2))
          try tx.delete(Track.self, id: track.id + 1)
        }
      }
      #expect(
        try store.ids(Track.all) == Array(stride(from: 1, to: 300, by: 2))
          + stride(from: 1001, to: 1300, by: 2))
    }
  }

  @Test func misuseThrows() throws {
    try TestStore.with(Note.self) { store, _ in
      expectError(.misuse, mentioning: "inside another") {
        try store.write { _ in try store.write { _ in } }
      }
      store.close()
      expectError(.closed) { try store.fetch(Note.all) }
    }
  }

  @Test func manyTasksWriteAndReadWhileTheStoreGrows() async throws {
    try await TestStore.withAsync(Note.self) { store, _ in
      try await withThrowingTaskGroup { group in
        for _ in 0..<40 {
          group.addTask {
            try await store.write { tx in
              for _ in 0..<2 { try tx.insert(Note(text: String(repeating: "x", count: 20_000))) }
            }
            #expect(try await store.read { try $0.fetch(Note.self).count }.isMultiple(of: 2))
          }
        }
        try await group.waitForAll()
      }
      #expect(try await store.read { try $0.count(Note.self) } == 80)
    }
  }

  @Test func aRevisionChangesWithItsDocument() throws {
    try TestStore.with(Track.self) { store, _ in
      let revisions = try [1.0, 2, 2].map { length in
        try store.write { tx in
          try tx.upsert(Track(id: 1, length: length))
          return try #require(try tx.revision(of: Track.self, id: 1))
        }
      }
      #expect(revisions[0] != revisions[1] && revisions[1] == revisions[2])
      #expect(Revision(revisions[0].description) == revisions[0])
    }
  }
}
