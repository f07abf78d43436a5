extension Double {
  /// The `Double` nearest to `significand` × 10^`power`, or nil in the rare cases that need long
  /// arithmetic: subnormal or infinite results, and values too close to halfway to call.
  ///
  /// Small values take Clinger's exact path, and the rest the method of Eisel and Lemire.
  @inline(__always)
  init?(significand: UInt64, powerOfTen power: Int) {
    if significand < 1 << 53 && power >= -22 && power <= 22 {
      let exact = Double(Int64(truncatingIfNeeded: significand))
      self = power < 0 ? exact / PowersOfTen.double(0 &- power) : exact * PowersOfTen.double(power)
      return
    }
    guard significand != 0, PowersOfTen.significandRange.contains(power) else { return nil }

    let shift = significand.leadingZeroBitCount
    let normalized = significand &<< UInt64(shift)
    let scale = PowersOfTen.significand(power)
    var (high, low) = normalized.multipliedFullWidth(by: scale.high)
    if high & 0x1FF == 0x1FF {
      // What was cut from the power could carry into the bits that are kept.
      let sum = low.addingReportingOverflow(normalized.multipliedFullWidth(by: scale.low).high)
      low = sum.partialValue
      if sum.overflow { high &+= 1 }
      if high & 0x1FF == 0x1FF && low == .max { return nil }
    }

    let topBit = high &>> 63
    var bits = high &>> (topBit &+ 9)
    if low == 0 && high & 0x1FF == 0 && bits & 3 == 1 { return nil }
    bits = (bits &+ bits & 1) &>> 1
    let exponent = PowersOfTen.binaryExponent(power) &+ 1086 &+ Int(topBit) &- shift
    guard exponent > 0 && exponent < 0x7FE else { return nil }
    // The leading one adds itself to the exponent, and so does a carry out of the rounding.
    self = Double(bitPattern: UInt64(exponent &- 1) &<< 52 &+ bits)
  }

  /// The fewest digits, and their power of ten, that read back as this value's magnitude.
  ///
  /// This is Giulietti's Schubfach method. The value must be finite and not zero.
  @inline(__always) package var shortestDecimal: (digits: UInt64, power: Int) {
    var (digits, power) = nearbyDecimal
    guard digits % 10 == 0 else { return (digits, power) }
    @inline(__always) func drop(zeros: Int, _ scale: UInt64) {
      guard digits % scale == 0 else { return }
      digits /= scale
      power &+= zeros
    }
    drop(zeros: 8, 100_000_000)
    drop(zeros: 8, 100_000_000)
    drop(zeros: 4, 10_000)
    drop(zeros: 2, 100)
    drop(zeros: 1, 10)
    return (digits, power)
  }

  /// The same digits as `shortestDecimal`, with zeros after them to make 17.
  @inline(__always) var paddedDecimal: (digits: UInt64, power: Int) {
    let (digits, power) = nearbyDecimal
    if _slowPath(digits < 1_000_000_000_000_000) {
      let missing = 17 &- digits.decimalDigitCount
      return (digits &* PowersOfTen.integer(missing), power &- missing)
    }
    let isShort = (digits &- 10_000_000_000_000_000) &>> 63
    return (digits &+ digits &* 9 & (0 &- isShort), power &- Int(truncatingIfNeeded: isShort))
  }

  /// The shortest digits and perhaps zeros: 16 or 17 in all, unless the value is subnormal.
  @inline(__always) private var nearbyDecimal: (digits: UInt64, power: Int) {
    let fraction = significandBitPattern
    let significand = exponentBitPattern == 0 ? fraction : fraction | 1 << 52
    let exponent = max(Int(truncatingIfNeeded: exponentBitPattern), 1) &- 1075
    // Just below a power of two, values are half as far apart.
    let isLopsided = fraction == 0 && exponentBitPattern > 1

    let power = (exponent &* 1_262_611 &- (isLopsided ? 524_031 : 0)) >> 22
    let shift = UInt64(truncatingIfNeeded: exponent &+ PowersOfTen.binaryExponent(0 &- power) &+ 1)
    var scale = PowersOfTen.significand(0 &- power)
    if power > 0 || power < -55 { scale.low &+= 1 }

    /// Scales a count of quarter steps, setting the last bit if the result is inexact.
    @inline(__always) func scaled(_ quarters: UInt64) -> UInt64 {
      let factor = quarters &<< shift
      let upper = scale.high.multipliedFullWidth(by: factor)
      let middle = upper.low.addingReportingOverflow(scale.low.multipliedFullWidth(by: factor).high)
      return (upper.high &+ (middle.overflow ? 1 : 0)) | (middle.partialValue > 1 ? 1 : 0)
    }
    let excludesEnds = significand & 1
    let lowest = scaled(4 &* significand &- (isLopsided ? 1 : 2)) &+ excludesEnds
    let center = scaled(4 &* significand)
    let highest = scaled(4 &* significand &+ 2) &- excludesEnds

    // Which candidate wins cannot be predicted, so these are bits and not branches.
    @inline(__always) func isAtMost(_ left: UInt64, _ right: UInt64) -> UInt64 {
      ((right &- left) &>> 63) ^ 1
    }
    let floor = center / 4
    let prefersAbove = isAtMost(4 &* floor &+ 3, center &+ floor & 1)
    let roundsUp =
      isAtMost(4 &* floor &+ 4, highest) & (prefersAbove | isAtMost(4 &* floor &+ 1, lowest))
    // The interval is less than ten wide, so at most one multiple of ten lies in it.
    let shorter = highest / 40 &* 10
    let fits = 0 &- isAtMost(lowest, 4 &* shorter)
    return (shorter & fits | (floor &+ roundsUp) & ~fits, power)
  }
}
