import LarderPlatform

extension JSONReader {
  /// Reads a date in any unambiguous spelling that exports use, or a bare number if there is an
  /// `epoch` to count it from.
  @inline(__always)
  package mutating func readDate(
    epoch: @autoclosure () -> DateEpoch?, rounding: DateEpoch.Rounding = .once
  ) throws(JSONReadError) -> Date {
    let start = (offset, depth)
    do {
      return try readCommonDate(epoch: epoch(), rounding: rounding)
    } catch {
      (offset, depth) = start
      guard let date = readRareDate(epoch: epoch(), rounding: rounding) else { throw error }
      return date
    }
  }

  /// Reads only RFC 3339, MongoDB's `{"$date": …}` and a bare number. The index keys of a format 1
  /// store depend on exactly what this takes.
  package mutating func readCommonDate(
    epoch: @autoclosure () -> DateEpoch?, rounding: DateEpoch.Rounding
  ) throws(JSONReadError) -> Date {
    // A date in whole seconds and UTC needs no other validation.
    if current == .quote, byte(at: offset &+ 21) == .quote,
      let date = Date(rfc3339: input.slice(offset &+ 1, offset &+ 21))
    {
      offset &+= 22
      return date
    }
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
