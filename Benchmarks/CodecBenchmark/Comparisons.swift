import BenchmarkHarness
import Foundation
import Larder

extension Benchmark {
  /// Times Foundation, Larder's `Codable` coders and the macros' codec on the same documents.
  ///
  /// Every contender starts from `Data` or ends with it, and writes dates as RFC 3339 text, as the
  /// store does.
  func compareCoders<Value: Codable & Equatable, Direct: _DirectValue & Equatable>(
    _ name: String, count: Int, _ make: (Int) -> Value, direct: Direct.Type
  ) throws {
    guard selects("\(name) decode", "\(name) encode") else { return }
    let (theirEncoder, theirDecoder) = (JSONEncoder(), JSONDecoder())
    theirEncoder.dateEncodingStrategy = .iso8601
    theirDecoder.dateDecodingStrategy = .iso8601
    let (encoder, decoder, codec) = (
      LarderJSONEncoder.storage, LarderJSONDecoder.storage, DirectCoder()
    )

    let values = (0..<max(count, 1)).map(make)
    let texts = try values.map { try encoder.encode($0) }
    let directValues = try texts.map { try codec.decode(direct, from: $0) }
    for (value, (text, directValue)) in zip(values, zip(texts, directValues)) {
      let results = try [
        decoder.decode(Value.self, from: text), theirDecoder.decode(Value.self, from: text),
        theirDecoder.decode(Value.self, from: codec.encode(directValue)),
      ]
      precondition(results == [value, value, value], "The coders disagree.")
    }

    func decoding<Result>(_ name: String, _ decode: @escaping (Data) throws -> Result) -> Contender
    {
      Contender(name) {
        for text in texts { consume(try decode(text)) }
        return texts.count
      }
    }
    try compare(
      "\(name) decode", operations: texts.count,
      [
        decoding("Foundation") { try theirDecoder.decode(Value.self, from: $0) },
        decoding("Larder Codable") { try decoder.decode(Value.self, from: $0) },
        decoding("Larder @Model") { try codec.decode(direct, from: $0) },
      ])
    try compare(
      "\(name) encode", operations: texts.count,
      [
        Contender("Foundation") { try values.reduce(0) { try $0 + theirEncoder.encode($1).count } },
        Contender("Larder Codable") { try values.reduce(0) { try $0 + encoder.encode($1).count } },
        Contender("Larder @Model") {
          try directValues.reduce(0) { try $0 + codec.encode($1).count }
        },
      ])
  }
}
