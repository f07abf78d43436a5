import Foundation
import Larder
import Synchronization
import TestSupport
import Testing

@testable import ModelStyles

/// The examples in `docs/examples/ModelStyles`, with and without their hand-written parts.
@Suite struct ModelStyleTests {
  /// Decodes with Foundation and no store, saves, reads in a new context and encodes again.
  private func roundTrip<M: Model>(_ type: M.Type, _ json: String) throws -> AnyJSON {
    let (decoder, encoder) = (JSONDecoder(), JSONEncoder())
    (decoder.dateDecodingStrategy, encoder.dateEncodingStrategy) = (.iso8601, .iso8601)
    let model = try decoder.decode(type, from: Data(json.utf8))
    let before = try AnyJSON(encoder.encode(model))
    try TestStore.with(type) { store, test in
      try store.perform { $0.insert(model) }
      let context = ModelContext(try test.open(type))
      #expect(try AnyJSON(encoder.encode(context.get(type, id: model.id))) == before)
    }
    return withoutIDs(before)
  }

  private func withoutIDs(_ json: AnyJSON) -> AnyJSON {
    if case .array(let elements) = json { return .array(elements.map(withoutIDs)) }
    return json.members.isEmpty
      ? json : .object(json.members.filter { $0.key != "id" }.mapValues(withoutIDs))
  }

  @Test(arguments: [#""phone":null,"#, ""])
  func aContactsMissingPhoneIsEmpty(phone: String) throws {
    let (json, expected) = (
      #"{\#(phone)"full_name":"Ada"}"#, try AnyJSON(#"{"full_name":"Ada","phone":""}"#)
    )
    #expect(try roundTrip(HandWritten.Contact.self, json) == expected)
    #expect(try roundTrip(Generated.Contact.self, json) == expected)
  }

  @Test func anAuthorsBooksComeNestedAndGoBackNested() throws {
    let json = #"{"name":"Le Guin","books":[{"title":"Z"},{"title":"A"}]}"#
    #expect(try roundTrip(HandWritten.Author.self, json) == AnyJSON(json))
    #expect(try roundTrip(Generated.Author.self, json) == AnyJSON(json))
  }

  @Test func theStoredFormIsTheMacrosWhateverCodableSays() throws {
    try TestStore.with(HandWritten.Author.self) { store, test in
      try store.seed(
        HandWritten.Author.self, from: test.file(#"[{"name":"N","books":[{"title":"T"}]}]"#))
      let author = try #require(try store.fetch(HandWritten.Author.all).first)
      #expect(
        try test.documents(in: "Author") == [
          #"{"id":"\#(author.id)","name":"N","books":["\#(author.books[0].id)"]}"#
        ])
    }
  }

  @Test(arguments: [("parts", "parts"), ("unheard of", "other")])
  func anItemsUnknownCategoryIsOther(written: String, read: String) throws {
    func json(_ category: String) -> String {
      #"{"quantity":2,"received":"2024-05-17T09:30:00Z","category":"\#(category)"}"#
    }
    #expect(try roundTrip(HandWritten.InventoryItem.self, json(written)) == AnyJSON(json(read)))
    #expect(try roundTrip(Generated.InventoryItem.self, json(written)) == AnyJSON(json(read)))
  }

  @Test func anOrderStartsFromDefaultsIsObservedAndEncodes() throws {
    let json = #"{"flavor":0,"quantity":3,"wantsExtras":false,"sprinkles":false}"#
    #expect(try AnyJSON(JSONEncoder().encode(HandWritten.Order())) == AnyJSON(json))
    #expect(try roundTrip(HandWritten.Order.self, json) == AnyJSON(json))
    #expect(try roundTrip(Generated.Order.self, "{}") == AnyJSON(json))

    let order = Generated.Order()
    (order.wantsExtras, order.sprinkles) = (true, true)
    let changes = Atomic(0)
    withObservationTracking {
      _ = order.sprinkles
    } onChange: {
      changes.add(1, ordering: .relaxed)
    }
    order.quantity += 1
    #expect(changes.load(ordering: .relaxed) == 0)
    order.wantsExtras = false
    #expect(
      changes.load(ordering: .relaxed) == 1 && !order.sprinkles && order.flavorName == "Vanilla")
  }

  @Test func aSeedRunsOnceEvenIfEverythingIsDeleted() throws {
    func check<M: Model>(_ type: M.Type) throws where M.ID == UUID {
      try TestStore.with(type) { store, test in
        let id = UUID()
        let file = try test.file(#"[{"id":"\#(id.uuidString)","name":"Soup"}]"#)
        #expect(try store.seed(type, from: file))
        #expect(try store.ids(M.all) == [id])
        try store.write { try $0.delete(M.all) }
        #expect(try !test.open(type).seed(type, from: file))
        #expect(try store.seed(type, from: test.file("[]", named: "empty.json")))
        #expect(try store.ids(M.all) == [])
      }
    }
    try check(HandWritten.MenuItem.self)
    try check(Generated.MenuItem.self)
  }
}
