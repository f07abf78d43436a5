import LarderPlatform

extension JSONReader {
  package mutating func readUUID() throws(JSONReadError) -> UUID {
    // Thirty-six hexadecimal digits and hyphens need no other validation.
    if byte(at: offset &+ 37) == .quote, input.base[offset] == .quote,
      let value = UUID(text: ByteView(base: input.base + offset + 1, count: 36))
    {
      offset &+= 38
      return value
    }
    return try readAnyUUID()
  }

  @inline(never)
  private mutating func readAnyUUID() throws(JSONReadError) -> UUID {
    try readText(orFail: .invalidUUID) { UUID(text: $0) }
  }

  /// Passes `{"name": value}` and returns a reader at its value; stays put at anything else.
  package mutating func readWrapper(_ name: StaticString) throws(JSONReadError) -> JSONReader? {
    var rest = self
    guard kind == .object, try rest.beginObject(), try rest.readKey().equals(ByteView(name)) else {
      return nil
    }
    let inner = rest
    try rest.skipValue()
    guard try !rest.nextMember() else { return nil }
    self = rest
    return inner
  }

  /// Passes MongoDB's `{"$numberLong": "7"}` or `{"$numberInt": "7"}`; stays put at anything else.
  package mutating func readNumberLong() throws(JSONReadError) -> Int64? {
    var rest = self
    var inner = try rest.readWrapper("$numberLong")
    if inner == nil { inner = try rest.readWrapper("$numberInt") }
    guard var inner, inner.kind == .string, let value = Int64(try inner.readString()) else {
      return nil
    }
    self = rest
    return value
  }

  package mutating func readBase64() throws(JSONReadError) -> Data {
    try readText(orFail: .invalidBase64) { Data(base64Encoded: Data($0.raw)) }
  }

  package mutating func readURL() throws(JSONReadError) -> URL {
    try readText(orFail: .invalidURL) { URL(string: $0.string) }
  }

  /// Reads a number that `Decimal` holds exactly; one that it would round is an error.
  package mutating func readDecimal() throws(JSONReadError) -> Decimal {
    let start = offset
    let exact = DecimalDigits(try readNumber())
    if exact.digits.isEmpty { return 0 }
    guard exact.digits.count <= 39, abs(exact.exponent) < 200 else {
      throw failure(.numberDoesNotFit, at: start)
    }
    // `Decimal`'s exponent stops at 127, and larger values keep their zeros as digits.
    let zeros = max(0, exact.exponent - 127)
    let digits =
      String(decoding: exact.digits, as: UTF8.self) + String(repeating: "0", count: zeros)
    guard
      let value = Decimal(
        string: "\(exact.isNegative ? "-" : "")\(digits)e\(exact.exponent - zeros)"),
      value.description.withView({ text in
        var reader = JSONReader(text)
        return (try? reader.readNumber()).map(DecimalDigits.init) == exact
      })
    else { throw failure(.numberDoesNotFit, at: start) }
    return value
  }

  @inline(__always)
  mutating func readText<Value>(
    orFail cause: JSONReadError.Cause, _ convert: (ByteView) -> Value?
  ) throws(JSONReadError) -> Value {
    let start = offset
    guard let value = try readStringToken().withBytes(convert) else {
      throw failure(cause, at: start)
    }
    return value
  }
}
