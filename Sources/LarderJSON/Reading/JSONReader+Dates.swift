import LarderPlatform

extension JSONReader {
  /// Reads a date in any unambiguous spelling that exports use, or a bare number if there is an
  /// `epoch` to count it from.
  @inline(__always)
  package mutating func readDate(
    epoch: @autoclosure () -> DateEpoch?, rounding: DateEpoch.Rounding = .once
  ) throws(JSONReadError) -> Date {
    if let date = readStoredDate() { return date }
    return try readAnyDate(epoch: epoch(), rounding: rounding)
  }

  @inline(never)
  private mutating func readAnyDate(epoch: DateEpoch?, rounding: DateEpoch.Rounding)
    throws(JSONReadError) -> Date
  {
    let start = (offset, depth)
    do {
      return try readCommonDate(epoch: epoch, rounding: rounding)
    } catch {
      (offset, depth) = start
      guard let date = readRareDate(epoch: epoch, rounding: rounding) else { throw error }
      return date
    }
  }

  /// Reads only RFC 3339, MongoDB's `{"$date": …}` and a bare number. The index keys of a format 1
  /// store depend on exactly what this takes.
  package mutating func readCommonDate(
    epoch: @autoclosure () -> DateEpoch?, rounding: DateEpoch.Rounding
  ) throws(JSONReadError) -> Date {
    if let date = readStoredDate() { return date }
    if current == .quote { return try readText(orFail: .invalidDate) { Date(rfc3339: $0) } }
    if kind == .number {
      guard let epoch = epoch() else { throw failure(.dateWithoutEpoch) }
      return epoch.date(from: try readDouble(), rounding: rounding)
    }
    guard kind == .object else { throw mismatch(expected: .string) }
    let start = offset
    guard var inner = try readWrapper("$date") else { throw failure(.invalidDate, at: start) }
    if inner.kind == .string || inner.kind == .number {
      return try inner.readCommonDate(epoch: .millisecondsSince1970, rounding: rounding)
    }
    guard let milliseconds = try inner.readNumberLong() else {
      throw failure(.invalidDate, at: start)
    }
    return DateEpoch.millisecondsSince1970.date(from: Double(milliseconds), rounding: rounding)
  }

  /// Reads the form that a store writes, `"2024-02-19T12:34:56.789Z"`, which needs no other
  /// validation. Nil, with the cursor where it was, for any other.
  @inline(never)
  package mutating func readStoredDate() -> Date? {
    guard let block = ByteBlock(input, at: offset &+ 1, ifRoomFor: 21), current == .quote,
      let minutes = Self.minutesSince2001(in: block), byte(at: offset &+ 17) == .colon,
      case (let tens, let ones) = (byte(at: offset &+ 18) &- .digitZero, byte(at: offset &+ 19)),
      tens < 6, ones.isDigit
    else { return nil }
    let seconds = minutes &* 60 &+ Int(tens) &* 10 &+ Int(ones & 15)
    var (end, interval) = (offset &+ 20, Double(seconds))
    if byte(at: end) == .point {
      var scaled = UInt64(truncatingIfNeeded: seconds)
      end = endOfDigits(from: end &+ 1, accumulating: &scaled)
      let places = end &- (offset &+ 21)
      guard places > 0, places <= 9, seconds >= 0, seconds < 9_000_000_000,
        let exact = Double(significand: scaled, powerOfTen: -places)
      else { return nil }
      interval = exact
    }
    guard byte(at: end) == UInt8(ascii: "Z"), byte(at: end &+ 1) == .quote else { return nil }
    offset = end &+ 2
    return Date(timeIntervalSinceReferenceDate: interval)
  }

  /// Nil unless the block is like `2024-02-19T12:34`.
  @inline(__always)
  private static func minutesSince2001(in block: ByteBlock) -> Int? {
    let pattern = ByteBlock(ByteView("0000-00-00T00:00"), at: 0)
    let digits = ByteBlock(bytes: block.bytes &- pattern.bytes)
    let marks: UInt32 = 0b0010_0100_1001_0000
    guard digits.within(0, 9).bits == 0xFFFF, digits.equals(0).bits & marks == marks else {
      return nil
    }
    // Each byte becomes the number that it spells with the next.
    let words = digits.words(keeping: 16)
    let (date, time) = (words[0].littleEndian, words[1].littleEndian)
    let (datePairs, timePairs) = (date &* 10 &+ date &>> 8, time &* 10 &+ time &>> 8)
    func pair(_ pairs: UInt64, _ lane: UInt64) -> Int { Int((pairs &>> (8 &* lane)) & 0xFF) }
    let (hour, minute) = (pair(timePairs, 3), pair(timePairs, 6))
    guard hour < 24, minute < 60,
      let day = CivilDate(
        year: pair(datePairs, 0) &* 100 &+ pair(datePairs, 2), month: pair(datePairs, 5),
        day: pair(timePairs, 0))
    else { return nil }
    return day.daysSince2001 &* 1440 &+ hour &* 60 &+ minute
  }

  /// Nil, with the cursor where it was, if the value is no date.
  @inline(never)
  private mutating func readRareDate(epoch: DateEpoch?, rounding: DateEpoch.Rounding) -> Date? {
    var rest = self
    var date: Date?
    if kind == .string {
      date = (try? rest.readStringToken())?.withBytes(Date.init(rareSpelling:))
    } else if var inner = try? rest.readWrapper("$$date") {
      date = (try? inner.readDouble()).map {
        DateEpoch.millisecondsSince1970.date(from: $0, rounding: .once)
      }
    } else if var inner = try? rest.readWrapper("$date") {
      date = (try? inner.readStringToken())?.withBytes(Date.init(rareSpelling:))
    } else if let number = rest.readUnwrapping({ try $0.readDouble() }) {
      date = epoch?.date(from: number, rounding: rounding)
    } else {
      date = try? rest.readTimestamp()
    }
    if date != nil { self = rest }
    return date
  }

  /// Firestore's `{"_seconds": 1, "_nanoseconds": 0}`, with or without the underscores.
  private mutating func readTimestamp() throws(JSONReadError) -> Date? {
    var (seconds, nanoseconds): (Int?, Int?)
    var hasMember = try beginObject()
    while hasMember {
      switch try readKey().string {
      case "_seconds", "seconds": seconds = try readInt()
      case "_nanoseconds", "nanoseconds": nanoseconds = try readInt()
      default: return nil
      }
      hasMember = try nextMember()
    }
    guard let seconds, let nanoseconds, (0..<1_000_000_000).contains(nanoseconds) else {
      return nil
    }
    return Date(since1970: Int128(seconds) * 1_000_000_000 + Int128(nanoseconds), powerOfTen: -9)
  }
}
