import Foundation
import Larder
import TestSupport
import Testing

@Embeddable private struct Zone: Equatable { var zipCode: String? }

extension Zone {
  private enum CodingKeys: String, CodingKey { case zipCode = "zip_code" }
}

@Suite private struct CodingKeysTests {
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
