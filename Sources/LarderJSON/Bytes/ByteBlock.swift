#if arch(x86_64) && canImport(_Builtin_intrinsics.intel.sse2)
  internal import _Builtin_intrinsics.intel.sse2
#endif

/// Sixteen bytes that are compared all at once.
///
/// Only the standard library's operators on two concrete vectors become vector instructions; the
/// ones that take a scalar loop over the lanes.
///
/// Invariant: the bit casts here are between vectors of 16 bytes.
struct ByteBlock {
  /// The lanes that passed a test.
  struct Matches {
    fileprivate let mask: SIMDMask<SIMD16<Int8>>

    @inline(__always)
    static func | (left: Matches, right: Matches) -> Matches {
      Matches(mask: left.mask .| right.mask)
    }

    @inline(__always)
    static func & (left: Matches, right: Matches) -> Matches {
      Matches(mask: left.mask .& right.mask)
    }

    @inline(__always)
    func except(_ other: Matches) -> Matches { Matches(mask: mask .& .!other.mask) }

    /// One bit for each lane, with the first lane lowest.
    @inline(__always) var bits: UInt32 {
      #if arch(x86_64) && canImport(_Builtin_intrinsics.intel.sse2)
        UInt32(truncatingIfNeeded: _mm_movemask_epi8(unsafeBitCast(mask, to: SIMD2<Int64>.self)))
      #else
        portableBits
      #endif
    }

    /// `bits`, on a processor that has no instruction for it.
    @inline(__always) var portableBits: UInt32 {
      let halves = unsafeBitCast(mask, to: SIMD2<UInt64>.self)
      // Each lane keeps a bit of its own, and the product adds them up in its top byte.
      func gather(_ lanes: UInt64) -> UInt32 {
        let ownBits = lanes.littleEndian & 0x8040_2010_0804_0201
        return UInt32(truncatingIfNeeded: (ownBits &* 0x0101_0101_0101_0101) &>> 56)
      }
      return gather(halves[0]) | gather(halves[1]) &<< 8
    }

    /// The first lane, or 16 if there is none.
    @inline(__always) var first: Int { (bits | 0x10000).trailingZeroBitCount }

    @inline(__always) var count: Int {
      let halves = unsafeBitCast(mask, to: SIMD2<UInt64>.self)
      let ones: UInt64 = 0x0101_0101_0101_0101
      return Int((((halves[0] & ones) &+ (halves[1] & ones)) &* ones) &>> 56)
    }
  }

  let bytes: SIMD16<UInt8>

  @inline(__always)
  init(bytes: SIMD16<UInt8>) {
    self.bytes = bytes
  }

  @inline(__always)
  init(_ view: ByteView, at offset: Int) {
    bytes = view.load(SIMD16<UInt8>.self, at: offset)
  }

  /// Nil if the view has fewer than `room` bytes from `offset`. That must be 16 or more.
  @inline(__always)
  init?(_ view: ByteView, at offset: Int, ifRoomFor room: Int) {
    guard let bytes = view.load(SIMD16<UInt8>.self, at: offset, ifRoomFor: room) else { return nil }
    self.bytes = bytes
  }

  /// The bytes from `offset`, with zeros in place of those past the end of the view.
  @inline(__always)
  init(_ view: ByteView, paddedAt offset: Int) {
    bytes = unsafeBitCast(view.words(paddedAt: offset), to: SIMD16<UInt8>.self)
  }

  @inline(__always)
  init(low: UInt64, high: UInt64) {
    bytes = unsafeBitCast(SIMD2(low.littleEndian, high.littleEndian), to: SIMD16<UInt8>.self)
  }

  /// Quotes, backslashes, control characters and non-ASCII bytes.
  @inline(__always) var unplain: Matches { controlOrNonASCII | equals(.quote) | equals(.backslash) }

  /// The first of those, or 16 if there is none.
  @inline(__always) var endOfPlainText: Int { unplain.first }

  @inline(__always)
  func equals(_ byte: UInt8) -> Matches { Matches(mask: bytes .== SIMD16<UInt8>(repeating: byte)) }

  @inline(__always)
  func equals(_ other: ByteBlock) -> Matches { Matches(mask: bytes .== other.bytes) }

  @inline(__always)
  func firstDifference(from other: ByteBlock) -> Int { Matches(mask: bytes .!= other.bytes).first }

  /// The bytes from `lowest` to `highest`.
  @inline(__always)
  func within(_ lowest: UInt8, _ highest: UInt8) -> Matches {
    // Moving the range to the bottom of the signed bytes makes it one comparison.
    let moved = bytes &+ SIMD16<UInt8>(repeating: 0x80 &- lowest)
    let end = Int8(truncatingIfNeeded: highest &- lowest &+ 0x81)
    return Matches(mask: unsafeBitCast(moved, to: SIMD16<Int8>.self) .< SIMD16(repeating: end))
  }

  @inline(__always) var nonASCII: Matches {
    Matches(mask: unsafeBitCast(bytes, to: SIMD16<Int8>.self) .< SIMD16<Int8>(repeating: 0))
  }

  /// The first `count` bytes, and then zeros, as two words in memory order.
  @inline(__always)
  func words(keeping count: Int) -> SIMD2<UInt64> {
    let lanes = SIMD16<Int8>(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
    let kept = lanes .< SIMD16<Int8>(repeating: Int8(truncatingIfNeeded: count))
    let words = unsafeBitCast(bytes, to: SIMD2<UInt64>.self)
    let mask = unsafeBitCast(kept, to: SIMD2<UInt64>.self)
    return SIMD2(words[0] & mask[0], words[1] & mask[1])
  }

  /// The first byte that is not a hexadecimal digit, or 16 if there is none.
  @inline(__always) var endOfHexadecimal: Int {
    @inline(__always) func outside(_ first: Unicode.Scalar, count: UInt8) -> SIMDMask<SIMD16<Int8>>
    {
      bytes &- SIMD16<UInt8>(repeating: UInt8(ascii: first)) .>= SIMD16<UInt8>(repeating: count)
    }
    return Matches(
      mask: outside("0", count: 10) .& outside("A", count: 6) .& outside("a", count: 6)
    )
    .first
  }

  @inline(__always) var control: Matches {
    Matches(mask: bytes .< SIMD16<UInt8>(repeating: .space))
  }

  /// As signed bytes, control characters and non-ASCII bytes are all below a space.
  @inline(__always) private var controlOrNonASCII: Matches {
    Matches(mask: unsafeBitCast(bytes, to: SIMD16<Int8>.self) .< SIMD16<Int8>(repeating: 0x20))
  }
}
