/// A cursor over JSON text: the one scanner behind decoding, queries and imports.
///
/// It follows RFC 8259 strictly and validates everything that it passes, skipped values included.
/// Between calls it rests on the first byte of a value or just after one.
///
/// Invariant: `offset` is never negative, so a read checks only that it is before the end.
@usableFromInline
package struct JSONReader {
  /// The deepest nesting of arrays and objects that is read or written.
  @inlinable package static var maximumDepth: Int { 512 }

  @usableFromInline package let input: ByteView
  @usableFromInline package var offset: Int
  /// How many arrays and objects enclose the cursor.
  @usableFromInline package var depth: Int

  @inline(__always)
  package init(_ input: ByteView, at offset: Int = 0, depth: Int = 0) {
    assert(offset >= 0)
    self.input = input
    self.offset = offset
    self.depth = depth
  }

  /// The byte at `index`, or zero (which no token starts with) past the end.
  @inlinable @inline(__always)
  func byte(at index: Int) -> UInt8 {
    UInt(bitPattern: index) < UInt(bitPattern: input.count) ? input.base[index] : 0
  }

  @inlinable @inline(__always) package var current: UInt8 { byte(at: offset) }

  @inlinable @inline(__always)
  package func byte(after count: Int) -> UInt8 { byte(at: offset &+ count) }

  /// The kind of the value at the cursor, judged by its first byte.
  @inline(__always) package var kind: JSONKind? { JSONKind(firstByte: current) }

  @inline(__always)
  package mutating func skipWhiteSpace() {
    if current <= .space { offset = Self.endOfWhiteSpace(in: input, from: offset) }
  }

  @inline(never)
  private static func endOfWhiteSpace(in input: ByteView, from start: Int) -> Int {
    JSONReader(input).endOfIndentation(from: start) ?? endOfAnyWhiteSpace(in: input, from: start)
  }

  /// Passes new lines and spaces with no loop, whose end could not be predicted. Nil unless they are
  /// few, and something other than white space follows.
  @inline(__always)
  func endOfIndentation(from start: Int) -> Int? {
    guard let first = ByteBlock(input, at: start, ifRoomFor: 33),
      let second = ByteBlock(input, at: start &+ 16, ifRoomFor: 17)
    else { return nil }
    let gap =
      (first.equals(.space) | first.equals(.newline)).bits | second.equals(.space).bits &<< 16
    let end = start &+ (~gap).trailingZeroBitCount
    return input.base[end] > .space ? end : nil
  }

  @inline(never)
  private static func endOfAnyWhiteSpace(in input: ByteView, from start: Int) -> Int {
    var index = start
    while true {
      let block = ByteBlock(input, paddedAt: index)
      let gap =
        block.equals(.space) | block.equals(.newline) | block.equals(.tab)
        | block.equals(.carriageReturn)
      let length = (~gap.bits).trailingZeroBitCount
      index &+= length
      if length < 16 { return index }
    }
  }

  /// Passes any white space, and returns whether `byte` is next.
  @usableFromInline
  package mutating func passWhiteSpace(before byte: UInt8) -> Bool {
    skipWhiteSpace()
    return current == byte
  }

  /// Checks that only white space is left.
  package mutating func expectEnd() throws(JSONReadError) {
    if offset < input.count { skipWhiteSpace() }
    guard offset == input.count else { throw JSONReadError(.trailingContent, at: offset) }
  }

  // MARK: Literals

  /// Passes a `null` if there is one.
  @inline(__always)
  package mutating func readNull() -> Bool {
    current == UInt8(ascii: "n") && pass("null")
  }

  package mutating func readBool() throws(JSONReadError) -> Bool {
    if pass("true") { return true }
    if pass("false") { return false }
    throw mismatch(expected: .boolean)
  }

  @inline(__always)
  package mutating func pass(_ literal: StaticString) -> Bool {
    let word = ByteView(literal)
    guard offset &+ word.count <= input.count,
      ByteView(base: input.base + offset, count: word.count).equals(word)
    else { return false }
    offset &+= word.count
    return true
  }

  // MARK: Containers

  /// Enters an array. Returns true at its first element, or false after an empty array.
  @inline(__always)
  package mutating func beginArray() throws(JSONReadError) -> Bool {
    try begin(.array, opening: .openBracket, closing: .closeBracket)
  }

  /// Call after an element. Returns true at the next one, or false after the array.
  @inline(__always)
  package mutating func nextElement() throws(JSONReadError) -> Bool {
    try next(closing: .closeBracket, otherwise: .expectedCommaOrBracket)
  }

  /// Enters an object. Returns true at its first key, or false after an empty object.
  @inline(__always)
  package mutating func beginObject() throws(JSONReadError) -> Bool {
    try begin(.object, opening: .openBrace, closing: .closeBrace)
  }

  /// Call after a member's value. Returns true at the next key, or false after the object.
  @inline(__always)
  package mutating func nextMember() throws(JSONReadError) -> Bool {
    try next(closing: .closeBrace, otherwise: .expectedCommaOrBrace)
  }

  /// Reads a key and its colon, and stops at the value.
  @inline(__always)
  package mutating func readKey() throws(JSONReadError) -> StringToken {
    guard current == .quote else { throw failure(.expectedKey) }
    let key = try scanString()
    try passColon()
    return key
  }

  @inline(__always)
  private mutating func passColon() throws(JSONReadError) {
    if current != .colon {
      skipWhiteSpace()
      guard current == .colon else { throw failure(.expectedColon) }
    }
    offset &+= 1
    skipWhiteSpace()
  }

  /// Passes `"name":` if exactly that is at the cursor and the value follows at once. The name must be plain.
  @inline(__always)
  mutating func passPlainKey(_ name: ShortText) -> Bool {
    let valueStart = offset &+ name.count &+ 3
    guard valueStart < input.count else { return false }
    let base = input.base
    guard base[offset] == .quote, base[valueStart &- 2] == .quote, base[valueStart &- 1] == .colon,
      base[valueStart] > .space,
      name.isPrefix(of: ByteBlock(input, paddedAt: offset &+ 1))
    else { return false }
    offset = valueStart
    return true
  }

  /// Moves from the start of an object to the value of its first member named `name`.
  package mutating func findMember(_ name: ByteView) throws(JSONReadError) -> Bool {
    var hasMember = try beginObject()
    while hasMember {
      if try readKey().equals(name) { return true }
      try skipValue()
      hasMember = try nextMember()
    }
    return false
  }

  @inline(__always)
  private mutating func begin(
    _ kind: JSONKind, opening: UInt8, closing: UInt8
  ) throws(JSONReadError) -> Bool {
    guard current == opening else { throw mismatch(expected: kind) }
    guard depth < Self.maximumDepth else { throw failure(.tooDeep) }
    offset &+= 1
    skipWhiteSpace()
    if current == closing {
      offset &+= 1
      return false
    }
    depth &+= 1
    return true
  }

  @inline(__always)
  private mutating func next(
    closing: UInt8, otherwise cause: JSONReadError.Cause
  ) throws(JSONReadError) -> Bool {
    skipWhiteSpace()
    if current == .comma {
      offset &+= 1
      skipWhiteSpace()
      guard current != closing else { throw failure(.trailingComma) }
      return true
    }
    guard current == closing else { throw failure(cause) }
    offset &+= 1
    depth &-= 1
    return false
  }

  // MARK: Errors

  /// An error at `index` or the cursor. At the end of the input every cause is "it ended".
  @inline(never)
  package func failure(_ cause: JSONReadError.Cause, at index: Int? = nil) -> JSONReadError {
    let index = index ?? offset
    return index < input.count
      ? JSONReadError(cause, at: index) : JSONReadError(.unexpectedEnd, at: input.count)
  }

  /// The error for a value that is not of the `expected` kind, or is no value.
  @inline(never)
  package func mismatch(expected: JSONKind) -> JSONReadError {
    guard let kind, kind != expected else { return invalidValue() }
    return JSONReadError(.mismatch(expected: expected, found: kind), at: offset)
  }

  @inline(never)
  func invalidValue() -> JSONReadError {
    let rest = input.slice(min(offset, input.count), input.count)
    let words = ["NaN", "Infinity", "-Infinity", "nan", "inf", "-inf"]
    if words.contains(where: { rest.starts(with: $0.utf8) }) { return failure(.notANumber) }
    let isCutOff = (words + ["true", "false", "null"]).contains { $0.utf8.starts(with: rest) }
    return failure(.expectedValue, at: isCutOff ? input.count : offset)
  }
}
