import Foundation

/// An earlier run's `--json`, to hold this run's headlines against.
///
/// Headlines are ratios to a peer in the same run, so a busier or slower machine moves them little.
struct Baseline {
  struct Unusable: Error, CustomStringConvertible {
    let description: String
  }

  /// One headline, then and now.
  struct Change: CustomStringConvertible {
    let before: Double
    let now: Headline
    let hasFallen: Bool

    static let heading: String = Headline.labelHeading + "baseline      now   change"

    var description: String {
      let percent = (now.speed.median / before - 1) * 100
      return now.label + String(format: "%7.2fx %7.2fx %+7.0f%%", before, now.speed.median, percent)
        + (hasFallen ? "  FELL" : "")
    }
  }

  private let earlier: Report

  /// - Throws: If the file is no benchmark's JSON, or its run had another `size`.
  init(at path: String, size: Int) throws {
    do {
      earlier = try JSONDecoder().decode(Report.self, from: Data(contentsOf: URL(filePath: path)))
    } catch is DecodingError {
      throw Unusable(description: "the baseline \(path) is not what this benchmark's --json prints")
    } catch {
      throw Unusable(description: "cannot read the baseline \(path): \(error.localizedDescription)")
    }
    guard earlier.size == size else {
      throw Unusable(description: "the baseline \(path) ran at --size \(earlier.size), not \(size)")
    }
  }

  /// The labels of the baseline's headlines that this run lacks.
  func missing(from report: Report) -> [String] {
    earlier.headlines.map(\.label).filter { !report.headlines.map(\.label).contains($0) }
  }

  /// The headlines that both runs have. `tolerance` is the share of its speed that one may lose.
  func changes(in report: Report, tolerance: Double) -> [Change] {
    report.headlines.compactMap { now in
      earlier.headlines.first { $0.label == now.label }.map {
        Change(
          before: $0.speed.median, now: now,
          hasFallen: now.speed.median < $0.speed.median * (1 - tolerance))
      }
    }
  }
}
