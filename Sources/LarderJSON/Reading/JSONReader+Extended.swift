// MongoDB's Extended JSON wraps ids and numbers in objects: `{"$oid": "5f…"}`, `{"$numberLong": "7"}`.
extension JSONReader {
  // Generated code calls these three for each such property, so the common case is all in one call.

  @usableFromInline
  package mutating func readStringOrWrapper() throws -> String {
    let head = headOfString
    if let string = readShortString(head) { return string }
    return try current == .openBrace
      ? readOrUnwrap { try $0.readString() } : readLongString(plainFor: head.plain)
  }

  @usableFromInline
  package mutating func readIntOrWrapper() throws -> Int {
    try readPlainInt() ?? readOrUnwrap { try $0.readInteger(Int.self) }
  }

  @usableFromInline
  package mutating func readDoubleOrWrapper() throws -> Double {
    try readShortDouble() ?? readOrUnwrap { try $0.readAnyDouble() }
  }

  @inline(never)
  private mutating func readOrUnwrap<Value>(_ read: (inout JSONReader) throws -> Value) throws
    -> Value
  {
    guard current == .openBrace, let value = readUnwrapping(read) else { return try read(&self) }
    return value
  }

  /// If the cursor is at such a wrapper, reads what it stands for with `read`, and passes it.
  ///
  /// `read` gets a reader at a string for an id, and at a bare number for a number. The result is nil,
  /// and the cursor stays, if there is no wrapper or `read` cannot take all that is in it.
  package mutating func readUnwrapping<Value>(_ read: (inout JSONReader) throws -> Value) -> Value?
  {
    var rest = self
    guard var inner = try? rest.unwrap(), let value = try? read(&inner),
      inner.offset == inner.input.count
    else { return nil }
    self = rest
    return value
  }

  private mutating func unwrap() throws(JSONReadError) -> JSONReader? {
    if var id = try readWrapper("$oid"), id.kind == .string {
      return JSONReader(try id.readRawValue())
    }
    for name: StaticString in ["$numberInt", "$numberLong", "$numberDouble", "$numberDecimal"] {
      guard var inner = try readWrapper(name) else { continue }
      let number = JSONReader(try inner.readStringToken().text)
      return number.kind == .number ? number : nil
    }
    return nil
  }
}
