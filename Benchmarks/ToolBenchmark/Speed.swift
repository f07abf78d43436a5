import BenchmarkHarness
import Foundation

extension Benchmark {
  /// Times `larder load` and `larder dump` beside the `sqlite3` command doing the same work.
  func compareWithSQLite(in workspace: Workspace) throws {
    guard selects("load", "dump to file", "dump to pipe", "dump to null") else { return }
    var people = People()
    try people.write(to: workspace.create("people.jsonl")) { documents, _ in documents == size }

    let programs = [
      (name: "sqlite3", store: "people.db", load: sqliteImport, dump: sqlitePrint),
      (name: "larder", store: "people.larder", load: larderLoad, dump: larderDump),
    ]
    let expected = try workspace.hashOfLines(in: "people.jsonl")

    /// Runs `command`, and checks that `dump` gives back the documents that were loaded.
    func contender(_ name: String, _ command: [String], removing: String, dump: [String])
      -> Contender
    {
      var peak = 0
      var contender = Contender(name) {
        workspace.remove(removing)
      } run: { checksum in
        guard checksum.isThorough else { return try workspace.run(command) }
        try workspace.run(command) { peak = max(peak, anonymousBytes(of: $0)) }
      } inspect: { checksum in
        if (try? workspace.size(of: "dump")) == nil { try workspace.run(dump, output: "dump") }
        let hash = try workspace.hashOfLines(in: "dump")
        workspace.remove("dump")
        guard hash == expected else { fatalError("\(name) did not give back what it was given") }
        checksum.add(hash)
      }
      contender.peakMemory = { peak }
      return contender
    }

    try compare(
      "load", operations: size,
      programs.map { program in
        var loader = contender(
          program.name, program.load, removing: program.store, dump: program.dump)
        loader.fileSize = { try workspace.size(ofStore: program.store) }
        return loader
      })
    for program in programs
    where (try? workspace.url(program.store).checkResourceIsReachable()) != true {
      try workspace.run(program.load)
    }

    // A file's cost is mostly the kernel's, so the other two show the programs themselves.
    for (sink, redirection) in [
      ("file", "> dump"), ("pipe", "> >(cat > /dev/null)"), ("null", "> /dev/null"),
    ] {
      let shell = ["bash", "-c", #"exec "$@" "# + redirection, "bash"]
      try compare(
        "dump to \(sink)", operations: size, rounds: 9,
        programs.map { contender($0.name, shell + $0.dump, removing: "dump", dump: $0.dump) })
      workspace.remove("dump")
    }
  }
}

let larderLoad: [String] = [Workspace.larder, "load", "people.larder", "people.jsonl"]
let larderDump: [String] = [
  Workspace.larder, "dump", "people.larder", "people", "--format", "jsonl",
]

/// The fastest durable import that was found: the lines are staged in memory and go in by key, in
/// one transaction. A rollback journal beats WAL here, which would write every page twice.
private let sqliteImport: [String] = [
  "sqlite3", "-bail", "people.db",
  """
  PRAGMA synchronous = FULL; PRAGMA cache_size = -500000; PRAGMA temp_store = MEMORY;
  CREATE TABLE people (id TEXT PRIMARY KEY, document TEXT NOT NULL) WITHOUT ROWID;
  CREATE TEMP TABLE lines (line);
  """,
  ".mode ascii", #".separator "\037" "\n""#, ".import --schema temp people.jsonl lines",
  "INSERT INTO people SELECT json_extract(line, '$.id'), line FROM lines ORDER BY 1",
]

private let sqlitePrint: [String] = ["sqlite3", "people.db", "SELECT document FROM people"]
