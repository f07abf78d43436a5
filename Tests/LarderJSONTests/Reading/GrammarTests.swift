import Foundation
import LarderJSON
import TestSupport
import Testing

@Suite struct GrammarTests {
  /// Looks at nothing, so only validation can refuse a text.
  struct Ignoring: Decodable {
    init(from decoder: any Decoder) {}
  }

  @Test(.enabled(if: SampleData.isPresent, "needs the sample data"))
  func acceptsEveryTextThatAParserMust() throws {
    let names = try FileManager.default.contentsOfDirectory(
      atPath: SampleData.path("json-test-suite/valid"))
    #expect(names.count == 95)
    for name in names {
      let data = try SampleData.contents("json-test-suite/valid/\(name)")
      let value = try LarderJSONDecoder().decode(AnyJSON.self, from: data)
      // Foundation refuses a zero with an exponent.
      #expect(
        try value == (name.contains("_0e1") ? .array([.number(0)]) : AnyJSON(data)), "\(name)")
    }
  }

  @Test(arguments: [
    "", " ", "[1,]", "{\"a\":1,}", "[,1]", "[1 2]", "{\"a\" 1}", "{a:1}", "{\"a\":}", "['a']", "01",
    "-", "-a", "1.", ".5", "1e", "1e+", "+1", "0x10", "NaN", "-Infinity", "tru", "nul", "True",
    "[1]]", "[1}", "{\"a\":1]", "1 2", "// c\n1", "\"a", "\"\\x\"", "\"\\u12\"", "\"\\uD800\"",
    "\"\\uDC00\\uD800\"", "\"\\uD800\\n\"", "\"a\nb\"", "\"\t\"", "\u{FEFF}1", "[\u{0}]", "1\u{0}",
    "{\"a\":1,\"b\":[tru]}",
  ])
  func refusesWhatIsNotJSON(text: String) {
    #expect(Outcome { try decode(AnyJSON.self, text) } == .failure(kind: "dataCorrupted", path: []))
    #expect(throws: DecodingError.self) { try decode(Ignoring.self, text) }
  }

  @Test(arguments: SeededGenerator.seeds(2))
  func judgesUTF8AsTheStandardLibraryDoes(seed: UInt64) {
    var random = SeededGenerator(seed: seed)
    let edges: [UInt8] = [
      0x41, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC2, 0xDF, 0xE0, 0xED, 0xEF, 0xF0, 0xF4,
      0xF5,
    ]
    for _ in 0..<4000 {
      let bytes = random.array(0...20) { _ in 0x61 } + random.array(1...4) { $0.pick(edges) }
      let read = try? LarderJSONDecoder().decode(String.self, from: [0x22] + bytes + [0x22])
      #expect(read == String(validating: bytes, as: UTF8.self), "\(bytes)")
    }
  }

  @Test func syntaxErrorsGiveLineAndColumn() {
    let error = #expect(throws: DecodingError.self) {
      try decode([String: Int].self, "{\r\n  \"é\": \"a\",\n  \"é2\": 1 2}")
    }
    #expect("\(error.debugDescription)".contains("line 3, column 11"))
  }

  @Test func nestingStopsAt512Levels() async throws {
    func nested(_ depth: Int) -> String {
      String(repeating: "[", count: depth) + String(repeating: "]", count: depth)
    }
    let deepest = try decode(AnyJSON.self, nested(512))
    #expect(try encode(deepest) == nested(512))
    #expect(throws: DecodingError.self) { try decode(AnyJSON.self, nested(513)) }
    #expect(throws: DecodingError.self) { try decode(Ignoring.self, nested(1_000_000)) }
    #expect(throws: EncodingError.self) { try encode([deepest]) }
  }

  /// Every prefix ends at an unreadable page, as a value at the end of a map does.
  @Test func neverReadsPastTheEndAndKnowsACutOffText() throws {
    let text = Array(
      #"{"id":"E621E1F8-C36C-495A-93FC-0C247A3E6E5F","long string é😀":[-1.23456789012e+5,true,null,"\u00e9\ud83d\ude00\n"]}"#
        .utf8)
    let size = Int(getpagesize())
    let pages = try #require(
      mmap(nil, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0))
    defer { munmap(pages, 2 * size) }
    try #require(mprotect(pages + size, size, PROT_NONE) == 0)
    for length in 0...text.count {
      let start = pages + size - length
      start.copyMemory(from: text, byteCount: length)
      var reader = JSONReader(ByteView(UnsafeRawBufferPointer(start: start, count: length)))
      do throws(JSONReadError) {
        try reader.skipValue()
        #expect(length == text.count)
      } catch {
        #expect(error.cause == .unexpectedEnd, "cut at \(length)")
      }
    }
  }

  @Test func compactingDropsOnlyWhiteSpaceAndWhenLenientCommentsAndTrailingCommas() throws {
    func compact(_ text: String, lenient: Bool) throws -> String {
      try text.withView {
        var reader = JSONReader($0)
        var output = ByteBuffer()
        try reader.copyCompactValue(to: &output, lenient: lenient)
        return output.view.string
      }
    }
    #expect(
      try compact("{ \"a b\" :\t[ 1.50 , { } , \"\\u0041\" ]\r\n}", lenient: false)
        == #"{"a b":[1.50,{},"\u0041"]}"#)
    let loose = "{/* x */\"a\": [1, // y\n 2 , ], \"b\": \"//\", }"
    #expect(try compact(loose, lenient: true) == #"{"a":[1,2],"b":"//"}"#)
    #expect(throws: JSONReadError.self) { try compact(loose, lenient: false) }
    #expect(throws: JSONReadError.self) { try compact("[,]", lenient: true) }
  }
}
