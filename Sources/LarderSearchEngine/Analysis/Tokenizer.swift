import LarderEngine
import LarderJSON

/// Splits text into words, and folds their case and accents.
///
///     "Crème brûlée, 東京都"  ->  creme 0, brulee 1, 東 2, 東京 2, 京 3, 京都 3, 都 4
///
/// The numbers are positions. A script without spaces gives each character and each pair.
package final class Tokenizer {
  package struct Word {
    package enum Kind { case spaced, character, pair }

    /// Its folded UTF-8, which lasts for the call that is given it.
    package let text: ByteView
    package let kind: Kind
    package let position: Int
    /// Where it is in the text, in bytes.
    package let extent: Range<Int>
    /// For a word of ASCII letters and digits, a number that no other under 16 bytes has; otherwise nil.
    var asNumber: UInt128?
  }

  /// A longer word keeps this many bytes, and then a hash of them all.
  package static var longestWord: Int { 64 }

  /// Unicode's own limit for text that must be safe to normalise.
  private static var mostMarks: Int { 30 }

  @exclusivity(unchecked) private var folded: ByteBuffer = ByteBuffer()
  private var position: Int = 0
  /// The word or character of non-ASCII text that is being gathered in `folded`.
  private var open: (kind: Word.Kind, extent: Range<Int>, marks: Int, hasMarks: Bool)?
  /// The character before that one, if nothing has come between, and where it starts.
  private var previous: ByteBuffer = ByteBuffer()
  private var previousStart: Int?

  package init() {}

  /// Visits the words in order, and returns how many positions they take.
  @inline(__always) @discardableResult
  package func forEachWord(in text: ByteView, _ body: (Word) throws -> Void) rethrows -> Int {
    var offset = 0
    position = 0
    while offset < text.count {
      let start = offset
      var asNumber: UInt128 = 0
      folded.truncate()
      repeat {
        let (letters, count) = Self.foldedLetters(in: text, at: offset)
        folded.append(bytesOf: letters.littleEndian)
        asNumber = asNumber &<< 64 | UInt128(letters)
        offset &+= count
      } while offset &- start == folded.count
      folded.truncate(to: offset &- start)
      if offset < text.count && text[offset] >= 0x80 {
        offset = try passUnicode(in: text, from: start, body)
        continue
      }
      if offset > start {
        if folded.count > Self.longestWord { shorten() }
        try body(
          Word(
            text: folded.view, kind: .spaced, position: position, extent: start..<offset,
            asNumber: asNumber))
        position &+= 1
      }
      offset &+= 1
    }
    return position
  }

  /// Up to eight ASCII letters and digits from `offset`, in lower case with the first lowest, and their count.
  private static func foldedLetters(in text: ByteView, at offset: Int) -> (
    letters: UInt64, count: Int
  ) {
    let bytes =
      offset &+ 8 <= text.count
      ? text.load(UInt64.self, at: offset).littleEndian
      : text.slice(offset, text.count).reversed().reduce(0) { $0 &<< 8 | UInt64($1) }
    let (each, tops): (UInt64, UInt64) = (0x0101_0101_0101_0101, 0x8080_8080_8080_8080)
    // Adding 128 − n to a byte that is under 128 sets its top bit if it is at least n.
    func within(_ low: UInt64, _ high: UInt64, _ bytes: UInt64) -> UInt64 {
      (bytes &+ (128 - low) &* each) & ~(bytes &+ (127 - high) &* each)
    }
    let (ascii, lowerCase) = (bytes & ~tops, bytes & ~tops | 0x20 &* each)
    let isLetter = (within(0x61, 0x7A, lowerCase) | within(0x30, 0x39, ascii)) & ~bytes
    let count = (~isLetter & tops).trailingZeroBitCount / 8
    return (lowerCase & ~(UInt64.max << (8 &* count)), count)
  }

  private func shorten() {
    let hash = XXHash64.hash(folded.view)
    folded.truncate(to: Self.longestWord)
    folded.append(bytesOf: hash.littleEndian)
  }

  /// Takes all up to the next ASCII separator, and returns where that is.
  @inline(never)
  private func passUnicode(in text: ByteView, from start: Int, _ body: (Word) throws -> Void)
    rethrows -> Int
  {
    var offset = start
    (open, previousStart) = (nil, nil)
    while offset < text.count,
      text[offset] >= 0x80 || Self.foldedLetters(in: text, at: offset).count > 0
    {
      let (point, length) = CodePoint.read(from: text, at: offset)
      let extent = offset..<offset + length
      offset += length
      // A symbol such as ™ would fold to letters.
      guard point.role != .separator else {
        try take(CodePoint(value: 0x20), from: extent, body)
        continue
      }
      try point.forEachFolded { try take($0, from: extent, body) }
    }
    try close(body)
    return offset
  }

  private func take(_ point: CodePoint, from extent: Range<Int>, _ body: (Word) throws -> Void)
    rethrows
  {
    switch point.role {
    case .separator:
      try close(body)
      previousStart = nil
    case .letter where open?.kind == .spaced:
      point.append(to: &folded)
      open?.marks = 0
    case .letter, .unspaced:
      try close(body)
      open = (point.role == .letter ? .spaced : .character, extent, 0, false)
      folded.truncate()
      point.append(to: &folded)
    // Russian's й is a letter of its own, and not и with an accent.
    case .accent where point.value != 0x306 || !folded.view.suffix(2).elementsEqual("и".utf8): break
    case .mark, .accent:
      guard let marks = open?.marks, marks < Self.mostMarks else { break }
      point.append(to: &folded)
      open?.marks = marks + 1
      open?.hasMarks = true
    }
    if let start = open?.extent.lowerBound { open?.extent = start..<extent.upperBound }
  }

  private func close(_ body: (Word) throws -> Void) rethrows {
    guard let (kind, extent, _, hasMarks) = open.take() else { return }
    if hasMarks { CodePoint.compose(&folded) }
    if folded.count > Self.longestWord { shorten() }
    if kind == .character, let start = previousStart {
      previous.append(folded.view)
      try body(
        Word(
          text: previous.view, kind: .pair, position: position - 1,
          extent: start..<extent.upperBound))
    }
    try body(Word(text: folded.view, kind: kind, position: position, extent: extent))
    position += 1
    previousStart = kind == .character ? extent.lowerBound : nil
    previous.truncate()
    previous.append(folded.view)
  }
}
