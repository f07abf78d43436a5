import Foundation
import Larder
import TestSupport
import Testing

@Embeddable private struct Zone: Equatable { var zipCode: String? }

extension Zone {
  private enum CodingKeys: String, CodingKey { case zipCode = "zip_code" }
}

@Model private struct Stray: Equatable {
  var id: Int
  var name: String = ""
}

extension Stray {
  enum CodingKeys: String, CodingKey {
    case id
    case fullName = "name"
  }
}

@Suite private struct CodingKeysTests {
  @Model struct Swapped: Equatable {
    var id: Int
    var title: String = ""
    var name: String = ""

    enum CodingKeys: String, CodingKey {
      case id
      case title = "name"
      case name = "user"
    }
  }

  @Model struct Partial: Equatable {
    var name: String
    var secret: String = "none"
    var note: String?

    enum CodingKeys: String, CodingKey { case name = "n" }
  }

  @Embeddable struct Outer {
    @Embeddable struct Inner { var inner: Int = 0 }
    @Embeddable struct Borrowing {
      typealias CodingKeys = Outer.CodingKeys
      var inner: Int = 0
    }

    enum CodingKeys: String, CodingKey { case inner = "i" }
    var inner: Inner = Inner()
  }

  struct Plain: Codable, Equatable { var zones: [String: [Zone]] }

  @Model struct Person: Equatable {
    var id: Int
    var fullName: String = ""
    var cache: Int = 0
    var zone: Zone?
    var plain: Plain?

    enum CodingKeys: String, CodingKey {
      case id = "person_id"
      case fullName = "full_name"
      case zone, plain
    }
  }

  private let person: Person = Person(
    id: 1, fullName: "A", zone: Zone(zipCode: "z"), plain: Plain(zones: ["k": [Zone(zipCode: "y")]])
  )
  private let interchange: String =
    #"{"person_id":1,"full_name":"A","zone":{"zip_code":"z"},"plain":{"zones":{"k":[{"zip_code":"y"}]}}}"#
  private let stored: String =
    #"{"id":1,"fullName":"A","cache":0,"zone":{"zipCode":"z"},"plain":{"zones":{"k":[{"zipCode":"y"}]}}}"#

  @Test func theyGovernEveryOtherCoder() throws {
    #expect(try String(decoding: LarderJSONEncoder().encode(person), as: UTF8.self) == interchange)
    #expect(try JSONDecoder().decode(Person.self, from: Data(interchange.utf8)) == person)
    #expect(try JSONDecoder().decode(Person.self, from: JSONEncoder().encode(person)) == person)
  }

  private func load<M: Model>(_ type: M.Type, _ json: String) throws -> M? {
    var model: M?
    try TestStore.with(type) { store, test in
      try store.load(type, from: test.file(json))
      model = try store.fetch(M.all).first
    }
    return model
  }

  @Test func aDumpLoadsWithPropertiesThatHaveNoKey() throws {
    let partial = Partial(name: "a", secret: "kept", note: "hi")
    let dump = #"{"id":"\#(partial.id)","name":"a","secret":"kept","note":"hi"}"#
    #expect(try load(Partial.self, dump) == partial)
  }

  @Test(arguments: [
    (#"{"id":1,"title":"T","name":"N"}"#, "T", "N"), (#"{"id":1,"name":"T","user":"N"}"#, "T", "N"),
    (#"{"id":1,"name":"T"}"#, "T", ""),
    (#"{"id":1,"title":"T","name":"N","user":"old"}"#, "T", "N"),
  ]) func aLoadTellsTheFormOfSwappedKeys(json: String, title: String, name: String) throws {
    #expect(try load(Swapped.self, json) == Swapped(id: 1, title: title, name: name))
  }

  @Test func aStrayCaseLeavesNoPropertyOut() throws {
    let stray = Stray(id: 1, name: "N")
    #expect(try JSONDecoder().decode(Stray.self, from: JSONEncoder().encode(stray)) == stray)
  }

  @Test func anOuterTypesKeysGovernANestedOneOnlyThroughAnAlias() throws {
    let encoder = JSONEncoder()
    #expect(try encoder.encode(Outer()) == Data(#"{"i":{"inner":0}}"#.utf8))
    #expect(try encoder.encode(Outer.Borrowing()) == Data(#"{"i":0}"#.utf8))
  }

  @Test func aPropertyWithNoKeyIsNotRead() throws {
    let json = Data(#"{"person_id":1,"cache":7}"#.utf8)
    #expect(try JSONDecoder().decode(Person.self, from: json).cache == 0)
  }

  @Test(arguments: [false, true]) func theStoredFormKeepsItsKeysAtAnyDepth(fromDump: Bool) throws {
    try TestStore.with(Person.self) { store, test in
      try store.load(Person.self, from: test.file(fromDump ? stored : interchange))
      #expect(try test.documents(in: "Person") == [stored])
      #expect(try store.get(Person.self, 1) == person)
    }
  }
}
