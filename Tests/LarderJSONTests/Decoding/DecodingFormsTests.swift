import Foundation
import LarderJSON
import TestSupport
import Testing

/// The ways that hand-written `init(from:)`s use a decoder, each against Foundation's result.
@Suite struct DecodingFormsTests {
  @Test func aKeyDecodedTwiceOrRepeatedGivesItsFirstValue() throws {
    struct Twice: Decodable, Equatable {
      let values: [Int]
      init(from decoder: any Decoder) throws {
        let container = try decoder.container(keyedBy: Letter.self)
        values = try [.a, .a, .b, .a].map { try container.decode(Int.self, forKey: $0) }
      }
    }
    let filler = (0..<100).map { "\"k\($0)\":0," }.joined()
    for text in [
      #"{"a":1,"a":2,"b":3}"#, #"{"b":3,"a":1,"b":4}"#, #"{"\u0061":1,"a":2,"b":3}"#,
      #"{"a":1,"é":0,"a":2,"b":3}"#, #"{\#(filler)"a":1,"a":2,"b":3}"#,
    ] {
      #expect(try decode(Twice.self, text).values == [1, 1, 3, 1])
      expectDecodesAsFoundation(Twice.self, text)
    }
  }

  @Test func oneTypeIsTriedAndThenAnother() {
    struct Either: Decodable, Equatable {
      var log: [String] = []
      init(from decoder: any Decoder) throws {
        let container = try decoder.container(keyedBy: Letter.self)
        log.append("\((try? container.decode([Int].self, forKey: .a)) ?? [])")
        var list = try container.nestedUnkeyedContainer(forKey: .a)
        log.append("count \(list.count ?? -1)")
        while !list.isAtEnd {
          if try list.decodeNil() {
            log.append("null")
          } else if let number = try? list.decode(Int.self) {
            log.append("\(number)")
          } else if let inner = try? list.nestedContainer(keyedBy: Letter.self) {
            log.append("\(inner.contains(.b)) \(inner.codingPath.map(\.stringValue))")
          } else {
            log.append(try list.decode(String.self))
          }
        }
        log.append(try container.decode(String?.self, forKey: .b) ?? "nil")
        log.append("\(container.allKeys.map(\.rawValue).sorted())")
      }
    }
    expectDecodesAsFoundation(Either.self, #"{"a":[1,"x",null,{"b":[]},2],"z":0,"b":null}"#)
    expectDecodesAsFoundation(Either.self, #"{"b":"s","a":[1,2]}"#)
    expectDecodesAsFoundation(Either.self, #"{"a":[]}"#)
    expectDecodesAsFoundation(Either.self, #"{"a":[true],"b":null}"#)
  }

  @Test func oneDecoderServesTwoInitializers() {
    struct First: Decodable, Equatable { let a: Int, c: Int? }
    struct Second: Decodable, Equatable { let b: [String], a: Double }
    struct Both: Decodable, Equatable {
      let first: First, second: Second, all: AnyJSON
      init(from decoder: any Decoder) throws {
        (first, second) = (try First(from: decoder), try Second(from: decoder))
        all = try AnyJSON(from: decoder)
      }
    }
    expectDecodesAsFoundation([Both].self, #"[{"a":1,"b":["x"],"c":2},{"b":[],"a":3}]"#)
  }

  @Test func classesInheritThroughSuperCoders() throws {
    class Base: Codable { var name = "base" }
    final class Derived: Base, Equatable {
      var size = 2
      override init() { super.init() }
      required init(from decoder: any Decoder) throws {
        let container = try decoder.container(keyedBy: Letter.self)
        size = try container.decode(Int.self, forKey: .a)
        try super.init(from: container.superDecoder())
      }
      override func encode(to encoder: any Encoder) throws {
        var container = encoder.container(keyedBy: Letter.self)
        try super.encode(to: container.superEncoder())
        try container.encode(size, forKey: .a)
      }
      static func == (left: Derived, right: Derived) -> Bool {
        left.name == right.name && left.size == right.size
      }
    }
    #expect(try encode(Derived()) == #"{"super":{"name":"base"},"a":2}"#)
    expectDecodesAsFoundation(Derived.self, #"{"super":{"name":"n"},"a":5}"#)
    expectDecodesAsFoundation(Derived.self, #"{"a":5}"#)
  }

  @Test func dictionariesTakeAnyKindOfKey() {
    enum Side: String, Codable, CodingKeyRepresentable { case left, right }
    expectDecodesAsFoundation([Int: String].self, #"{"1":"a","-2":"b"}"#)
    expectDecodesAsFoundation([Int: String].self, #"{"x":"a"}"#)
    expectDecodesAsFoundation([Side: Int?].self, #"{"left":1,"right":null}"#)
    expectDecodesAsFoundation([Double: Int].self, "[1.5,2]")
    expectDecodesAsFoundation([String: Int].self, "{\"é\":1,\"e\u{301}\":2}")
    expectEncodesAsFoundation([1: "a", -2: "b"])
    expectEncodesAsFoundation([Side.left: 1])
  }

  @Test func userInfoReachesBothCoders() throws {
    struct Probe: Codable {
      static let key = CodingUserInfoKey(rawValue: "probe")!
      var seen: Int?
      init(from decoder: any Decoder) { seen = decoder.userInfo[Self.key] as? Int }
      func encode(to encoder: any Encoder) throws {
        try [seen, encoder.userInfo[Self.key] as? Int].encode(to: encoder)
      }
    }
    var (decoder, encoder) = (LarderJSONDecoder(), LarderJSONEncoder())
    decoder.userInfo[Probe.key] = 1
    encoder.userInfo[Probe.key] = 2
    let probes = try decoder.decode([Probe].self, from: Array("[0]".utf8))
    #expect(try encoder.encode(probes) == Data("[[1,2]]".utf8))
  }

  @Test func aKeptDecoderOutlivesItsInput() throws {
    struct Lazy: Decodable {
      let decoder: any Decoder
      init(from decoder: any Decoder) { self.decoder = decoder }
    }
    var bytes = Array(#"[{"a":"kept for later"}]"#.utf8)
    let lazy = try LarderJSONDecoder().decode([Lazy].self, from: bytes)
    for index in bytes.indices { bytes[index] = 0 }
    #expect(try [String: String](from: lazy[0].decoder) == ["a": "kept for later"])
  }

  @Test func aDecoderKeptByAnErrorStillKnowsItsPath() throws {
    struct Kept: Error, @unchecked Sendable { let decoder: any Decoder }
    struct Thrower: Decodable {
      init(from decoder: any Decoder) throws { throw Kept(decoder: decoder) }
    }
    let kept = try #require(throws: Kept.self) {
      try decode([String: [[Thrower]]].self, #"{"a":[[],[7]]}"#)
    }
    #expect(try decode([String: [[Bool]]].self, #"{"b":[[true]]}"#) == ["b": [[true]]])
    #expect(kept.decoder.codingPath.map(\.stringValue) == ["a", "Index 1", "Index 0"])
    #expect(try Int(from: kept.decoder) == 7)
  }

  @Test func keptContainersOutliveTheirInputAndLaterDecodings() throws {
    struct Lazy: Decodable {
      let container: KeyedDecodingContainer<Letter>
      init(from decoder: any Decoder) throws {
        container = try decoder.container(keyedBy: Letter.self)
      }
    }
    let kept = try (0..<100).flatMap { try decode([Lazy].self, #"[{"a":\#($0)},{"a":-\#($0)}]"#) }
    #expect(
      try kept.map { try $0.container.decode(Int.self, forKey: .a) }
        == (0..<100).flatMap { [$0, -$0] })
  }

  @Test func aSwallowedSyntaxErrorIsStillReported() {
    struct Forgiving: Decodable {
      init(from decoder: any Decoder) throws {
        _ = try? decoder.container(keyedBy: Letter.self).decode([Int].self, forKey: .a)
      }
    }
    for text in [#"{"a":[1,]}"#, #"{"a":[1],"b":01}"#, #"{"b":,"a":[]}"#] {
      #expect(throws: DecodingError.self) { try decode(Forgiving.self, text) }
    }
  }

  @Test func uuidsAreReadInEitherCase() throws {
    let text = "E621E1F8-C36C-495A-93FC-0C247A3E6E5F"
    #expect(try encode(decode(UUID.self, "\"\(text.lowercased())\"")) == "\"\(text)\"")
    for index in text.indices {
      for wrong in ["G", "/", ":", "@", "`"] {
        let broken = text.replacingCharacters(in: index...index, with: wrong)
        #expect(throws: DecodingError.self) { try decode(UUID.self, "\"\(broken)\"") }
      }
    }
  }
}
