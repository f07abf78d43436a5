import Foundation

/// The command line that every benchmark takes.
struct Options {
  var filter: String = ""
  var size: Int?
  var rounds: Int?
  var looped: String?
  var printsJSON: Bool = false
  var baseline: String?
  /// In percent. Medians move by about this much between two runs on a shared machine.
  var tolerance: Int = 20

  /// Reads the command line, and exits with the usage if it cannot.
  init() {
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
      case "--loop" where !arguments.isEmpty: looped = arguments.popFirst()
      case "--baseline" where !arguments.isEmpty: baseline = arguments.popFirst()
      case "--tolerance": tolerance = count()
      case "--json": printsJSON = true
      case _ where argument.hasPrefix("-"): Self.exitWithUsage()
      default: filter = argument
      }
    }
  }

  /// A comparison is selected by any part of its name, or by all of it after `=`.
  func selects(_ name: String) -> Bool {
    filter.isEmpty
      || filter.split(separator: ",").contains { name.contains($0) || $0 == "=" + name }
  }

  static func exit(saying message: String, status: Int32) -> Never {
    FileHandle.standardError.write(Data((message + "\n").utf8))
    Foundation.exit(status)
  }

  private static func exitWithUsage() -> Never {
    let usage = """
      usage: [FILTER] [--size N] [--rounds N] [--json] [--baseline FILE [--tolerance PERCENT]]
             [--loop CONTENDER]
        FILTER       run only the comparisons whose name contains it; =NAME is exact, and commas join
        --json       print JSON, and send the table to standard error
        --baseline   compare the headlines with an earlier run's JSON, and fail if one has fallen
        --tolerance  how far one may fall; 20 unless given
        --loop       run only that contender, untimed, for a profiler
      """
    exit(saying: usage, status: 2)
  }
}
