import BenchmarkHarness
import Foundation

/// Generated documents with version 4 UUIDs, the usual and the dearest order for a B-tree.
struct People {
  /// The least length of a document, which its `notes` field makes up.
  private let length: Int
  private var random: SeededGenerator = SeededGenerator()

  init(length: Int = 0) {
    self.length = length
  }

  /// Writes JSON Lines until `isDone` says so, and returns the number of documents.
  @discardableResult
  mutating func write(to file: FileHandle, until isDone: (_ documents: Int, _ bytes: Int) -> Bool)
    throws -> Int
  {
    var (documents, bytes) = (0, 0)
    var pending = ""
    while !isDone(documents, bytes) {
      let line = line(number: documents)
      (documents, bytes) = (documents + 1, bytes + line.utf8.count)
      pending += line
      guard pending.utf8.count > 1 << 20 else { continue }
      try file.write(contentsOf: Data(pending.utf8))
      pending = ""
    }
    try file.write(contentsOf: Data(pending.utf8))
    return documents
  }

  private mutating func line(number: Int) -> String {
    let id = random.uuid()
    let name = pick(["Ada Lovelace", "Grace Hopper", "Émilie du Châtelet", "Alan Turing"])
    let city = pick(["Lisbon", "Wellington", "São Paulo", "Reykjavík", "Nairobi"])
    let fields = """
      {"id":"\(id.uuidString)","name":"\(name)","email":"person\(number)@example.com",\
      "age":\(18 + next() % 70),"score":\(next() % 1000).\(next() % 10),"active":\(next() % 2 == 0),\
      "joined":"20\(10 + next() % 15)-0\(1 + next() % 9)-\(10 + next() % 18)T09:30:00Z",\
      "tags":["\(pick(["new", "staff", "trial"]))","reader"],"visits":\(next() % 9000),"vip":null,\
      "address":{"street":"\(next() % 900) Long Lane","city":"\(city)"}
      """
    let padding = length - fields.utf8.count
    return fields + (padding > 0 ? #","notes":"\#(String(repeating: "x", count: padding))""# : "")
      + "}\n"
  }

  private mutating func pick(_ words: [String]) -> String {
    words[Int(next() % UInt64(words.count))]
  }

  private mutating func next() -> UInt64 { random.next() }
}
