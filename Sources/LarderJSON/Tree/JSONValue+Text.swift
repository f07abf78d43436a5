extension JSONValue: CustomStringConvertible {
  /// The value as compact JSON.
  public var description: String {
    var text = ByteBuffer()
    do { try text.appendJSON(self) } catch { return "(\(error.message))" }
    return text.view.string
  }

  package init(json: ByteView) throws {
    var reader = JSONReader(json)
    try self.init(reading: &reader)
  }

  private init(reading reader: inout JSONReader) throws {
    guard Nesting.allows(reader.depth) || (reader.kind != .array && reader.kind != .object) else {
      throw reader.failure(.tooDeep)
    }
    switch reader.kind {
    case .string: self = .string(try reader.readString())
    case .boolean: self = .bool(try reader.readBool())
    case .number: self = .number(Number(text: try reader.readRawValue().string))
    case .array:
      var elements: [JSONValue] = []
      var hasElement = try reader.beginArray()
      while hasElement {
        elements.append(try JSONValue(reading: &reader))
        hasElement = try reader.nextElement()
      }
      self = .array(elements)
    case .object:
      var members: [(String, JSONValue)] = []
      var hasMember = try reader.beginObject()
      while hasMember {
        members.append((try reader.readKey().string, try JSONValue(reading: &reader)))
        hasMember = try reader.nextMember()
      }
      self = .object(Object(members))
    case .null, nil:
      try reader.skipValue()
      self = .null
    }
  }

  /// Whether the two can be written, and as the same bytes.
  package func isIdentical(to other: JSONValue) -> Bool {
    var mine = ByteBuffer()
    var theirs = ByteBuffer()
    return (try? mine.appendJSON(self)) != nil && (try? theirs.appendJSON(other)) != nil
      && mine.view.equals(theirs.view)
  }
}

extension ByteBuffer {
  package mutating func appendJSON(_ value: JSONValue, depth: Int = 0) throws(JSONWriteError) {
    guard Nesting.allows(depth) || (value.array == nil && value.object == nil) else {
      throw .tooDeep
    }
    switch value {
    case .null: append(literal: "null")
    case .bool(let value): appendJSON(value)
    case .string(let text): appendJSON(text)
    case .number(let number):
      // Only NaN and infinity end in a letter, and writing them throws.
      if number.description.utf8.last?.isDigit == true {
        append(text: number.description)
      } else {
        try appendJSON(number.double)
      }
    case .array(let elements):
      append(.openBracket)
      for (position, element) in elements.enumerated() {
        if position > 0 { append(.comma) }
        try appendJSON(element, depth: depth + 1)
      }
      append(.closeBracket)
    case .object(let members):
      append(.openBrace)
      for (position, member) in members.enumerated() {
        if position > 0 { append(.comma) }
        appendJSON(member.key)
        append(.colon)
        try appendJSON(member.value, depth: depth + 1)
      }
      append(.closeBrace)
    }
  }
}
