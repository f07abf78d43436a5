import Foundation
import LarderJSON
import TestSupport
import Testing

@Suite struct DateTests {
  private func write(_ date: Date) throws -> String {
    var encoder = LarderJSONEncoder()
    encoder.dateEncodingStrategy = .rfc3339
    return String(decoding: try encoder.encode(date), as: UTF8.self)
  }

  private func read(_ text: String) throws -> Date {
    var decoder = LarderJSONDecoder()
    decoder.dateDecodingStrategy = .rfc3339
    return try decoder.decode(Date.self, from: Array(text.utf8))
  }

  @Test(arguments: SeededGenerator.seeds(2))
  func everyDateComesBackExactly(seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    let intervals = random.array(4000...4000) { random in
      Double.random(in: -6e10...2.5e11, using: &random) / random.pick([1, 100, 1e9, 1e13, 1e40])
    }
    let edges = [Date.distantPast, .distantFuture, Date(timeIntervalSince1970: 1_700_000_000.123)]
    for date in edges + intervals.map(Date.init(timeIntervalSinceReferenceDate:)) {
      #expect(try read(write(date)) == date)
    }
  }

  @Test(arguments: SeededGenerator.seeds(2))
  func theCalendarIsFoundations(seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    for _ in 0..<1000 {
      let date = Date(timeIntervalSince1970: Double(random.int(-12_000_000_000...250_000_000_000)))
      #expect(try write(date) == "\"\(date.formatted(.iso8601))\"")
    }
  }

  @Test func fractionsTakeTheFewestDigits() throws {
    for text in ["2024-02-29T23:59:59.123Z", "1969-07-20T20:17:40.5Z", "0000-01-01T00:00:00Z"] {
      #expect(try write(read("\"\(text)\"")) == "\"\(text)\"")
    }
  }

  @Test(arguments: [
    #""2020-01-02T00:00:00Z""#, #""2020-01-02 00:00:00""#, #""2020-01-02""#,
    #""2020-01-02t00:00z""#,
    #""2020-01-02T01:00:00+0100""#, #""2020-01-01T18:30:00.000-05:30""#,
    #""2020-01-02 02:00:00+02""#,
    #"{"$date":"2020-01-02T00:00:00Z"}"#, #"{"$date":1577923200000}"#,
    #"{"$date":{"$numberLong":"1577923200000"}}"#,
  ])
  func readsTheSpellingsPeopleUse(text: String) throws {
    #expect(try read(text) == Date(timeIntervalSince1970: 1_577_923_200))
  }

  @Test(arguments: [
    "2023-02-29", "2020-13-01", "2020-04-31", "2020-01-02T24:00:00Z", "2020-01-02T10:00:00.Z",
    "2020-01-02T10:00:00+1", "2020-01-02T10:00:00Zx", "02/01/2020", "",
  ])
  func refusesWhatIsNoDate(text: String) {
    #expect(throws: DecodingError.self) { try read("\"\(text)\"") }
  }

  @Test func aBareNumberNamesTheEpochsToChooseFrom() {
    let error = #expect(throws: DecodingError.self) { try read("1577923200") }
    #expect(error.debugDescription.contains("millisecondsSince1970"))
  }

  @Test(arguments: [Double.nan, .infinity, 1e12, -1e12])
  func aDateThatRFC3339CannotWriteIsAnError(interval: Double) {
    #expect(throws: EncodingError.self) { try write(Date(timeIntervalSince1970: interval)) }
  }
}
