import Foundation
import Larder
import TestSupport
import Testing

@Model private struct Price {
  var id: Int
  @Attribute(.indexed) var amount: Decimal
}

@Model private struct Serial {
  var id: Int
  @Attribute(.unique) var number: Decimal
}

@Model private struct Event {
  var id: Int
  @Attribute(.indexed) var at: Date
}

@Model private struct Session {
  var id: Int
  @Attribute(.expiry) var ends: Date
}

@Model private struct Label {
  var id: Int
  var text: String
}

@Model private struct Seat {
  var id: Int
  @Attribute(.unique) var number: Int
  @Attribute(.expiry) var ends: Date?
}

/// What a program sees of the difference between the formats.
@Suite struct FormatDifferenceTests {
  private let amounts: [Decimal] = [
    "1.000000000000000002", "-3", "1.000000000000000001", "0.1", "1",
  ]
  .compactMap { Decimal(string: $0) }

  @Test(arguments: [1, 2]) func decimalsAreFilteredAndSortedExactly(number: Int) throws {
    try TestStore.with(Price.self, format: #require(StoreFormat(rawValue: number))) { store, _ in
      try store.insert(contentsOf: amounts.enumerated().map { Price(id: $0, amount: $1) })
      let sorted = Price.all.sorted(by: \.amount)
      #expect(try store.ids(sorted) == [1, 3, 4, 2, 0])
      #expect(try store.explain(sorted) == (number == 1 ? "scan, then sort" : "index amount"))
      for (id, amount) in amounts.enumerated() {
        #expect(try store.ids(Price.where(\.amount == amount)) == [id])
        #expect(
          try store.ids(Price.where(\.amount > amount))
            == amounts.indices.filter { amounts[$0] > amount })
      }
    }
  }

  @Test func decimalsThatShareADoubleAreUniqueAfterAnUpgrade() throws {
    try TestStore.with(Serial.self, format: .one) { store, test in
      try store.insert(Serial(id: 0, number: amounts[0]))
      expectError(.uniqueViolation) { try store.insert(Serial(id: 2, number: amounts[2])) }
      #expect(try test.larder("upgrade", "--force").status == 0)
      let reopened = try test.open(Serial.self)
      try reopened.insert(Serial(id: 2, number: amounts[2]))
      expectError(.uniqueViolation) { try reopened.insert(Serial(id: 3, number: amounts[2])) }
    }
  }

  @Test(arguments: [1, 2]) func aFilterOnADateAgreesWithTheModel(number: Int) throws {
    let spellings =
      [
        #""20200913T122640Z""#, #""2020-09-13 12:26:41 UTC""#, #"{"$$date":1600000002000}"#,
        #""2020-09-13T12:26:43Z""#,
      ]
      + (1...40).map { #"{"$date":\#(1_714_557_600_000 + $0)}"# }
    try TestStore.with(Event.self, format: #require(StoreFormat(rawValue: number))) { store, test in
      try test.load(
        spellings.enumerated().map { #"{"id":\#($0),"at":\#($1)}"# }.joined(), into: "Event")
      let events = try store.fetch(Event.all)
      #expect(
        events.prefix(4).map(\.at.timeIntervalSince1970)
          == (0..<4).map { 1_600_000_000 + Double($0) })
      for event in events {
        #expect(try store.ids(Event.where(\.at == event.at)) == [event.id])
        #expect(try store.read { try $0.count(Event.where(\.at < event.at)) } == event.id)
      }
      #expect(try store.ids(Event.all.sorted(by: \.at, .descending)) == events.map(\.id).reversed())
    }
  }

  @Test(arguments: [1, 2]) func onlyFormat2ExpiresByARareSpelling(number: Int) throws {
    try TestStore.with(Session.self, format: #require(StoreFormat(rawValue: number))) {
      store, test in
      try test.load(#"{"id":1,"ends":"20200913T122640Z"}"#, into: "Session")
      #expect(try store.ids(Session.all) == (number == 1 ? [1] : []))
    }
  }

  @Test(arguments: [1, 2]) func aWrappedStringIsSearchedAsTheModelReadsIt(number: Int) throws {
    try TestStore.with(Label.self, format: #require(StoreFormat(rawValue: number))) { store, test in
      try test.load(
        #"{"id":1,"text":{"$oid":"abc"}}{"id":2,"text":"abc"}{"id":3,"text":{"$oid":"x"}}"#,
        into: "Label")
      #expect(try store.ids(Label.where(.hasPrefix(\.text, "ab"))) == [1, 2])
      #expect(try store.ids(Label.where(.contains(\.text, "b"))) == [1, 2])
      #expect(try store.ids(Label.where(!.hasPrefix(\.text, "ab"))) == [3])
    }
  }

  @Test func anExpiredDocumentDoesNotStopAnUpgrade() throws {
    var options = DocumentStore.Options()
    options.sweepInterval = nil
    try TestStore.with(Seat.self, options: options, format: .one) { store, test in
      try store.load(
        from: test.file(
          #"{"id":1,"number":5}{"id":2,"number":{"$numberInt":"5"},"ends":"2001-01-01"}"#,
          named: "Seat.jsonl"))
      #expect(try test.larder("upgrade", "--force").status == 0)
      #expect(try store.ids(Seat.all) == [1])
    }
  }

  @Test func anOpenStoreGoesOnAfterAnUpgradeAndRefusesATokenWhoseKeysMayDiffer() throws {
    try TestStore.with(Event.self, format: .one) { store, test in
      try store.insert(
        contentsOf: (0..<4).map { Event(id: $0, at: Date(timeIntervalSince1970: Double($0))) })
      let (byDate, byID) = (Event.all.sorted(by: \.at), Event.all.sorted(by: \.id, .descending))
      let tokens = try store.read { tx in
        try [tx.page(byDate, size: 2).next, tx.page(byID, size: 2).next]
      }
      #expect(try test.larder("upgrade").errors.contains("--force"))
      #expect(try test.larder("upgrade", "--force").status == 0)
      expectError(.invalidQuery, mentioning: "first page") {
        try store.read { try $0.page(byDate, size: 2, after: tokens[0]) }
      }
      #expect(
        try store.read { try $0.page(byID, size: 2, after: tokens[1]) }.items.map(\.id) == [1, 0])
      try store.insert(Event(id: 9, at: .distantPast))
      #expect(try store.ids(byDate.limit(2)) == [9, 0] && store.explain(byDate) == "index at")
    }
  }
}
