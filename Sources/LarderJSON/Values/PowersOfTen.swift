/// Powers of ten in the three forms that number conversion needs.
package enum PowersOfTen {
  /// The first 128 bits of a power of ten, rounded down, with the top bit set.
  struct Significand {
    var high: UInt64
    var low: UInt64
  }

  static var significandRange: ClosedRange<Int> { -342...324 }

  /// 10^`power` for `power` in 0...19.
  @inline(__always)
  package static func integer(_ power: Int) -> UInt64 { integers[power] }

  /// 10^`power` for `power` in 0...22, all of which a `Double` holds exactly.
  @inline(__always)
  static func double(_ power: Int) -> Double { doubles[power] }

  @inline(__always)
  static func significand(_ power: Int) -> Significand {
    significands[power &- significandRange.lowerBound]
  }

  /// The floor of log2(10^`power`).
  @inline(__always)
  static func binaryExponent(_ power: Int) -> Int { (power &* 1_741_647) >> 19 }

  private static let integers: [UInt64] = [
    1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000,
    10_000_000_000, 100_000_000_000, 1_000_000_000_000, 10_000_000_000_000, 100_000_000_000_000,
    1_000_000_000_000_000, 10_000_000_000_000_000, 100_000_000_000_000_000,
    1_000_000_000_000_000_000, 10_000_000_000_000_000_000,
  ]

  private static let doubles: [Double] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
  ]

  /// Ten is five times two, and twos only shift, so long arithmetic on fives gives every entry.
  private static let significands: [Significand] = {
    // Most significant word first. The zeros below the one keep 128 bits of every quotient.
    var quotient: [UInt64] = [1] + repeatElement(0, count: 16)
    let negative = (significandRange.lowerBound..<0).map { _ in
      var remainder: UInt64 = 0
      for index in quotient.indices {
        (quotient[index], remainder) = UInt64(5).dividingFullWidth((remainder, quotient[index]))
      }
      return leadingBits(of: quotient)
    }
    var product: [UInt64] = repeatElement(0, count: 12) + [1, 0, 0]
    let positive = (0...significandRange.upperBound).map { _ in
      let bits = leadingBits(of: product)
      var carry: UInt64 = 0
      for index in product.indices.reversed() {
        let wide = product[index].multipliedFullWidth(by: 5)
        let sum = wide.low.addingReportingOverflow(carry)
        product[index] = sum.partialValue
        carry = wide.high + (sum.overflow ? 1 : 0)
      }
      return bits
    }
    return negative.reversed() + positive
  }()

  private static func leadingBits(of words: [UInt64]) -> Significand {
    let first = words.prefix { $0 == 0 }.count
    let shift = words[first].leadingZeroBitCount
    return Significand(
      high: words[first] << shift | words[first + 1] >> (64 - shift),
      low: words[first + 1] << shift | words[first + 2] >> (64 - shift))
  }
}

extension UInt64 {
  /// The eight decimal digits of a number below 10^8, one to a byte, with the first lowest.
  @inline(__always) var digitLanes: UInt64 {
    // Split into halves, quarters and digits, dividing every lane at once by multiplication.
    let upper = (self &* 109_951_163) &>> 40
    var lanes = upper | (self &- upper &* 10_000) &<< 32
    let hundreds = ((lanes &* 10_486) &>> 20) & 0x0000_007F_0000_007F
    lanes = hundreds | (lanes &- hundreds &* 100) &<< 16
    let tens = ((lanes &* 103) &>> 10) & 0x000F_000F_000F_000F
    return tens | (lanes &- tens &* 10) &<< 8
  }

  /// How many decimal digits the number has; zero has one.
  @inline(__always) package var decimalDigitCount: Int {
    let estimate = ((64 &- (self | 1).leadingZeroBitCount) &* 1233) &>> 12
    return self | 1 >= PowersOfTen.integer(estimate) ? estimate &+ 1 : estimate
  }
}
