import LarderPlatform

// The types that generated code reads and writes directly. Any other goes through `Codable`.

extension String: _DirectValue {
  public static var _isPlain: Bool { true }
  @inlinable
  public static func _read(from reader: inout _Reader) throws -> String {
    try reader.json.readStringOrWrapper()
  }
  public func _write(to writer: inout _Writer) { writer.bytes.appendJSON(self) }
}

extension Bool: _DirectValue {
  public static var _isPlain: Bool { true }
  public static func _read(from reader: inout _Reader) throws -> Bool { try reader.json.readBool() }
  public func _write(to writer: inout _Writer) { writer.bytes.appendJSON(self) }
}

extension Int: _DirectValue {
  public static var _isPlain: Bool { true }
  @inlinable
  public static func _read(from reader: inout _Reader) throws -> Int {
    try reader.json.readIntOrWrapper()
  }
  public func _write(to writer: inout _Writer) { writer.bytes.appendJSON(self) }
}

extension Int64: _DirectValue {
  public static var _isPlain: Bool { true }
  public static func _read(from reader: inout _Reader) throws -> Int64 {
    Int64(try Int._read(from: &reader))
  }
  public func _write(to writer: inout _Writer) { writer.bytes.appendJSON(integer: self) }
}

extension Double: _DirectValue {
  public static var _isPlain: Bool { true }
  @inlinable
  public static func _read(from reader: inout _Reader) throws -> Double {
    try reader.json.readDoubleOrWrapper()
  }
  public func _write(to writer: inout _Writer) throws { try writer.bytes.appendJSON(self) }
}

extension UUID: _DirectValue {
  public static var _isPlain: Bool { true }
  public static func _read(from reader: inout _Reader) throws -> UUID { try reader.json.readUUID() }
  public func _write(to writer: inout _Writer) { writer.bytes.appendJSON(self) }
}

extension Date: _DirectValue {
  public static var _isPlain: Bool { true }
  public static func _read(from reader: inout _Reader) throws -> Date {
    if let date = reader.json.readStoredDate() { return date }
    let (epoch, rounding) = (reader.epoch, reader.format.epochRounding)
    return try reader.json.readDate(epoch: epoch, rounding: rounding)
  }

  public func _write(to writer: inout _Writer) throws { try writer.bytes.appendJSON(self) }
}

extension Array: _DirectValue where Element: _DirectValue {
  public static var _isPlain: Bool { Element._isPlain }

  @inlinable
  public static func _read(from reader: inout _Reader) throws -> [Element] {
    if Element.self == String.self, let all = reader.readStrings() {
      return all as? [Element] ?? []
    }
    if Element.self == Int.self, let all = reader.readInts() { return all as? [Element] ?? [] }
    if Element.self == Double.self, let all = reader.readDoubles() {
      return all as? [Element] ?? []
    }
    guard try reader.beginArray() else { return [] }
    var elements: [Element] = []
    elements.reserveCapacity(4)
    repeat {
      elements.append(try Element._read(from: &reader))
    } while try reader.json.hasNextElement()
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
  /// Nil, with the cursor back at the array, if it has to be read element by element.
  @usableFromInline
  mutating func readStrings() -> [String]? { readPlainArray { try $0.readStrings() } }

  @usableFromInline
  mutating func readInts() -> [Int]? { readPlainArray { try $0.readInts() } }

  @usableFromInline
  mutating func readDoubles() -> [Double]? { readPlainArray { try $0.readDoubles() } }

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

}
