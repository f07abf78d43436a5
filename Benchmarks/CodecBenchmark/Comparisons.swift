import BenchmarkHarness
import Foundation
import Larder
import SimdjsonPeer

/// What the tables call each coder.
enum Name {
  static let foundation: String = "Foundation"
  static let simdjson: String = "simdjson"
  static let codable: String = "Larder Codable"
  static let model: String = "Larder @Model"
}

/// Foundation's coders, set to write dates as RFC 3339 text, as the store does.
private struct FoundationCoders {
  let encoder: JSONEncoder = JSONEncoder()
  let decoder: JSONDecoder = JSONDecoder()

  init() {
    encoder.dateEncodingStrategy = .iso8601
    decoder.dateDecodingStrategy = .iso8601
  }
}

/// Lends a value in place. Taking one from an array would copy it, which is no part of the work.
private final class Box<Value> {
  let value: Value

  init(_ value: Value) {
    self.value = value
  }
}

extension Benchmark {
  /// Times Foundation, simdjson, Larder's `Codable` coders and the macros' codec on the same texts.
  ///
  /// The Swift contenders start from `Data` or end with it. Every result is checked by the `Value`
  /// that Foundation reads from it.
  func compareCoders<Value: Codable & Hashable, Direct: _DirectValue>(
    _ name: String, as type: Value.Type, _ direct: Direct.Type, _ shape: SimdjsonShape,
    encodes: Bool = true, rounds: Int? = nil, texts makeTexts: () throws -> [Data]
  ) throws {
    guard selects("\(name) decode") || encodes && selects("\(name) encode") else { return }
    let texts = try makeTexts()
    let (theirs, simdjson) = (FoundationCoders(), Simdjson(shape, texts: texts))
    let (encoder, decoder) = (LarderJSONEncoder.storage, LarderJSONDecoder.storage)
    let codec = DirectCoder()
    func value(of text: Data) throws -> Value { try theirs.decoder.decode(type, from: text) }

    func decoding<Result: Encodable>(_ name: String, _ decode: @escaping (Data) throws -> Result)
      -> Contender
    {
      Contender(name) { checksum in
        for text in texts {
          let result = try decode(text)
          consume(result)
          try checksum.add(key: 1) {
            try result as? Value ?? value(of: theirs.encoder.encode(result))
          }
        }
      }
    }
    try compare(
      "\(name) decode", operations: texts.count, rounds: rounds,
      [
        decoding(Name.foundation, value),
        Contender(Name.simdjson) { checksum in
          for position in texts.indices {
            simdjson.decode(at: position)
            try checksum.add(key: 1) { try value(of: simdjson.echo(at: position)) }
          }
        },
        decoding(Name.codable) { try decoder.decode(type, from: $0) },
        decoding(Name.model) { try codec.decode(direct, from: $0) },
      ])

    guard encodes && selects("\(name) encode") else { return }
    func encoding<Input>(
      _ name: String, _ inputs: [Input], _ encode: @escaping (Input) throws -> Data
    ) -> Contender {
      let boxes = inputs.map(Box.init)
      return Contender(name) { checksum in
        for box in boxes {
          let text = try encode(box.value)
          consume(text)
          try checksum.add(key: 1) { try value(of: text) }
        }
      }
    }
    let values = try texts.map(value)
    let directValues = try texts.map { try codec.decode(direct, from: $0) }
    try compare(
      "\(name) encode", operations: texts.count, rounds: rounds,
      [
        encoding(Name.foundation, values) { try theirs.encoder.encode($0) },
        encoding(Name.codable, values) { try encoder.encode($0) },
        encoding(Name.model, directValues) { try codec.encode($0) },
      ])
  }
}
