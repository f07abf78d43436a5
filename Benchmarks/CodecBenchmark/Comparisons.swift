import BenchmarkHarness
import Foundation
import LarderJSON

extension Benchmark {
  func compareCoders<Value: Codable & Equatable>(_ name: String, count: Int, _ make: (Int) -> Value)
    throws
  {
    guard selects("\(name) decode", "\(name) encode") else { return }
    // Both sides write dates as RFC 3339 text, as the store does.
    let foundationEncoder = JSONEncoder()
    foundationEncoder.dateEncodingStrategy = .iso8601
    let foundationDecoder = JSONDecoder()
    foundationDecoder.dateDecodingStrategy = .iso8601

    var encoder = LarderJSONEncoder()
    encoder.dateEncodingStrategy = .rfc3339
    var decoder = LarderJSONDecoder()
    decoder.dateDecodingStrategy = .rfc3339
    let values = (0..<max(count, 1)).map(make)
    let texts = try values.map { try encoder.encode($0) }
    for (value, text) in zip(values, texts) {
      let ours = try decoder.decode(Value.self, from: text)
      let theirs = try foundationDecoder.decode(Value.self, from: text)
      precondition(ours == value && theirs == value)
    }
    try compare(
      "\(name) decode", operations: texts.count,
      [
        Contender("Foundation") {
          for text in texts { consume(try foundationDecoder.decode(Value.self, from: text)) }
          return 0
        },
        Contender("Larder") {
          for text in texts { consume(try decoder.decode(Value.self, from: text)) }
          return 0
        },
      ])
    try compare(
      "\(name) encode", operations: texts.count,
      [
        Contender("Foundation") {
          try values.reduce(0) { try $0 + foundationEncoder.encode($1).count }
        },
        Contender("Larder") { try values.reduce(0) { try $0 + encoder.encode($1).count } },
      ])
  }

}
