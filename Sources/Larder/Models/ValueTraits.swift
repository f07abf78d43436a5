import LarderPlatform

/// A type whose `==` and `<` give the same answers as comparing its JSON does.
///
/// Larder cannot see inside a type's own operators, so it uses an index for a wrapper type such as
/// `struct Email: RawRepresentable` only if the type makes this promise.
public protocol StoredComparable: Equatable, Codable {}

/// What is known about how a Swift type's comparisons relate to its JSON's.
struct ValueTraits: Sendable {
  enum Agreement {
    /// Comparing keys gives Swift's answer.
    case exact
    /// The nearest `Double`s bound the answer, and the value is then checked in Swift.
    case approximate
    /// Only Swift can tell, but the type has few values.
    case fewValues
    case unknown
  }

  var kind: FieldKind = .plain
  /// The keys that a value of the type can have; nil if that is not known.
  var expected: KeySet?
  var equality: Agreement = .unknown
  var order: Agreement = .unknown
  var isOptional: Bool = false
  var isText: Bool = false
  /// For an array or a set, its elements' agreement on equality.
  var elementEquality: Agreement?
  /// The type without its optionals, and for an array or a set without that too.
  var baseType: Any.Type

  /// - Parameters:
  ///   - type: The property's type.
  ///   - isID: Whether the field holds ids, which are equal by key.
  init(_ type: Any.Type, isID: Bool) {
    baseType = type
    if let optional = type as? any AnyOptional.Type {
      self = ValueTraits(optional.wrappedType, isID: isID)
      isOptional = true
      expected = expected.map { KeySet(unionOf: [$0, .null]) }
    } else if let list = type as? any AnyList.Type {
      let element = ValueTraits(list.elementType, isID: isID)
      (kind, baseType) = (element.kind, element.baseType)
      expected = KeySet(from: .array, through: .array)
      elementEquality = element.elementEquality == nil ? element.equality : .unknown
    } else {
      describeScalar(type, isID: isID)
    }
  }

  private mutating func describeScalar(_ type: Any.Type, isID: Bool) {
    func agree(_ agreement: Agreement, from first: ValueKey.Tag, through last: ValueKey.Tag) {
      (equality, order, expected) = (agreement, agreement, KeySet(from: first, through: last))
    }
    if isID { kind = .id }
    switch type {
    case is UUID.Type:
      kind = .id
      agree(.exact, from: .uuid, through: .uuid)
    case is Date.Type:
      kind = .date(nil)
      agree(.exact, from: .date, through: .date)
    case is String.Type where isID:
      // As ids, "10" sorts after "9".
      agree(.exact, from: .negative, through: .uuid)
      order = .unknown
    case is String.Type:
      agree(.exact, from: .string, through: .string)
      isText = true
    case is Bool.Type: agree(.exact, from: .false, through: .true)
    case is Float.Type: agree(.approximate, from: .negative, through: .positive)
    case is Decimal.Type:
      // A stored number may have more digits than a `Decimal` reads.
      if !isID { kind = .decimal }
      agree(.approximate, from: .negative, through: .positive)
    case _ where Self.exactNumbers.contains { $0 == type }:
      agree(.exact, from: .negative, through: .positive)
    case is any StoredComparable.Type: (equality, order) = (.exact, isID ? .unknown : .exact)
    case is URL.Type, is Data.Type: equality = .exact
    case is any ExpressibleByNilLiteral.Type: break
    default:
      // An enum with no payloads takes one byte.
      func isTiny<Value>(_: Value.Type) -> Bool { MemoryLayout<Value>.size <= 1 }
      if _openExistential(type, do: isTiny) { (equality, order) = (.fewValues, .fewValues) }
    }
  }

  private static let exactNumbers: [Any.Type] = [
    Int.self, Double.self, Int8.self, Int16.self, Int32.self, Int64.self, Int128.self,
    UInt.self, UInt8.self, UInt16.self, UInt32.self, UInt64.self, UInt128.self,
  ]
}

protocol AnyOptional {
  static var wrappedType: Any.Type { get }
  static var absent: Self { get }
  var wrapped: Any? { get }
}

extension Optional: AnyOptional {
  static var wrappedType: Any.Type { Wrapped.self }
  static var absent: Self { nil }
  var wrapped: Any? { map { $0 } }
}

/// The value, if it is of one of the commonest types. A cast to a protocol would cost far more.
func plainValue(_ operand: Any) -> (any _DirectValue)? {
  switch ObjectIdentifier(type(of: operand)) {
  case ObjectIdentifier(Int.self): operand as? Int
  case ObjectIdentifier(String.self): operand as? String
  case ObjectIdentifier(UUID.self): operand as? UUID
  case ObjectIdentifier(Date.self): operand as? Date
  default: nil
  }
}

/// The value inside any number of optionals.
func unwrapped(_ value: Any) -> Any? {
  guard let optional = value as? any AnyOptional else { return value }
  return optional.wrapped.flatMap(unwrapped)
}

private protocol AnyList {
  static var elementType: Any.Type { get }
}

extension Array: AnyList {
  fileprivate static var elementType: Any.Type { Element.self }
}

extension Set: AnyList {
  fileprivate static var elementType: Any.Type { Element.self }
}
