import Foundation
import Larder
import TestSupport
import Testing

@Model public struct PublicRecord: Equatable, Sendable {
  @Embeddable public struct Part: Equatable, Sendable {
    public var x: Int, y: Double?
  }

  @Embeddable public enum Shade: String, CaseIterable, Sendable {
    case light
    case `default` = "the usual"
  }
  public enum Payload: Codable, Equatable, Sendable {
    case none
    case some(Int)
  }
  public typealias Maybe = String?

  public static let notStored: Int = 1
  public let id: Int
  public let constant = "fixed"
  var first, second: String
  public internal(set) var `class`: Bool
  @Attribute(.key("a key that is longer than fifteen bytes, é")) var renamed: Int64
  var alias: Maybe
  var inferred = 5 { didSet { first = "observed" } }
  var note: String? = "usual"
  var parts: [Part], matrix: [[Double]], shade: Shade, payload: Payload?, counts: [String: Part]
  var date: Date, token: UUID?, blob: Data, small: UInt8
  @Transient var cache = 0
  var computed: Int { inferred * 2 }
}

@Suite struct DirectCodecTests {
  private func record(using random: inout SeededGenerator) -> PublicRecord {
    func part(_ random: inout SeededGenerator) -> PublicRecord.Part {
      .init(x: random.int(.min ... .max), y: random.oneIn(2) ? nil : random.double())
    }
    return PublicRecord(
      id: random.int(0...99), first: random.string(), second: random.string(),
      class: random.oneIn(2), renamed: -1,
      alias: random.oneIn(2) ? nil : random.string(), inferred: random.int(0...9),
      note: random.oneIn(2) ? nil : random.string(),
      parts: random.array(0...5, part),
      matrix: random.array(0...2) { $0.array(0...3) { $0.double() } },
      shade: random.pick(PublicRecord.Shade.allCases),
      payload: random.pick([nil, .some(.none), .some(.some(2))]), counts: ["k": part(&random)],
      date: Date(timeIntervalSince1970: Double(random.int(0...1 << 40)) / 1000),
      token: random.oneIn(2) ? nil : random.uuid(),
      blob: Data([1, 2]), small: 200)
  }

  @Test(arguments: SeededGenerator.seeds(3))
  func theDirectAndCodablePathsReadEachOthersOutput(seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    var sorting = LarderJSONEncoder.storage
    sorting.outputFormatting = [.sortedKeys]
    let direct = DirectCoder()
    for _ in 0..<100 {
      let value = record(using: &random)
      let written = try direct.encode(value)
      #expect(try written == LarderJSONEncoder.storage.encode(value))
      #expect(try LarderJSONDecoder.storage.decode(PublicRecord.self, from: written) == value)
      #expect(try direct.decode(PublicRecord.self, from: written) == value)
      #expect(try direct.decode(PublicRecord.self, from: sorting.encode(value)) == value)
      #expect(
        try JSONDecoder().decode(PublicRecord.self, from: JSONEncoder().encode(value)) == value)
    }
  }

  @Model struct Settings: Equatable {
    @Embeddable enum Mode { case fast, safe }
    var id: Int
    @Attribute(.indexed) var retries = 3
    var label: String? = "none"
    @Attribute(.indexed) var mode: Mode = .safe
    @Attribute(.unique) var token = UUID()
    @Attribute(.epoch(.millisecondsSince1970)) var seen: Date?
    var parts: [PublicRecord.Part] = []
  }

  @Test func missingAndNullTakeDefaultsAndQueriesSeeThem() throws {
    try TestStore.with { _, test in
      try test.load(
        #"{"id":1} {"id":2,"retries":null,"label":null,"seen":1500} {"\u0069d":3,"retries":0,"retries":9,"mode":"fast"}"#,
        into: "Settings")
      let store = try test.open(Settings.self)
      let all = try store.fetch(Settings.all)
      #expect(all.map(\.retries) == [3, 3, 0] && all.map(\.label) == ["none", nil, "none"])
      #expect(all[1].seen == Date(timeIntervalSince1970: 1.5))
      #expect(try store.ids(Settings.where(\.retries == 3 && \.mode == .safe)) == [1, 2])
      #expect(try store.ids(Settings.where(\.label == nil)) == [2])
      #expect(try store.explain(Settings.where(\.mode == .fast)) == "index mode")
      #expect(
        try test.larder("query", "Settings", "--where", "retries = 3", "--count").lines == ["2"])
      #expect(
        try Set(all.map(\.token)).count == 3 && test.open(Settings.self).fetch(Settings.all) == all)

      try store.write { try $0.update(all[1]) }
      #expect(try store.get(Settings.self, 2) == all[1])
      try test.load(#"{"id":4}"#, into: "Settings")
      #expect(try test.open(Settings.self).get(Settings.self, 4) == store.get(Settings.self, 4))
    }
  }

  @Test func unknownFieldsSurviveAReadAndASave() throws {
    try TestStore.with(Settings.self) { store, test in
      try test.load(
        #"{"extra":[1.0],"id":1,"seen":5,"token":"\#(UUID())","more":{"a":null}}"#, into: "Settings"
      )
      var settings = try #require(try store.get(Settings.self, 1))
      settings.seen = nil
      try store.write { try $0.update(settings) }
      let stored = try test.documents(in: "Settings")[0]
      #expect(
        stored.hasSuffix(#""parts":[],"extra":[1.0],"more":{"a":null}}"#)
          && !stored.contains("seen"))
    }
  }

  @Test(arguments: [
    (#""parts":[{"x":1},{"y":2}]"#, "parts[1].x"), (#""parts":[{"x":1.5}]"#, "parts[0].x"),
    (#""mode":"odd""#, "mode"), (#""retries":"3""#, "retries"),
  ])
  func aBadFieldIsNamedByItsPath(member: String, path: String) throws {
    try TestStore.with(Settings.self) { store, test in
      try test.load(#"{"id":1,\#(member)}"#, into: "Settings")
      #expect(expectError(.decodingFailed) { try store.fetch(Settings.all) }?.field == path)
      let unwritable = Settings(id: 2, parts: [.init(x: 1, y: nil), .init(x: 1, y: .nan)])
      #expect(expectError(.encodingFailed) { try store.insert(unwritable) }?.field == "parts[1].y")
    }
  }

  @Model class Gauge {
    var state = "idle"
    private(set) var `default`: [Int] = []
    var level = 0 {
      willSet(next) { log.append("will \(level) \(next)") }
      didSet {
        level = min(level, 10)
        log.append("did \(oldValue) \(level)")
      }
    }
    @Transient var log: [String] = []
    @Transient lazy var unstored = "\(level)"

    func add(_ value: Int) { `default`.append(value) }
  }

  @Test func aClasssObserversRunAsSwiftsDo() throws {
    let gauge = Gauge()
    gauge.level = 50
    gauge.add(1)
    #expect(gauge.log == ["will 0 50", "did 0 10"])
    let copy = try JSONDecoder().decode(Gauge.self, from: JSONEncoder().encode(gauge))
    #expect(copy == gauge && copy.level == 10 && copy.default == [1] && copy.log == [])
  }
}
