import Foundation
import LarderJSON
import TestSupport
import Testing

@Suite struct DifferentialTests {
  struct Record: Codable, Equatable {
    enum Shape: Codable, Equatable {
      case point
      case circle(radius: Double)
      case label(String, Int)
    }

    var id: UUID
    var fullName: String
    var homeURL: URL?
    var age: Int?
    var isActive: Bool
    var scores: [Double]
    var tags: [String]
    var created: Date
    var photo: Data
    var shape: Shape
    var countsByName: [String: Int]
    var children: [Record]

    init(using random: inout SeededGenerator, depth: Int = 2) {
      id = random.uuid()
      fullName = random.string()
      homeURL = random.oneIn(2) ? nil : URL(string: "https://example.com/a?b=\(random.next())")
      age = random.oneIn(2) ? nil : random.int(Int.min...Int.max)
      isActive = random.oneIn(2)
      scores = random.array(0...5) { $0.double() }
      tags = random.array(0...5) { $0.string() }
      created = Date(timeIntervalSince1970: Double(random.int(0...2_000_000_000)))
      photo = Data(random.array(0...9) { UInt8($0.int(0...255)) })
      shape = random.pick([.point, .circle(radius: 1.5), .label("a", 2)])
      countsByName = ["some_key": 1, "otherKey": random.int(0...9)]
      children = random.array(0...depth) { Record(using: &$0, depth: depth - 1) }
    }
  }

  @Test(arguments: SeededGenerator.seeds(4))
  func anyValueSurvivesEitherCoder(seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    let pretty = JSONEncoder()
    pretty.outputFormatting = .prettyPrinted
    var ours = LarderJSONEncoder()
    for _ in 0..<100 {
      let value = AnyJSON.random(using: &random)
      ours.outputFormatting = random.pick([[], .prettyPrinted, .sortedKeys])
      #expect(try AnyJSON(ours.encode(value)) == value)
      #expect(try LarderJSONDecoder().decode(AnyJSON.self, from: pretty.encode(value)) == value)
    }
  }

  @Test(arguments: SeededGenerator.seeds(4))
  func strategiesWriteAndReadWhatFoundationsDo(seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    for _ in 0..<40 {
      var (encoder, decoder) = (LarderJSONEncoder(), LarderJSONDecoder())
      let (theirEncoder, theirDecoder) = (JSONEncoder(), JSONDecoder())
      switch random.int(0...3) {
      case 0: break
      case 1:
        (encoder.dateEncodingStrategy, theirEncoder.dateEncodingStrategy) = (.iso8601, .iso8601)
        (decoder.dateDecodingStrategy, theirDecoder.dateDecodingStrategy) = (.iso8601, .iso8601)
      case 2:
        encoder.dateEncodingStrategy = .millisecondsSince1970
        theirEncoder.dateEncodingStrategy = .millisecondsSince1970
        decoder.dateDecodingStrategy = .millisecondsSince1970
        theirDecoder.dateDecodingStrategy = .millisecondsSince1970
      default:
        let read: @Sendable (any Decoder) throws -> Date = { _ in .distantPast }
        let wrap: @Sendable (Date, any Encoder) throws -> Void = {
          try [$0.timeIntervalSince1970].encode(to: $1)
        }
        (encoder.dateEncodingStrategy, theirEncoder.dateEncodingStrategy) = (
          .custom(wrap), .custom(wrap)
        )
        (decoder.dateDecodingStrategy, theirDecoder.dateDecodingStrategy) = (
          .custom(read), .custom(read)
        )
      }
      if random.oneIn(2) {
        encoder.keyEncodingStrategy = .convertToSnakeCase
        theirEncoder.keyEncodingStrategy = .convertToSnakeCase
        decoder.keyDecodingStrategy = .convertFromSnakeCase
        theirDecoder.keyDecodingStrategy = .convertFromSnakeCase
      }
      if random.oneIn(2) {
        encoder.dataEncodingStrategy = .deferredToData
        theirEncoder.dataEncodingStrategy = .deferredToData
        decoder.dataDecodingStrategy = .deferredToData
        theirDecoder.dataDecodingStrategy = .deferredToData
      }
      let record = Record(using: &random)
      let theirs = try theirEncoder.encode(record)
      let ours = try encoder.encode(record)
      #expect(try AnyJSON(ours) == AnyJSON(theirs))
      let expected = try theirDecoder.decode(Record.self, from: theirs)
      #expect(try decoder.decode(Record.self, from: theirs) == expected)
      #expect(try decoder.decode(Record.self, from: ours) == expected)
    }
  }

  @Test(arguments: SeededGenerator.seeds(4))
  func aWrongOrMissingFieldGivesFoundationsErrorAndPath(seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    func damage(_ value: AnyJSON) -> AnyJSON {
      var (members, elements) = (value.members, value.elements)
      if !members.isEmpty && !random.oneIn(8) {
        let key = random.pick(members.keys.sorted())
        members[key] = random.oneIn(4) ? nil : members[key].map(damage)
        return .object(members)
      }
      guard !elements.isEmpty else {
        return random.pick([.null, .bool(true), .string("?"), .array([])])
      }
      elements[0] = damage(elements[0])
      return .array(elements)
    }
    for _ in 0..<100 {
      let damaged = damage(try AnyJSON(encode(Record(using: &random))))
      expectDecodesAsFoundation(Record.self, try encode(damaged))
    }
  }

  @Test(arguments: [
    "simple", "twoWords", "myURLProperty", "aB", "URL", "endsInURL", "_leading", "trailing_",
    "a1B2",
    "snake_case_key", "__both__sides__", "ALL_CAPS", "with_2nd", "_", "é_à", "version_1a",
  ])
  func snakeCaseIsFoundations(name: String) throws {
    struct Names: Decodable, Equatable {
      let names: [String]
      init(from decoder: any Decoder) throws {
        names = try decoder.container(keyedBy: PathKey.self).allKeys.map(\.stringValue)
      }
    }
    var (encoder, decoder) = (LarderJSONEncoder(), LarderJSONDecoder())
    let (theirEncoder, theirDecoder) = (JSONEncoder(), JSONDecoder())
    encoder.keyEncodingStrategy = .convertToSnakeCase
    theirEncoder.keyEncodingStrategy = .convertToSnakeCase
    decoder.keyDecodingStrategy = .convertFromSnakeCase
    theirDecoder.keyDecodingStrategy = .convertFromSnakeCase
    let value = Scripted {
      var container = $0.container(keyedBy: PathKey.self)
      try container.encode(1, forKey: PathKey(stringValue: name))
    }
    #expect(try AnyJSON(encoder.encode(value)) == AnyJSON(theirEncoder.encode(value)))
    let text = try JSONEncoder().encode(value)
    #expect(
      try decoder.decode(Names.self, from: text) == theirDecoder.decode(Names.self, from: text))
  }

  @Test func customKeysAndNonFiniteFloatsRoundTrip() throws {
    struct Reading: Codable, Equatable {
      var values: [Double]
      var peak: Float
    }
    var (encoder, decoder) = (LarderJSONEncoder(), LarderJSONDecoder())
    encoder.keyEncodingStrategy = .custom { PathKey(stringValue: $0[0].stringValue.uppercased()) }
    decoder.keyDecodingStrategy = .custom { PathKey(stringValue: $0[0].stringValue.lowercased()) }
    encoder.nonConformingFloatEncodingStrategy = .convertToString(
      positiveInfinity: "up", negativeInfinity: "down", nan: "?")
    decoder.nonConformingFloatDecodingStrategy = .convertFromString(
      positiveInfinity: "up", negativeInfinity: "down", nan: "?")
    let reading = Reading(values: [1, -.infinity], peak: .infinity)
    let text = try encoder.encode(reading)
    #expect(String(decoding: text, as: UTF8.self) == #"{"VALUES":[1,"down"],"PEAK":"up"}"#)
    #expect(try decoder.decode(Reading.self, from: text) == reading)
  }
}
