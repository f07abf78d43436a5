#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// What a date that is written as a bare number counts, and from when.
@nonexhaustive
public enum DateEpoch: String, Codable, Sendable {
  /// Unix time.
  case secondsSince1970
  /// JavaScript's and Java's time.
  case millisecondsSince1970
  /// What Foundation's `JSONEncoder` writes unless told otherwise.
  case secondsSince2001

  package func date(from number: Double) -> Date {
    switch self {
    case .secondsSince1970: Date(timeIntervalSince1970: number)
    case .millisecondsSince1970: Date(timeIntervalSince1970: number / 1000)
    case .secondsSince2001: Date(timeIntervalSinceReferenceDate: number)
    }
  }
}
