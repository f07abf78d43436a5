import LarderPlatform

/// Decodes `Decodable` values from JSON in one pass, with Foundation's options, defaults and errors.
///
/// ```swift
/// let novel = try LarderJSONDecoder().decode(Novel.self, from: data)
/// ```
///
/// The input must be strict RFC 8259 in UTF-8, nested at most 512 levels deep. Of a repeated key,
/// the first counts. One decoder may be used from many threads at once.
public struct LarderJSONDecoder: Sendable {
  /// How a `Date` is read.
  @nonexhaustive
  public enum DateDecodingStrategy: Sendable {
    /// A number of seconds since 2001.
    case deferredToDate
    /// A number of seconds since 1970.
    case secondsSince1970
    /// A number of milliseconds since 1970.
    case millisecondsSince1970
    /// A full RFC 3339 string, with seconds and a zone.
    case iso8601
    /// RFC 3339, also with a space for the `T`, no zone (UTC) or no time, `{"$date": …}`, and the
    /// other unambiguous spellings that a store reads.
    case rfc3339
    /// Whatever the closure reads.
    case custom(@Sendable (any Decoder) throws -> Date)
  }

  /// How `Data` is read.
  @nonexhaustive
  public enum DataDecodingStrategy: Sendable {
    /// An array of bytes.
    case deferredToData
    /// A base64 string.
    case base64
    /// Whatever the closure reads.
    case custom(@Sendable (any Decoder) throws -> Data)
  }

  /// How the keys in the text become coding keys. The keys of a `[String: Value]` never change.
  @nonexhaustive
  public enum KeyDecodingStrategy: Sendable {
    /// Keys are used as they are.
    case useDefaultKeys
    /// `first_name` matches `firstName`.
    case convertFromSnakeCase
    /// The closure maps the last key of a path.
    case custom(@Sendable ([any CodingKey]) -> any CodingKey)
  }

  /// How infinity and NaN are read.
  public enum NonConformingFloatDecodingStrategy: Sendable {
    /// They are not.
    case `throw`
    /// From these strings.
    case convertFromString(positiveInfinity: String, negativeInfinity: String, nan: String)
  }

  /// How a `Date` is read; `deferredToDate` at first.
  public var dateDecodingStrategy: DateDecodingStrategy = .deferredToDate
  /// How `Data` is read; `base64` at first.
  public var dataDecodingStrategy: DataDecodingStrategy = .base64
  /// How keys are matched; `useDefaultKeys` at first.
  public var keyDecodingStrategy: KeyDecodingStrategy = .useDefaultKeys
  /// How infinity and NaN are read; `throw` at first.
  public var nonConformingFloatDecodingStrategy: NonConformingFloatDecodingStrategy = .throw
  /// Passed to every `init(from:)`.
  public var userInfo: [CodingUserInfoKey: any Sendable] = [:]

  /// Under `rfc3339`, says how to read a date at this path that is a bare number.
  package var epochForPath: (@Sendable ([any CodingKey]) -> DateEpoch?)?
  package var epochRounding: DateEpoch.Rounding = .once
  /// Whether a string or a number may be wrapped as MongoDB wraps it.
  package var readsExtendedJSON: Bool = false
  /// Whether generated `Codable` reads a store's keys, and not those of a type's own `CodingKeys`.
  package var usesStoredKeys: Bool = false

  /// Makes a decoder with Foundation's defaults.
  public init() {}

  /// Decodes one value that fills `data`.
  ///
  /// - Throws: `DecodingError`. Text that is not JSON gives `dataCorrupted` with its line and
  ///   column, whether or not `type` looks at the faulty part.
  public func decode<Value: Decodable>(_ type: Value.Type, from data: Data) throws -> Value {
    // Through a span, a generic result is not passed back up three calls.
    guard #available(macOS 26, *) else {
      return try data.withUnsafeBytes { try decode(type, from: ByteView($0)) }
    }
    return try data.bytes.withUnsafeBytes { try decode(type, from: ByteView($0)) }
  }

  /// Decodes one value that fills `bytes`, as ``decode(_:from:)-(_,Data)`` does.
  public func decode<Value: Decodable>(_ type: Value.Type, from bytes: [UInt8]) throws -> Value {
    try bytes.withView { try decode(type, from: $0) }
  }

  package func decode<Value: Decodable>(_ type: Value.Type, from input: ByteView) throws -> Value {
    var reader = JSONReader(input)
    reader.skipWhiteSpace()
    do {
      let value = try decode(type, from: &reader)
      try reader.expectEnd()
      return value
    } catch {
      throw Self.syntaxError(in: input, decoding: type) ?? error
    }
  }

  /// One pass meets a wrong type before a later syntax error, which is the better report.
  @inline(never)
  private static func syntaxError(in input: ByteView, decoding type: Any.Type) -> (any Error)? {
    var reader = JSONReader(input)
    reader.skipWhiteSpace()
    do {
      try reader.skipValue()
      try reader.expectEnd()
      return nil
    } catch {
      return DecodingError(error, in: input, decoding: type, at: [])
    }
  }

  /// Decodes the value at the reader's cursor and passes it.
  package func decode<Value: Decodable>(
    _ type: Value.Type, from reader: inout JSONReader
  ) throws -> Value {
    try DecodingSource.decode(type, from: &reader, options: self)
  }
}

extension Decoder {
  /// Whether this is a `LarderJSONDecoder` with that option.
  package var usesStoredKeys: Bool {
    (self as? DecodingNode)?.source.options.usesStoredKeys == true
  }

  /// Offers `read` a reader at this value's text, and passes the value if that returns true.
  ///
  /// It offers none unless the decoder has a store's usual options, by which `read` can go too.
  package func offerStoredText(to read: (inout JSONReader) -> Bool) {
    guard let node = self as? DecodingNode, node.source.options.usesStoredKeys,
      !node.source.hasUnusualOptions, node.source.options.epochForPath == nil,
      node.source.options.epochRounding == .once
    else { return }
    var reader = node.reader
    if read(&reader) && node.progress == .notBegun { node.complete(at: reader.offset) }
  }
}
