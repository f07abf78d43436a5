/// A value that JSON cannot hold.
package enum JSONWriteError: Error {
  case notFinite, dateOutOfRange, tooDeep

  package var message: String {
    switch self {
    case .notFinite: "NaN and infinity cannot be written as JSON"
    case .dateOutOfRange: "the date is outside the years 0 to 9999"
    case .tooDeep: Nesting.refusal
    }
  }
}
