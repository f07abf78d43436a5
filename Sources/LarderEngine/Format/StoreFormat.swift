import LarderJSON

/// A version of the file format. `docs/format.md` specifies each.
package enum StoreFormat: Int, Codable, Comparable, Sendable, CaseIterable {
  /// Release 1.0's.
  case one = 1
  /// Its catalog lists the features that it needs, and its keys know more kinds of value.
  case two = 2

  /// The format of a new store.
  @inline(__always) package static var newest: StoreFormat { .two }

  package static func < (left: StoreFormat, right: StoreFormat) -> Bool {
    left.rawValue < right.rawValue
  }

  /// How a date that is a bare number is rounded, in keys and in models alike.
  package var epochRounding: DateEpoch.Rounding { self == .one ? .twice : .once }
}
