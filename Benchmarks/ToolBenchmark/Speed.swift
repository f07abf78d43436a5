import BenchmarkHarness
import Foundation

extension Benchmark {
  /// Times `larder load` and `larder dump` beside the `sqlite3` command doing the same work.
  func compareWithSQLite(in workspace: Workspace) throws {
    guard selects("load", "dump to file", "dump to pipe", "dump to null") else { return }
    var people = People()
    try people.write(to: workspace.create("people.jsonl")) { documents, _ in documents == size }

    let loaders = [("sqlite3", "people.db", sqliteImport), ("larder", "people.larder", larderLoad)]
    try compare(
      "load", operations: size,
      loaders.map { name, store, command in
        Contender(name, prepare: { workspace.remove(store) }) {
          try workspace.run(command)
          return 0
        }
      })
    for (_, store, command) in loaders
    where (try? workspace.url(store).checkResourceIsReachable()) != true {
      try workspace.run(command)
    }

    let dumpers = [("sqlite3", sqlitePrint), ("larder", larderDump)]
    // A file's cost is mostly the kernel's, so the other two show the programs themselves.
    for (sink, redirection) in [
      ("file", "> dump"), ("pipe", "| cat > /dev/null"), ("null", "> /dev/null"),
    ] {
      try compare(
        "dump to \(sink)", operations: size,
        dumpers.map { name, command in
          Contender(name, prepare: { workspace.remove("dump") }) {
            try workspace.run(
              ["bash", "-o", "pipefail", "-c", #""$@" "# + redirection, "bash"] + command)
            return 0
          }
        })
    }

    // Untimed, this checks both the loads and the dumps.
    func sortedLines(of name: String) throws -> [Data] {
      try Data(contentsOf: workspace.url(name)).split(separator: 10).sorted {
        $0.lexicographicallyPrecedes($1)
      }
    }
    let expected = try sortedLines(of: "people.jsonl")
    for (name, command) in dumpers {
      try workspace.run(command)
      guard try sortedLines(of: "output") == expected else {
        fatalError("\(name) did not give back the documents that it was given")
      }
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
