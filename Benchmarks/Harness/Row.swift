import Foundation

/// How many times as fast one contender is as another: the median over the rounds, and the range.
struct Speed: Codable, CustomStringConvertible {
  let median: Double
  let lowest: Double
  let highest: Double

  init(of times: [Double], against baseline: [Double]) {
    let speeds = zip(baseline, times).map(/).sorted()
    (median, lowest, highest) = (speeds[speeds.count / 2], speeds[0], speeds[speeds.count - 1])
  }

  init(geometricMeanOf speeds: [Speed]) {
    func mean(_ part: (Speed) -> Double) -> Double {
      exp(speeds.map { log(part($0)) }.reduce(0, +) / Double(speeds.count))
    }
    (median, lowest, highest) = (mean(\.median), mean(\.lowest), mean(\.highest))
  }

  var description: String {
    let form = median < 0.01 ? ".4f" : median < 0.1 ? ".3f" : ".2f"
    return String(format: "%6\(form)x (%\(form) to %\(form))", median, lowest, highest)
      .padded(to: 27)
  }
}

/// One contender's result in one comparison.
struct Row: Codable, CustomStringConvertible {
  let comparison: String
  let contender: String
  /// The time of one operation in each round.
  let times: [Double]
  /// The median of `times`.
  let nanoseconds: Double
  /// Against the comparison's first contender.
  let speed: Speed
  /// For one operation.
  let allocations: Double?
  /// The most that the heap grew in a round; for another process, its anonymous memory.
  let peakBytes: Int?
  let fileBytes: Int?

  static let heading: String =
    "comparison".padded(to: 24) + "contender".padded(to: 28) + "    ns each "
    + "  speed (range)".padded(to: 27) + "    allocs  peak MB  file MB"

  var description: String {
    func column(_ value: Double?, width: Int) -> String {
      value.map { String(format: "%\(width).1f", $0) } ?? String(repeating: " ", count: width)
    }
    return comparison.padded(to: 24) + contender.padded(to: 28)
      + String(format: "%11.0f ", nanoseconds) + speed.description + column(allocations, width: 10)
      + [peakBytes, fileBytes].map { column($0.map { Double($0) / 1e6 }, width: 9) }.joined()
  }
}

/// A ratio that a run ends with.
struct Headline: Codable, CustomStringConvertible {
  let comparison: String
  let contender: String
  let peer: String
  let speed: Speed

  static let heading: String = labelHeading + "  speed (range)"
  static let labelHeading: String =
    "\n" + "comparison".padded(to: 24) + "contender".padded(to: 24) + "against".padded(to: 28)

  var label: String { comparison.padded(to: 24) + contender.padded(to: 24) + peer.padded(to: 28) }
  var description: String { label + speed.description }
}

/// What `--json` prints, and `--baseline` reads.
struct Report: Codable {
  let size: Int
  var rows: [Row] = []
  var headlines: [Headline] = []
}

extension String {
  fileprivate func padded(to width: Int) -> String {
    self + String(repeating: " ", count: max(1, width - count))
  }
}
