extension JSONReader {
  @usableFromInline
  package mutating func readString() throws(JSONReadError) -> String {
    let block = ByteBlock(input, paddedAt: offset &+ 1)
    let length = block.endOfPlainText
    if length < 16, current == .quote, byte(at: offset &+ length &+ 1) == .quote,
      let string = ShortText(block, count: length).string
    {
      offset &+= length &+ 2
      return string
    }
    return try readLongString()
  }

  @inline(never)
  private mutating func readLongString() throws(JSONReadError) -> String {
    try readStringToken().string
  }

  /// Validates the string at the cursor and passes it, without making a `String`.
  @inline(__always)
  package mutating func readStringToken() throws(JSONReadError) -> StringToken {
    guard current == .quote else { throw mismatch(expected: .string) }
    return try scanString()
  }

  /// The cursor must be at a quote.
  @inline(__always)
  mutating func scanString() throws(JSONReadError) -> StringToken {
    let start = offset &+ 1
    let end = endOfPlainRun(from: start)
    guard byte(at: end) == .quote else { return try scanUnusualString(from: start, at: end) }
    offset = end &+ 1
    return StringToken(
      text: ByteView(base: input.base + start, count: end &- start), hasEscapes: false,
      isASCII: true)
  }

  /// The first quote, backslash, control character or non-ASCII byte at or after `start`.
  @inline(__always)
  private func endOfPlainRun(from start: Int) -> Int {
    var index = start
    while true {
      let length = ByteBlock(input, paddedAt: index).endOfPlainText
      index &+= length
      if length < 16 { return index }
    }
  }

  @inline(never)
  private mutating func scanUnusualString(
    from start: Int, at firstUnusual: Int
  ) throws(JSONReadError) -> StringToken {
    var index = firstUnusual
    var hasEscapes = false
    var isASCII = true
    while true {
      let next = byte(at: index)
      if next == .quote { break }
      if next == .backslash {
        hasEscapes = true
        let escape = try readEscape(at: index)
        isASCII = isASCII && escape.scalar.isASCII
        index = escape.end
      } else if next >= 0x80 {
        isASCII = false
        repeat { index = try endOfMultibyteScalar(at: index) } while byte(at: index) >= 0x80
      } else {
        throw failure(.controlCharacter, at: index)
      }
      index = endOfPlainRun(from: index)
    }
    offset = index + 1
    return StringToken(text: input.slice(start, index), hasEscapes: hasEscapes, isASCII: isASCII)
  }

  /// Checks one sequence against the Unicode standard's table of well-formed UTF-8.
  @inline(__always)
  private func endOfMultibyteScalar(at index: Int) throws(JSONReadError) -> Int {
    let lead = byte(at: index)
    guard lead >= 0xC2 && lead <= 0xF4 else { throw failure(.invalidUTF8, at: index) }
    let length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4
    guard index &+ length <= input.count else { throw failure(.unexpectedEnd, at: input.count) }
    let lowest: UInt8 = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80
    let highest: UInt8 = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF
    let second = byte(at: index &+ 1)
    guard second >= lowest && second <= highest,
      length < 3 || byte(at: index &+ 2) & 0xC0 == 0x80,
      length < 4 || byte(at: index &+ 3) & 0xC0 == 0x80
    else { throw failure(.invalidUTF8, at: index) }
    return index &+ length
  }

  /// The escape whose backslash is at `index`; a surrogate pair is one escape.
  @inline(__always)
  func readEscape(at index: Int) throws(JSONReadError) -> (scalar: Unicode.Scalar, end: Int) {
    let letter = Unicode.Scalar(byte(at: index &+ 1))
    switch letter {
    case "\"", "\\", "/": return (letter, index &+ 2)
    case "n": return ("\n", index &+ 2)
    case "r": return ("\r", index &+ 2)
    case "t": return ("\t", index &+ 2)
    case "b": return ("\u{8}", index &+ 2)
    case "f": return ("\u{C}", index &+ 2)
    case "u": return try readCodeUnits(at: index)
    default: throw failure(.invalidEscape, at: index + 1)
    }
  }

  private func readCodeUnits(at index: Int) throws(JSONReadError) -> (Unicode.Scalar, Int) {
    let first = try readCodeUnit(at: index + 2)
    if let scalar = Unicode.Scalar(first) { return (scalar, index + 6) }
    if first < 0xDC00 && byte(at: index + 6) == .backslash {
      guard index + 7 < input.count else { throw failure(.unexpectedEnd, at: input.count) }
      if byte(at: index + 7) == UInt8(ascii: "u") {
        let second = try readCodeUnit(at: index + 8)
        if (0xDC00..<0xE000).contains(second),
          let scalar = Unicode.Scalar(0x10000 + (first - 0xD800) << 10 + (second - 0xDC00))
        {
          return (scalar, index + 12)
        }
      }
    }
    throw failure(.loneSurrogate, at: index + 6 < input.count ? index : input.count)
  }

  @inline(__always)
  private func readCodeUnit(at index: Int) throws(JSONReadError) -> UInt32 {
    let count = ByteBlock(input, paddedAt: index).endOfHexadecimal
    guard count >= 4 else { throw failure(.invalidEscape, at: index + count) }
    let bytes = UInt64(input.load(UInt32.self, at: index).littleEndian).packedHexadecimal
    return UInt32(UInt16(truncatingIfNeeded: bytes).byteSwapped)
  }
}
