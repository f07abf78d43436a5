import Foundation
import LarderJSON
import TestSupport
import Testing

/// The ways that hand-written `encode(to:)`s use an encoder, each against Foundation's result.
@Suite struct EncodingFormsTests {
  @Test func aContainerIsKeptWhileItsSiblingsAreWritten() throws {
    let value = Scripted { encoder in
      var root = encoder.container(keyedBy: Letter.self)
      var object = root.nestedContainer(keyedBy: Letter.self, forKey: .a)
      var list = root.nestedUnkeyedContainer(forKey: .b)
      var inner = list.nestedUnkeyedContainer()
      let later = list.superEncoder()
      try root.encode(1, forKey: .c)
      try list.encode(2)
      try object.encode(3, forKey: .a)
      try inner.encodeNil()
      try "x".encode(to: later)
      _ = list.superEncoder()
      try object.encode(list.count, forKey: .b)
    }
    #expect(try encode(value) == #"{"a":{"a":3,"b":4},"b":[[null],"x",2,{}],"c":1}"#)
  }

  @Test func theLastValueForAKeyStays() throws {
    for count in [0, 100] {
      let value = Scripted { encoder in
        var container = encoder.container(keyedBy: PathKey.self)
        for round in 0..<3 {
          for number in 0...count {
            try container.encode(round, forKey: PathKey(stringValue: "k\(number)"))
          }
        }
      }
      #expect(
        try encode(value) == "{" + (0...count).map { "\"k\($0)\":2" }.joined(separator: ",") + "}")
      expectEncodesAsFoundation(value)
    }
  }

  @Test func containersForOnePlaceAddUp() {
    struct Part: Encodable { var z = 1 }
    expectEncodesAsFoundation(
      Scripted { encoder in
        try Part().encode(to: encoder)
        var root = encoder.container(keyedBy: Letter.self)
        try root.encode(Part(), forKey: .b)
        for key in [Letter.a, .b] {
          for member in [Letter.a, .b] {
            var nested = root.nestedContainer(keyedBy: Letter.self, forKey: key)
            try nested.encode(member.rawValue, forKey: member)
          }
          var list = root.nestedUnkeyedContainer(forKey: .c)
          try list.encode(key.rawValue)
        }
      })
  }

  @Test func aValueThatFailsLeavesNothingBehind() throws {
    let value = Scripted { encoder in
      var container = encoder.container(keyedBy: Letter.self)
      try? container.encode(["x": [1, Double.nan]], forKey: .a)
      try container.encode(1, forKey: .b)
      try? container.encode(Double.infinity, forKey: .b)
    }
    #expect(try encode(value) == #"{"b":1}"#)
  }

  @Test func aValueThatEncodesNothingIsAnEmptyObjectButNotADocument() {
    expectEncodesAsFoundation([Scripted { _ in }])
    expectEncodesAsFoundation(Scripted { _ in })
  }

  @Test func aContainerKeptPastItsEncodingCannotTouchTheNext() throws {
    var kept: KeyedEncodingContainer<Letter>?
    #expect(try encode(Scripted { kept = $0.container(keyedBy: Letter.self) }) == "{}")
    let next = Scripted { encoder in
      _ = encoder.container(keyedBy: Letter.self)
      #expect(throws: EncodingError.self) { try kept?.encode(1, forKey: .a) }
    }
    #expect(try encode(next) == "{}")
  }

  @Test func misuseThrowsWhereFoundationTraps() {
    #expect(throws: EncodingError.self) {
      try encode(
        Scripted { encoder in
          _ = encoder.unkeyedContainer()
          _ = encoder.container(keyedBy: Letter.self)
        })
    }
  }

  @Test func formattingSortsAndIndents() throws {
    var encoder = LarderJSONEncoder()
    encoder.outputFormatting = [.sortedKeys, .prettyPrinted]
    let text = try encoder.encode(["b": ["y": [], "x": ["{,}"]], "a": [:]])
    #expect(
      String(decoding: text, as: UTF8.self) == """
        {
          "a": {},
          "b": {
            "x": [
              "{,}"
            ],
            "y": []
          }
        }
        """)
  }
}
