import Foundation

/// Loads and dumps 2 GB of small documents and of large ones, and prints the peak anonymous memory.
///
/// That is Linux's `RssAnon`: it leaves out the mapped file, whose pages the kernel can take back.
func reportMemory(in workspace: Workspace) throws {
  for length in [0, 10_000] {
    var people = People(length: length)
    let count = try people.write(to: workspace.create("people.jsonl")) { $1 >= 2_000_000_000 }
    let size = try workspace.size(of: "people.jsonl")
    workspace.remove("people.larder")
    for command in [larderLoad, larderDump] {
      var peak = 0
      let time = try ContinuousClock().measure {
        try workspace.run(command) { peak = max(peak, anonymousBytes(of: $0)) }
      }
      print(
        "\(command[1]) of \(count) documents of \(size / count) bytes: \(peak / 1_000_000) MB of anonymous memory,",
        String(format: "%.1f s", time / .seconds(1)))
    }
    guard try workspace.size(of: "output") == size else {
      fatalError("the dump is not as long as the file that was loaded")
    }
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
