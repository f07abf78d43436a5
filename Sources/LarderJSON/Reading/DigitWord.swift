/// The decimal digits at the start of eight bytes of text, read all at once.
struct DigitWord {
  /// Each byte less `0`, with the first lowest.
  private let lanes: UInt64
  /// How many digits come before any other byte.
  let count: Int

  @inline(__always)
  init(_ text: UInt64) {
    lanes = text ^ 0x3030_3030_3030_3030
    count =
      (((lanes &+ 0x7676_7676_7676_7676) | lanes) & 0x8080_8080_8080_8080).trailingZeroBitCount
      &>> 3
  }

  /// The number that they spell. There must be at least one.
  @inline(__always) var value: UInt64 {
    // Shifting out what follows the digits pads them with leading zeros. Then neighbours are joined.
    var parts = lanes &<< UInt64(truncatingIfNeeded: 64 &- count &* 8)
    parts = ((parts &* (10 << 8 + 1)) &>> 8) & 0x00FF_00FF_00FF_00FF
    parts = ((parts &* (100 << 16 + 1)) &>> 16) & 0x0000_FFFF_0000_FFFF
    return (parts &* (10000 << 32 + 1)) &>> 32
  }
}

// Most numbers are a few digits and perhaps a point. These read such a number with no loop, whose
// end could not be predicted. For any other they return nil, and leave the cursor where it was.
extension JSONReader {
  /// Up to 15 digits, with no sign.
  @inline(__always)
  mutating func readPlainInt() -> Int? {
    guard let text = input.word(paddedAt: offset) else { return nil }
    let first = DigitWord(text)
    guard first.count == 1 || first.count > 1 && text & 0xFF != UInt64(UInt8.digitZero) else {
      return nil
    }
    var (value, end) = (first.value, offset &+ first.count)
    if first.count == 8 {
      guard let rest = input.word(paddedAt: end).map(DigitWord.init), rest.count < 8 else {
        return nil
      }
      if rest.count > 0 { value = value &* PowersOfTen.integer(rest.count) &+ rest.value }
      end &+= rest.count
    }
    let next = byte(at: end)
    guard next != .point && !next.isLetter("e") else { return nil }
    offset = end
    return Int(truncatingIfNeeded: value)
  }

  /// Up to seven digits, with no sign or exponent.
  @inline(__always)
  mutating func readShortDouble() -> Double? {
    guard let text = input.word(paddedAt: offset) else { return nil }
    var digits = DigitWord(text)
    let whole = digits.count
    guard whole == 1 || whole > 1 && text & 0xFF != UInt64(UInt8.digitZero) else { return nil }
    var end = offset &+ whole
    if whole < 8 && byte(at: end) == .point {
      // What follows the point moves up to take its place.
      guard let later = input.word(paddedAt: offset &+ 1) else { return nil }
      let fraction = UInt64.max &<< UInt64(truncatingIfNeeded: whole &* 8)
      digits = DigitWord(text & ~fraction | later & fraction)
      guard digits.count > whole else { return nil }
      end = offset &+ digits.count &+ 1
    }
    guard digits.count < 8 && !byte(at: end).isLetter("e") else { return nil }
    offset = end
    // Both are exact, so the quotient is the nearest `Double`.
    return Double(Int64(truncatingIfNeeded: digits.value))
      / PowersOfTen.double(digits.count &- whole)
  }
}
