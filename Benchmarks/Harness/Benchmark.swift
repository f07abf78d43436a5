import Foundation

/// Times contenders in turn, round after round, and reports each against the first.
public final class Benchmark {
  /// What `--size` asks for, or the executable's usual size.
  public let size: Int
  private let options: Options = Options()
  private let usualRounds: Int
  private let baseline: Baseline?
  private var report: Report
  private var hasLooped: Bool = false

  /// Reads the command line, and exits with the usage if it cannot.
  public init(usualSize: Int, usualRounds: Int) {
    size = options.size ?? usualSize
    self.usualRounds = usualRounds
    report = Report(size: size)
    do {
      baseline = try options.baseline.map { [size] in try Baseline(at: $0, size: size) }
    } catch {
      Options.exit(saying: "\(error)", status: 2)
    }
  }

  /// Whether the filter selects any of these comparisons, so that their set-up is worth doing.
  public func selects(_ names: String...) -> Bool {
    names.contains(where: options.selects)
  }

  /// Whether every contender of a comparison has run, and so left its work behind.
  public func hasRun(_ name: String) -> Bool {
    report.rows.contains { $0.comparison == name }
  }

  /// Runs a comparison in which each contender does `operations` operations a round.
  ///
  /// A slow comparison may ask for fewer `rounds` than usual, which `--rounds` overrides.
  public func compare(
    _ name: String, operations: Int, rounds: Int? = nil, _ contenders: [Contender]
  ) throws {
    guard selects(name) else { return }
    let rounds = options.rounds ?? rounds ?? usualRounds
    if let looped = options.looped {
      for contender in contenders where contender.name.contains(looped) {
        for _ in 0..<rounds { _ = try contender.time() }
        hasLooped = true
      }
      return
    }
    let first = try contenders.map { try $0.examine() }
    requireAgreement(of: contenders, on: first.map(\.checksum), in: name)
    let counts = contenders.map { Double($0.operations ?? operations) }
    var times = contenders.map { _ in [Double]() }
    for _ in 0..<rounds {
      let results = try contenders.map { try $0.time() }
      requireAgreement(of: contenders, on: results.map(\.checksum), in: name)
      for index in results.indices {
        times[index].append(results[index].nanoseconds / counts[index])
      }
    }
    if report.rows.isEmpty { show(Row.heading) }
    for (index, own) in times.enumerated() {
      let footprint = first[index].footprint
      let row = Row(
        comparison: name, contender: contenders[index].name, times: own,
        nanoseconds: own.sorted()[own.count / 2], speed: Speed(of: own, against: times[0]),
        allocations: footprint.allocations.map { Double($0) / counts[index] },
        peakBytes: footprint.peakBytes, fileBytes: footprint.fileBytes)
      show(row.description)
      report.rows.append(row)
    }
  }

  /// Ends the run with one contender's speed against another's, if their comparison ran.
  public func headline(_ comparison: String, _ contender: String, against peer: String) {
    let rows = report.rows.filter { $0.comparison == comparison }
    guard !rows.isEmpty else { return }
    guard let own = rows.first(where: { $0.contender == contender }),
      let other = rows.first(where: { $0.contender == peer })
    else { preconditionFailure("\(comparison) lacks \(contender) or \(peer)") }
    report.headlines.append(
      Headline(
        comparison: comparison, contender: contender, peer: peer,
        speed: Speed(of: own.times, against: other.times)))
  }

  /// Adds the geometric mean of a contender's headlines so far.
  public func headline(geometricMeanOf contender: String) {
    let own = report.headlines.filter { $0.contender == contender }
    guard let peer = own.first?.peer, own.count > 1 else { return }
    report.headlines.append(
      Headline(
        comparison: "geometric mean", contender: contender, peer: peer,
        speed: Speed(geometricMeanOf: own.map(\.speed))))
  }

  /// Prints the headlines, and everything as JSON if that was asked for.
  ///
  /// It ends the process with status 1 if a figure has fallen from the baseline's.
  public func finish() throws {
    if let looped = options.looped, !hasLooped {
      Options.exit(saying: "no selected comparison has a contender like \(looped)", status: 2)
    }
    if !report.headlines.isEmpty { show(Headline.heading) }
    for headline in report.headlines { show(headline.description) }
    if options.printsJSON {
      let encoder = JSONEncoder()
      encoder.outputFormatting = [.prettyPrinted, .sortedKeys]
      print(String(decoding: try encoder.encode(report), as: UTF8.self))
    }
    guard let baseline else { return }
    let changes = baseline.changes(in: report, tolerance: Double(options.tolerance) / 100)
    guard !changes.isEmpty else {
      Options.exit(saying: "this run and the baseline have no headline in common", status: 2)
    }
    show(Baseline.Change.heading)
    for change in changes { show(change.description) }
    if options.filter.isEmpty {
      for label in baseline.missing(from: report) { show(label + "not in this run") }
    }
    let falls = changes.count(where: \.hasFallen)
    guard falls > 0 else { return }
    Options.exit(
      saying: "\(falls) of \(changes.count) figures fell by more than \(options.tolerance)%",
      status: 1)
  }

  private func requireAgreement(of contenders: [Contender], on sums: [Checksum], in name: String) {
    for (contender, sum) in zip(contenders, sums) {
      guard let peer = contenders.firstIndex(where: { $0.size == contender.size }),
        sums[peer] != sum
      else { continue }
      fatalError("\(name): \(contender.name) and \(contenders[peer].name) disagree")
    }
  }

  private func show(_ line: String) {
    let text = String(line.reversed().drop(while: \.isWhitespace).reversed()) + "\n"
    (options.printsJSON ? FileHandle.standardError : .standardOutput).write(Data(text.utf8))
  }
}
