import LarderJSON
import LarderPlatform

// Writes the keys that `ValueKey` describes.
extension ByteBuffer {
  /// Appends the key of one valid JSON value.
  mutating func appendKey(of json: ByteView, as encoding: KeyEncoding) {
    if json.isSmallPositiveInteger, !encoding.kind.isDate { return appendKey(ofDigits: json) }
    var reader = JSONReader(json)
    switch encoding.kind {
    case .plain, .decimal: break
    case .id:
      if let id = DocumentID(json: json) {
        guard encoding.foldsCase, case .string(let text) = id else { return appendKey(of: id) }
        return appendKey(of: DocumentID(CaseFolding.fold(text)))
      }
    case .date(let epoch):
      if reader.kind != .null,
        let date = try? encoding.format == .one
          ? reader.readCommonDate(epoch: epoch, rounding: .twice) : reader.readDate(epoch: epoch)
      {
        return appendKey(of: date)
      }
      reader = JSONReader(json)
    }
    switch reader.kind {
    case .string where encoding.foldsCase:
      (try? reader.readString()).map(CaseFolding.fold)?.withView { appendKey(ofText: $0) }
    case .string: (try? reader.readStringToken())?.withBytes { appendKey(ofText: $0) }
    case .number:
      guard let number = try? reader.readNumber() else { return }
      if case .decimal = encoding.kind { appendKey(exactly: number) } else { appendKey(of: number) }
    case .boolean: append(json[0] == UInt8(ascii: "t") ? .true : .false)
    case .array: append(.array)
    case .object:
      if encoding.format >= .two && appendKey(ofWrapper: json, as: encoding) { return }
      appendKey(ofContents: json)
    case .null, nil: append(.null)
    }
  }

  /// Appends an object's key, or one that tells an array from others, which an index's key does not.
  mutating func appendKey(ofContents json: ByteView) {
    // Escaped so that only the terminator is zero.
    append(.object)
    for byte in ValueKey.canonicalForm(of: json) {
      if byte < 2 { append(1) }
      append(byte < 2 ? byte + 1 : byte)
    }
    append(0)
  }

  /// Turns the last keys, from `start` on, into ones that sort the other way.
  mutating func invert(from start: Int) {
    for position in start..<count { self[position] = ~self[position] }
  }

  /// Appends the key of what one of MongoDB's wrappers stands for, and returns false for any other object.
  private mutating func appendKey(ofWrapper json: ByteView, as encoding: KeyEncoding) -> Bool {
    guard encoding.kind != .id, json.hasPrefix(ByteView(#"{"$"#)) else { return false }
    var reader = JSONReader(json)
    if let value = reader.readUnwrapping({ try $0.readRawValue() }) {
      appendKey(of: value, as: encoding)
    } else if let date = try? reader.readDate(epoch: nil) {
      appendKey(of: date)
    } else {
      return false
    }
    return true
  }

  private mutating func appendKey(exactly number: NumberToken) {
    guard !number.isShort else {
      return appendKey(
        digits: number.significand, power: number.exponent, isNegative: number.isNegative)
    }
    let exact = DecimalDigits(number)
    guard !exact.digits.isEmpty else { return append(ValueKey.Tag.zero) }
    appendNumberKey(isNegative: exact.isNegative, wholeDigits: exact.digits.count + exact.exponent)
    {
      $0.append(exact.digits)
    }
  }

  /// Flipping the sign bit, or every bit of a negative number, makes the bits sort.
  mutating func appendKey(of date: Date) {
    let bits = (date.timeIntervalSinceReferenceDate + 0).bitPattern
    append(.date)
    append(bytesOf: (bits >> 63 == 0 ? bits | 1 << 63 : ~bits).bigEndian)
  }

  mutating func appendKey(of id: DocumentID) {
    switch id {
    case .uuid(let uuid):
      append(.uuid)
      append(uuid)
    case .integer(let integer):
      appendKey(digits: UInt64(integer.magnitude), power: 0, isNegative: integer < 0)
    case .string(let text): text.withView { appendKey(ofText: $0) }
    case .composite(let parts): for part in parts { appendKey(of: part) }
    }
  }

  /// UTF-8 never has the byte 0xFF, so adding one to each frees zero to end the string.
  mutating func appendKey(ofText text: ByteView) {
    append(.string)
    text.withNormalForm { append($0, adding: 1) }
    append(0)
  }

  private mutating func append(_ tag: ValueKey.Tag) { append(tag.rawValue) }

  /// The commonest key of all, straight from the text.
  private mutating func appendKey(ofDigits digits: ByteView) {
    append(.positive)
    append(bytesOf: UInt16(truncatingIfNeeded: digits.count &+ ValueKey.exponentBias).bigEndian)
    var end = digits.count
    while digits[end &- 1] == .digitZero { end &-= 1 }
    var position = 0
    while position < end {
      let second = position &+ 1 < end ? digits[position &+ 1] & 15 : 0
      append((digits[position] & 15) &* 10 &+ second &+ 1)
      position &+= 2
    }
    append(0)
  }

  /// An integer keeps every digit. A fraction takes the shortest digits of its nearest `Double`.
  private mutating func appendKey(of number: NumberToken) {
    let isNegative = number.isNegative
    // Fifteen digits always survive a `Double`, and so are its shortest already.
    if number.isShort,
      number.exponent >= 0 || (number.significand < 1_000_000_000_000_000 && number.exponent > -290)
    {
      return appendKey(digits: number.significand, power: number.exponent, isNegative: isNegative)
    }
    let nearest = number.double
    if abs(nearest) >= 0x1p53 {
      let exact = DecimalDigits(number)
      if exact.exponent >= 0 || nearest.isInfinite {
        return appendNumberKey(
          isNegative: isNegative, wholeDigits: exact.digits.count + exact.exponent
        ) {
          $0.append(exact.digits)
        }
      }
    }
    let (digits, power) = nearest == 0 ? (0, 0) : nearest.shortestDecimal
    appendKey(digits: digits, power: power, isNegative: isNegative)
  }

  private mutating func appendKey(digits: UInt64, power: Int, isNegative: Bool) {
    guard digits != 0 else { return append(ValueKey.Tag.zero) }
    let count = digits.decimalDigitCount
    appendNumberKey(isNegative: isNegative, wholeDigits: count + power) {
      $0.appendDigits(digits, count: count)
    }
  }

  /// The count of digits before the point, then the digits in pairs; all inverted if negative.
  @inline(__always)
  private mutating func appendNumberKey(
    isNegative: Bool, wholeDigits: Int, writeDigits: (inout ByteBuffer) -> Void
  ) {
    let flip: UInt8 = isNegative ? 0xFF : 0
    let exponent = UInt16(clamping: wholeDigits + ValueKey.exponentBias)
    append(isNegative ? .negative : .positive)
    append(bytesOf: (isNegative ? ~exponent : exponent).bigEndian)
    let start = count
    writeDigits(&self)
    while self[count - 1] == .digitZero { truncate(to: count - 1) }
    append(.digitZero)
    let pairs = (count - start) / 2
    for pair in 0..<pairs {
      self[start + pair] =
        ((self[start + 2 * pair] & 15) * 10 + (self[start + 2 * pair + 1] & 15) + 1) ^ flip
    }
    truncate(to: start + pairs)
    append(flip)
  }
}
