import Foundation

/// One contender's result in one comparison.
struct Row: Encodable, CustomStringConvertible {
  let comparison: String
  let contender: String
  /// The median time of one operation.
  let nanoseconds: Double
  /// How many times faster than the comparison's first contender: the median over the rounds.
  let speed: Double
  let lowestSpeed: Double
  let highestSpeed: Double

  init(comparison: String, contender: String, times: [Double], baseline: [Double]) {
    let speeds = zip(baseline, times).map(/).sorted()
    self.comparison = comparison
    self.contender = contender
    nanoseconds = times.sorted()[times.count / 2]
    speed = speeds[speeds.count / 2]
    lowestSpeed = speeds[0]
    highestSpeed = speeds[speeds.count - 1]
  }

  static var heading: String {
    Self.columns("comparison", "contender") + "     ns each    speed  (range)"
  }

  var description: String {
    Self.columns(comparison, contender)
      + String(
        format: "%12.0f %7.2fx  (%.2f to %.2f)", nanoseconds, speed, lowestSpeed, highestSpeed)
  }

  private static func columns(_ first: String, _ second: String) -> String {
    [first, second].map { $0 + String(repeating: " ", count: max(1, 26 - $0.count)) }.joined()
  }
}
