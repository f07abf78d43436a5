import Foundation

/// A bar for each ratio, on a logarithmic scale, so that a loss is as long as the same win.
struct Chart {
  private static let width: Double = 900
  private static let plot: ClosedRange<Double> = 450...830
  private static let rowHeight: Double = 20

  private let sections: [Section]
  /// The powers of two that the scale spans.
  private let powers: ClosedRange<Int>

  init(_ sections: [Section]) {
    self.sections = sections.filter { !$0.headlines.isEmpty }
    let logs = sections.flatMap(\.headlines).flatMap {
      [$0.speed.lowest, $0.speed.highest].map(log2)
    }
    powers =
      Int(min(-1, logs.min() ?? 0).rounded(.down))...Int(max(1, logs.max() ?? 0).rounded(.up))
  }

  var svg: String {
    var (rows, y) = ([String](), 66.0)
    for section in sections {
      y += Self.rowHeight * 1.5
      rows.append(text(section.title, x: 20, y: y, style: "heading"))
      for headline in section.headlines {
        y += Self.rowHeight
        rows += row(headline, y: y)
      }
    }
    let height = y + 30
    let grid = powers.flatMap { power in
      let x = x(pow(2, Double(power)))
      return [
        line(x, 92, x, y + 12, style: power == 0 ? "even" : "grid"),
        text(power < 0 ? "1/\(1 << -power)" : "\(1 << power)×", x: x, y: 80, style: "tick"),
      ]
    }
    return """
      <svg xmlns="http://www.w3.org/2000/svg" width="\(Int(Self.width))" height="\(Int(height))" \
      viewBox="0 0 \(Int(Self.width)) \(Int(height))" font-family="sans-serif" font-size="12">
      <style>
      text { fill: #24292f } .title { font-size: 17px; font-weight: bold }
      .heading { font-size: 14px; font-weight: bold } .note, .tick { fill: #656d76 }
      .tick { text-anchor: middle } .figure { text-anchor: end; font-weight: bold }
      .grid { stroke: #e4e7eb } .even { stroke: #656d76 } .range { stroke: #24292f }
      .win { fill: #6aa5dc } .loss { fill: #eda667 }
      </style>
      <rect width="100%" height="100%" fill="white"/>
      \(text("How many times as fast Larder is", x: 20, y: 26, style: "title"))
      \(text(Self.legend, x: 20, y: 48, style: "note"))
      \((grid + rows).joined(separator: "\n"))
      </svg>
      """
  }

  private static let legend: String =
    "A bar is the median, and a thin line the range over the rounds."

  private func row(_ headline: Section.Headline, y: Double) -> [String] {
    let speed = headline.speed
    let (start, end) = (x(min(1, speed.median)), x(max(1, speed.median)))
    let subject = headline.contender.replacing("Larder ", with: "")
    let peer = headline.peer.replacing("Larder ", with: "")
    let figure = String(format: speed.median < 10 ? "%.2f×" : "%.1f×", speed.median)
    let bar = """
      <rect class="\(speed.median < 1 ? "loss" : "win")" x="\(number(start))" \
      y="\(number(y - 6))" width="\(number(end - start))" height="12"/>
      """
    return [
      text(headline.comparison, x: 20, y: y),
      text("\(subject) against \(peer)", x: 140, y: y, style: "note"), bar,
      line(x(speed.lowest), y, x(speed.highest), y, style: "range"),
      text(figure, x: Self.width - 20, y: y, style: "figure"),
    ]
  }

  private func x(_ speed: Double) -> Double {
    let share = (log2(speed) - Double(powers.lowerBound)) / Double(powers.count - 1)
    return Self.plot.lowerBound + share * (Self.plot.upperBound - Self.plot.lowerBound)
  }

  private func text(_ text: String, x: Double, y: Double, style: String = "label") -> String {
    let escaped = text.replacing("&", with: "&amp;").replacing("<", with: "&lt;")
    return #"<text class="\#(style)" x="\#(number(x))" y="\#(number(y + 4))">\#(escaped)</text>"#
  }

  private func line(_ x1: Double, _ y1: Double, _ x2: Double, _ y2: Double, style: String) -> String
  {
    let points = [x1, y1, x2, y2].map(number).joined(separator: " ")
    return #"<path class="\#(style)" d="M\#(points)"/>"#
  }

  private func number(_ value: Double) -> String { String(format: "%.1f", value) }
}
