import LarderPlatform

extension Date {
  /// Reads RFC 3339 and gives the nearest `Date`.
  ///
  /// Unless `strict`, it also takes a space for the `T`, and no zone (UTC), seconds or time.
  package init?(rfc3339 text: ByteView, strict: Bool = false) {
    let reader = JSONReader(text)
    @inline(__always) func pair(_ index: Int) -> Int? {
      let (tens, ones) = (reader.byte(at: index), reader.byte(at: index &+ 1))
      return tens.isDigit && ones.isDigit ? Int(tens & 15) &* 10 &+ Int(ones & 15) : nil
    }
    guard text.count >= 10, text[4] == .minus, text[7] == .minus,
      let century = pair(0), let year = pair(2), let month = pair(5), let day = pair(8),
      let date = CivilDate(year: century &* 100 &+ year, month: month, day: day)
    else { return nil }
    var seconds = date.daysSince2001 &* 86_400
    if text.count == 10 && !strict {
      self.init(timeIntervalSinceReferenceDate: Double(seconds))
      return
    }

    guard reader.byte(at: 10).isLetter("t") || (reader.byte(at: 10) == .space && !strict),
      let hour = pair(11), hour < 24, reader.byte(at: 13) == .colon,
      let minute = pair(14), minute < 60
    else { return nil }
    seconds &+= hour &* 3600 &+ minute &* 60
    var index = 16
    var fraction = ByteView.empty
    if reader.byte(at: 16) == .colon {
      guard let second = pair(17), second <= 60 else { return nil }
      seconds &+= second
      index = 19
      if reader.byte(at: 19) == .point {
        repeat { index &+= 1 } while reader.byte(at: index).isDigit
        guard index > 20 else { return nil }
        fraction = text.slice(20, index)
      }
    } else if strict {
      return nil
    }

    let zone = reader.byte(at: index)
    if zone.isLetter("z") {
      index &+= 1
    } else if zone == .plus || zone == .minus {
      guard let hours = pair(index + 1), hours < 24 else { return nil }
      var minutes = 0
      index += 3
      if index < text.count {
        if text[index] == .colon { index += 1 }
        guard let written = pair(index), written < 60 else { return nil }
        minutes = written
        index += 2
      }
      seconds -= (zone == .plus ? 1 : -1) * (hours * 3600 + minutes * 60)
    } else if strict {
      return nil
    }
    guard index == text.count else { return nil }
    self.init(timeIntervalSinceReferenceDate: Self.interval(seconds, plus: fraction))
  }

  /// Rounds the sum once, so that the digits a date was written with give it back exactly.
  @inline(__always)
  private static func interval(_ seconds: Int, plus fraction: ByteView) -> Double {
    if fraction.isEmpty { return Double(seconds) }
    if fraction.count <= 9 && seconds.magnitude < 9_000_000_000 {
      let total = fraction.reduce(seconds) { $0 &* 10 &+ Int($1 & 15) }
      if let size = Double(significand: UInt64(total.magnitude), powerOfTen: -fraction.count) {
        return total < 0 ? -size : size
      }
    }
    guard fraction.contains(where: { $0 != .digitZero }) else { return Double(seconds) }
    let digits = String(
      decoding: seconds < 0 ? oneMinus(fraction.array) : fraction.array, as: UTF8.self)
    return Double(seconds < 0 ? "-\(-seconds - 1).\(digits)" : "\(seconds).\(digits)") ?? .nan
  }
}

/// The digits of 1 − 0.`digits`, which must not all be zero.
private func oneMinus(_ digits: [UInt8]) -> [UInt8] {
  let last = digits.lastIndex { $0 != .digitZero } ?? 0
  return (0...last).map { .digitZero + ($0 == last ? 10 : 9) - (digits[$0] - .digitZero) }
}

extension ByteBuffer {
  /// Appends an RFC 3339 string in UTC with the fewest digits that give the same `Date` back.
  ///
  /// - Throws: `JSONWriteError` outside the years 0 to 9999, which RFC 3339 cannot write.
  package mutating func appendJSON(_ date: Date) throws(JSONWriteError) {
    let interval = date.timeIntervalSinceReferenceDate
    // .NET's greatest date, 9999-12-31T23:59:59.9999999, rounds up to this.
    guard interval != 252_423_993_600 else {
      return append(literal: #""9999-12-31T23:59:59.99999Z""#)
    }
    guard interval >= -63_145_526_400 && interval < 252_423_993_600 else { throw .dateOutOfRange }
    var seconds = Int(interval)
    let hasFraction = Double(seconds) != interval
    if hasFraction && interval < 0 { seconds &-= 1 }

    let sinceYearZero = UInt(seconds &+ 63_145_526_400)
    let day = CivilDate(daysSince2001: Int(sinceYearZero / 86_400) &- 730_851)
    let time = Int(sinceYearZero % 86_400)
    let start = count
    append(literal: "\"0000-00-00T00:00:00")
    @inline(__always) func put(_ value: Int, at index: Int) {
      let small = UInt8(truncatingIfNeeded: value)
      self[start &+ index] = .digitZero &+ small / 10
      self[start &+ index &+ 1] = .digitZero &+ small % 10
    }
    put(day.year / 100, at: 1)
    put(day.year % 100, at: 3)
    put(day.month, at: 6)
    put(day.day, at: 9)
    put(time / 3600, at: 12)
    put(time / 60 % 60, at: 15)
    put(time % 60, at: 18)
    if hasFraction { appendFraction(of: interval) }
    append(literal: "Z\"")
  }

  private mutating func appendFraction(of interval: Double) {
    let (digits, power) = interval.shortestDecimal
    append(.point)
    if -power <= 19 {
      let scale = PowersOfTen.integer(-power)
      appendDigits(interval < 0 ? scale - digits % scale : digits % scale, count: -power)
    } else {
      let text = Array(String(digits).utf8)
      let padded = repeatElement(.digitZero, count: -power - text.count) + text
      append(interval < 0 ? oneMinus(padded) : padded)
    }
  }
}
