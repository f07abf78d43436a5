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
    func except(_ other: Matches) -> Matches { Matches(mask: mask .& .!other.mask) }

    /// The first lane, or 16 if there is none.
    @inline(__always) var first: Int {
      #if arch(x86_64) && canImport(_Builtin_intrinsics.intel.sse2)
        let bits = _mm_movemask_epi8(unsafeBitCast(mask, to: SIMD2<Int64>.self))
        return (bits | 0x10000).trailingZeroBitCount
      #else
        let halves = unsafeBitCast(mask, to: SIMD2<UInt64>.self)
        // With no branch, since where a string ends cannot be predicted.
        let low = halves[0].littleEndian.trailingZeroBitCount
        return (low &+ (halves[1].littleEndian.trailingZeroBitCount & (0 &- low &>> 6))) &>> 3
      #endif
    }

    @inline(__always) var count: Int {
      let halves = unsafeBitCast(mask, to: SIMD2<UInt64>.self)
      let ones: UInt64 = 0x0101_0101_0101_0101
      return Int((((halves[0] & ones) &+ (halves[1] & ones)) &* ones) &>> 56)
    }
  }

  let bytes: SIMD16<UInt8>

  @inline(__always)
  init(_ view: ByteView, at offset: Int) {
    bytes = view.load(SIMD16<UInt8>.self, at: offset)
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

  /// The first quote, backslash, control character or non-ASCII byte, or 16 if there is none.
  @inline(__always) var endOfPlainText: Int {
    (controlOrNonASCII | equals(.quote) | equals(.backslash)).first
  }

  @inline(__always)
  func equals(_ byte: UInt8) -> Matches { Matches(mask: bytes .== SIMD16<UInt8>(repeating: byte)) }

  @inline(__always)
  func firstDifference(from other: ByteBlock) -> Int { Matches(mask: bytes .!= other.bytes).first }

  /// The first byte that is not a space, or 16 if there is none.
  @inline(__always) var endOfSpaces: Int {
    Matches(mask: bytes .!= SIMD16<UInt8>(repeating: .space)).first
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
