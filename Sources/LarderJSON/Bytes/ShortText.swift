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
  private static var asciiFlag: UInt64 { 0x40 << 56 }

  /// The first `count` bytes of `block`, which must be ASCII and fewer than 16.
  @inline(__always)
  init(_ block: ByteBlock, count: Int) {
    let words = block.words(keeping: count)
    (low, high) = (words[0], words[1] | Self.tag | UInt64(truncatingIfNeeded: count) &<< 56)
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

  @inline(__always) var string: String? { Self.string(low: low, high: high) }

  /// The first `count` bytes of `block`, which must be valid UTF-8 and fewer than 16.
  @inline(__always)
  static func string(_ block: ByteBlock, count: Int, isASCII: Bool) -> String? {
    let text = ShortText(block, count: count)
    return string(low: text.low, high: isASCII ? text.high : text.high & ~asciiFlag)
  }

  @inline(__always)
  private static func string(low: UInt64, high: UInt64) -> String? {
    guard matchesStringLayout else { return nil }
    var words = (low, high)
    // A bit cast would go on to retain the string, which has nothing to retain.
    return withUnsafeMutablePointer(to: &words) {
      UnsafeMutableRawPointer($0).assumingMemoryBound(to: String.self).move()
    }
  }

  /// The optimiser works this out at compile time.
  @inline(__always) private static var matchesStringLayout: Bool {
    guard MemoryLayout<String>.size == 16 else { return false }
    let ascii = unsafeBitCast("abcdefghi", to: (UInt64, UInt64).self)
    let other = unsafeBitCast("é", to: (UInt64, UInt64).self)
    return ascii == (0x6867_6665_6463_6261, tag | 9 << 56 | 0x69)
      && other == (0xA9C3, tag & ~asciiFlag | 2 << 56)
  }
}
