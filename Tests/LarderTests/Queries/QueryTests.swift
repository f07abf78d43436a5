import Foundation
import Larder
import TestSupport
import Testing

@Suite struct QueryTests {
  @Model struct Item {
    var id: Int
    @Attribute(.indexed) var n: Double = 0
    @Attribute(.indexed) var text = ""
    @Attribute(.indexed) var tags: [String] = []
    var rank: Int?
    var isOpen = true
  }

  @Test func numbersSortAndCompareByValue() throws {
    try TestStore.with(Item.self) { store, test in
      let values = ["10", "-0.5", "2.0", "-0.0", "-10", "2.5", "-1", "1", "0", "2"]
      try test.load(
        values.enumerated().map { #"{"id":\#($0),"n":\#($1)}"# }.joined(separator: "\n"),
        into: "Item")
      #expect(
        try store.fetch(Item.all.sorted(by: \.n)).map(\.n) == [
          -10, -1, -0.5, 0, 0, 1, 2, 2, 2.5, 10,
        ])
      #expect(try store.ids(Item.where(.in(\.n, range: 1...1))) == [7])
      #expect(try store.ids(Item.where(\.n == 0)) == [3, 8])
      #expect(try store.ids(Item.where(\.n == 2)) == [2, 9])
    }
  }

  @Test func aChangedOrDeletedValueIsNoLongerFound() throws {
    try TestStore.with(Item.self) { store, _ in
      try store.insert(Item(id: 1, text: "a"), Item(id: 2, text: "a"))
      try store.write { tx in
        try tx.update(Item(id: 1, text: "b"))
        try tx.delete(Item.self, id: 2)
      }
      #expect(try store.ids(Item.where(\.text == "a")) == [])
      #expect(try store.ids(Item.where(\.text == "b")) == [1])
    }
  }

  @Test func valuesLongerThanAKeyAreToldApartAndSorted() throws {
    try TestStore.with(Item.self) { store, _ in
      let stem = String(repeating: "x", count: 16_999)
      try store.insert(
        Item(id: 1, text: stem + "b"), Item(id: 2, text: stem + "a"), Item(id: 3, text: stem + "c"))
      #expect(try store.ids(Item.where(\.text == stem + "a")) == [2])
      #expect(
        try store.read { try $0.count(Item.where(.in(\.text, [stem + "a", stem + "b"]))) } == 2)
      #expect(try store.read { try $0.count(Item.where(\.text != stem + "a")) } == 2)
      #expect(try store.read { try $0.count(Item.where(\.text > stem + "a")) } == 2)
      #expect(try store.ids(Item.all.sorted(by: \.text, .descending)) == [3, 1, 2])
    }
  }

  @Test func aLimitOfZeroGivesNothingAndANegativeOneIsAnError() throws {
    try TestStore.with(Item.self) { store, _ in
      try store.insert(Item(id: 1))
      #expect(try store.ids(Item.all.limit(0)) == [])
      #expect(try store.ids(Item.all.limit(.max).offset(.max)) == [])
      expectError(.invalidQuery, mentioning: "limit") { try store.fetch(Item.all.limit(-1)) }
      expectError(.invalidQuery, mentioning: "offset") { try store.fetch(Item.all.offset(-1)) }
    }
  }

  @Test func explainNamesTheIndex() throws {
    try TestStore.with(Item.self) { store, _ in
      try store.insert(
        contentsOf: (0..<500).map { Item(id: $0, n: Double($0 % 2), text: "t\($0)") })
      let plans: [(Query<Item>, String)] = [
        (Item.where(\.n == 1), "index n"), (Item.where(\.n > 1 && \.rank == 2), "index n"),
        (Item.where(.hasPrefix(\.text, "t1")), "index text"),
        (Item.where(.in(\.text, ["a", "b"])), "index text"),
        (Item.where(.contains(\.tags, "a")), "index tags"),
        (Item.where(\.n == 5 || \.text == "a"), "index n and index text"),
        (Item.where(\.n == 1 && \.text == "t7"), "index text"),
        (Item.all.sorted(by: \.text, .descending), "index text"),
        (Item.where(\.n == 1).sorted(by: \.text).limit(2), "index text"),
        (Item.where(\.n == 5).sorted(by: \.text).limit(2), "index n, then sort"),
        (Item.where(\.id < 5), "id"), (Item.where(\.rank == 1), "scan"),
        (Item.all.sorted(by: \.rank), "scan, then sort"),
        (Item.where(\.text.count == 1), "scan"),
      ]
      for (query, plan) in plans { #expect(try store.explain(query) == plan) }
    }
  }

  @Test func aPlainModelsOwnIDIsFoundByKey() throws {
    struct Plain: Model { var id: String, other: String }
    try TestStore.with(Plain.self) { store, _ in
      try store.insert(Plain(id: "10", other: "9"), Plain(id: "9", other: "10"))
      #expect(try store.explain(Plain.where(\.id == "9")) == "id")
      #expect(try store.ids(Plain.where(\.other == "9")) == ["10"])
      #expect(try store.ids(Plain.all.sorted(by: \.id)) == ["10", "9"])
    }
  }

  @Test func predicatesUseIndexesWhereTheyCan() throws {
    try TestStore.with(Item.self) { store, _ in
      let items = (0..<20).map {
        Item(
          id: $0, n: Double($0), text: "t\($0)", tags: ["g\($0 % 3)"], rank: $0 < 5 ? nil : $0,
          isOpen: $0 > 9)
      }
      try store.insert(contentsOf: items)
      let (floor, wanted) = (15.0, ["t1", "t2"])
      let cases: [(Predicate<Item>, String)] = [
        (#Predicate { $0.n >= floor && $0.isOpen }, "index n"),
        (#Predicate { 3 > $0.n }, "index n"),
        (#Predicate { $0.text.starts(with: "t1") }, "index text"),
        (#Predicate { wanted.contains($0.text) }, "index text"),
        (#Predicate { $0.tags.contains("g1") }, "index tags"),
        (#Predicate { $0.rank == nil || !$0.isOpen }, "scan"),
        (#Predicate { $0.id % 7 == 0 && $0.text != "t0" }, "index text"),
        (#Predicate { (2..<4).contains($0.id) }, "id"),
      ]
      for (predicate, plan) in cases {
        #expect(try store.ids(Item.where(predicate)) == items.filter(predicate.evaluate).map(\.id))
        #expect(try store.explain(Item.where(predicate)) == plan)
      }
    }
  }

  @Test func aggregatesLeaveOutNilsAndDoNotTrap() throws {
    try TestStore.with(Item.self) { store, _ in
      try store.insert(
        Item(id: 1, n: 1.5, text: "a", rank: .max), Item(id: 2, n: 2, text: "a"),
        Item(id: 3, n: 4, text: "b", rank: 1))
      try store.read { tx throws in
        #expect(try tx.sum(\.n, of: Item.where(\.text == "a")) == 3.5)
        #expect(try tx.sum(\.rank, of: Item.where(\.id > 1)) == 1)
        #expect(
          try [tx.min(\Item.rank), tx.max(\Item.rank), tx.max(\.rank, of: Item.where(\.id == 2))]
            == [1, .max, nil])
        #expect(try tx.max(\.n, of: Item.all.limit(2)) == 2)
        #expect(try tx.count(Item.all, groupedBy: \.text) == ["a": 2, "b": 1])
        #expect(try tx.count(Item.all, groupedBy: \.rank) == [nil: 1, 1: 1, .max: 1])
        #expect(try tx.first(Item.all.sorted(by: \.n, .descending))?.id == 3)
        expectError(.limitExceeded) { try tx.sum(\Item.rank) }
      }
    }
  }

  @Test func pagesSurviveChangesAndRefuseForeignTokens() throws {
    try TestStore.with(Item.self) { store, _ in
      try store.insert(contentsOf: (1...6).map { Item(id: $0, n: Double($0 / 2)) })
      let query = Item.all.sorted(by: \.n, .descending)
      let first = try store.read { try $0.page(query, size: 2) }
      let token = try #require(first.next)
      try store.write { try $0.delete(Item.where(.in(\.id, [4, 6]))) }
      let second = try store.read { try $0.page(query, size: 4, after: token) }
      #expect((first.items + second.items).map(\.id) == [6, 4, 5, 2, 3, 1])
      #expect(second.next == nil)
      for bad in ["", "!", String(token.dropFirst()), "A" + token.dropFirst()] {
        expectError(.invalidQuery) { try store.read { try $0.page(query, size: 2, after: bad) } }
      }
      expectError(.invalidQuery) {
        try store.read { try $0.page(Item.all.sorted(by: \.n), size: 2, after: token) }
      }
    }
  }

  struct Caseless: Codable, Comparable, Sendable {
    let text: String
    static func == (left: Self, right: Self) -> Bool {
      left.text.lowercased() == right.text.lowercased()
    }
    static func < (left: Self, right: Self) -> Bool {
      left.text.lowercased() < right.text.lowercased()
    }
  }

  struct Code: RawRepresentable, StoredComparable, Sendable { let rawValue: String }

  @Model struct Custom {
    var id: Int
    @Attribute(.indexed) var name: Caseless
    @Attribute(.indexed) var code: Code
    @Attribute(.indexed) var at: Date
    @Attribute(.indexed) var weight: Float
    @Attribute(.indexed) var token: UUID
  }

  @Test func aQueryMeansWhatSwiftMeansHoweverValuesAreSpelt() throws {
    try TestStore.with(Custom.self) { store, test in
      let token = UUID()
      try test.load(
        """
        {"id":1,"name":{"text":"b"},"code":"x","at":"2020-01-01T00:00:00.5Z","weight":0.100000001,"token":"\(token.uuidString.lowercased())"}
        {"id":2,"name":{"text":"C"},"code":"y","at":"2020-01-01T00:00:00Z","weight":0.1,"token":"\(token)"}
        {"id":3,"name":{"text":"B"},"code":"y","at":"2020-01-01T01:00:00+0200","weight":0.2,"token":"\(UUID())"}
        """, into: "Custom")
      #expect(try store.ids(Custom.where(\.name == Caseless(text: "B"))) == [1, 3])
      #expect(try store.ids(Custom.all.sorted(by: \.name)) == [1, 3, 2])
      #expect(try store.ids(Custom.all.sorted(by: \.at)) == [3, 2, 1])
      #expect(try store.ids(Custom.where(\.weight == 0.1)) == [1, 2])
      #expect(try store.ids(Custom.where(\.token == token)) == [1, 2])
      #expect(try store.explain(Custom.where(\.code == Code(rawValue: "y"))) == "index code")
      #expect(
        try test.larder("query", "Custom", "--where", #"at < "2020-01-01""#, "--count").lines == [
          "1"
        ])
    }
  }
}
