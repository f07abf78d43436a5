import LarderPlatform

/// Where a store reads the time, for expiry and for the positions of changes. Tests give their own.
package struct StoreClock: Sendable {
  package static let system: StoreClock = StoreClock { Date() }

  package let now: @Sendable () -> Date

  package init(now: @escaping @Sendable () -> Date) {
    self.now = now
  }
}
