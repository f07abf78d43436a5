/// A cursor inside a JSON string, which checks its UTF-8 sixteen bytes at a time.
struct TextScan {
  let input: ByteView
  private(set) var index: Int
  /// The lanes of the next block that must continue a character, as bits.
  private var continuing: UInt32 = 0
  private var faults: UInt32 = 0
  private(set) var isASCII: Bool = true

  /// `index` must be at the start of a character.
  @inline(__always)
  init(_ input: ByteView, at index: Int) {
    self.input = input
    self.index = index
  }

  /// Whether all that has been passed is well-formed UTF-8.
  @inline(__always) var isValid: Bool { faults == 0 }

  /// Moves to the next quote, backslash or control character, or to the end of the input.
  @inline(__always)
  mutating func passText() {
    while step().count == 16 {}
  }

  /// Moves past text that the caller has found to be ASCII. The cursor must be between characters.
  @inline(__always)
  mutating func passASCII(upTo end: Int) { index = end }

  /// Does up to sixteen bytes of `passText`, and returns them.
  @inline(__always)
  mutating func step() -> (block: ByteBlock, count: Int) {
    let block = ByteBlock(input, paddedAt: index)
    let stops = (block.control | block.equals(.quote) | block.equals(.backslash)).bits | 0x10000
    let nonASCII = block.nonASCII.bits
    // The stop counts too, since it must not come where a character is unfinished.
    if nonASCII | continuing != 0 { check(block, nonASCII, in: (stops ^ (stops &- 1)) & 0xFFFF) }
    guard stops != 0x10000 else {
      // As a constant, this does not make the next load wait for the count.
      index &+= 16
      return (block, 16)
    }
    let count = stops.trailingZeroBitCount
    index &+= count
    return (block, count)
  }

  /// Holds some `lanes` of the block at the cursor to the Unicode standard's table of well-formed UTF-8.
  @inline(__always)
  private mutating func check(_ block: ByteBlock, _ nonASCII: UInt32, in lanes: UInt32) {
    if nonASCII & lanes != 0 { isASCII = false }
    let continuations = block.within(0x80, 0xBF).bits
    let leads = nonASCII & ~continuations & lanes
    var required = continuing | leads &<< 1
    if leads & ~block.within(0xC2, 0xDF).bits != 0 {
      required |= (block.within(0xE0, 0xFF).bits & lanes) &<< 2
      required |= (block.within(0xF0, 0xFF).bits & lanes) &<< 3
      // These are overlong forms, surrogates, and values past U+10FFFF.
      let next = ByteBlock(input, paddedAt: index &+ 1)
      let (belowA0, below90) = (next.within(0x80, 0x9F), next.within(0x80, 0x8F))
      let forThree = (block.equals(0xE0) & belowA0) | block.equals(0xED).except(belowA0)
      let forFour = (block.equals(0xF0) & below90) | block.equals(0xF4).except(below90)
      faults |=
        (forThree | forFour | block.within(0xC0, 0xC1) | block.within(0xF5, 0xFF)).bits & lanes
    }
    faults |= (required ^ continuations) & lanes
    continuing = required &>> 16
  }

  /// Passes the escape whose backslash is at the cursor, and returns its scalar's value.
  ///
  /// A surrogate pair is one escape. Nil, with the cursor where it was, if it is invalid.
  @inline(__always)
  mutating func passEscape() -> UInt32? {
    let letter = JSONReader(input).byte(at: index &+ 1)
    guard letter == UInt8(ascii: "u") else {
      let meaning = Self.meaning(of: letter)
      guard meaning != 0 else { return nil }
      index &+= 2
      return UInt32(meaning)
    }
    guard var value = codeUnit(at: index) else { return nil }
    if value & 0xF800 == 0xD800 {
      guard value < 0xDC00,
        input.load(UInt16.self, at: index &+ 6, ifRoomFor: 2)?.littleEndian == 0x755C,  // \u
        let second = codeUnit(at: index &+ 6), second & 0xFC00 == 0xDC00
      else { return nil }
      value = 0x10000 &+ (value & 0x3FF) &<< 10 &+ second & 0x3FF
      index &+= 6
    }
    if value >= 0x80 { isASCII = false }
    index &+= 6
    return value
  }

  /// The value of the four hexadecimal digits of a `\u` escape that starts at `start`.
  @inline(__always)
  func codeUnit(at start: Int) -> UInt32? {
    guard let text = input.load(UInt32.self, at: start &+ 2, ifRoomFor: 4)?.bigEndian else {
      return nil
    }
    let ones: UInt32 = 0x0101_0101
    /// Sets the top bit of each ASCII byte that is in the range.
    func within(_ bytes: UInt32, _ first: Unicode.Scalar, _ last: Unicode.Scalar) -> UInt32 {
      (bytes &+ ones &* (0x80 &- first.value)) & ~(bytes &+ ones &* (0x7F &- last.value))
    }
    let digits = within(text, "0", "9") | within(text | ones &* 0x20, "a", "f")
    guard digits & ~text & (ones &* 0x80) == ones &* 0x80 else { return nil }
    var value = (text & (ones &* 0x0F)) &+ ((text &>> 6) & ones) &* 9
    value = (value | value &>> 4) & 0x00FF_00FF
    return (value | value &>> 8) & 0xFFFF
  }

  /// What a backslash and this letter stand for, or zero.
  @inline(__always)
  static func meaning(of letter: UInt8) -> UInt8 {
    // In order of frequency: a `switch` would be a jump that cannot be predicted.
    if letter == .quote || letter == .backslash || letter == .slash { return letter }
    if letter == UInt8(ascii: "n") { return .newline }
    if letter == UInt8(ascii: "t") { return .tab }
    if letter == UInt8(ascii: "r") { return .carriageReturn }
    return letter == UInt8(ascii: "b") ? 8 : letter == UInt8(ascii: "f") ? 12 : 0
  }
}
