// A macro sees only syntax, and cannot tell a string from a relationship. So its expansion asks
// `_codec(for:)`, and the type checker picks one of these empty values for each property.

/// For macro expansions only: how one type of property is read and written.
public protocol _Codec {
  associatedtype Value

  /// What a missing field reads as, for a type that has such a value.
  var absent: Value? { get }
  /// Whether `Codable` is sure to give a value the same form.
  var isPlain: Bool { get }
  func isAbsent(_ value: Value) -> Bool
  func read(from reader: inout _Reader) throws -> Value
  /// The same, for a reader that is known to have bytes and not a container.
  func readText(from reader: inout _Reader) throws -> Value
  func write(_ value: Value, to writer: inout _Writer) throws
  func write(_ value: Value, at position: Int, to writer: inout _Writer) throws
}

extension _Codec {
  @inlinable public var absent: Value? { nil }
  public var isPlain: Bool { false }
  @inlinable public func isAbsent(_ value: Value) -> Bool { false }

  @inlinable public var isRequired: Bool { absent == nil }

  /// A variable for the property, while it has not been read.
  @inlinable public var unread: Value? { nil }

  @inlinable @inline(__always)
  public func readText(from reader: inout _Reader) throws -> Value { try read(from: &reader) }

  /// Passes a null that counts as missing, as one does for a property with a default that is not optional.
  @inlinable @inline(__always)
  public func passesNull(in reader: inout _Reader) throws -> Bool {
    try absent == nil && reader.readNull()
  }

  @inlinable @inline(__always)
  public func require(
    _ value: consuming Value?, _ position: Int, of keys: @autoclosure () -> _Keys,
    in fields: _Reader.Fields, _ reader: inout _Reader
  ) throws -> Value {
    if let value { return value }
    guard let absent else { throw reader.missing(position, of: keys(), in: fields) }
    return absent
  }

  /// Leaves out a nil, unless leaving it out would read as the default.
  @inlinable @inline(__always)
  public func write(
    _ value: Value, _ position: Int, _ key: StaticString, hasDefault: Bool, to writer: inout _Writer
  ) throws {
    if !hasDefault && isAbsent(value) { return }
    guard writer.keyed == nil else { return try write(value, at: position, to: &writer) }
    try writer.member(key) { try write(value, to: &$0) }
  }

  public func property(
    _ name: String, _ keyPath: AnyKeyPath, _ options: [AttributeOption] = [],
    default: (() -> Value)? = nil,
    form: _Property.DefaultForm = .literal
  ) -> _Property {
    var property = _Property(name: name, keyPath: keyPath, options: options) { try read(from: &$0) }
    (property.defaultForm, property.isPlain) = (form, isPlain)
    property.mayBeMissing = `default` != nil || absent != nil
    property.isOptional = absent != nil
    property.defaultJSON = `default`.map { make in
      {
        var writer = _Writer()
        try write(make(), to: &writer)
        return RawJSON(compact: writer.bytes.view.array)
      }
    }
    if let relationship = self as? any RelationshipCodec {
      (property.target, property.isToMany, property.defaultJSON) = (
        relationship.target, relationship.isToMany, nil
      )
      property.needsMember = relationship.needsMember
    }
    return property
  }

}

/// For macro expansions only: the codec of a property that is not a relationship.
public protocol _ValueCodec: _Codec where Value: Encodable {}

extension _ValueCodec {
  public var verdict: _Verdict.Value { .init() }

  @inlinable
  public func write(_ value: Value, at position: Int, to writer: inout _Writer) throws {
    try writer.keyed?.encode(value, at: position)
  }
}

/// For macro expansions only.
public struct _DirectCodec<Value: _DirectValue>: _ValueCodec {
  @inlinable init() {}

  public var isPlain: Bool { Value._isPlain }

  @inlinable @inline(__always)
  public func read(from reader: inout _Reader) throws -> Value {
    try reader.keyed == nil ? Value._read(from: &reader) : reader.decode(Value.self)
  }

  @inlinable @inline(__always)
  public func readText(from reader: inout _Reader) throws -> Value {
    try Value._read(from: &reader)
  }

  @inlinable @inline(__always)
  public func write(_ value: Value, to writer: inout _Writer) throws {
    try value._write(to: &writer)
  }
}

/// For macro expansions only.
public struct _CodableCodec<Value: Codable>: _ValueCodec {
  @inlinable init() {}

  @inlinable
  public func read(from reader: inout _Reader) throws -> Value { try reader.decode(Value.self) }

  @inlinable
  public func write(_ value: Value, to writer: inout _Writer) throws { try writer.encode(value) }
}

/// For macro expansions only.
public struct _OptionalCodec<Base: _ValueCodec>: _ValueCodec {
  @usableFromInline let base: Base

  @inlinable
  init(_ base: Base) {
    self.base = base
  }

  public var isPlain: Bool { base.isPlain }
  @inlinable public var absent: Base.Value?? { .some(nil) }
  @inlinable public func isAbsent(_ value: Base.Value?) -> Bool { value == nil }

  @inlinable @inline(__always)
  public func read(from reader: inout _Reader) throws -> Base.Value? {
    try reader.readNull() ? nil : base.read(from: &reader)
  }

  @inlinable @inline(__always)
  public func readText(from reader: inout _Reader) throws -> Base.Value? {
    try reader.json.current == UInt8(ascii: "n") && reader.passNull()
      ? nil : base.readText(from: &reader)
  }

  @inlinable @inline(__always)
  public func write(_ value: Base.Value?, to writer: inout _Writer) throws {
    if let value {
      try base.write(value, to: &writer)
    } else {
      writer.bytes.append(literal: "null")
    }
  }
}

/// For macro expansions only: the type of a property, without running anything.
@inlinable @inline(__always)
public func _type<Root, Value>(of property: (Root) -> Value) -> Value.Type { Value.self }

/// For macro expansions only.
@inlinable @inline(__always)
public func _codec<Value: _DirectValue>(for type: Value.Type) -> _DirectCodec<Value> { .init() }

/// For macro expansions only.
@inlinable @inline(__always)
public func _codec<Value: _DirectValue>(for type: Value?.Type) -> _OptionalCodec<
  _DirectCodec<Value>
> { .init(.init()) }

/// For macro expansions only.
@inlinable @inline(__always)
public func _codec<Value: Codable>(for type: Value.Type) -> _CodableCodec<Value> { .init() }

/// For macro expansions only.
@inlinable @inline(__always)
public func _codec<Value: Codable>(for type: Value?.Type) -> _OptionalCodec<_CodableCodec<Value>> {
  .init(.init())
}

/// For macro expansions only: a default, given the type of its property.
public struct _Default<Value>: Sendable {
  public let make: @Sendable () -> Value
}

/// For macro expansions only.
public func _default<Value>(for type: Value.Type, _ make: @escaping @Sendable () -> Value)
  -> _Default<Value>
{ _Default(make: make) }
