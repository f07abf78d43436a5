import Foundation

/// The command line that every benchmark takes.
struct Options {
  var filter: String = ""
  var size: Int?
  var rounds: Int?
  var looped: String?
  var printsJSON: Bool = false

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

  private static func exitWithUsage() -> Never {
    let usage = """
      usage: [FILTER] [--size N] [--rounds N] [--json] [--loop CONTENDER]
        FILTER   run only the comparisons whose name contains it; =NAME is exact, and commas join
        --json   print JSON, and send the table to standard error
        --loop   run only that contender, untimed, for a profiler

      """
    FileHandle.standardError.write(Data(usage.utf8))
    exit(2)
  }
}
