import LarderPlatform

/// For macro expansions only: where a generated initializer reads its fields from.
///
/// That is a document's bytes or, for `Codable`, any decoder's container.
public struct _Reader {
  /// How far the reading of one object has come.
  public struct Fields {
    @usableFromInline let start: Int
    @usableFromInline var expected: Int = 0
    @usableFromInline var isFirst: Bool = true
    /// One bit for each property that has been met, since of a repeated key the first counts.
    @usableFromInline var seen: UInt64 = 0
    fileprivate var seenBeyond64: SIMD4<UInt64> = .zero
  }

  /// An error in the value at `offset`, whose coding path starts from there.
  struct Fault: Error {
    let offset: Int
    let error: any Error
  }

  /// The state for reading through `Codable`.
  @usableFromInline
  final class Keyed {
    let container: KeyedDecodingContainer<PathKey>
    /// The type's own coding keys, if it has any and they apply.
    let ownKeys: OwnCodingKeys?
    let accepted: OwnCodingKeys.Accepted?
    var key: PathKey = PathKey(stringValue: "")

    init(_ decoder: any Decoder, ownKeys: OwnCodingKeys?) throws {
      container = try decoder.container(keyedBy: PathKey.self)
      self.ownKeys = ownKeys
      accepted = ownKeys?.accepted(in: container, of: decoder)
    }
  }

  @usableFromInline var json: JSONReader
  @usableFromInline let keyed: Keyed?
  /// How a date that is a bare number is read, while its field is.
  public var epoch: DateEpoch?
  /// The format of the store that the bytes are from, which decides how such a date is rounded.
  var format: StoreFormat = .newest
  /// The position of the property that `next` last returned.
  @usableFromInline var position: Int = 0
  /// The first of the relationships that were read as ids.
  var relations: Relation?

  init(_ bytes: ByteView) {
    json = JSONReader(bytes)
    keyed = nil
  }

  init(_ decoder: any Decoder, ownKeys: OwnCodingKeys?) throws {
    json = JSONReader(.empty)
    keyed = try Keyed(decoder, ownKeys: ownKeys)
  }

  /// Reads one compact document with `body`, and turns its failure into a `DecodingError`.
  @inline(__always)
  static func read<Value>(
    _ json: ByteView, format: StoreFormat = .newest, _ body: (inout _Reader) throws -> Value
  ) throws -> Value {
    var reader = _Reader(json)
    reader.format = format
    do {
      return try body(&reader)
    } catch {
      throw reader.decodingError(for: error)
    }
  }

  public func beginFields() -> Fields { Fields(start: json.offset) }

  /// Moves to a property's value if its `key`, in quotes and with its colon, is exactly what is next.
  ///
  /// Generated code tries each of the first 64 properties once, in order, before it calls `next`.
  @inlinable @inline(__always)
  public mutating func pass(_ key: StaticString, _ position: Int, _ fields: inout Fields) -> Bool {
    guard json.pass(key: ByteView(key), isFirst: fields.isFirst) else { return false }
    fields.seen |= 1 &<< UInt64(truncatingIfNeeded: position)
    (fields.isFirst, fields.expected, self.position) = (false, position &+ 1, position)
    return true
  }

  /// Moves to the value of the next field that the type knows, and returns its property's position.
  @inlinable @inline(__always)
  public mutating func next(_ fields: inout Fields, of keys: _Keys) throws -> Int? {
    if !fields.isFirst && json.current == .closeBrace {
      json.offset &+= 1
      json.depth &-= 1
      return nil
    }
    return try search(&fields, of: keys)
  }

  @usableFromInline @inline(never)
  mutating func search(_ fields: inout Fields, of keys: _Keys) throws -> Int? {
    guard keyed == nil else { return nextInContainer(&fields, of: keys) }
    while try fields.isFirst ? json.beginObject() : json.nextMember() {
      fields.isFirst = false
      if let found = try keys.list.match(&json, expected: fields.expected) {
        let bit: UInt64 = 1 &<< UInt64(truncatingIfNeeded: found)
        if (found < 64 ? fields.seen : fields.seenBeyond64[found &>> 6]) & bit == 0 {
          if found < 64 { fields.seen |= bit } else { fields.seenBeyond64[found &>> 6] |= bit }
          fields.expected = found &+ 1
          position = found
          return found
        }
      }
      try json.skipValue()
    }
    return nil
  }

  @inline(never)
  private mutating func nextInContainer(_ fields: inout Fields, of keys: _Keys) -> Int? {
    while let keyed, fields.expected < keys.names.count {
      position = fields.expected
      fields.expected += 1
      func has(_ name: String) -> Bool {
        keyed.key = PathKey(stringValue: name)
        return keyed.container.contains(keyed.key)
      }
      if keyed.accepted?[position].contains(where: has) ?? has(keys.names[position]) {
        return position
      }
    }
    return nil
  }

  public mutating func skip() throws {
    if keyed == nil { try json.skipValue() }
  }

  /// Passes a null, if that is the value.
  @usableFromInline
  mutating func readNull() throws -> Bool {
    try keyed.map { try $0.container.decodeNil(forKey: $0.key) } ?? json.readNull()
  }

  /// Reads the value through `Codable`.
  @usableFromInline
  mutating func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
    if let keyed {
      do {
        return try keyed.container.decode(type, forKey: keyed.key)
      } catch {
        guard let number = try? keyed.container.decode(Double.self, forKey: keyed.key),
          let date = epoch?.date(from: number, rounding: format.epochRounding) as? Value
        else { throw error }
        return date
      }
    }
    let start = json.offset
    do {
      var decoder = LarderJSONDecoder.storage
      decoder.epochRounding = format.epochRounding
      if let epoch { decoder.epochForPath = { _ in epoch } }
      return try decoder.decode(type, from: &json)
    } catch {
      throw Fault(offset: start, error: error)
    }
  }

  @usableFromInline @inline(never)
  func missing(_ position: Int, of keys: _Keys, in fields: Fields) -> any Error {
    let key = PathKey(stringValue: keyed?.ownKeys?.names[position] ?? keys.names[position])
    let error = DecodingError.keyNotFound(
      key,
      .init(
        codingPath: keyed?.container.codingPath ?? [],
        debugDescription: "there is no \"\(key.stringValue)\""))
    return keyed == nil ? Fault(offset: fields.start, error: error) : error
  }

  /// The error with its whole coding path, which is worked out only now.
  private func decodingError(for error: any Error) -> any Error {
    if let error = error as? JSONReadError {
      return DecodingError(
        error, in: json.input, decoding: Any.self,
        at: JSONReader.path(to: error.offset, in: json.input))
    }
    guard let fault = error as? Fault else { return error }
    func whole(_ context: DecodingError.Context) -> DecodingError.Context {
      let path = JSONReader.path(to: fault.offset, in: json.input) + context.codingPath
      return .init(
        codingPath: path, debugDescription: context.debugDescription,
        underlyingError: context.underlyingError)
    }
    return switch fault.error as? DecodingError {
    case .keyNotFound(let key, let context): DecodingError.keyNotFound(key, whole(context))
    case .valueNotFound(let type, let context): DecodingError.valueNotFound(type, whole(context))
    case .typeMismatch(let type, let context): DecodingError.typeMismatch(type, whole(context))
    case .dataCorrupted(let context): DecodingError.dataCorrupted(whole(context))
    default:
      DecodingError.dataCorrupted(
        whole(
          .init(codingPath: [], debugDescription: "\(fault.error)", underlyingError: fault.error)))
    }
  }
}
