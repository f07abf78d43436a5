/// How large a filter may be, in Swift or in the tool's language.
package enum QueryLimits {
  package static var levels: Int { 64 }
  package static var tests: Int { 1000 }

  package static var error: StoreError {
    StoreError(
      .limitExceeded, "a filter has more than \(tests) tests or \(levels) levels",
      advice: "To match any of many values, use one `in`.")
  }
}
