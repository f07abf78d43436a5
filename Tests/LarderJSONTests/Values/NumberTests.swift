import Foundation
import LarderJSON
import TestSupport
import Testing

@Suite struct NumberTests {
  private func digits(of text: String) -> String {
    String(text.prefix { $0 != "e" }.filter(\.isNumber)).trimmingCharacters(in: ["0"])
  }

  @Test(arguments: SeededGenerator.seeds(2))
  func doublesAreWrittenShortestAndReadBack(seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    let powersOfTwo = (-1074...1023).map { Double(sign: .plus, exponent: $0, significand: 1) }
    let edges = [0, -0.0, .greatestFiniteMagnitude, 1e23, 1e16, 0x1p53, 1e-4, 1e-5]
    for value in edges + powersOfTwo + random.array(6000...6000, { $0.double() }) {
      let text = try encode(value)
      #expect(Double(text)?.bitPattern == value.bitPattern, "\(text)")
      #expect(digits(of: text).count <= digits(of: value.description).count, "\(text)")
      #expect(try decode(Double.self, text).bitPattern == value.bitPattern, "\(text)")
    }
  }

  @Test(arguments: SeededGenerator.seeds(2))
  func decimalTextRoundsToTheNearestValue(seed: UInt64) {
    var random = SeededGenerator(seed: seed)
    let halfway = [
      "9007199254740993", "9007199254740995", "9007199254740993.00000000000000000001",
      "2.2250738585072011e-308", "2.4703282292062328e-324", "1.7976931348623158e308", "16777217",
      "1.00000005960464477539062500000001", "7.038531e-26", "0.000000000000000000000000000001",
    ]
    let texts = random.array(6000...6000) { random in
      let fraction = random.array(1...22) { String($0.int(0...9)) }.joined()
      return "\(random.int(-99...99)).\(fraction)e\(random.oneIn(2) ? 0 : random.int(-340...310))"
    }
    for text in halfway + texts {
      #expect(
        (try? decode(Double.self, text)) == Double(text).flatMap { $0.isFinite ? $0 : nil },
        "\(text)")
      #expect(
        (try? decode(Float.self, text)) == Float(text).flatMap { $0.isFinite ? $0 : nil }, "\(text)"
      )
    }
  }

  @Test func numbersAreLaidOutAsFoundationDoes() throws {
    let values = [1, -2.5, 100, 0.001, 1e-7, 1.5e300, 123_456_789.125, 1e15]
    #expect(try encode(values) == String(decoding: JSONEncoder().encode(values), as: UTF8.self))
    #expect(try encode([0.1, 3] as [Float]) == "[0.1,3]")
  }

  @Test func thePointAndTheExponentFitAnyNumberOfDigits() throws {
    for count in 1...15 {
      for exponent in -25...14 {
        let value = try #require(Double("-0.\("918273645546372".prefix(count))e\(exponent)"))
        #expect(try encode(value) == String(decoding: JSONEncoder().encode(value), as: UTF8.self))
      }
    }
    let least = Double.leastNonzeroMagnitude
    #expect(try encode([least, 2 * least, 0.1 + 0.2]) == "[5e-324,1e-323,0.30000000000000004]")
  }

  @Test(arguments: [
    "1.7976931348623157e308", "1.5", "9223372036854775808", "1e19", "1e-1", "1e999999999999",
  ])
  func aNumberThatIsNoIntIsAnError(text: String) {
    #expect(throws: DecodingError.self) { try decode(Int.self, text) }
  }

  @Test func wholeNumbersInAnySpellingAreIntegers() throws {
    #expect(
      try decode([Int].self, "[12.0,1e2,-0,0e99,1200e-2,9007199254740993.0]")
        == [12, 100, 0, 0, 12, 9_007_199_254_740_993])
  }

  @Test func everyIntegerWidthKeepsItsExtremes() throws {
    struct Box<Value: Codable & Equatable>: Codable, Equatable {
      var plain: Value
      var optional: Value?
      var list: [Value]
    }
    func check<Value: FixedWidthInteger & Codable>(_ type: Value.Type) throws {
      let box = Box<Value>(plain: .min, optional: .max, list: [.max, 0])
      let text = #"{"plain":\#(Value.min),"optional":\#(Value.max),"list":[\#(Value.max),0]}"#
      #expect(try encode(box) == text)
      #expect(try decode(Box<Value>.self, text) == box)
      #expect(throws: DecodingError.self) { try decode(type, "\(Value.max)0") }
    }
    let types: [any (FixedWidthInteger & Codable).Type] = [
      Int.self, Int8.self, Int16.self, Int32.self, Int64.self, Int128.self,
      UInt.self, UInt8.self, UInt16.self, UInt32.self, UInt64.self, UInt128.self,
    ]
    for type in types { try check(type) }
    for power in 0...19 {
      let value = PowersOfTen.integer(power)
      #expect(try encode([value - 1, value]) == "[\(value - 1),\(value)]")
    }
  }

  @Test func decimalsAreExactOrAnError() throws {
    let text = "123456789012345678901234567890.12345678"
    #expect(try encode(decode(Decimal.self, text)) == text)
    #expect(try decode(Decimal.self, "-1.10e2") == -110)
    #expect(throws: DecodingError.self) { try decode(Decimal.self, text + "901234") }
    #expect(throws: EncodingError.self) { try encode(Decimal.nan) }
  }

  @Test func nonFiniteValuesNameTheirField() {
    #expect(
      Outcome { try encode(["speeds": [1, Double.nan]]) }
        == .failure(kind: "invalidValue", path: ["speeds", "Index 1"]))
  }
}
