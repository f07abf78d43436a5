import TestSupport
import Testing

@Suite struct QueryTests {
  private static let films: String = """
    {"id":1,"title":"Alien","year":1979,"genres":["Horror","Sci-Fi"],"by":{"name":"Scott"},"seen":true}
    {"id":2,"title":"Aliens","year":1986.0,"genres":["Sci-Fi"],"by":{"name":"Cameron"},"seen":false}
    {"id":3,"title":"Am\\u00e9lie","year":2001,"genres":["Drama"],"Run Time (min)":122}
    {"id":4,"title":"Brazil","year":"1985","genres":[],"by":null,"big":9007199254740993}
    {"id":5,"title":"Heat","year":null,"genres":"Crime Drama","big":9007199254740992}
    {"id":6}
    """

  private func ids(_ flags: String, in shell: Shell) throws -> [Int] {
    try shell.run("larder query s t \(flags)").lines.compactMap {
      $0.dropFirst(6).first?.wholeNumberValue
    }
  }

  @Test(arguments: [[], ["title", "year", "genres", "by.name", "seen,year", "big"]])
  func everyOperatorGivesTheSameAnswerWithOrWithoutIndexes(indexes: [String]) throws {
    let cases: [(String, [Int])] = [
      ("year = 1986", [2]), ("year != 1986", [1, 3, 4, 5, 6]), ("year < 1986", [1]),
      ("year <= 1986", [1, 2]), ("year > 1986", [3]), ("year >= 1986", [2, 3]),
      (#"year >= "1900""#, [4]), ("year = null", [5, 6]), ("year != null", [1, 2, 3, 4]),
      (#"year in [1979, "1985", null]"#, [1, 4, 5, 6]), ("year in []", []),
      (#"genres contains "Drama""#, [3, 5]), (#"genres contains "Sci""#, []),
      (#"genres = ["Sci-Fi"]"#, [2]), (#"title contains "lie""#, [1, 2, 3]),
      (#"title starts with "Alien""#, [1, 2]), (#"title = "Ame\u0301lie""#, [3]),
      (#"by.name = "Scott""#, [1]), ("`Run Time (min)` > 100", [3]), ("seen = false", [2]),
      ("big = 9007199254740993", [4]), (#"id in ["2", 6]"#, [2, 6]),
      ("id = 6 or seen = true and year > 1980", [6]),
      ("(id = 2 OR seen = true) AND year>1980", [2]),
      ("not year < 2000 and not (id = 5 or id = 6)", [3, 4]),
    ]
    let shell = try Shell()
    try shell.load(Self.films)
    for fields in indexes { try shell.run("larder index s t \(fields)") }
    for (expression, expected) in cases {
      #expect(try ids("--where '\(expression)'", in: shell) == expected, "\(expression)")
    }
    #expect(try ids("--sort year", in: shell) == [5, 6, 1, 2, 3, 4])
    #expect(try ids("--sort year:desc --limit 3", in: shell) == [4, 3, 2])
    #expect(try ids("--sort seen:asc,title:desc", in: shell) == [5, 4, 3, 6, 2, 1])
    #expect(try ids("--limit 0", in: shell).isEmpty)
    #expect(try shell.run("larder query s t --where 'year > 0' --count").output == "3\n")
  }

  @Test func explainNamesTheIndexOrSaysScan() throws {
    let shell = try Shell()
    let explain = "larder query s t --where 'year > 1980' --explain"
    try shell.load(Self.films)
    #expect(try shell.run(explain).output.hasPrefix("scan"))
    let indexed = try shell.run("larder index s t year; \(explain)").output
    #expect(indexed.contains("year") && !indexed.contains("scan"))
    #expect(try shell.run("larder index s t year --drop; \(explain)").output.hasPrefix("scan"))
  }

  @Test func aSyntaxErrorPointsAtItsColumn() throws {
    let shell = try Shell()
    try shell.load(Self.films)
    for (expression, column, cause) in [
      ("year ~ 3", 6, "expected =, !="), ("title = Alien", 9, "a string takes double quotes"),
      ("(year = 1", 10, "or `)`"), ("year = 1 titre", 10, "`and`, `or` or the end"),
      ("é = 1 and", 10, "expected a field"), ("`a b = 1", 1, "backtick is not closed"),
      ("year in 3", 9, "an array"), (#"title starts "A""#, 14, "expected `with`"),
      (#"title = "A"#, 11, "not finished"), ("year < null", 8, "a number, a string"),
      ("", 1, "a field"),
    ] {
      let mark = "\n  \(expression)\n  \(String(repeating: " ", count: column - 1))^\n"
      try shell.refuse(
        "larder query s t --where '\(expression)'", status: 2, saying: "column \(column): ", cause,
        mark)
    }
  }

  @Test func aMisspeltFieldOrCollectionGetsTheNearestName() throws {
    let shell = try Shell()
    try shell.load(Self.films, as: "films")
    for (words, name) in [
      ("query s films --where 'yaer = 1'", "year"), ("query s films --sort by.nmae", "by.name"),
      ("index s films Title", "title"),
    ] {
      #expect(try shell.run("larder \(words)").errors.contains("did you mean \"\(name)\"?"))
    }
    #expect(try shell.run("larder query s films --where 'big = 1'").errors.isEmpty)
    try shell.refuse("larder query s flims", saying: #"did you mean "films"?"#)
  }

  @Test func deleteTakesIDsOrAFilterAndIsAllOrNothing() throws {
    let shell = try Shell()
    try shell.load(Self.films)
    try shell.run("larder index s t genres")
    try shell.refuse("larder delete s t 1 9", saying: "the id 9", "Nothing was deleted.")
    try shell.refuse("larder delete s t --where 'yaer != 1'", saying: #"did you mean "year"?"#)
    #expect(try shell.run("larder delete s t 6 5 6").errors == "Deleted 2 documents from t.\n")
    try shell.run(#"larder delete s t --where 'genres contains "Sci-Fi"'"#)
    #expect(try ids("", in: shell) == [3, 4])
  }

  @Test func analyzePrintsEveryStepWithItsRows() throws {
    let shell = try Shell()
    try shell.load(
      #"[{"id":1,"n":1,"m":3},{"id":2,"n":1,"m":2},{"id":3,"n":1,"m":1},{"id":4,"n":2}]"#)
    let query =
      "larder query s t --where 'n = 1 and m > 1' --sort m --limit 1 --analyze | tr -s ' '"
    #expect(
      try shell.run(query).lines == ["step rows", "scan 4", "filter 2", "sort 2", "results 1"])
    try shell.run("larder index s t n")
    #expect(try shell.run(query).lines.contains("index n 3"))
    try shell.refuse("larder query s t --analyze --count", status: 2, saying: "does not go with")
  }
}
