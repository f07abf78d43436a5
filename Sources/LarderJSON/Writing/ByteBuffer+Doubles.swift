// Invariant: every store lands in the 48 bytes that `reserve` has just promised.
extension ByteBuffer {
  /// Appends the fewest digits that read back as `value`, with no `.0` after a whole number.
  ///
  /// A number's sign and length cannot be predicted, so nothing here branches on them: all 17
  /// digits are stored, and only those that count are claimed.
  package mutating func appendJSON(_ value: Double) throws(JSONWriteError) {
    guard value.isFinite else { throw .notFinite }
    let start = reserve(48)
    start.pointee = .minus
    let signCount = Int(truncatingIfNeeded: value.bitPattern &>> 63)
    let output = start + signCount
    guard value != 0 else {
      output.pointee = .digitZero
      return commit(signCount &+ 1)
    }
    let digits = SeventeenDigits(value)
    let wholeCount = digits.wholeCount
    if wholeCount > 16 || wholeCount < -3 {
      commit(signCount &+ digits.store(at: output, pointAfter: 1))
      appendExponent(wholeCount &- 1)
    } else if wholeCount > 0 {
      commit(signCount &+ digits.store(at: output, pointAfter: wholeCount))
    } else {
      UnsafeMutableRawPointer(output).copyMemory(from: ByteView("0.000000").base, byteCount: 8)
      digits.store(at: output + 2 - wholeCount)
      commit(signCount &+ 2 &- wholeCount &+ digits.count)
    }
  }

  @inline(never)
  private mutating func appendExponent(_ exponent: Int) {
    append(literal: exponent > 0 ? "e+" : "e-")
    let size = UInt64(exponent.magnitude)
    appendDigits(size, count: max(2, size.decimalDigitCount))
  }
}

/// A `Double`'s shortest digits as text, padded with zeros at the end.
private struct SeventeenDigits {
  private let first: UInt8
  /// The other 16, in memory order.
  private let rest: UInt128
  /// How many come before the padding.
  let count: Int
  /// How many come before the point.
  let wholeCount: Int

  @inline(__always)
  init(_ value: Double) {
    let (digits, power) = value.paddedDecimal
    let upper = digits / 100_000_000
    let lanes =
      UInt128((upper % 100_000_000).digitLanes) | UInt128((digits % 100_000_000).digitLanes) &<< 64
    first = .digitZero &+ UInt8(truncatingIfNeeded: upper / 100_000_000)
    rest = lanes | 0x3030_3030_3030_3030_3030_3030_3030_3030
    count = 17 &- lanes.leadingZeroBitCount &>> 3
    wholeCount = 17 &+ power
  }

  func store(at output: UnsafeMutablePointer<UInt8>) {
    output.pointee = first
    UnsafeMutableRawPointer(output + 1).storeBytes(of: rest.littleEndian, as: UInt128.self)
  }

  /// Returns the length, which leaves out a point that nothing follows. `whole` is in 1...16.
  func store(at output: UnsafeMutablePointer<UInt8>, pointAfter whole: Int) -> Int {
    store(at: output)
    output[whole] = .point
    let fraction = rest &>> UInt128(truncatingIfNeeded: 8 &* whole &- 8)
    UnsafeMutableRawPointer(output + whole + 1).storeBytes(
      of: fraction.littleEndian, as: UInt128.self)
    return count > whole ? count &+ 1 : whole
  }
}
