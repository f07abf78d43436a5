import LarderPlatform

extension Date {
  /// Reads the spellings of an instant that are not RFC 3339, but leave no doubt.
  ///
  /// | Spelling | Example |
  /// |---|---|
  /// | a comma before the fraction | `2020-09-13T12:26:40,5Z` |
  /// | ISO 8601's basic form | `20200913T122640Z` |
  /// | a space before the offset, or `UTC` or `GMT` for it | `2020-09-13 12:26:40 +0000` |
  /// | a zone's name after the offset | `2020-09-13T14:26:40+02:00[Europe/Paris]` |
  /// | .NET's milliseconds | `/Date(1600000000000)/` |
  init?(rareSpelling bytes: ByteView) {
    guard (9...100).contains(bytes.count) else { return nil }
    if bytes.starts(with: "/Date(".utf8) && bytes.suffix(2).elementsEqual(")/".utf8) {
      self.init(dotNet: Array(bytes.dropFirst(6).dropLast(2)))
      return
    }
    var text = Self.extendingBasicForm(bytes.array)
    guard text.count > 16, text[4] == .minus else { return nil }
    if text.count > 19 && text[19] == .comma { text[19] = .point }
    let hasZoneName = text.last == .closeBracket
    if hasZoneName, let start = text.firstIndex(of: .openBracket) { text.removeSubrange(start...) }
    for name in [" UTC", " GMT"] where text.suffix(4).elementsEqual(name.utf8) {
      text.removeLast(4)
      // Go writes both an offset and the name.
      if !text.dropFirst(16).contains(where: Self.startsOffset) { text.append(UInt8(ascii: "Z")) }
    }
    let offset = text.dropFirst(16).firstIndex(where: Self.startsOffset)
    if let offset, text[offset - 1] == .space { text.remove(at: offset - 1) }
    // A name alone would need the zone's rules.
    guard offset != nil || !hasZoneName, let date = text.withView({ Date(rfc3339: $0) }) else {
      return nil
    }
    self = date
  }

  /// The nearest `Date` to `count` × 10^`power` seconds since 1970, where `power` is from -18 to 0.
  init?(since1970 count: Int128, powerOfTen power: Int) {
    let since2001 = count - 978_307_200 * Int128(PowersOfTen.integer(-power))
    let size =
      UInt64(exactly: since2001.magnitude).flatMap { Double(significand: $0, powerOfTen: power) }
      ?? Double("\(since2001.magnitude)e\(power)")
    guard let size else { return nil }
    self.init(timeIntervalSinceReferenceDate: since2001 < 0 ? -size : size)
  }

  /// The milliseconds are in UTC, and an offset after them only says where they were written.
  private init?(dotNet text: [UInt8]) {
    let hasOffset =
      text.count > 5 && [.plus, .minus].contains(text[text.count - 5])
      && text.suffix(4).allSatisfy(\.isDigit)
    guard let milliseconds = Int(String(decoding: text.dropLast(hasOffset ? 5 : 0), as: UTF8.self))
    else { return nil }
    self.init(since1970: Int128(milliseconds), powerOfTen: -3)
  }

  private static func startsOffset(_ byte: UInt8) -> Bool {
    byte == .plus || byte == .minus || byte.isLetter("z")
  }

  /// Turns `20200913T122640` into `2020-09-13T12:26:40`, and leaves any other text as it is.
  private static func extendingBasicForm(_ text: [UInt8]) -> [UInt8] {
    guard text.count >= 15, text[8].isLetter("t"), (text[..<8] + text[9..<15]).allSatisfy(\.isDigit)
    else { return text }
    var extended = text
    for (position, separator) in [(13, UInt8.colon), (11, .colon), (6, .minus), (4, .minus)] {
      extended.insert(separator, at: position)
    }
    return extended
  }
}
