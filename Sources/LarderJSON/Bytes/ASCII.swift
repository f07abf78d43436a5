/// The bytes that JSON gives a meaning, by name.
extension UInt8 {
  @inlinable package static var quote: UInt8 { 0x22 }
  @inlinable package static var backslash: UInt8 { 0x5C }
  @inlinable package static var slash: UInt8 { 0x2F }
  @inlinable package static var comma: UInt8 { 0x2C }
  @inlinable package static var colon: UInt8 { 0x3A }
  @inlinable package static var openBrace: UInt8 { 0x7B }
  @inlinable package static var closeBrace: UInt8 { 0x7D }
  @inlinable package static var openBracket: UInt8 { 0x5B }
  @inlinable package static var closeBracket: UInt8 { 0x5D }
  @inlinable package static var minus: UInt8 { 0x2D }
  @inlinable package static var plus: UInt8 { 0x2B }
  @inlinable package static var point: UInt8 { 0x2E }
  @inlinable package static var digitZero: UInt8 { 0x30 }
  @inlinable package static var space: UInt8 { 0x20 }
  @inlinable package static var tab: UInt8 { 0x09 }
  @inlinable package static var newline: UInt8 { 0x0A }
  @inlinable package static var carriageReturn: UInt8 { 0x0D }

  @inlinable package var isDigit: Bool { self &- .digitZero < 10 }

  @inlinable package var isWhiteSpace: Bool {
    self == .space || self == .newline || self == .carriageReturn || self == .tab
  }

  /// Whether this is `letter` in either case; `letter` is a lower-case ASCII letter.
  @inlinable
  package func isLetter(_ letter: Unicode.Scalar) -> Bool {
    self | 0x20 == UInt8(ascii: letter)
  }
}

extension UInt64 {
  /// The four bytes that eight hexadecimal digits spell. In both, the first is lowest.
  @inline(__always) var packedHexadecimal: UInt64 {
    let ones: UInt64 = 0x0101_0101_0101_0101
    var lanes = (self & (ones &* 0x0F)) &+ ((self &>> 6) & ones) &* 9
    lanes = (lanes &<< 4 | lanes &>> 8) & 0x00FF_00FF_00FF_00FF
    lanes = (lanes | lanes &>> 8) & 0x0000_FFFF_0000_FFFF
    return (lanes | lanes &>> 16) & 0xFFFF_FFFF
  }
}
