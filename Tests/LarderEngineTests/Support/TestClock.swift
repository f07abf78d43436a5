import Foundation
import LarderEngine
import Synchronization

/// A clock that moves only when a test moves it. It starts in September 2020.
final class TestClock: Sendable {
  private let elapsed: Mutex<Int> = Mutex(0)

  var storeClock: StoreClock { StoreClock { self.date(in: 0) } }

  func advance(by seconds: Int) { elapsed.withLock { $0 += seconds } }

  /// A date as a JSON string.
  func json(in seconds: Int) -> String { "\"\(date(in: seconds).ISO8601Format())\"" }

  private func date(in seconds: Int) -> Date {
    Date(timeIntervalSince1970: Double(1_600_000_000 + elapsed.withLock { $0 } + seconds))
  }
}
