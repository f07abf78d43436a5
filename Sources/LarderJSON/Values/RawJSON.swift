/// One JSON value as compact text, which Larder's coders pass through unchanged.
package struct RawJSON: Hashable, Sendable, Codable {
  package let bytes: [UInt8]

  /// `compact` must be one valid value with no white space.
  package init(compact: [UInt8]) {
    bytes = compact
  }

  package init(reading reader: inout JSONReader) throws(JSONReadError) {
    var compact = ByteBuffer()
    try reader.copyCompactValue(to: &compact)
    bytes = compact.view.array
  }

  package init(string: String) {
    var text = ByteBuffer()
    text.appendJSON(string)
    bytes = text.view.array
  }

  package static let null: RawJSON = RawJSON(compact: Array("null".utf8))

  package var text: String { String(decoding: bytes, as: UTF8.self) }

  package init(from decoder: any Decoder) throws {
    throw DecodingError.dataCorrupted(
      .init(codingPath: decoder.codingPath, debugDescription: "Raw JSON needs Larder's decoder."))
  }

  package func encode(to encoder: any Encoder) throws {
    throw EncodingError.invalidValue(
      self,
      .init(codingPath: encoder.codingPath, debugDescription: "Raw JSON needs Larder's encoder."))
  }
}
