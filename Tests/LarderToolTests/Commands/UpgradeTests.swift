import LarderEngine
import TestSupport
import Testing

/// Stores of format 1, which are made here by loading a dump that has it.
@Suite struct UpgradeTests {
  private static let unique: String = #""indexes":[{"fields":["n"],"isUnique":true}]"#
  private static let expiring: String = #""indexes":[],"expiry":{"field":"at","origin":"tool"}"#

  /// A dump of format 1 with the one collection `t`.
  private func oldDump(_ documents: String, rules: String = unique) -> String {
    """
    {"$larder":{"format":1,"collections":[{"name":"t","id":["id"],"fields":[],"links":[],\(rules)}],
    "seeds":[],"migrations":[]},"t":[\(documents)]}
    """
  }

  private func format(in shell: Shell) throws -> AnyJSON? {
    try AnyJSON(shell.run("larder stats s --json").output)["format"]
  }

  @Test func aNewStoreHasTheNewestFormatAndNeedsNoUpgrade() throws {
    let shell = try Shell()
    try shell.load(#"[{"id":1}]"#)
    #expect(try shell.run("larder stats s").output.contains(", format 2\n"))
    #expect(try shell.run("larder upgrade s").errors == "s is in format 2 already.\n")
  }

  @Test func aStoreKeepsTheFormatOfItsDumpThroughEveryCommand() throws {
    let shell = try Shell()
    try shell.load(oldDump(#"{"id":1,"n":1},{"id":2,"n":2}"#))
    try shell.load(#"[{"id":1,"t":1}]"#, as: "u")
    try shell.run(
      """
      larder link s u t t; larder delete s t 2; larder changes s --enable
      larder verify s --repair; larder compact s; larder backup s copy
      larder dump s -o all.json; larder load again all.json
      larder dump again | cmp - all.json; larder dump copy | cmp - all.json
      """)
    #expect(try format(in: shell) == .number(1))
    #expect(try !shell.run("cat all.json").output.contains("features"))
  }

  @Test func anUpgradeGivesNewKeysAndChangesNoDocument() throws {
    let shell = try Shell()
    try shell.load(oldDump(#"{"id":1,"n":{"$numberInt":"5"}},{"id":2,"n":9}"#))
    let (before, count) = (try shell.documents(), "larder query s t --where 'n < 7' --count")
    #expect(try shell.run(count).lines == ["0"])
    #expect(try shell.run("larder upgrade s").errors == "Upgraded s to format 2.\n")
    #expect(try shell.run(count).lines == ["1"])
    #expect(try shell.documents() == before)
    #expect(try format(in: shell) == .number(2))
  }

  @Test func aFollowerOfTheChangeLogGoesOnAfterAnUpgrade() throws {
    let shell = try Shell()
    try shell.load(oldDump(#"{"id":1,"n":1},{"id":2,"n":2}"#))
    try shell.run("larder changes s --enable; larder delete s t 1")
    let before = try shell.run("larder changes s").lines
    #expect(before.count == 1)
    #expect(try shell.run("larder upgrade s; larder changes s").lines == before)
  }

  @Test func anUpgradeThatWouldMakeAClashIsRefused() throws {
    let shell = try Shell()
    try shell.load(oldDump(#"{"id":1,"n":{"$numberInt":"5"}},{"id":2,"n":5}"#))
    try shell.refuse("larder upgrade s", saying: "t 1", "t 2", "Nothing was changed.")
    #expect(try format(in: shell) == .number(1))
    try shell.run("larder delete s t 2; larder upgrade s")
  }

  @Test func anUpgradeRefusesAPastExpiryAndReportsAFutureOne() throws {
    let shell = try Shell()
    try shell.load(
      oldDump(
        #"{"id":1,"at":"2020-09-13 12:26:40 UTC"},{"id":2,"at":"2999-09-13 12:26:40 UTC"}"#,
        rules: Self.expiring))
    try shell.refuse("larder upgrade s", saying: "t 1 would expire")
    #expect(try shell.documents().count == 2)
    let report = try shell.run("larder delete s t 1; larder upgrade s").errors
    #expect(report.contains("1 document will expire in the future"))
  }

  @Test func aStoreThatIsOpenElsewhereIsUpgradedOnlyByForce() throws {
    let shell = try Shell()
    try shell.load(oldDump(#"{"id":1,"n":1}"#))
    let service = try Engine(path: shell.directory.path("s"))
    try shell.refuse("larder upgrade s", saying: "open in another process", "use --force")
    try shell.refuse(
      "numbered 1 | larder load new --collection u; larder dump new | larder load s",
      saying: "open in another process", "first run: larder upgrade s --force")
    #expect(try service.read(\.layout.format) == .one)
    try shell.run("larder upgrade s --force; larder dump new | larder load s")
    #expect(try service.read(\.layout.format) == .two)
  }

  @Test func aNewerDumpUpgradesTheStoreThatItIsLoadedInto() throws {
    let shell = try Shell()
    try shell.load(oldDump(#"{"id":1,"n":1}"#))
    try shell.run("numbered 1 | larder load new --collection u; larder dump new -o new.json")
    #expect(try shell.run("larder load s new.json --dry-run").errors.contains("would upgrade s"))
    #expect(try format(in: shell) == .number(1))
    #expect(try shell.run("larder load s new.json").errors.contains("Upgraded s to format 2."))
    #expect(try format(in: shell) == .number(2))
  }

  @Test func anOlderDumpIsRefusedWhereItsDocumentsWouldExpireOrClash() throws {
    let shell = try Shell()
    try shell.load(#"[{"id":1}]"#, as: "u")
    try shell.write(
      oldDump(#"{"id":1,"at":"2020-09-13 12:26:40 UTC"}"#, rules: Self.expiring), to: "past.json")
    try shell.refuse("larder load s past.json", saying: "past.json:2:", "t 1 would expire")
    try shell.write(oldDump(#"{"id":1,"n":{"$numberInt":"5"}},{"id":2,"n":5}"#), to: "clash.json")
    try shell.refuse("larder load s clash.json", saying: "t 1", "t 2")
    try shell.load(oldDump(#"{"id":1,"at":"2999-09-13 12:26:40 UTC"}"#, rules: Self.expiring))
    #expect(try format(in: shell) == .number(2))
  }
}
