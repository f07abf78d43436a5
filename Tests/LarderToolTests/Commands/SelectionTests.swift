import TestSupport
import Testing

/// `larder query` with `--select`, `--group-by` and the summaries.
@Suite struct SelectionTests {
  private static let sales: String = """
    {"id":1,"country":"NO","total":0.1,"tags":["a","b","a"],"to":{"city":"Oslo"},"n":9007199254740993}
    {"id":2,"country":"NO","total":0.2,"tags":["b"],"to":{"city":"Bergen"},"n":9223372036854775807}
    {"id":3,"country":"PT","total":7.50,"tags":[],"Net (kg)":2}
    {"id":4,"country":"PT","total":null,"tags":"b"}
    {"id":5,"total":1}
    """

  private func store(indexing indexes: [String] = []) throws -> Shell {
    let shell = try Shell()
    try shell.load(Self.sales)
    for index in indexes { try shell.run("larder index s t \(index)") }
    return shell
  }

  @Test(arguments: [[], ["country,total", "tags", "total", "n", "to.city"]])
  func selectionsAndGroupsAreTheSameWithOrWithoutIndexes(indexes: [String]) throws {
    let cases: [(flags: String, lines: [String])] = [
      ("--select to.city,id --limit 1", [#"{"to.city":"Oslo","id":1}"#]),
      ("--select total --where 'total > 1'", [#"{"total":7.50}"#]),
      ("--select tags,country --where 'id = 5'", [#"{"tags":null,"country":null}"#]),
      ("--select '`Net (kg)`' --where 'id = 3'", [#"{"`Net (kg)`":2}"#]),
      ("--select id --sort total:desc --limit 2", [#"{"id":3}"#, #"{"id":5}"#]),
      (
        "--group-by country",
        [
          #"{"country":null,"count":1}"#, #"{"country":"NO","count":2}"#,
          #"{"country":"PT","count":2}"#,
        ]
      ),
      (
        "--group-by tags --where 'id != 5'",
        [#"{"tags":"a","count":1}"#, #"{"tags":"b","count":3}"#]
      ),
      (
        "--group-by country,to.city --where 'id < 3'",
        [
          #"{"country":"NO","to.city":"Bergen","count":1}"#,
          #"{"country":"NO","to.city":"Oslo","count":1}"#,
        ]
      ),
      (
        #"--group-by country --max total --sum total --min total --where 'country = "NO"'"#,
        [#"{"country":"NO","count":2,"max(total)":0.2,"sum(total)":0.3,"min(total)":0.1}"#]
      ),
      (#"--average total --where 'country = "PT"'"#, [#"{"count":2,"average(total)":7.5}"#]),
      ("--sum n,total", [#"{"count":5,"sum(n)":9232379236109516800,"sum(total)":8.8}"#]),
      (
        "--sum total --average total --min total --where 'id > 9'",
        [#"{"count":0,"sum(total)":0,"average(total)":null,"min(total)":null}"#]
      ),
      ("--group-by country --where 'id > 9'", []),
      ("--group-by country --count", ["3"]),
      ("--group-by country --count --limit 2", ["2"]),
    ]
    let shell = try store(indexing: indexes)
    for (flags, lines) in cases {
      #expect(try shell.run("larder query s t \(flags)").lines == lines, "\(flags)")
    }
  }

  @Test(arguments: [
    ("'sum(total):desc'", ["PT", "", "NO"]), ("count:desc", ["NO", "PT", ""]),
    ("count:desc,country:desc", ["PT", "NO", ""]), ("'sum(total)' --limit 1", ["NO"]),
  ])
  func groupsSortByAnyOfTheirMembers(sort: String, countries: [String]) throws {
    let script = "larder query s t --group-by country --sum total --format csv --sort \(sort)"
    let rows = try store().run(script).output.split(separator: "\r\n").dropFirst()
    #expect(rows.map { String($0.prefix { $0 != "," }) } == countries)
  }

  @Test func groupsComeFromAnIndexAloneIfItHasEveryField() throws {
    let shell = try store(indexing: ["country,total"])
    let query = "larder query s t --group-by country --explain --sum"
    #expect(try shell.run("\(query) total").output.hasSuffix(" alone\n"))
    #expect(try shell.run("\(query) n").lines == ["scan"])
  }

  @Test func questionsWithNoAnswerAreRefused() throws {
    let shell = try store()
    try shell.refuse("larder query s t --sum country", saying: #""country" of t 1 is "NO""#)
    try shell.refuse(
      "larder query s t --group-by country --sort total", saying: #"only by "country", "count""#)
    try shell.refuse("larder query s t --select id,id", saying: #"two members named "id""#)
    try shell.refuse("larder query s t --select id --sum n", status: 2, saying: "does not go with")
    try shell.refuse("larder query s t --count --format csv", status: 2, saying: "does not go with")
  }

  @Test(
    arguments: ["--sum", "--average", "--min", "--max", "--group-by"], ["1e40000", "-1e50000"])
  func aNumberBeyondWhatKeysHoldIsRefused(option: String, number: String) throws {
    let shell = try Shell()
    try shell.load(#"[{"id":1,"n":70},{"id":2,"n":\#(number)}]"#)
    for setUp in ["true", "larder index s t n"] {
      try shell.refuse(
        "\(setUp); larder query s t \(option) n", saying: "of t 2", "exponent is out of range")
      #expect(
        try shell.run("larder query s t \(option) n --where 'id = 1'").output.contains(":70"))
    }
  }

  @Test(arguments: ["--select contry", "--group-by contry", "--max contry"])
  func aMisspeltFieldGetsAWarning(flags: String) throws {
    #expect(
      try store().run("larder query s t \(flags)").errors.contains(#"did you mean "country"?"#))
  }

  @Test(arguments: [
    (#"total = "1""#, "has numbers", "without quotes"),
    ("country > 5", "has strings", "in double quotes"),
    (#"n in ["1", "2"]"#, "has numbers", "without quotes"),
  ])
  func aComparisonWithAnotherTypeGetsAWarning(filter: String, found: String, advice: String) throws
  {
    let result = try store().run("larder query s t --where '\(filter)'")
    #expect(result.output.isEmpty)
    #expect(result.errors.contains(found))
    #expect(result.errors.contains(advice))
  }

  @Test(arguments: ["total = 99", "total = null", #"tags contains "z""#, #"total in [1, "1"]"#])
  func aComparisonThatCouldMatchGetsNoWarning(filter: String) throws {
    #expect(try store().run("larder query s t --where '\(filter)'").errors.isEmpty)
  }
}
