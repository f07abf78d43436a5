import LarderJSON
import LarderPlatform

// From a key back to its value, which is how a question is answered from an index alone.
extension ValueKey {
  /// The digits of a number's key that is not zero: it is 0.`pairs` × 10^`wholeDigits`.
  struct Number {
    private let key: ByteView
    private let flip: UInt8

    /// Nil for a key of anything else.
    init?(_ key: ByteView) {
      guard key.count >= 5, key[0] == Tag.positive.rawValue || key[0] == Tag.negative.rawValue
      else { return nil }
      (self.key, flip) = (key, key[0] == Tag.negative.rawValue ? 0xFF : 0)
    }

    var isNegative: Bool { flip != 0 }
    var wholeDigits: Int { (Int(key[1] ^ flip) << 8 | Int(key[2] ^ flip)) &- exponentBias }
    var pairCount: Int { key.count &- 4 }

    /// Two digits, as a number from 0 to 99.
    func pair(_ position: Int) -> UInt8 { (key[3 &+ position] ^ flip) &- 1 }

    /// Nil unless it is an integer of at most 16 digits, for which 64 bits are enough.
    @inline(__always)
    var smallInteger: Int? {
      let wholePairs = (wholeDigits &+ 1) / 2
      guard (1...8).contains(wholePairs), pairCount <= wholePairs else { return nil }
      var value = 0
      for position in 0..<wholePairs {
        value = value &* 100 &+ (position < pairCount ? Int(pair(position)) : 0)
      }
      if wholeDigits & 1 == 1 {
        guard value % 10 == 0 else { return nil }
        value /= 10
      }
      return isNegative ? 0 &- value : value
    }

    /// Nil unless it is an integer of at most 20 digits.
    @inline(__always)
    var integer: Int128? {
      let zeros = wholeDigits &- 2 &* pairCount
      guard wholeDigits <= 20, zeros >= -1 else { return nil }
      var value: Int128 = 0
      for position in 0..<pairCount &- 1 { value = value &* 100 &+ Int128(pair(position)) }
      let last = pair(pairCount &- 1)
      if zeros < 0 {
        guard last % 10 == 0 else { return nil }
        value = value &* 10 &+ Int128(last / 10)
      } else {
        value = (value &* 100 &+ Int128(last)) &* Int128(PowersOfTen.integer(zeros))
      }
      return isNegative ? 0 &- value : value
    }
  }

  /// Whether a number's power of ten is at either end of what a key holds, where it stands for all beyond.
  @inline(__always)
  static func isOutOfRange(_ key: ByteView) -> Bool {
    Number(key) != nil && key[1] == key[2] && (key[1] == 0x00 || key[1] == 0xFF)
  }

  /// The `Int` that has this key, if one does.
  @inline(__always)
  static func integer(_ key: ByteView) -> Int? {
    if let small = Number(key)?.smallInteger { return small }
    guard let integer = Number(key)?.integer else { return key[0] == Tag.zero.rawValue ? 0 : nil }
    return integer >= Int128(Int.min) && integer <= Int128(Int.max)
      ? Int(truncatingIfNeeded: integer) : nil
  }

  /// Some of the types of value, as the tags of their keys.
  package struct Tags: OptionSet, Sendable {
    package let rawValue: UInt16

    package init(rawValue: UInt16) {
      self.rawValue = rawValue
    }

    package init(from first: Tag, through last: Tag) {
      rawValue = (2 << last.rawValue) - (1 << first.rawValue)
    }

    @inline(__always)
    func contains(tagOf key: ByteView) -> Bool { rawValue >> key[0] & 1 != 0 }
  }

  /// Whether a string's key can only have come from the text that it reads back as.
  ///
  /// Keys are normalised. That changes no ASCII, but it makes "K", ";" and "`" of three other characters.
  static func isOnlySpelling(_ key: ByteView) -> Bool {
    // A key has each byte of the text plus one.
    var position = 1
    while position &+ 8 <= key.count {
      let word = key.load(UInt64.self, at: position)
      let marks = word | word.marking(0x4C) | word.marking(0x3C) | word.marking(0x61)
      guard marks & 0x8080_8080_8080_8080 == 0 else { return false }
      position &+= 8
    }
    while position < key.count {
      let byte = key[position]
      if byte >= 0x80 || byte == 0x4C || byte == 0x3C || byte == 0x61 { return false }
      position &+= 1
    }
    return true
  }

  /// The values that some keys in a row stand for, for a message: `"ann@example.com"`, or `7, 12`.
  static func describe(_ keys: ByteView) -> String {
    var (parts, start): ([String], Int) = ([], 0)
    while start < keys.count {
      let end = end(ofKeyAt: start, in: keys)
      var json = ByteBuffer()
      let isKnown = json.appendJSON(ofKey: keys.slice(start, end))
      parts.append(isKnown ? json.view.string.abridged : "an object")
      start = end
    }
    return parts.joined(separator: ", ")
  }
}

extension ByteBuffer {
  /// Appends the plainest JSON that has this whole key; false for an array's key or an object's.
  @discardableResult
  mutating func appendJSON(ofKey key: ByteView) -> Bool {
    switch ValueKey.Tag(rawValue: key[0]) {
    case .null: append(literal: "null")
    case .false: append(literal: "false")
    case .true: append(literal: "true")
    case .zero: append(.digitZero)
    case .positive, .negative:
      guard let number = ValueKey.Number(key) else { return false }
      if let small = ValueKey.integer(key) {
        appendJSON(small)
      } else {
        let digits = (0..<number.pairCount).flatMap {
          [number.pair($0) / 10, number.pair($0) % 10]
        }
        appendNumber(digits[...], wholeDigits: number.wholeDigits, isNegative: number.isNegative)
      }
    case .string where key.count >= 2:
      var text = ByteBuffer()
      text.append(key.slice(1, key.count - 1), adding: 0xFF)
      appendJSON(utf8: text.view)
      _ = consume text
    case .uuid where key.count == 17: appendJSON(key.documentKey(at: 1).uuid)
    case .date where key.count == 9:
      let bits = key.load(UInt64.self, at: 1).bigEndian
      let seconds = Double(bitPattern: bits >> 63 == 1 ? bits & ~(1 << 63) : ~bits)
      return (try? appendJSON(Date(timeIntervalSinceReferenceDate: seconds))) != nil
    default: return false
    }
    return true
  }

  /// Appends 0.`digits` × 10^`wholeDigits` as JSON. Each digit is from 0 to 9, and the first is not 0.
  mutating func appendNumber(_ digits: ArraySlice<UInt8>, wholeDigits: Int, isNegative: Bool) {
    var text = digits.map { $0 &+ .digitZero }
    while text.last == .digitZero { text.removeLast() }
    if isNegative { append(.minus) }
    guard (-20...40).contains(wholeDigits) else {
      if text.count > 1 { text.insert(.point, at: 1) }
      return append(text + "e\(wholeDigits - 1)".utf8)
    }
    if wholeDigits <= 0 {
      text = [.digitZero, .point] + repeatElement(.digitZero, count: -wholeDigits) + text
    } else if wholeDigits < text.count {
      text.insert(.point, at: wholeDigits)
    } else {
      text += repeatElement(.digitZero, count: wholeDigits - text.count)
    }
    append(text)
  }
}

extension UInt64 {
  /// Has the top bit set in the lowest of its eight bytes that is `byte`, and in none below that.
  func marking(_ byte: UInt8) -> UInt64 {
    let differences = self ^ (0x0101_0101_0101_0101 &* UInt64(byte))
    return (differences &- 0x0101_0101_0101_0101) & ~differences & 0x8080_8080_8080_8080
  }
}
