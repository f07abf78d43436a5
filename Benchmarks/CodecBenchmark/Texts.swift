import BenchmarkHarness
import Foundation
import Larder

// The texts that the comparisons start from.

/// Each value as the store would write it.
func texts(_ count: Int, _ make: (Int) -> some Encodable) throws -> [Data] {
  try (0..<max(count, 1)).map { try LarderJSONEncoder.storage.encode(make($0)) }
}

/// A sample file as it is, or else a generated value of the same shape.
func sample(_ name: String, isIndented: Bool = false, else make: () -> some Encodable) throws
  -> [Data]
{
  var encoder = LarderJSONEncoder()
  if isIndented { encoder.outputFormatting = .prettyPrinted }
  return [try SampleData.contents(name) ?? encoder.encode(make())]
}

/// A document's top-level members, to be rearranged as another program might have written them.
struct Members {
  private var members: [String]

  init(_ text: Data) throws {
    let values = try LarderJSONDecoder().decode([String: RawJSON].self, from: text)
    let json = String(decoding: text, as: UTF8.self)
    members = values.map { "\"\($0)\":\($1.text)" }.sorted {
      json.firstRange(of: $0)?.lowerBound ?? json.endIndex
        < json.firstRange(of: $1)?.lowerBound ?? json.endIndex
    }
  }

  /// In an order that differs from one document to the next.
  func shuffled(using random: inout SeededGenerator) -> Data {
    Self.object(members.shuffled(using: &random))
  }

  /// With members that no model knows at the start, in the middle and at the end.
  func withUnknownKeys() -> Data {
    var members = members
    members.insert(#""audit":{"by":"importer","steps":[1,2,3],"ok":true}"#, at: members.count / 2)
    return Self.object([#""_rev":"3-917fa23""#] + members + [#""legacyScore":17.25"#])
  }

  private static func object(_ members: [String]) -> Data {
    Data(("{" + members.joined(separator: ",") + "}").utf8)
  }
}

/// The same document with everything outside ASCII as `\u` escapes, as Python writes it.
func escapingNonASCII(_ text: Data) -> Data {
  Data(
    String(decoding: text, as: UTF8.self).utf16.flatMap {
      $0 < 128 ? [UInt8($0)] : Array(String(format: "\\u%04x", $0).utf8)
    })
}
