/// A validated JSON number, still in the reader's input.
package struct NumberToken {
  package let text: ByteView
  /// The number is `significand` × 10^`exponent`, if `isShort`.
  package let significand: UInt64
  package let exponent: Int
  /// Whether there are at most 19 significant digits, so that `significand` holds them all.
  package let isShort: Bool

  package var isNegative: Bool { text[0] == .minus }

  /// The nearest `Double`, which is infinite if the number is too large.
  @inline(__always) package var double: Double {
    if isShort, let magnitude = Double(significand: significand, powerOfTen: exponent) {
      return isNegative ? -magnitude : magnitude
    }
    return DecimalDigits(self).nearest()
  }

  /// The number as an integer, if it is exactly one: `12.0` and `1e2` are.
  @inline(__always)
  package func integer<Value: FixedWidthInteger>(_ type: Value.Type) -> Value? {
    guard isShort && exponent == 0 && significand <= Int64.max else {
      return DecimalDigits(self).integer(type)
    }
    return Value(exactly: isNegative ? -Int64(significand) : Int64(significand))
  }
}

extension JSONReader {
  @inline(__always)
  package mutating func readNumber() throws(JSONReadError) -> NumberToken {
    guard current.isDigit || current == .minus else { throw mismatch(expected: .number) }
    return try scanNumber()
  }

  package mutating func readInt() throws(JSONReadError) -> Int {
    if let value = readPlainInt() { return value }
    return try readInteger(Int.self)
  }

  @inline(never)
  package mutating func readInteger<Value: FixedWidthInteger>(
    _ type: Value.Type
  ) throws(JSONReadError) -> Value {
    let start = offset
    guard let value = try readNumber().integer(type) else {
      throw failure(.numberDoesNotFit, at: start)
    }
    return value
  }

  package mutating func readDouble() throws(JSONReadError) -> Double {
    if let value = readShortDouble() { return value }
    return try readAnyDouble()
  }

  @inline(never)
  mutating func readAnyDouble() throws(JSONReadError) -> Double {
    let start = offset
    let value = try readNumber().double
    guard value.isFinite else { throw failure(.numberDoesNotFit, at: start) }
    return value
  }

  package mutating func readFloat() throws(JSONReadError) -> Float {
    let start = offset
    let number = try readNumber()
    let wide = number.double
    var value = Float(wide)
    // Rounding twice goes wrong only from exactly halfway between two `Float`s.
    if wide.bitPattern & 0x1FFF_FFFF == 0x1000_0000 || !value.isNormal {
      value = DecimalDigits(number).nearest()
    }
    guard value.isFinite else { throw failure(.numberDoesNotFit, at: start) }
    return value
  }

  /// The cursor must be at a digit or a minus sign.
  @inline(__always)
  mutating func scanNumber() throws(JSONReadError) -> NumberToken {
    let start = offset
    let firstDigit = current == .minus ? start &+ 1 : start
    var index = firstDigit
    var significand: UInt64 = 0
    while byte(at: index).isDigit {
      significand = significand &* 10 &+ UInt64(byte(at: index) &- .digitZero)
      index &+= 1
    }
    var digits = index &- firstDigit
    guard digits > 0 else { throw invalidSign() }
    if digits > 1 && byte(at: firstDigit) == .digitZero {
      throw failure(.invalidNumber, at: firstDigit &+ 1)
    }

    var exponent = 0
    if byte(at: index) == .point {
      if significand == 0 && digits == 1 { digits = 0 }
      let fractionStart = index &+ 1
      index = endOfDigits(from: fractionStart, accumulating: &significand)
      guard index > fractionStart else { throw failure(.invalidNumber, at: index) }
      exponent = fractionStart &- index
      digits &-= exponent
    }
    if byte(at: index).isLetter("e") {
      let written = try scanExponent(at: index &+ 1)
      exponent &+= written.value
      index = written.end
    }
    offset = index
    return NumberToken(
      text: ByteView(base: input.base + start, count: index &- start), significand: significand,
      exponent: exponent, isShort: digits <= 19)
  }

  /// Passes digits, eight at a time while it can.
  @inline(__always)
  func endOfDigits(from start: Int, accumulating value: inout UInt64) -> Int {
    var index = start
    while let word = input.load(UInt64.self, at: index, ifRoomFor: 8) {
      let digits = DigitWord(word.littleEndian)
      guard digits.count > 0 else { return index }
      value = value &* PowersOfTen.integer(digits.count) &+ digits.value
      index &+= digits.count
      if digits.count < 8 { return index }
    }
    while byte(at: index).isDigit {
      value = value &* 10 &+ UInt64(byte(at: index) &- .digitZero)
      index &+= 1
    }
    return index
  }

  /// Reads what follows an `e`. Absurd exponents stop growing, far beyond any number of digits.
  func scanExponent(at start: Int) throws(JSONReadError) -> (value: Int, end: Int) {
    let isNegative = byte(at: start) == .minus
    var index = isNegative || byte(at: start) == .plus ? start + 1 : start
    guard byte(at: index).isDigit else { throw failure(.invalidNumber, at: index) }
    var value = 0
    while byte(at: index).isDigit {
      value = min(value * 10 + Int(byte(at: index) - .digitZero), 1 << 50)
      index += 1
    }
    return (isNegative ? -value : value, index)
  }

  @inline(never)
  private func invalidSign() -> JSONReadError {
    let error = invalidValue()
    return error.cause == .expectedValue ? failure(.invalidNumber, at: offset + 1) : error
  }
}
