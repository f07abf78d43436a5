import Foundation
import Larder
import TestSupport
import Testing

@Suite struct NestedIndexTests {
  @Embeddable struct Point {
    @Attribute(.epoch(.secondsSince1970)) var seen: Date?
  }

  @Embeddable struct Address {
    @Attribute(.key("town")) var city: String = "Oslo"
    var cityCode: Int?
    var point: Point?
  }

  @Model struct Shop {
    var id: Int
    var address: Address
    static let schema: Schema<Shop> = [.unique(\.address.cityCode), .index(\.address.city)]
  }

  @Model final class Client {
    var id: Int = 0
    var address: Address?
    static let schema: Schema<Client> = [.index(\.address?.city), .index(\.address?.point?.seen)]
  }

  @Test func aKeyPathIntoAnEmbeddedValueNeedsNoName() throws {
    try TestStore.with(Shop.self) { store, _ in
      try store.insert(Shop(id: 1, address: Address(city: "Rome", cityCode: 6)))
      #expect(try store.explain(Shop.where(\.address.city == "Rome")) == "index address.town")
      #expect(try store.ids(Shop.where(\.address.cityCode == 6)) == [1])
      expectError(.uniqueViolation) { try store.insert(Shop(id: 2, address: Address(cityCode: 6))) }
    }
  }

  @Test func queriesSeeAnEmbeddedDefaultAsTheModelDoes() throws {
    try TestStore.with(Client.self, Shop.self) { store, test in
      let rome = #"{"id":3,"address":{"town":"Rome","point":{"seen":60}}}"#
      try test.load(#"[{"id":1,"address":{}},{"id":2},\#(rome)]"#, into: "Client")
      try test.load(#"[{"id":1,"address":{}},\#(rome)]"#, into: "Shop")
      #expect(try store.ids(Shop.where(\.address.city == "Oslo")) == [1])
      #expect(try store.ids(Client.where(\.address?.city == "Oslo")) == [1])
      #expect(try store.ids(Client.where(\.address?.city == nil)) == [2])
      #expect(try store.ids(Client.where(\.address?.city != "Oslo")) == [2, 3])
      #expect(try store.ids(Client.all.sorted(by: \.address?.city)) == [2, 1, 3])
      #expect(try store.read { try $0.min(\Client.address?.city) } == "Oslo")
      #expect(try store.explain(Client.where(\.address?.city == "Rome")) == "index address.town")
      #expect(
        try store.ids(Client.where(\.address?.point?.seen == Date(timeIntervalSince1970: 60))) == [
          3
        ])
    }
  }
}
