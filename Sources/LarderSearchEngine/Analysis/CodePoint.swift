internal import CLarderUnicode
import LarderJSON
import LarderPlatform

/// One Unicode scalar, and what utf8proc knows of it. This is the only caller of that library.
///
/// Invariant: each call is given a buffer together with its true length.
struct CodePoint: Equatable {
  /// The part that it plays in a word.
  enum Role {
    case separator
    /// A letter or a digit of a script that puts spaces between words.
    case letter
    /// A character of a script that does not.
    case unspaced
    /// It belongs to what comes before it.
    case mark
    /// A mark that searches ignore.
    case accent
  }

  static var unicodeVersion: String { String(cString: utf8proc_unicode_version()) }

  private static var folding: UInt32 {
    UTF8PROC_COMPAT.rawValue | UTF8PROC_CASEFOLD.rawValue | UTF8PROC_IGNORE.rawValue
  }

  let value: Int32

  /// The one at `offset` and its length in bytes. A byte that is not UTF-8 reads as a space.
  static func read(from text: ByteView, at offset: Int) -> (point: CodePoint, length: Int) {
    let rest = text.slice(offset, text.count).raw.assumingMemoryBound(to: UInt8.self)
    var value: Int32 = 0
    let length = utf8proc_iterate(rest.baseAddress, rest.count, &value)
    return length > 0 ? (CodePoint(value: value), length) : (CodePoint(value: 0x20), 1)
  }

  /// Replaces UTF-8 with its composed form, NFC; with `foldingCase`, NFKC in lower case, accents and all.
  static func compose(_ text: inout ByteBuffer, foldingCase: Bool = false) {
    var composed: UnsafeMutablePointer<UInt8>?
    let options = utf8proc_option_t(
      UTF8PROC_STABLE.rawValue | UTF8PROC_COMPOSE.rawValue | (foldingCase ? folding : 0))
    let start = text.view.raw.assumingMemoryBound(to: UInt8.self).baseAddress
    let length = utf8proc_map(start, text.count, &composed, options)
    defer { free(composed) }
    guard length >= 0 else { return }
    text.truncate()
    text.append(ByteView(UnsafeRawBufferPointer(start: composed, count: length)))
  }

  var role: Role {
    switch utf8proc_category(value) {
    // Unicode counts this apostrophe as a letter.
    case UTF8PROC_CATEGORY_LM where value == 0x2BC: .separator
    case UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LL, UTF8PROC_CATEGORY_LT, UTF8PROC_CATEGORY_LM,
      UTF8PROC_CATEGORY_LO, UTF8PROC_CATEGORY_NL:
      isAccent ? .accent : isJoiningJamo ? .mark : isUnspaced ? .unspaced : .letter
    case UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO: .letter
    case UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_MC, UTF8PROC_CATEGORY_ME:
      isAccent ? .accent : .mark
    // Soft hyphens and joiners come inside words, but a space of no width comes between them.
    case UTF8PROC_CATEGORY_CF: value == 0x200B ? .separator : .accent
    default: .separator
    }
  }

  /// Visits what it becomes under case folding and compatibility decomposition, which may be nothing.
  func forEachFolded(_ body: (CodePoint) throws -> Void) rethrows {
    let options = utf8proc_option_t(UTF8PROC_DECOMPOSE.rawValue | Self.folding)
    // The longest decomposition has 18.
    try withUnsafeTemporaryAllocation(of: Int32.self, capacity: 32) { parts in
      let count = utf8proc_decompose_char(value, parts.baseAddress, parts.count, options, nil)
      for position in 0..<max(0, min(count, parts.count)) {
        try body(CodePoint(value: parts[position]))
      }
    }
  }

  /// Appends its UTF-8, or that of the plain letters that people type for it.
  func append(to text: inout ByteBuffer) {
    if let plain = plainSpelling { return text.append(literal: plain) }
    _ = text.append(upTo: 4) {
      utf8proc_encode_char(value, $0.assumingMemoryBound(to: UInt8.self).baseAddress)
    }
  }

  /// Unicode does not take these apart, although their strokes are as good as accents.
  private var plainSpelling: StaticString? {
    switch Unicode.Scalar(UInt32(value)) {
    case "ø": "o"
    case "ł": "l"
    case "đ": "d"
    case "ħ": "h"
    case "ı": "i"
    case "æ": "ae"
    case "œ": "oe"
    default: nil
    }
  }

  /// The accents of Latin, Greek and Cyrillic, and the optional vowels of Hebrew and Arabic. In other
  /// scripts a mark makes another word.
  private var isAccent: Bool {
    switch value {
    case 0x2BB, 0x2BE, 0x2BF, 0x300...0x36F, 0x1AB0...0x1AFF, 0x1DC0...0x1DFF, 0x20D0...0x20FF,
      0xFE20...0xFE2F,
      0x591...0x5C7, 0x610...0x61A, 0x640, 0x64B...0x65F, 0x670:
      true
    default: false
    }
  }

  /// A vowel or a final consonant of a Korean syllable that has been taken apart.
  private var isJoiningJamo: Bool { (0x1160...0x11FF).contains(value) }

  /// Thai, Lao, Myanmar, Korean, Khmer, Japanese and Chinese.
  private var isUnspaced: Bool {
    switch value {
    case 0xE00...0xEFF, 0x1000...0x109F, 0x1100...0x115F, 0x1780...0x17FF, 0x3005...0x3007,
      0x3040...0x31FF, 0x3400...0x9FFF, 0xF900...0xFAFF, 0x20000...0x3FFFF:
      true
    default: false
    }
  }
}
