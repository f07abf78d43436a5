extension JSONValue: Codable {
  /// Reads any value. Only Larder's own decoder gives the order of members and every digit.
  public init(from decoder: any Decoder) throws {
    let value = try decoder.singleValueContainer()
    if decoder is DecodingNode {
      self = try value.decode(RawJSON.self).bytes.withView(JSONValue.init(json:))
    } else if value.decodeNil() {
      self = .null
    } else if let text = try? value.decode(String.self) {
      self = .string(text)
    } else if let flag = try? value.decode(Bool.self) {
      self = .bool(flag)
    } else if let number = try? value.decode(Int.self) {
      self.init(number)
    } else if let number = try? value.decode(UInt64.self) {
      self = .number(Number(text: String(number)))
    } else if let number = try? value.decode(Double.self) {
      self.init(number)
    } else if (try? decoder.unkeyedContainer()) != nil {
      self = .array(try value.decode([JSONValue].self))
    } else {
      self = .object(Object(try value.decode([String: JSONValue].self).sorted { $0.key < $1.key }))
    }
  }

  /// Writes the value. Only Larder's own encoder keeps the order of members and every digit.
  public func encode(to encoder: any Encoder) throws {
    let node = encoder as? EncodingNode
    // Keys are data, and key strategies spare only a dictionary's.
    if case .object(let members) = self,
      case .useDefaultKeys? = node?.output.options.keyEncodingStrategy
    {
      var container = encoder.container(keyedBy: PathKey.self)
      for (key, value) in members { try container.encode(value, forKey: PathKey(stringValue: key)) }
      return
    }
    var value = encoder.singleValueContainer()
    switch self {
    case .null: try value.encodeNil()
    case .bool(let flag): try value.encode(flag)
    case .string(let text): try value.encode(text)
    case .array(let elements): try value.encode(elements)
    case .object(let members): try value.encode(members.byKey)
    case .number(let number):
      if node != nil && number.exact != nil {
        try value.encode(RawJSON(compact: Array(number.description.utf8)))
      } else if let whole = number.int {
        try value.encode(whole)
      } else if let whole = UInt64(number.description) {
        try value.encode(whole)
      } else {
        try value.encode(number.double)
      }
    }
  }
}
