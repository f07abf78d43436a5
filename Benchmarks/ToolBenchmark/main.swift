import BenchmarkHarness
import Foundation

try PeopleMigration.runIfAsked()
let benchmark = Benchmark(usualSize: 300_000, usualRounds: 5)
let workspace = try Workspace()
defer { workspace.remove() }
try benchmark.compareWithSQLite(in: workspace)
benchmark.headline("load", "larder", against: "sqlite3", required: 2)
for name in ["dump to file", "dump to pipe"] {
  benchmark.headline(name, "larder", against: "sqlite3", required: 1 / 1.5)
}
try benchmark.finish()
// It writes several gigabytes, so it runs only when it is named.
if CommandLine.arguments.contains("memory") { try reportMemory(in: workspace) }
