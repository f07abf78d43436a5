import Foundation
import LarderJSON
import Testing

/// Text that is read several bytes at a time, with each feature at every place in a block.
@Suite struct BlockBoundaryTests {
  @Test(arguments: [#"\n"#, #"\\"#, #"\u00e9"#, #"\uD83C\udf5e"#, "é", #"\"\"é"#])
  func anEscapeIsReadWhereverItLies(escape: String) {
    for before in Array(0...34) + [2000] {
      for after in [0, 1, 15, 16, 17] {
        let parts = [before, after].map { String(repeating: "x", count: $0) }
        expectDecodesAsFoundation(String.self, "\"\(parts.joined(separator: escape))\"")
      }
    }
  }

  @Test func whiteSpaceMayHaveAnyLength() throws {
    for count in 0...40 {
      let gap = "\n" + String(repeating: " ", count: count)
      #expect(try decode([Int].self, "\(gap)[\(gap)1\(gap)\t,\(gap)2]\(gap)") == [1, 2])
    }
  }

  @Test(arguments: ["/", ":", "@", "G", "`", "g", " "])
  func aNeighbourOfTheDigitsIsNoDigit(stranger: Character) {
    func spoiled(_ text: String) -> [String] {
      text.indices.filter { text[$0] != stranger }.map {
        text.replacingCharacters(in: $0...$0, with: String(stranger))
      }
    }
    for text in spoiled("0123abcd-4567-89ef-ABCD-EF0123456789") {
      #expect(throws: DecodingError.self, "\(text)") { try decode(UUID.self, "\"\(text)\"") }
    }
    for text in spoiled("09aF") {
      #expect(throws: DecodingError.self, "\(text)") { try decode(String.self, "\"\\u\(text)\"") }
    }
    for text in spoiled("2024-02-19T12:34:56Z") {
      #expect(text.withView { Date(rfc3339: $0, strict: true) } == nil, "\(text)")
    }
  }
}
