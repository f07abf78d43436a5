import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// The one encoding of JSON values as bytes that sort as the values do.
///
/// Indexes, filters and sorts all compare these bytes, which is why an index cannot change an
/// answer. No key is a prefix of another, so keys can be joined. `docs/format.md` has the layout.
package enum ValueKey {
  package enum Tag: UInt8 {
    case null = 1
    case `false`, `true`, negative, zero, positive, date, string, uuid, array, object
  }

  /// The key of a value that is given as JSON text.
  package static func make(_ json: ByteView, as kind: FieldKind) -> [UInt8] {
    var key = ByteBuffer()
    key.appendKey(of: json, as: kind)
    return key.view.array
  }

  package static func make(_ id: DocumentID) -> [UInt8] {
    var key = ByteBuffer()
    key.appendKey(of: id)
    return key.view.array
  }

  /// Where the key that starts at `start` ends, or the end of `bytes` if it has been cut.
  static func end(ofKeyAt start: Int, in bytes: ByteView) -> Int {
    guard start < bytes.count else { return bytes.count }
    func after(_ terminator: UInt8, from offset: Int) -> Int {
      (bytes.dropFirst(offset).firstIndex(of: terminator) ?? bytes.count) + 1
    }
    let end: Int
    switch Tag(rawValue: bytes[start]) {
    case .negative: end = after(0xFF, from: start + 3)
    case .positive: end = after(0, from: start + 3)
    case .string, .object: end = after(0, from: start + 1)
    case .date: end = start + 9
    case .uuid: end = start + 17
    default: end = start + 1
    }
    return min(end, bytes.count)
  }

  /// The id that has this key, if any does.
  static func id(_ key: ByteView) -> DocumentID? {
    switch key.first.flatMap(Tag.init) {
    case .uuid: return key.count == 17 ? .uuid(key.uuid(at: 1)) : nil
    case .zero: return .integer(0)
    case .string:
      return .string(String(decoding: key.dropFirst().dropLast().map { $0 &- 1 }, as: UTF8.self))
    case .positive, .negative:
      guard key.count >= 5 else { return nil }
      let flip: UInt8 = key[0] == Tag.negative.rawValue ? 0xFF : 0
      let wholeDigits = (Int(key[1] ^ flip) << 8 | Int(key[2] ^ flip)) - exponentBias
      let digits = 2 * (key.count - 4)
      guard wholeDigits <= 20 && digits <= wholeDigits + 1 else { return nil }
      var value = key.slice(3, key.count - 1).reduce(Int128(0)) {
        $0 * 100 + Int128(($1 ^ flip) &- 1)
      }
      if digits > wholeDigits {
        guard value % 10 == 0 else { return nil }
        value /= 10
      } else {
        value *= Int128(PowersOfTen.integer(wholeDigits - digits))
      }
      if flip != 0 { value = -value }
      return DocumentID.integerRange.contains(value) ? .integer(value) : nil
    default: return nil
    }
  }

  fileprivate static var exponentBias: Int { 0x8000 }
}

extension ByteBuffer {
  /// Appends the key of one valid JSON value.
  mutating func appendKey(of json: ByteView, as kind: FieldKind) {
    var reader = JSONReader(json)
    switch kind {
    case .plain: break
    case .id:
      if let id = DocumentID(json: json) { return appendKey(of: id) }
    case .date(let epoch):
      if reader.kind != .null, let date = try? reader.readDate(epoch: epoch) {
        return appendKey(of: date)
      }
      reader = JSONReader(json)
    }
    switch reader.kind {
    case .string: (try? reader.readStringToken())?.withBytes { appendKey(ofText: $0) }
    case .number: if let number = try? reader.readNumber() { appendKey(of: number) }
    case .boolean: append(json[0] == UInt8(ascii: "t") ? .true : .false)
    case .array: append(.array)
    case .object:
      // Escaped so that only the terminator is zero.
      append(.object)
      for byte in ValueKey.canonicalForm(of: json) {
        if byte < 2 { append(1) }
        append(byte < 2 ? byte + 1 : byte)
      }
      append(0)
    case .null, nil: append(.null)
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
