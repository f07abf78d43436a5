#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

// Invariant: every store lands in space that `reserve` has just promised.
extension ByteBuffer {
  package mutating func appendJSON(_ value: Bool) {
    if value { append(literal: "true") } else { append(literal: "false") }
  }

  package mutating func appendJSON(_ value: Int) {
    appendJSON(integer: value)
  }

  @inline(__always)
  package mutating func appendJSON(integer value: some FixedWidthInteger) {
    guard let magnitude = UInt64(exactly: value.magnitude) else {
      return append(text: String(value))
    }
    if value < 0 { append(.minus) }
    appendDigits(magnitude, count: magnitude.decimalDigitCount)
  }

  /// Appends the fewest digits that read back as `value`, with no `.0` after a whole number.
  package mutating func appendJSON(_ value: Double) throws(JSONWriteError) {
    guard value.isFinite else { throw .notFinite }
    if value.sign == .minus { append(.minus) }
    guard value != 0 else { return append(.digitZero) }
    let (digits, power) = value.shortestDecimal
    let count = digits.decimalDigitCount
    let wholeCount = count &+ power
    if wholeCount > 16 || wholeCount < -3 {
      appendDigits(digits, count: count, pointAfter: 1)
      append(literal: wholeCount > 0 ? "e+" : "e-")
      let exponent = UInt64(abs(wholeCount - 1))
      appendDigits(exponent, count: max(2, exponent.decimalDigitCount))
    } else if power >= 0 {
      appendDigits(digits &* PowersOfTen.integer(power), count: wholeCount)
    } else if wholeCount > 0 {
      appendDigits(digits, count: count, pointAfter: wholeCount)
    } else {
      append(literal: "0.")
      appendDigits(digits, count: 0 &- power)
    }
  }

  package mutating func appendJSON(_ value: Float) throws(JSONWriteError) {
    guard value.isFinite else { throw .notFinite }
    append(text: value.description)
    if view.suffix(2).elementsEqual(".0".utf8) { truncate(to: count - 2) }
  }

  package mutating func appendJSON(_ value: Decimal) throws(JSONWriteError) {
    guard value.isFinite else { throw .notFinite }
    append(text: value.description)
  }

  /// Appends exactly `count` digits, at most 24, padding with zeros in front.
  @inline(__always)
  package mutating func appendDigits(_ value: UInt64, count: Int) {
    precondition(count >= 1 && count <= 24)
    Self.storeDigits(value, count: count, at: reserve(32))
    commit(count)
  }

  @inline(__always)
  private mutating func appendDigits(_ value: UInt64, count: Int, pointAfter wholeCount: Int) {
    guard wholeCount < count else { return appendDigits(value, count: count) }
    let scale = PowersOfTen.integer(count &- wholeCount)
    let (whole, fraction) = value.quotientAndRemainder(dividingBy: scale)
    let output = reserve(48)
    Self.storeDigits(whole, count: wholeCount, at: output)
    output[wholeCount] = .point
    Self.storeDigits(fraction, count: count &- wholeCount, at: output + wholeCount + 1)
    commit(count &+ 1)
  }

  /// Writes in blocks of eight, and so up to seven bytes past the digits.
  @inline(__always)
  private static func storeDigits(
    _ value: UInt64, count: Int, at output: UnsafeMutablePointer<UInt8>
  ) {
    @inline(__always) func store(_ block: UInt64, count: Int, at offset: Int) {
      // Split into halves, quarters and digits, dividing every lane at once by multiplication.
      var lanes = block / 10_000 | (block % 10_000) &<< 32
      let hundreds = ((lanes &* 10_486) &>> 20) & 0x0000_007F_0000_007F
      lanes = hundreds | (lanes &- hundreds &* 100) &<< 16
      let tens = ((lanes &* 103) &>> 10) & 0x000F_000F_000F_000F
      lanes = tens | (lanes &- tens &* 10) &<< 8 | 0x3030_3030_3030_3030
      let kept = lanes &>> UInt64(truncatingIfNeeded: 64 &- 8 &* count)
      UnsafeMutableRawPointer(output + offset).storeBytes(of: kept.littleEndian, as: UInt64.self)
    }
    guard count > 8 else { return store(value, count: count, at: 0) }
    let upper = value / 100_000_000
    if count > 16 {
      store(upper / 100_000_000, count: count &- 16, at: 0)
      store(upper % 100_000_000, count: 8, at: count &- 16)
    } else {
      store(upper, count: count &- 8, at: 0)
    }
    store(value % 100_000_000, count: 8, at: count &- 8)
  }
}
