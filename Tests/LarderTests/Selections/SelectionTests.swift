import Foundation
import Larder
import TestSupport
import Testing

@Suite struct SelectionTests {
  enum Size: String, Codable, Comparable, CaseIterable {
    case small, medium, large

    static func < (left: Size, right: Size) -> Bool {
      allCases.firstIndex(of: left)! < allCases.firstIndex(of: right)!
    }
  }

  @Model struct Sale {
    static let schema: Schema<Sale> = [
      .index(\.shop, \.units), .index(\.tags), .index(\.size, \.price),
    ]
    var id: Int
    var shop: Int = 1
    var units: Int = 1
    var price: Decimal = 0
    var size: Size = .small
    var tags: [String] = []
    var note: String?
  }

  private let sales: [Sale] = (0..<200).map {
    Sale(
      id: $0, shop: $0 % 4, units: $0, tags: $0 % 2 == 0 ? ["even", "any"] : ["any"], note: "\($0)")
  }

  @Test func aSelectionReadsNoDocumentIfAnIndexHasItsFields() throws {
    try WatchedStore.with(Sale.self) { store, watched in
      try store.insert(contentsOf: sales)
      let query = Sale.where(\.shop == 2).sorted(by: \.units, .descending).limit(3)
      let covered = try watched.read { try $0.fetch(query.select(\.id, \.units)) }
      #expect(covered.result.map(\.0) == [198, 194, 190])
      #expect(covered.result.map(\.1) == [198, 194, 190])
      #expect(covered.tally.documentReads == 0)
      #expect(
        try store.read { try $0.explain(query.select(\.id, \.units)) } == "index shop,units alone")

      let other = try watched.read { try $0.fetch(query.select(\.note)) }
      #expect(other.result == ["198", "194", "190"])
      #expect(other.tally.documentReads >= 3)
      #expect(try store.read { try $0.explain(query.select(\.note)) } == "index shop,units")
    }
  }

  @Test func groupsReadNoDocumentIfAnIndexHasTheirFields() throws {
    try WatchedStore.with(Sale.self) { store, watched in
      try store.insert(contentsOf: sales)
      let byShop = Sale.all.grouped(by: \.shop).select(.count, .sum(\.units))
      let shops = try watched.read { try $0.fetch(byShop) }
      #expect(shops.result.map(\.2) == [4900, 4950, 5000, 5050])
      #expect(shops.tally.documentReads == 0)
      #expect(try store.read { try $0.explain(byShop) } == "index shop,units alone")

      let byTag = Sale.all.grouped(byEach: \.tags).select(.count)
      let tags = try watched.read { try $0.fetch(byTag) }
      #expect(tags.result.map { "\($0) \($1)" } == ["any 200", "even 100"])
      #expect(tags.tally.documentReads == 0)
      #expect(try store.read { try $0.explain(byTag) } == "index tags alone")
    }
  }

  @Test func integersAreAddedExactlyWhateverTheirOrder() throws {
    try TestStore.with(Sale.self) { store, _ in
      try store.insert(
        Sale(id: 1, units: .max), Sale(id: 2, units: .max), Sale(id: 3, units: -.max),
        Sale(id: 4, units: -2),
        Sale(id: 5, shop: 2, units: 1 << 53), Sale(id: 6, shop: 2, units: 1))
      let exact = [Int.max - 2, 1 << 53 + 1]
      #expect(try store.rows(Sale.all.grouped(by: \.shop).select(.sum(\.units))).map(\.1) == exact)
      #expect(
        try store.rows(Sale.where(\.note == nil).grouped(by: \.shop).select(.sum(\.units))).map(\.1)
          == exact)
    }
  }

  @Test func aSumThatDoesNotFitThrowsAndItsAverageDoesNot() throws {
    try TestStore.with(Sale.self) { store, _ in
      try store.insert(Sale(id: 1, units: .max), Sale(id: 2, units: .max))
      expectError(.limitExceeded, mentioning: "units") {
        try store.rows(Sale.all.grouped(by: \.shop).select(.sum(\.units)))
      }
      expectError(.limitExceeded) { try store.read { try $0.value(.sum(\Sale.units)) } }
      #expect(try store.read { try $0.value(.average(\Sale.units)) } == Double(Int.max))
    }
  }

  @Test(arguments: [1, 2]) func decimalsAreAddedExactly(format: Int) throws {
    try TestStore.with(Sale.self, format: #require(StoreFormat(rawValue: format))) { store, _ in
      let prices = ["0.1", "0.2", "12345678901234567890.000000001", "-0.05"].compactMap {
        Decimal(string: $0)
      }
      try store.insert(contentsOf: prices.enumerated().map { Sale(id: $0, price: $1) })
      let sum = try #require(Decimal(string: "12345678901234567890.250000001"))
      #expect(try store.read { try $0.value(.sum(\Sale.price)) } == sum)
      #expect(try store.rows(Sale.all.grouped(by: \.size).select(.sum(\.price))).map(\.1) == [sum])
      #expect(
        try store.read { try $0.value(.average(\.price), of: Sale.where(\.id < 2)) }
          == Decimal(string: "0.15"))
      #expect(
        try store.rows(Sale.where(\.size == .small).sorted(by: \.price).select(\.price))
          == prices.sorted())
    }
  }

  @Test func noModelsGiveNoGroupsAndEmptySummaries() throws {
    try TestStore.with(Sale.self) { store, _ throws in
      #expect(try store.rows(Sale.all.grouped(by: \.shop).select(.count)).isEmpty)
      #expect(try store.read { try $0.value(.count, of: Sale.all) } == 0)
      #expect(try store.read { try $0.value(.sum(\Sale.price)) } == 0)
      #expect(try store.read { try $0.value(.average(\Sale.units)) } == nil)
      #expect(try store.read { try $0.value(.max(\Sale.note)) } == nil)
    }
  }

  @Test func enumsGroupAndCompareInTheirOwnOrder() throws {
    try TestStore.with(Sale.self) { store, _ in
      let sizes: [Size] = [.large, .small, .medium, .large]
      try store.insert(contentsOf: sizes.enumerated().map { Sale(id: $0, size: $1) })
      let groups = Sale.all.grouped(by: \.size)
      #expect(
        try store.rows(groups.select(.count)).map { "\($0) \($1)" } == [
          "small 1", "medium 1", "large 2",
        ])
      #expect(
        try store.rows(groups.sortedByKey(.descending).limit(1).select(.count)).map(\.0) == [.large]
      )
      #expect(try store.read { try $0.value(.min(\Sale.size)) } == .small)
      #expect(try store.read { try $0.value(.max(\Sale.size)) } == .large)
    }
  }

  @Test func aMissingFieldCountsAsItsDefault() throws {
    try TestStore.with(Sale.self) { store, test in
      try test.load(
        #"[{"id":1},{"id":2,"shop":1,"units":5},{"id":3,"shop":2,"units":null}]"#, into: "Sale")
      let groups = try store.rows(Sale.all.grouped(by: \.shop).select(.count, .sum(\.units)))
      #expect(groups.map { [$0, $1, $2] } == [[1, 2, 6], [2, 1, 1]])
      #expect(
        try store.rows(Sale.where(\.shop == 1).sorted(by: \.units).select(\.units)) == [1, 5])
    }
  }

  @Test func threeKeysAndManyValuesKeepTheirPlaces() throws {
    try TestStore.with(Sale.self) { store, _ in
      try store.insert(Sale(id: 7, shop: 2, units: 3, price: 4, size: .large, note: "n"))
      let row = try store.rows(Sale.all.select(\.note, \.id, \.shop, \.units, \.price))
      #expect(
        row.map(AnswerCell.row) == [[.text("n"), .number(7), .number(2), .number(3), .number(4)]])
      let groups = try store.rows(
        Sale.all.grouped(by: \.note, \.shop, \.units).select(.count, .sum(\.price), .max(\.id)))
      #expect(
        groups.map(AnswerCell.row) == [
          [.text("n"), .number(2), .number(3), .number(1), .number(4), .number(7)]
        ])
    }
  }

  @Test func groupsCanHaveAnyNumberOfKeys() throws {
    try TestStore.with(Sale.self) { store, _ in
      try store.insert(Sale(id: 7, shop: 2, units: 3, price: 4, note: "n"))
      let five = try store.rows(
        Sale.all.grouped(by: \.id, \.shop, \.units, \.price, \.note).select(.count))
      #expect(
        five.map(AnswerCell.row) == [
          [.number(7), .number(2), .number(3), .number(4), .text("n"), .number(1)]
        ])
      let three = try store.rows(
        Sale.all.grouped(by: .field(\.id), .count(\.tags), .field(\.shop)).select(.count))
      #expect(three.map(AnswerCell.row) == [[.number(7), .number(0), .number(2), .number(1)]])
    }
  }

  @Test func questionsThatHaveNoAnswerAreRefused() throws {
    try TestStore.with(Sale.self) { store, _ in
      let groups = Sale.all.grouped(by: \.shop)
      expectError(.invalidQuery, mentioning: "limit") {
        try store.read { try $0.page(groups.select(.count), size: 5) }
      }
      expectError(.invalidQuery) { try store.rows(groups.limit(-1).select(.count)) }
      expectError(.invalidQuery, mentioning: "tags") {
        try store.rows(Sale.all.select(QueryValue<Sale, String>.each(\.tags)))
      }
    }
  }
}
