/// Up to 15 ASCII bytes in two words, laid out as a small `String` is.
///
/// Most keys and many values are this short. Comparing, making and writing them as two words takes
/// far fewer instructions than `String`'s general interface does.
///
/// Invariant: bits pass to or from a `String` only if `matchesStringLayout`, which checks the
/// layout against real strings; where it fails, callers take the general path.
struct ShortText: Equatable {
  let low: UInt64
  /// Seven more bytes, then the count under the tag of a small ASCII string.
  let high: UInt64

  private static var tag: UInt64 { 0xE0 << 56 }

  /// The first `count` bytes of `block`, which must be ASCII and fewer than 16.
  @inline(__always)
  init(_ block: ByteBlock, count: Int) {
    let words = unsafeBitCast(block.bytes, to: SIMD2<UInt64>.self)
    let mask: UInt64 = 1 &<< UInt64(truncatingIfNeeded: count &* 8) &- 1
    // All ones if the text reaches the second word.
    let isLong = 0 &- UInt64(truncatingIfNeeded: count &>> 3)
    low = words[0] & (mask | isLong)
    high = (words[1] & mask & isLong) | Self.tag | UInt64(truncatingIfNeeded: count) &<< 56
  }

  @inline(__always)
  init?(_ string: String) {
    guard Self.matchesStringLayout else { return nil }
    (low, high) = unsafeBitCast(string, to: (UInt64, UInt64).self)
    guard high &>> 60 == Self.tag &>> 60 else { return nil }
  }

  @inline(__always) var count: Int { Int(truncatingIfNeeded: high &>> 56) & 15 }

  /// The bytes, then zeros, with the tag in the last lane.
  @inline(__always) var block: ByteBlock { ByteBlock(low: low, high: high) }

  /// Whether JSON writes the text with no escapes.
  @inline(__always) var isPlain: Bool { block.endOfPlainText == count }

  @inline(__always)
  func isPrefix(of other: ByteBlock) -> Bool { other.firstDifference(from: block) >= count }

  @inline(__always) var string: String? {
    Self.matchesStringLayout ? unsafeBitCast((low, high), to: String.self) : nil
  }

  /// The optimiser works this out at compile time.
  @inline(__always) private static var matchesStringLayout: Bool {
    guard MemoryLayout<String>.size == 16 else { return false }
    return unsafeBitCast("abcdefghi", to: (UInt64, UInt64).self) == (
      0x6867_6665_6463_6261, tag | 9 << 56 | 0x69
    )
  }
}
