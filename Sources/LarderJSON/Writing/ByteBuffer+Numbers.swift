import LarderPlatform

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

  /// Writes in blocks of eight, and so up to seven bytes past the digits.
  @inline(__always)
  private static func storeDigits(
    _ value: UInt64, count: Int, at output: UnsafeMutablePointer<UInt8>
  ) {
    @inline(__always) func store(_ block: UInt64, count: Int, at offset: Int) {
      let lanes = block.digitLanes | 0x3030_3030_3030_3030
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
