import LarderPlatform

/// For macro expansions only: where a generated initializer reads its fields from.
///
/// That is a document's bytes or, for `Codable`, any decoder's container.
public struct _Reader {
  /// What has been read of one object while its keys came in order.
  public struct Fields {
    @usableFromInline let start: Int
    /// One bit for each property that has been passed.
    @usableFromInline var seen: UInt64 = 0
    /// Whether white space or an unknown member has come before a key.
    @usableFromInline var isLoose: Bool
    /// Whether the keys are not as they were written, so that the rest are better left to a `Search`.
    @usableFromInline var isOutOfOrder: Bool = false

    @inlinable
    init(start: Int, isLoose: Bool) {
      (self.start, self.isLoose) = (start, isLoose)
    }
  }

  /// How far the search for the rest of an object's fields has come.
  public struct Search {
    @usableFromInline let keys: _Keys
    @usableFromInline var progress: KeyList.Progress
    /// Through `Codable`, the position of the next property to ask for.
    @usableFromInline var untried: Int = 0

    @inlinable
    public init(after fields: Fields, of keys: _Keys) {
      (self.keys, progress) = (keys, KeyList.Progress(seen: fields.seen))
    }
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
  /// The first to-one relationship that was read as a plain id.
  var link: ReadLink?
  /// The first of the other relationships that were read as ids.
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

  /// Reads a struct of plain values that is inside a `Codable` one straight from a store's text.
  ///
  /// - Returns: Nil if it has to go through its container, which also says what is wrong with it.
  static func readPlain<Value: _GeneratedObject>(_ type: Value.Type, from decoder: any Decoder)
    -> Value?
  {
    guard type._generatedShape.isPlain && !(type is AnyClass) else { return nil }
    var value: Value?
    decoder.offerStoredText { json in
      var reader = _Reader(.empty)
      reader.json = json
      value = try? Value(_reading: &reader)
      json = reader.json
      return value != nil
    }
    return value
  }

  // Generated code tries each of the first 64 properties once, in order, with `pass`. Documents that
  // the type wrote need no more. For any other, it goes on to a `Search`.

  @inlinable @inline(__always)
  public func beginFields() -> Fields {
    Fields(start: json.offset, isLoose: json.byte(after: 1) != .quote)
  }

  /// Whether the cursor is at an object. If so, `endOrder` must follow the calls of `pass`.
  @inlinable @inline(__always)
  public mutating func beginOrder() -> Bool {
    guard json.current == .openBrace && json.depth < JSONReader.maximumDepth else { return false }
    json.depth &+= 1
    return true
  }

  /// Moves to a property's value if its `key`, in quotes and with its colon, is the next that `keys` has.
  @inlinable @inline(__always)
  public mutating func pass(
    _ key: StaticString, _ position: Int, isRequired: Bool, _ fields: inout Fields,
    of keys: @autoclosure () -> _Keys
  ) -> Bool {
    let separator: UInt8 = fields.seen == 0 ? .openBrace : .comma
    if !json.pass(key: ByteView(key), after: separator) {
      // In compact text, a key that need not be there has most likely been left out.
      guard !fields.isOutOfOrder && (isRequired || fields.isLoose) else { return false }
      let search = json.passLoosely(key: ByteView(key), after: separator) { keys().list }
      guard case .found = search else {
        if case .notNext = search, !isRequired { return false }
        fields.isOutOfOrder = true
        return false
      }
      fields.isLoose = true
    }
    fields.seen |= 1 &<< UInt64(truncatingIfNeeded: position)
    self.position = position
    return true
  }

  /// Passes the closing brace, if it is next. Otherwise the object's fields must be searched for.
  @inlinable @inline(__always)
  public mutating func endOrder(_ fields: Fields) -> Bool {
    guard fields.seen != 0 else {
      json.depth &-= 1
      return false
    }
    guard json.current == .closeBrace || json.passWhiteSpace(before: .closeBrace) else {
      return false
    }
    json.offset &+= 1
    json.depth &-= 1
    return true
  }

  /// Moves to the value of the next field that the type knows, and returns its property's position.
  @inlinable @inline(__always)
  public mutating func next(_ search: inout Search) throws -> Int? {
    guard keyed == nil else { return nextInContainer(&search) }
    guard let found = try search.keys.list.nextKnownMember(in: &json, &search.progress) else {
      return nil
    }
    position = found
    return found
  }

  @usableFromInline
  mutating func nextInContainer(_ search: inout Search) -> Int? {
    let names = search.keys.names
    while let keyed, search.untried < names.count {
      position = search.untried
      search.untried += 1
      func has(_ name: String) -> Bool {
        keyed.key = PathKey(stringValue: name)
        return keyed.container.contains(keyed.key)
      }
      if keyed.accepted?[position].contains(where: has) ?? has(names[position]) { return position }
    }
    return nil
  }

  public mutating func skip() throws {
    if keyed == nil { try json.skipValue() }
  }

  /// Passes a null, if that is the value.
  @inlinable @inline(__always)
  mutating func readNull() throws -> Bool {
    try (json.current == UInt8(ascii: "n") || keyed != nil) && passNull()
  }

  /// The part of `readNull` that is not inlined.
  @usableFromInline
  mutating func passNull() throws -> Bool {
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
  mutating func missing(_ position: Int, of keys: _Keys, in fields: Fields) -> any Error {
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
