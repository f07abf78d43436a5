import LarderPlatform

// What the expansions of `@Model` and `@Embeddable` conform to. `Codable` comes from extensions of
// these protocols, so that a hand-written one, even in an extension, takes its place.

/// For macro expansions only.
public typealias _UUID = UUID

/// For macro expansions only: a value that reads and writes bytes with no container in between.
public protocol _DirectValue: Codable {
  /// Whether `Codable` is sure to give it the same form. For a program's own type, that may be hand-written.
  static var _isPlain: Bool { get }
  static func _read(from reader: inout _Reader) throws -> Self
  func _write(to writer: inout _Writer) throws
}

extension _DirectValue {
  public static var _isPlain: Bool { false }
}

/// For macro expansions only: a type that is an object of its stored properties.
public protocol _GeneratedObject: _DirectValue {
  static var _jsonKeys: _Keys { get }
  static var _generatedShape: _Shape { get }
  init(_reading reader: inout _Reader) throws
  func _writeFields(to writer: inout _Writer) throws
}

/// For macro expansions only.
public protocol _GeneratedModel: _GeneratedObject, Model {}

/// A class that has `@Model`, which can be related to others. Only the macro may conform a type.
public protocol ClassModel: _GeneratedModel, AnyObject, Observable, Hashable {
  var _larderState: _ModelState { get }
  var _unretainedState: Unmanaged<_ModelState> { get }
  /// Moves what an initializer put in the relationship properties into the state.
  func _adoptRelationships()
}

/// For macro expansions only.
public protocol _EmbeddedEnum: _DirectValue {
  init?(_name: String)
  var _name: String { get }
}

// swift-format-ignore: AlwaysUseLowerCamelCase
/// For macro expansions only: what the name finds where no type and no file declares it.
///
/// It is a value in the outermost scope, so that it hides no `CodingKeys` that a program has.
@_documentation(visibility: internal)
@_disfavoredOverload public var CodingKeys: Void { () }

extension _GeneratedObject {
  public init(from decoder: any Decoder) throws {
    if let plain = _Reader.readPlain(Self.self, from: decoder) {
      self = plain
      return
    }
    let session = InterchangeSession.enter()
    defer { session.leave() }
    let ownKeys = Self._generatedShape.ownKeys.flatMap { decoder.usesStoredKeys ? nil : $0 }
    var reader = try _Reader(decoder, ownKeys: ownKeys)
    try self.init(_reading: &reader)
    if let model = self as? any ClassModel { session.didDecode(model) }
  }

  public func encode(to encoder: any Encoder) throws {
    let shape = Self._generatedShape
    if Self.self is AnyClass { encoder.note(Self.self) }
    let ownKeys = shape.ownKeys.flatMap { encoder.usesStoredKeys ? nil : $0 }
    var writer = _Writer(
      encoder.container(keyedBy: PathKey.self), names: ownKeys?.names ?? shape.storedKeys)
    let original = Self.self is AnyClass ? (self as? any ClassModel)?.current as? Self : nil
    try (original ?? self)._writeFields(to: &writer)
  }
}

extension _GeneratedObject {
  @inlinable
  public static func _read(from reader: inout _Reader) throws -> Self {
    try Self(_reading: &reader)
  }

  @inlinable
  public func _write(to writer: inout _Writer) throws { try _writeObject(to: &writer) }
}

extension _GeneratedModel {
  public static var _shape: _Shape? { _generatedShape }

  // These settle which of two inherited defaults applies.
  @inlinable
  public static func _read(from reader: inout _Reader) throws -> Self {
    try Self(_reading: &reader)
  }

  @inlinable
  public func _write(to writer: inout _Writer) throws { try _writeObject(to: &writer) }
}

extension ClassModel {
  @inlinable var _state: _ModelState { _larderState }
  @inlinable public var _unretainedState: Unmanaged<_ModelState> { .passUnretained(_larderState) }
  public var _classModel: (any ClassModel)? { self }

  /// Two instances are equal if they stand for the same document.
  public static func == (left: Self, right: Self) -> Bool { left.id == right.id }

  /// Hashes the id.
  public func hash(into hasher: inout Hasher) { hasher.combine(id) }
}

extension _GeneratedObject {
  @inlinable @inline(__always)
  func _writeObject(to writer: inout _Writer) throws {
    try writer.beginObject()
    try _writeFields(to: &writer)
    writer.endObject()
  }
}

extension _EmbeddedEnum {
  public static func _read(from reader: inout _Reader) throws -> Self {
    let start = reader.json.offset
    let name = try reader.json.readString()
    guard let value = Self(_name: name) else {
      throw _Reader.Fault(offset: start, error: unknown(name, at: []))
    }
    return value
  }

  public func _write(to writer: inout _Writer) { writer.bytes.appendJSON(_name) }

  public init(from decoder: any Decoder) throws { try self.init(decodingName: decoder) }

  public func encode(to encoder: any Encoder) throws { try _name.encode(to: encoder) }

  fileprivate init(decodingName decoder: any Decoder) throws {
    let name = try String(from: decoder)
    guard let value = Self(_name: name) else { throw Self.unknown(name, at: decoder.codingPath) }
    self = value
  }

  private static func unknown(_ name: String, at path: [any CodingKey]) -> DecodingError {
    .dataCorrupted(
      .init(codingPath: path, debugDescription: "\(name.quoted) is not a case of \(Self.self)"))
  }
}

// The standard library has defaults for these too.
extension _EmbeddedEnum where Self: RawRepresentable, RawValue == String {
  public init(from decoder: any Decoder) throws { try self.init(decodingName: decoder) }

  public func encode(to encoder: any Encoder) throws { try _name.encode(to: encoder) }
}
