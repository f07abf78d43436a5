import LarderPlatform

// Invariant: the bit casts here are between plain values of 16 bytes, in little-endian order.
// A `UUID` of that size is nothing but its bytes, and `uuid` would pass them one at a time.
extension UUID {
  /// The 16 bytes as two big-endian halves, which sort as the UUID does.
  @inline(__always) package var halves: (high: UInt64, low: UInt64) {
    let words =
      MemoryLayout<UUID>.size == 16
      ? unsafeBitCast(self, to: (UInt64, UInt64).self)
      : unsafeBitCast(uuid, to: (UInt64, UInt64).self)
    return (words.0.bigEndian, words.1.bigEndian)
  }

  @inline(__always)
  package init(high: UInt64, low: UInt64) {
    let words = (high.bigEndian, low.bigEndian)
    self =
      MemoryLayout<UUID>.size == 16
      ? unsafeBitCast(words, to: UUID.self) : UUID(uuid: unsafeBitCast(words, to: uuid_t.self))
  }

  /// Reads the 36-character form in any letter case.
  @inline(__always)
  package init?(text: ByteView) {
    guard let (high, low) = Self.halves(ofText: text) else { return nil }
    self.init(high: high, low: low)
  }

  @inline(__always)
  package static func halves(ofText text: ByteView) -> (high: UInt64, low: UInt64)? {
    guard text.count == 36, text[8] == .minus, text[13] == .minus, text[18] == .minus,
      text[23] == .minus
    else { return nil }
    /// Two groups of four characters.
    @inline(__always) func word(_ first: Int, _ second: Int) -> UInt64 {
      UInt64(text.load(UInt32.self, at: first).littleEndian)
        | UInt64(text.load(UInt32.self, at: second).littleEndian) &<< 32
    }
    @inline(__always) func half(_ first: UInt64, _ second: UInt64) -> UInt64? {
      guard ByteBlock(low: first, high: second).endOfHexadecimal == 16 else { return nil }
      return (first.packedHexadecimal | second.packedHexadecimal &<< 32).byteSwapped
    }
    guard let high = half(word(0, 4), word(9, 14)), let low = half(word(19, 24), word(28, 32))
    else { return nil }
    return (high, low)
  }
}

extension ByteBuffer {
  /// Appends the UUID as a JSON string in upper case, as Foundation writes it.
  package mutating func appendJSON(_ value: UUID) {
    /// Eight hexadecimal digits in memory order.
    @inline(__always) func digits(_ bits: UInt64) -> UInt64 {
      var lanes = bits & 0xFFFF_FFFF
      lanes = (lanes | lanes &<< 16) & 0x0000_FFFF_0000_FFFF
      lanes = (lanes | lanes &<< 8) & 0x00FF_00FF_00FF_00FF
      lanes = (lanes | lanes &<< 4) & 0x0F0F_0F0F_0F0F_0F0F
      let letters = ((lanes &+ 0x0606_0606_0606_0606) &>> 4) & 0x0101_0101_0101_0101
      return (lanes &+ 0x3030_3030_3030_3030 &+ letters &* 7).bigEndian
    }
    let (high, low) = value.halves
    let output = UnsafeMutableRawPointer(reserve(38))
    @inline(__always) func store(_ digits: UInt64, _ first: Int, _ second: Int) {
      output.storeBytes(
        of: UInt32(truncatingIfNeeded: digits), toByteOffset: first, as: UInt32.self)
      output.storeBytes(of: UInt32(digits &>> 32), toByteOffset: second, as: UInt32.self)
    }
    let template: StaticString = "\"00000000-0000-0000-0000-000000000000\""
    output.copyMemory(from: template.utf8Start, byteCount: 38)
    store(digits(high &>> 32), 1, 5)
    store(digits(high), 10, 15)
    store(digits(low &>> 32), 20, 25)
    store(digits(low), 29, 33)
    commit(38)
  }
}
