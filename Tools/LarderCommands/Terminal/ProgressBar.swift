import LarderPlatform

/// Shows how far a long job is, on a terminal only.
final class ProgressBar {
  let isVisible: Bool
  private let start: ContinuousClock.Instant = .now
  private var lastDrawn: Duration = .zero
  private var documents: Int = 0

  /// `isWanted` is false where the bar would be mixed up with data on the same terminal.
  init(isWanted: Bool = true) {
    isVisible = isWanted && isatty(STDERR_FILENO) == 1
  }

  /// Counts one document of a visible bar. `fraction` says how much is done, if that is known.
  func advance(fraction: (_ documents: Int) -> Double?) {
    documents += 1
    if documents % 64 == 0 { draw(fraction(documents)) }
  }

  func erase() {
    if lastDrawn > .zero { Console.writeToStandardError("\r\u{1B}[K") }
    lastDrawn = .zero
  }

  private func draw(_ fraction: Double?) {
    let elapsed = ContinuousClock.now - start
    guard elapsed - lastDrawn > .milliseconds(100) else { return }
    lastDrawn = elapsed
    let seconds = elapsed / .seconds(1)
    var line = "\(documents.counted("document")), \(Int(Double(documents) / seconds).grouped)/s"
    if let done = fraction.map({ min($0, 1) }), done > 0 {
      let bar =
        String(repeating: "#", count: Int(done * 20))
        + String(repeating: "-", count: 20 - Int(done * 20))
      line =
        "[\(bar)] \(Int(done * 100))% \(line), \(Int((seconds * (1 - done) / done).rounded(.up))) s left"
    }
    // With wrapping off, a narrow terminal cuts the line short and does not scroll.
    Console.writeToStandardError("\r\u{1B}[K\u{1B}[?7l\(line)\u{1B}[?7h")
  }
}
