import Foundation
import LarderJSON
import Testing

@Suite struct JSONValueTests {
  private func parse(_ text: String) throws -> JSONValue {
    try text.withView(JSONValue.init(json:))
  }

  @Test func digitsAndOrderSurvive() throws {
    let text =
      #"{"z":1.50,"a":[true,null,-0,1e400,123456789012345678901234567890],"é":"\n","e\#u{301}":{}}"#
    #expect(try Array(parse(text).description.utf8) == Array(text.utf8))
    #expect(try parse(#"{"a":1,"a":2}"#) == ["a": 1])
  }

  @Test func itIsCodableWithLardersCodersExactlyAndWithFoundationsByValue() throws {
    let text = #"{"zZ":1.50,"a":[true,null,"1",-7,18446744073709551615,{},[]],"b":{"c":0}}"#
    let value = try LarderJSONDecoder().decode(JSONValue.self, from: Data(text.utf8))
    #expect(try LarderJSONEncoder().encode([value]) == Data("[\(text)]".utf8))
    #expect(try JSONDecoder().decode(JSONValue.self, from: JSONEncoder().encode(value)) == value)
    var encoder = LarderJSONEncoder()
    encoder.keyEncodingStrategy = .convertToSnakeCase
    #expect(try JSONDecoder().decode(JSONValue.self, from: encoder.encode(value)) == value)
    #expect(throws: EncodingError.self) { try encoder.encode(JSONValue(Double.nan)) }
    let deep = (0..<513).reduce(JSONValue.null) { inner, _ in [inner] }
    #expect(throws: EncodingError.self) { try LarderJSONEncoder().encode(deep) }
  }

  @Test func valuesAreEqualWhateverTheirSpelling() throws {
    let (left, right) = try (parse(#"{"a":2.0,"b":[-0]}"#), parse(#"{"b":[0],"a":2}"#))
    #expect(left == right && left.hashValue == right.hashValue && !left.isIdentical(to: right))
    #expect(try parse("9007199254740993") != parse("9007199254740992"))
    #expect(try parse("1e2").int == 100 && parse("1.5").int == nil && parse("1.5").double == 1.5)
  }

  @Test func membersAreSetInPlaceAddedLastAndRemovedByNil() {
    var value: JSONValue = ["a": 1, "b": ["c": "x"], "gone": .null]
    value["a"] = 2.5
    value["b"]?["d"] = [true]
    value["e"] = "\(1 + 1)"
    #expect(value.removeValue(forKey: "gone") == .null && value["gone"] == nil)
    #expect(value.description == #"{"a":2.5,"b":{"c":"x","d":[true]},"e":"2"}"#)
  }
}
