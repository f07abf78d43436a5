import Foundation
import Larder
import TestSupport

/// Damages copies of a store, and runs the tool's commands on each.
func soakDamage(count: Int, seed: UInt64) async throws {
  let original = try TemporaryDirectory()
  try Ledger.create(at: original.path("store"))
  for work in [Work.index, .load, .group, .group, .group, .group, .group, .group, .write] {
    try await work.step(at: "", in: Ledger.open(original.path("store"))) { _ in }
  }
  let sound = Array(try Data(contentsOf: original.url.appending(path: "store/data.mdb")))
  let whole = try Subprocess.larder("dump", "store", in: original)
  func documents(_ dump: Subprocess) -> Set<Substring> {
    Set(
      dump.lines.filter { $0.hasPrefix(#"{"id":"#) && $0.contains("}") }.map {
        $0.dropLast($0.hasSuffix(",") ? 1 : 0)
      })
  }
  let expected = documents(whole)
  var random = SeededGenerator(seed: seed)
  var (found, crashes, lost) = (0, 0, 0)
  for round in 0..<count {
    var bytes = sound
    let page =
      4096 * (random.oneIn(10) ? random.int(0...1) : random.int(0...bytes.count / 4096 - 1))
    let isFlip = round % 10 > 1
    switch round % 10 {
    case 0: bytes.removeLast(random.int(1...bytes.count))
    case 1: bytes.replaceSubrange(page..<page + 4096, with: repeatElement(0, count: 4096))
    // Half the flips are in a page's header and list of entries, where they do most harm.
    default: bytes[page + random.int(0...(random.oneIn(2) ? 159 : 4095))] ^= 1 << random.int(0...7)
    }
    let directory = try TemporaryDirectory()
    try FileManager.default.createDirectory(
      atPath: directory.path("store"), withIntermediateDirectories: false)
    try directory.write(bytes, to: "store/data.mdb")
    try directory.write(#"{"id":1000}"#, to: "Item.json")
    func check(_ holds: Bool, _ problem: @autoclosure () -> String) throws {
      try require(holds, "damage \(round) of seed \(seed), in page \(page / 4096): \(problem())")
    }
    func run(_ command: String, _ arguments: String...) throws -> Subprocess {
      let result = try Subprocess(
        ["timeout", "-s", "KILL", "60", Subprocess.toolPath, command, "store"] + arguments,
        in: directory)
      try check(
        result.status == 0 || (result.status == 1 && result.errors.contains("larder: ")),
        "\(command) ended with \(result.status)")
      if result.errors.contains("crashed") { crashes += 1 }
      try check(
        !result.errors.contains("crashed")
          || !["verify", "backup", "compact"].contains(command) && !arguments.contains("--salvage"),
        "\(command) crashed")
      return result
    }
    let (verify, dump, salvage) = try (run("verify"), run("dump"), run("dump", "--salvage"))
    let rescued = documents(salvage)
    let mayBeOlder =
      salvage.errors.contains("old versions") || salvage.errors.contains("meta page") || page < 8192
    if verify.status == 0 {
      // Only damage to a meta page can pass for the commit before.
      try check(
        dump.output == whole.output || page < 8192, "verify found nothing, and the dump differs")
    } else {
      found += 1
    }
    try check(documents(dump).isSubset(of: expected) || mayBeOlder, "dump printed a wrong document")
    try check(rescued.isSubset(of: expected) || mayBeOlder, "salvage printed a wrong document")
    try check(
      rescued.count >= expected.count || salvage.status == 1 || page < 8192,
      "salvage lost documents and did not say so")
    if isFlip && !mayBeOlder {
      lost = max(lost, expected.count - rescued.count)
      try directory.write(salvage.output, to: "rescued.json")
      try check(
        Subprocess.larder("load", "new", "rescued.json", in: directory).status == 0,
        "what was rescued does not load")
    }
    _ = try (
      run("query", "Account", "--sort", "balance:desc"), run("get", "Item", "7"), run("stats"),
      run("changes")
    )
    _ = try (
      run("backup", "copy"), run("compact"), run("load", "Item.json"), run("delete", "Clerk", "1"),
      run("verify", "--repair")
    )
  }
  say(
    "damage: \(count) damaged files, of which verify reported \(found) and the rest dumped as before or one commit earlier; "
      + "no command died on a signal (\(crashes) reported a crash in LMDB); one flipped bit cost salvage at most \(lost) of \(expected.count) documents"
  )
}
