import LarderPlatform

/// What a date that is written as a bare number counts, and from when.
@nonexhaustive
public enum DateEpoch: String, Codable, Sendable {
  /// Unix time.
  case secondsSince1970
  /// JavaScript's and Java's time.
  case millisecondsSince1970
  /// What Foundation's `JSONEncoder` writes unless told otherwise.
  case secondsSince2001

  /// How a number becomes a `Date`, which counts from 2001.
  package enum Rounding: Sendable {
    /// To the nearest `Date`, which is the one that the same instant has as text.
    case once
    /// To seconds since 1970 and then to a `Date`, as Foundation and a format 1 store do.
    case twice
  }

  package func date(from number: Double, rounding: Rounding) -> Date {
    guard rounding == .once, self != .secondsSince2001, number.isNormal else {
      return date(from: number)
    }
    let (digits, power) = number.shortestDecimal
    let scale = self == .millisecondsSince1970 ? power - 3 : power
    // A whole number of seconds is exact anyway.
    guard (-18..<0).contains(scale),
      let nearest = Date(
        since1970: number < 0 ? -Int128(digits) : Int128(digits), powerOfTen: scale)
    else { return date(from: number) }
    return nearest
  }

  func date(from number: Double) -> Date {
    switch self {
    case .secondsSince1970: Date(timeIntervalSince1970: number)
    case .millisecondsSince1970: Date(timeIntervalSince1970: number / 1000)
    case .secondsSince2001: Date(timeIntervalSinceReferenceDate: number)
    }
  }
}
