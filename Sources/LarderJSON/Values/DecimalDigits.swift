/// A number of any length, exactly: `digits` × 10^`exponent`. The slow, general path.
package struct DecimalDigits: Equatable {
  package let isNegative: Bool
  /// ASCII digits with no zero at either end; none for zero.
  package let digits: [UInt8]
  package let exponent: Int

  @inline(never)
  package init(_ number: NumberToken) {
    var digits = number.text.prefix { !$0.isLetter("e") }.filter(\.isDigit).drop {
      $0 == .digitZero
    }
    var exponent = number.exponent
    while digits.last == .digitZero {
      digits.removeLast()
      exponent += 1
    }
    self.isNegative = number.isNegative
    self.digits = Array(digits)
    self.exponent = digits.isEmpty ? 0 : exponent
  }

  /// The number in a form that the standard library reads.
  var text: String {
    let magnitude = digits.isEmpty ? "0" : String(decoding: digits, as: UTF8.self)
    return "\(isNegative ? "-" : "")\(magnitude)e\(exponent)"
  }

  @inline(never)
  package func nearest<Value: BinaryFloatingPoint & LosslessStringConvertible>() -> Value {
    let sign: Value = isNegative ? -1 : 1
    if digits.count + exponent > 400 { return sign * .infinity }
    if digits.count + exponent < -400 { return sign * 0 }
    return Value(text) ?? .nan
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  package func integer<Value: FixedWidthInteger>(_ type: Value.Type) -> Value? {
    if digits.isEmpty { return 0 }
    guard exponent >= 0 && digits.count + exponent <= Value.bitWidth else { return nil }
    let magnitude = digits + repeatElement(.digitZero, count: exponent)
    return Value((isNegative ? "-" : "") + String(decoding: magnitude, as: UTF8.self))
  }
}
