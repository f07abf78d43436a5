import Foundation

/// One way of doing a comparison's work.
public struct Contender {
  let name: String
  let prepare: () throws -> Void
  let run: () throws -> Int

  /// - Parameters:
  ///   - name: What the table calls it.
  ///   - prepare: Runs untimed before each round.
  ///   - run: Does the work and returns a checksum of its results, which must equal its peers'.
  public init(
    _ name: String, prepare: @escaping () throws -> Void = {}, run: @escaping () throws -> Int
  ) {
    self.name = name
    self.prepare = prepare
    self.run = run
  }
}

/// Times contenders in turn, round after round, and reports each against the first.
public final class Benchmark {
  /// What `--size` asks for, or the executable's usual size.
  public let size: Int
  private var filter: String = ""
  private var rounds: Int
  private var looped: String?
  private var printsJSON: Bool = false
  private var rows: [Row] = []

  /// Reads the command line, and exits with the usage if it cannot.
  public init(usualSize: Int, usualRounds: Int) {
    rounds = usualRounds
    var size = usualSize
    var arguments = CommandLine.arguments.dropFirst()
    func count() -> Int {
      guard let count = arguments.popFirst().flatMap(Int.init), count > 0 else {
        Self.exitWithUsage()
      }
      return count
    }
    while let argument = arguments.popFirst() {
      switch argument {
      case "--size": size = count()
      case "--rounds": rounds = count()
      case "--loop": looped = arguments.popFirst()
      case "--json": printsJSON = true
      case _ where argument.hasPrefix("-"): Self.exitWithUsage()
      default: filter = argument
      }
    }
    self.size = size
  }

  /// Whether the filter selects any of these comparisons, so that their set-up is worth doing.
  public func selects(_ names: String...) -> Bool {
    filter.isEmpty || names.contains { $0.contains(filter) }
  }

  /// Runs a comparison in which each contender does `operations` operations a round.
  public func compare(_ name: String, operations: Int, _ contenders: [Contender]) throws {
    guard selects(name) else { return }
    if let looped {
      for contender in contenders where contender.name.contains(looped) {
        for _ in 0..<rounds { _ = try time(contender) }
      }
      return
    }
    var times = contenders.map { _ in [Double]() }
    // The first round warms caches and is not counted.
    for round in 0...rounds {
      let results = try contenders.map(time)
      guard results.allSatisfy({ $0.checksum == results[0].checksum }) else {
        fatalError("\(name): the contenders disagree: \(results.map(\.checksum))")
      }
      for index in results.indices where round > 0 {
        times[index].append(results[index].nanoseconds / Double(operations))
      }
    }
    for (contender, own) in zip(contenders, times) {
      let row = Row(comparison: name, contender: contender.name, times: own, baseline: times[0])
      if !printsJSON { print((rows.isEmpty ? Row.heading + "\n" : "") + row.description) }
      rows.append(row)
    }
  }

  /// Prints the results as JSON, if that was asked for.
  public func finish() throws {
    guard printsJSON else { return }
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.prettyPrinted, .sortedKeys]
    print(String(decoding: try encoder.encode(rows), as: UTF8.self))
  }

  private func time(_ contender: Contender) throws -> (nanoseconds: Double, checksum: Int) {
    try contender.prepare()
    var checksum = 0
    let elapsed = try ContinuousClock().measure { checksum = try contender.run() }
    return (elapsed / .nanoseconds(1), checksum)
  }

  private static func exitWithUsage() -> Never {
    let usage = """
      usage: [FILTER] [--size N] [--rounds N] [--json] [--loop CONTENDER]
        FILTER   run only the comparisons whose name contains it
        --loop   run only that contender, untimed, for a profiler

      """
    FileHandle.standardError.write(Data(usage.utf8))
    exit(2)
  }
}

/// Keeps the optimiser from dropping work whose result is not otherwise used.
@inline(never) @_optimize(none)
public func consume<Value>(_ value: borrowing Value) {}
