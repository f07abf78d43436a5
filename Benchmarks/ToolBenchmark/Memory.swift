import Foundation

/// Works on 2 GB of documents of each of three sizes, and prints the peak anonymous memory.
///
/// That is Linux's `RssAnon`: it leaves out the mapped file, whose pages the kernel can take back.
func reportMemory(in workspace: Workspace) throws {
  for length in [0, 10_000, 100_000] {
    var people = People(length: length)
    let count = try people.write(to: workspace.create("people.jsonl")) { $1 >= 2_000_000_000 }
    let size = try workspace.size(of: "people.jsonl")
    func measure(_ name: String, _ command: [String]) throws {
      var peak = 0
      let time = try ContinuousClock().measure {
        try workspace.run(command) { peak = max(peak, anonymousBytes(of: $0)) }
      }
      print(
        "\(name) of \(count) documents of \(size / count) bytes: \(peak / 1_000_000) MB of anonymous memory,",
        String(format: "%.1f s", time / .seconds(1)))
    }
    func checkDump() throws {
      guard try workspace.size(of: "output") == size else {
        fatalError("the dump is not as long as the file that was loaded")
      }
    }

    workspace.remove("people.larder")
    try measure("load", larderLoad)
    try measure("dump", larderDump)
    try checkDump()
    guard length > 0 else { continue }

    try workspace.run([Workspace.larder, "index", "people.larder", "people", "email", "--unique"])
    try workspace.run([Workspace.larder, "index", "people.larder", "people", "age"])
    try workspace.run([Workspace.larder, "dump", "people.larder"], output: "whole.json")
    workspace.remove("people.larder")
    try measure("restore", [Workspace.larder, "load", "people.larder", "whole.json"])
    workspace.remove("whole.json")
    try measure("migration", PeopleMigration.command(for: "people.larder"))
    // The migration has changed every document, so this replaces them all.
    try measure("replacing load", larderLoad + ["--on-conflict", "replace"])
    try workspace.run(larderDump)
    try checkDump()
    try workspace.run([Workspace.larder, "verify", "people.larder"])
  }
}

/// Zero once the process has ended.
func anonymousBytes(of process: Int32) -> Int {
  let status = FileHandle(forReadingAtPath: "/proc/\(process)/status").flatMap {
    try? $0.read(upToCount: 4096)
  }
  let words = String(decoding: status ?? Data(), as: UTF8.self).split(
    whereSeparator: \.isWhitespace)
  return (words.drop { $0 != "RssAnon:" }.dropFirst().first.flatMap { Int($0) } ?? 0) * 1024
}
