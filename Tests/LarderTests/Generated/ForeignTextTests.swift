import Foundation
import Larder
import TestSupport
import Testing

@Embeddable private struct Entry: Equatable {
  @Embeddable struct Part: Equatable {
    var size: Int
    var label: String?
  }

  var note: String?
  var a: Int
  var aKeyOfSixteenLen: String
  var aKeyOfSixteenLenAndMore: Double
  var weight = 7
  var parts: [Part]
  var byName: [String: Part]
  var isDone: Bool
}

/// Its own `Codable` is one string, where the macro's form is an object.
@Embeddable private struct Money: Equatable {
  var cents: Int
}

extension Money {
  init(from decoder: any Decoder) throws { self.init(cents: Int(try String(from: decoder)) ?? -1) }

  func encode(to encoder: any Encoder) throws { try String(cents).encode(to: encoder) }
}

@Embeddable private struct Offer: Equatable {
  var price: Money
  var earlier: [Money]
}

@Model private struct Shop: Equatable {
  var id: Int
  var own: Offer
  var byTown: [String: Offer]
}

/// The macro's codec on text that another program might have written.
@Suite struct ForeignTextTests {
  private struct Writer {
    var random: SeededGenerator
    let gaps: [String]
    let shuffles: Bool

    /// With members that no type knows, and a repeat that must not count.
    mutating func object(_ given: [(String, String?)]) -> String {
      var members = given.compactMap { key, value in value.map { (key, $0) } }
      if shuffles { members.shuffle(using: &random) }
      if random.oneIn(6), let last = members.last { members.append((last.0, "[[]]")) }
      for _ in 0..<random.pick([0, 0, 1, 3]) {
        let key = random.pick([
          "", "b", "not", "notes", "aKeyOfSixteenLe", "aKeyOfSixteenLenAnd", "é",
        ])
        let value = random.pick(["1", #""a""#, #"{"a":1,"size":[null]}"#])
        members.insert((key, value), at: random.int(0...members.count))
      }
      let texts = members.map { key, value in
        let spelt = key == "a" && random.oneIn(8) ? #"\u0061"# : key
        return "\(gap())\"\(spelt)\"\(random.oneIn(20) ? gap() : ""):\(gap())\(value)"
      }
      return "{" + texts.joined(separator: random.oneIn(10) ? gap() + "," : ",") + gap() + "}"
    }

    mutating func gap() -> String { random.pick(gaps) }

    mutating func text(of part: Entry.Part) -> String {
      object([("size", "\(part.size)"), ("label", part.label.map { "\"\($0)\"" })])
    }

    mutating func text(of entry: Entry) -> String {
      let parts = entry.parts.map { gap() + text(of: $0) }
      let named = entry.byName.map { "\"\($0)\":\(gap())\(text(of: $1))" }
      return object([
        ("note", entry.note.map { "\"\($0)\"" } ?? (random.oneIn(2) ? "null" : nil)),
        ("a", "\(entry.a)"), ("aKeyOfSixteenLen", "\"\(entry.aKeyOfSixteenLen)\""),
        ("aKeyOfSixteenLenAndMore", "\(entry.aKeyOfSixteenLenAndMore)"),
        ("weight", entry.weight == 7 ? random.pick([nil, "null", "7"]) : "\(entry.weight)"),
        ("parts", "[\(parts.joined(separator: ","))\(gap())]"),
        ("byName", "{\(named.joined(separator: ","))}"), ("isDone", "\(entry.isDone)"),
      ])
    }
  }

  @Test(arguments: SeededGenerator.seeds(4))
  func orderWhiteSpaceAndUnknownMembersChangeNothing(seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    func part(_ random: inout SeededGenerator) -> Entry.Part {
      .init(size: random.int(0...9), label: random.oneIn(2) ? nil : "p")
    }
    let indented = (0...40).map { "\n" + String(repeating: " ", count: $0) }
    for _ in 0..<150 {
      let entry = Entry(
        note: random.oneIn(2) ? nil : "n", a: random.int(-9...9), aKeyOfSixteenLen: "k",
        aKeyOfSixteenLenAndMore: random.double(), weight: random.int(6...7),
        parts: random.array(0...3, part), byName: random.oneIn(2) ? [:] : ["x": part(&random)],
        isDone: random.oneIn(2))
      var writer = Writer(
        random: SeededGenerator(seed: random.next()),
        gaps: random.pick([[""], ["", " "], indented, ["", "\r\n\t"]]), shuffles: random.oneIn(3))
      let text = writer.text(of: entry)
      #expect(try DirectCoder().decode(Entry.self, from: Data(text.utf8)) == entry, "\(text)")
      #expect(try LarderJSONDecoder().decode(Entry.self, from: Data(text.utf8)) == entry, "\(text)")

      // Without any one byte of its structure, it is refused.
      var broken = Array(text.utf8)
      broken.remove(at: random.pick(broken.indices.filter { ":{[".utf8.contains(broken[$0]) }))
      #expect(throws: DecodingError.self, "\(String(decoding: broken, as: UTF8.self))") {
        try DirectCoder().decode(Entry.self, from: Data(broken))
      }
    }
  }

  @Embeddable struct Visit {
    var count: Int
    var at: Date
  }

  @Test func aPlainStructInsideADictionaryKeepsTheDecodersRoundingAndErrors() throws {
    let text = Data(#"{"k":{"count":1,"at":{"$date":1700000000123}}}"#.utf8)
    var decoder = LarderJSONDecoder.storage
    for (rounding, seconds) in [
      (DateEpoch.Rounding.once, 721692800.123), (.twice, 721692800.1229999),
    ] {
      decoder.epochRounding = rounding
      let visit = try decoder.decode([String: Visit].self, from: text)["k"]
      #expect(visit?.at.timeIntervalSinceReferenceDate == seconds)
    }
    let error = #expect(throws: DecodingError.self) {
      try LarderJSONDecoder.storage.decode(
        [String: Visit].self, from: Data(#"{"k":{"count":"x"}}"#.utf8))
    }
    guard case .typeMismatch(let type, let context) = error else {
      Issue.record("\(String(describing: error))")
      return
    }
    #expect(type == Int.self && context.codingPath.map(\.stringValue) == ["k", "count"])
  }

  @Test func aHandWrittenCodableStillDecidesInsideADictionary() throws {
    try TestStore.with(Shop.self) { store, test in
      let offer = Offer(price: Money(cents: 5), earlier: [Money(cents: 6)])
      let shop = Shop(id: 1, own: offer, byTown: ["Ely": offer])
      try store.insert(shop)
      #expect(
        try test.documents(in: "Shop") == [
          #"{"id":1,"own":{"price":{"cents":5},"earlier":[{"cents":6}]},"byTown":{"Ely":{"price":"5","earlier":["6"]}}}"#
        ])
      #expect(try store.get(Shop.self, 1) == shop)
    }
  }

  @Test(arguments: [
    (#"{"earlier":[]}"#, "byTown.Ely.price"),
    (#"{"price":"5","earlier":["6",7]}"#, "byTown.Ely.earlier[1]"),
    (#"{"price":"5","earlier":{}}"#, "byTown.Ely.earlier"), ("3", "byTown.Ely"),
  ])
  func aFaultInsideADictionaryHasItsWholePath(offer: String, path: String) throws {
    try TestStore.with(Shop.self) { store, test in
      try test.load(
        #"{"id":1,"own":{"price":{"cents":5},"earlier":[]},"byTown":{"Ely":\#(offer)}}"#,
        into: "Shop")
      #expect(expectError(.decodingFailed) { try store.fetch(Shop.all) }?.field == path)
    }
  }
}
