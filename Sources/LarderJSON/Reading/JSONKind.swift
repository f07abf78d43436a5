/// The six kinds of JSON value.
package enum JSONKind: UInt8, Sendable {
  case null, boolean, number, string, array, object

  /// The kind of the value that starts with `byte`.
  @inline(__always)
  package init?(firstByte byte: UInt8) {
    switch byte {
    case .quote: self = .string
    case .openBrace: self = .object
    case .openBracket: self = .array
    case UInt8(ascii: "n"): self = .null
    case UInt8(ascii: "t"), UInt8(ascii: "f"): self = .boolean
    case .minus, .digitZero...UInt8(ascii: "9"): self = .number
    default: return nil
    }
  }

  /// The kind as a message names it: "a string".
  package var phrase: String {
    switch self {
    case .null: "null"
    case .boolean: "a Boolean"
    case .number: "a number"
    case .string: "a string"
    case .array: "an array"
    case .object: "an object"
    }
  }
}
