import Foundation
import LarderEngine
import LarderJSON
import TestSupport
import Testing

/// Each test plants one fault beneath the engine, for `larder verify` to find.
@Suite struct VerifyTests {
  private typealias Entry = (key: [UInt8], value: [UInt8])

  private func makeStore(staysDamaged: Bool = false) throws -> Shell {
    let shell = try Shell(verifying: !staysDamaged)
    try shell.load(#"[{"id":1,"mail":"ann@example.com"},{"id":2,"mail":"bob","boss":1}]"#)
    try shell.run("larder index s t mail --unique; larder link s t boss t; larder verify s")
    return shell
  }

  /// Lends the entries of a table, and a transaction that keeps no rule.
  private func tamper(
    with table: Table, of store: String = "s", in shell: Shell,
    _ body: ([Entry], any StorageTransaction) throws -> Void
  ) throws {
    try Engine(path: shell.directory.path(store)).write { writer in
      var entries: [Entry] = []
      try writer.storage.scan(table, prefix: ByteView("")) { key, value in
        entries.append((Array(key), Array(value)))
        return true
      }
      try body(entries, writer.storage)
    }
  }

  private func put(_ entry: Entry, in table: Table, of storage: any StorageTransaction) throws {
    _ = try entry.key.withView { key in
      try entry.value.withView { try storage.put($0, for: key, in: table, overwriting: true) }
    }
  }

  /// Gives `s` a document, with a true checksum, that its rules would refuse.
  private func smuggle(_ document: String, in shell: Shell) throws {
    try shell.run("echo '\(document)' | larder load other --collection t")
    var smuggled: [Entry] = []
    try tamper(with: .documents, of: "other", in: shell) { entries, _ in smuggled = entries }
    try tamper(with: .documents, in: shell) { try put(smuggled[0], in: .documents, of: $1) }
  }

  @Test func aFlippedByteInTheFileIsFoundAndNeverServedOrCopied() throws {
    let shell = try makeStore(staysDamaged: true)
    let file = shell.directory.url.appending(path: "s/data.mdb")
    var bytes = try Data(contentsOf: file)
    bytes.replace(Data(#""mail":"ann"#.utf8), with: Data(#""mail":"anm"#.utf8))
    try bytes.write(to: file)
    let report = try shell.refuse("larder verify s", saying: "problem")
    #expect(report.output.contains("does not match its checksum"))
    try shell.refuse("larder verify s --repair", saying: "while a document is damaged")
    for words in ["get s t 1", "dump s", "backup s copy", "compact s"] {
      #expect(try !shell.refuse("larder \(words)", saying: "checksum").output.contains("anm"))
    }
    #expect(
      try shell.run("ls -A . s").lines == [".:", "s", "t.json", "s:", "data.mdb", "lock.mdb"])
  }

  @Test func aMissingIndexEntryIsFoundAndRepaired() throws {
    let shell = try makeStore()
    try tamper(with: .entries, in: shell) { entries, storage in
      try entries[0].key.withView { try storage.delete($0, in: .entries) }
    }
    #expect(try shell.refuse("larder verify s").lines == ["t 1 is missing from index mail"])
    let found = try shell.run(
      #"larder verify s --repair; larder query s t --where 'mail < "b"' --count"#)
    #expect(found.lines == ["1"])
  }

  @Test(arguments: [(0, "belong to no collection"), (5, "that no document gives it")])
  func aStrayIndexEntryIsFoundAndRepaired(changedByte: Int, problem: String) throws {
    let shell = try makeStore()
    try tamper(with: .entries, in: shell) { entries, storage in
      var stray = entries[0]
      stray.key[changedByte] += 1
      try put(stray, in: .entries, of: storage)
    }
    #expect(try shell.refuse("larder verify s", saying: "1 problem\n").output.contains(problem))
    try shell.run("larder verify s --repair")
  }

  @Test(arguments: [
    (#"{"id":3,"mail":"bob"}"#, #""mail" of t 3 is already used by t 2: "bob""#),
    (#"{"id":3,"boss":9}"#, #""boss" of t 3 refers to t 9, which does not exist"#),
  ])
  func aBrokenRuleOutlivesARepairUntilItsDocumentGoes(document: String, problem: String) throws {
    let shell = try makeStore()
    try smuggle(document, in: shell)
    #expect(
      try shell.refuse("larder verify s").lines.contains("t has 3 documents, but its count says 2"))
    #expect(try shell.refuse("larder verify s --repair").lines == [problem])
    try shell.run("larder delete s t 3")
  }

  @Test(arguments: [
    (": > s/data.mdb", "data.mdb is empty"), ("seq 9999 > s/data.mdb", "not an LMDB file"),
    ("head -c 5000 s/data.mdb > cut; mv cut s/data.mdb", "is cut off"),
    (
      "numbered 2000 | larder load s --collection u; head -c 99999 s/data.mdb > cut; mv cut s/data.mdb",
      "is cut off"
    ),
  ])
  func aRuinedDataFileIsAnErrorAndNotANewStore(ruin: String, cause: String) throws {
    let shell = try makeStore(staysDamaged: true)
    try shell.run(ruin)
    for words in ["verify s", "load s t.json"] {
      try shell.refuse("larder \(words)", saying: cause)
    }
  }
}
