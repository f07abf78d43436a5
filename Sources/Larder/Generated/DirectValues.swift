import LarderPlatform

// The types that generated code reads and writes directly. Any other goes through `Codable`.

extension String: _DirectValue {
  @inlinable
  public static func _read(from reader: inout _Reader) throws -> String {
    try reader.json.current == .openBrace ? reader.readWrappedString() : reader.json.readString()
  }
  public func _write(to writer: inout _Writer) { writer.bytes.appendJSON(self) }
}

extension Bool: _DirectValue {
  public static func _read(from reader: inout _Reader) throws -> Bool { try reader.json.readBool() }
  public func _write(to writer: inout _Writer) { writer.bytes.appendJSON(self) }
}

extension Int: _DirectValue {
  public static func _read(from reader: inout _Reader) throws -> Int {
    try reader.readNumber { try $0.readInt() }
  }
  public func _write(to writer: inout _Writer) { writer.bytes.appendJSON(self) }
}

extension Int64: _DirectValue {
  public static func _read(from reader: inout _Reader) throws -> Int64 {
    Int64(try Int._read(from: &reader))
  }
  public func _write(to writer: inout _Writer) { writer.bytes.appendJSON(integer: self) }
}

extension Double: _DirectValue {
  public static func _read(from reader: inout _Reader) throws -> Double {
    try reader.readNumber { try $0.readDouble() }
  }
  public func _write(to writer: inout _Writer) throws { try writer.bytes.appendJSON(self) }
}

extension UUID: _DirectValue {
  public static func _read(from reader: inout _Reader) throws -> UUID { try reader.json.readUUID() }
  public func _write(to writer: inout _Writer) { writer.bytes.appendJSON(self) }
}

extension Date: _DirectValue {
  public static func _read(from reader: inout _Reader) throws -> Date {
    let (epoch, rounding) = (reader.epoch, reader.format.epochRounding)
    return try reader.json.readDate(epoch: epoch, rounding: rounding)
  }

  public func _write(to writer: inout _Writer) throws { try writer.bytes.appendJSON(self) }
}

extension Array: _DirectValue where Element: _DirectValue {
  @inlinable
  public static func _read(from reader: inout _Reader) throws -> [Element] {
    if Element.self == String.self, let all = reader.readStrings() {
      return all as? [Element] ?? []
    }
    if Element.self == Double.self, let all = reader.readDoubles() {
      return all as? [Element] ?? []
    }
    guard try reader.beginArray() else { return [] }
    var elements: [Element] = []
    elements.reserveCapacity(4)
    repeat { elements.append(try Element._read(from: &reader)) } while try reader.nextElement()
    return elements
  }

  @inlinable
  public func _write(to writer: inout _Writer) throws {
    try writer.begin(.openBracket)
    for element in self {
      try element._write(to: &writer)
      writer.bytes.append(.comma)
    }
    writer.end(.closeBracket)
  }
}

extension _Reader {
  @usableFromInline @inline(never)
  mutating func readWrappedString() throws -> String {
    try json.readUnwrapping { try $0.readString() } ?? json.readString()
  }

  @inline(__always)
  fileprivate mutating func readNumber<Value>(_ read: (inout JSONReader) throws -> Value) throws
    -> Value
  {
    guard json.current == .openBrace, let value = json.readUnwrapping(read) else {
      return try read(&json)
    }
    return value
  }

  /// Nil, with the cursor back at the array, if it has to be read element by element.
  @usableFromInline
  mutating func readStrings() -> [String]? { readPlainArray { try $0.readStrings() } }

  @usableFromInline
  mutating func readDoubles() -> [Double]? { readPlainArray { try $0.readDoubles() } }

  @inline(__always)
  private mutating func readPlainArray<Value>(_ read: (inout JSONReader) throws -> Value) -> Value?
  {
    let (offset, depth) = (json.offset, json.depth)
    if let value = try? read(&json) { return value }
    (json.offset, json.depth) = (offset, depth)
    return nil
  }

  @usableFromInline
  mutating func beginArray() throws -> Bool {
    // A type can hold itself only through an array.
    guard Nesting.allows(json.depth) else { throw json.failure(.tooDeep) }
    return try json.beginArray()
  }

  @usableFromInline
  mutating func nextElement() throws -> Bool { try json.nextElement() }
}
