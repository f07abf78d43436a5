import Foundation

/// Any JSON value, coded only through `Codable`, so that any coder can read and write it.
public enum AnyJSON: Codable, Hashable, Sendable {
  case null
  case bool(Bool)
  case number(Double)
  case string(String)
  case array([AnyJSON])
  case object([String: AnyJSON])

  /// Parses with Foundation, the reference.
  public init(_ data: Data) throws {
    self = try JSONDecoder().decode(AnyJSON.self, from: data)
  }

  public init(_ text: String) throws {
    try self.init(Data(text.utf8))
  }

  public init(from decoder: any Decoder) throws {
    let container = try decoder.singleValueContainer()
    if container.decodeNil() {
      self = .null
    } else if let value = try? container.decode(String.self) {
      self = .string(value)
    } else if let value = try? container.decode(Double.self) {
      self = .number(value)
    } else if let value = try? container.decode(Bool.self) {
      self = .bool(value)
    } else if (try? decoder.unkeyedContainer()) != nil {
      self = .array(try container.decode([AnyJSON].self))
    } else {
      self = .object(try container.decode([String: AnyJSON].self))
    }
  }

  public func encode(to encoder: any Encoder) throws {
    var container = encoder.singleValueContainer()
    switch self {
    case .null: try container.encodeNil()
    case .bool(let value): try container.encode(value)
    case .number(let value): try container.encode(value)
    case .string(let value): try container.encode(value)
    case .array(let value): try container.encode(value)
    case .object(let value): try container.encode(value)
    }
  }

  public subscript(key: String) -> AnyJSON? { members[key] }

  public var members: [String: AnyJSON] {
    if case .object(let members) = self { members } else { [:] }
  }

  public var elements: [AnyJSON] {
    if case .array(let elements) = self { elements } else { [] }
  }

  public static func random(using random: inout SeededGenerator, depth: Int = 4) -> AnyJSON {
    switch random.int(0...(depth > 0 ? 6 : 3)) {
    case 0: .null
    case 1: .bool(random.oneIn(2))
    case 2: .number(random.double())
    case 3: .string(random.string())
    case 4: .array(random.array(0...5) { .random(using: &$0, depth: depth - 1) })
    default:
      .object(
        Dictionary(
          random.array(0...5) { ($0.string(), .random(using: &$0, depth: depth - 1)) },
          uniquingKeysWith: { first, _ in first }))
    }
  }
}
