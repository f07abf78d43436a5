import LarderEngine
import TestSupport
import Testing

/// Indexes that ignore case or are partial, and warnings about rules on unknown fields.
@Suite struct IndexOptionTests {
  private static let accounts: String = """
    {"id":1,"email":"Ann@x","age":30},{"id":2,"email":"ann@X","age":9,"gone":true},{"id":3,"email":"bo@x","age":70}
    """

  private func store(format: Int = 2) throws -> Shell {
    let shell = try Shell()
    let rules = """
      {"format":1,"collections":[{"name":"t","id":["id"],"fields":[],"links":[],"indexes":[]}],"seeds":[],"migrations":[]}
      """
    try shell.load(
      format == 1 ? #"{"$larder":\#(rules),"t":[\#(Self.accounts)]}"# : "[\(Self.accounts)]")
    return shell
  }

  private func plan(_ filter: String, in shell: Shell) throws -> String {
    try shell.run("larder query s t --explain --where '\(filter)'").lines[0]
  }

  private func stats(_ shell: Shell) throws -> Subprocess { try shell.run("larder stats s") }

  /// Runs the command that ends a warning or an error.
  private func followAdvice(in errors: String, _ shell: Shell) throws {
    try shell.run(String(try #require(errors.firstMatch(of: /larder (?:index|link) .* --drop/)).0))
  }

  @Test func anIndexThatIgnoresCaseServesTestsThatDo() throws {
    let shell = try store()
    #expect(
      try shell.run("larder index s t email --ignore-case").errors
        == "Indexed \"email\" of t ignoring case.\n")
    #expect(try plan(#"email = "ANN@x" ignoring case"#, in: shell) == "index email ignoring case")
    #expect(
      try shell.run(#"larder query s t --count --where 'email = "ANN@x" ignoring case'"#).lines == [
        "2"
      ])
    #expect(try shell.run(#"larder query s t --count --where 'email = "Ann@x"'"#).lines == ["1"])
  }

  @Test(arguments: [
    ("age >= 18", true), ("age > 65", true), ("age in [20, 30]", true),
    ("(age = 20 or age > 40)", true),
    ("age > 5", false), ("age != 9", false), ("id > 0", false),
  ])
  func aPartialIndexServesOnlyFiltersThatImplyItsCondition(filter: String, isUsed: Bool) throws {
    let shell = try store()
    try shell.run("larder index s t email --where 'age >= 18'")
    #expect(
      try plan(#"email = "bo@x" and \#(filter)"#, in: shell).hasPrefix("index email") == isUsed)
  }

  @Test func aUniqueIndexHoldsInAnyCaseAmongThoseThatPassItsCondition() throws {
    let shell = try store()
    try shell.refuse(
      "larder index s t email --unique --ignore-case", saying: "Nothing was changed.")
    try shell.run("larder index s t email --unique --ignore-case --where 'gone = null'")
    #expect(try stats(shell).output.contains("email (unique, ignoring case, where gone = null)"))
    try shell.run(#"larder update s t 2 --set 'email="BO@x"'"#)
    let refusal = try shell.refuse(
      "larder update s t 2 --unset gone", saying: #""bo@x", ignoring case"#)
    try followAdvice(in: refusal.errors, shell)
    try shell.run("larder update s t 2 --unset gone")
  }

  @Test func dropTakesOnlyTheIndexWithTheSameOptions() throws {
    let shell = try store()
    try shell.run(
      """
      larder index s t email; larder index s t email --ignore-case; larder index s t email --where 'age>=18'
      larder index s t email --drop; larder index s t email --ignore-case --drop
      """)
    #expect(try stats(shell).lines.count { $0.contains("email") } == 1)
    let refusal = try shell.refuse(
      "larder index s t email --drop",
      saying: "did you mean larder index s t email --where 'age >= 18' --drop")
    try followAdvice(in: refusal.errors, shell)
    #expect(try !stats(shell).output.contains("email"))
  }

  @Test func aDumpKeepsTheOptions() throws {
    let shell = try store()
    try shell.run(
      """
      larder index s t email --unique --ignore-case --where 'not (gone = true or age < 18)'
      larder dump s -o all.json; larder load again all.json; larder dump again | cmp - all.json
      """)
    try shell.refuse(
      #"larder update again t 3 --set 'email="ANN@x"'"#, saying: #""ann@x", ignoring case"#)
  }

  @Test(arguments: [
    #"email contains "a""#, #"email = "a" ignoring case"#, "boss->age = 1", "age = [1]",
  ])
  func aConditionOnlyComparesOwnFieldsWithConstants(condition: String) throws {
    try store().refuse(
      "larder index s t email --where '\(condition)'", saying: "own fields with constants",
      "Nothing was changed.")
  }

  @Test(arguments: ["--ignore-case", "--where 'age > 1'"])
  func theOptionsUpgradeAStoreOfFormatOneAndSaySo(option: String) throws {
    let shell = try store(format: 1)
    #expect(try !shell.run("larder index s t age").errors.contains("Upgraded"))
    #expect(try stats(shell).output.contains(", format 1\n"))
    #expect(
      try shell.run("larder index s t email \(option)").errors.contains("Upgraded s to format 2."))
    #expect(try stats(shell).output.contains(", format 2\n"))
  }

  @Test func anIndexThatIsRefusedUpgradesNothing() throws {
    let shell = try store(format: 1)
    try shell.refuse("larder index s t email --unique --ignore-case")
    #expect(try stats(shell).output.contains(", format 1\n"))
  }

  @Test func aStoreThatIsOpenElsewhereIsUpgradedOnlyByForce() throws {
    let shell = try store(format: 1)
    let service = try Engine(path: shell.directory.path("s"))
    try shell.refuse(
      "larder index s t email --ignore-case", saying: "open in another process", "--force")
    #expect(try service.read(\.layout.format) == .one)
    try shell.run("larder index s t email --ignore-case --force")
    #expect(try service.read(\.layout.format) == .two)
    try shell.run("larder index s t email --where 'age > 1'")
  }

  @Test(
    arguments: [
      "index s t emial", "index s t age,emial --ignore-case", "link s t emial t",
      #"index s t age --where 'emial != "O'\''Hara"'"#,
    ], [false, true])
  func aRuleOnAFieldThatNoDocumentHasComesWithItsDropCommand(words: String, isFromStats: Bool)
    throws
  {
    let shell = try store()
    let making = try shell.run("larder \(words)")
    let warning = try isFromStats ? stats(shell).errors : making.errors
    #expect(warning.contains(#"no document in t has a field "emial""#))
    #expect(warning.contains(#"did you mean "email"?"#))
    try followAdvice(in: warning, shell)
    #expect(try stats(shell).errors.isEmpty)
  }

  @Test func theWarningEndsOnceADocumentHasTheField() throws {
    let shell = try store()
    try shell.run("larder index s t nick; larder update s t 3 --set nick=null")
    #expect(try stats(shell).errors.isEmpty)
  }
}
