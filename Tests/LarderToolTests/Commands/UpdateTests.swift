import TestSupport
import Testing

@Suite struct UpdateTests {
  private static let documents: [String] = [
    #"{"id":1,"email":"a@x","n":1,"to":{"city":"Oslo"}}"#, #"{"id":2,"email":"b@x","n":2}"#,
    #"{"id":3,"email":"c@x","n":"three"}"#,
  ]

  private func store() throws -> Shell {
    let shell = try Shell()
    try shell.load(Self.documents.joined(separator: "\n"))
    return shell
  }

  /// What the flags make of a document with these members after its id.
  private func members(_ members: String, after flags: String) throws -> String {
    let shell = try Shell()
    try shell.load(#"[{"id":1\#(members.isEmpty ? "" : ",")\#(members)}]"#)
    try shell.run("larder update s t 1 \(flags)")
    return String(try shell.documents()[0].dropFirst(#"{"id":1,"#.count).dropLast())
  }

  @Test(arguments: [
    (#""a":1,"b":2"#, #"--set 'a="x=y"'"#, #""a":"x=y","b":2"#),
    (#""a":1"#, #"--set 'b=[1, {"c": null}]'"#, #""a":1,"b":[1,{"c":null}]"#),
    (#""a":1"#, "--set a=null", #""a":null"#),
    (#""a":null"#, "--set a.b.c=1", #""a":{"b":{"c":1}}"#),
    ("", "--set '`a.b=c`=1'", #""a.b=c":1"#),
    (#""a":1,"b":{"c":1,"d":2}"#, "--unset a --unset b.c --unset x.y", #""b":{"d":2}"#),
    (#""a":1,"b":2,"a":3"#, "--unset a", #""b":2"#),
    (
      #""a":1,"b":null"#, "--increment a=-3 --increment b=2 --increment c.d=1",
      #""a":-2,"b":2,"c":{"d":1}"#
    ),
    (#""a":0.1"#, "--increment a=0.2", #""a":0.3"#),
    (#""a":5"#, "--set a=1 --increment a=1", #""a":2"#),
    (#""a":5"#, "--increment a=1 --set a=1", #""a":1"#),
  ])
  func changesApplyInTheOrderGiven(before: String, flags: String, after: String) throws {
    #expect(try members(before, after: flags) == after)
  }

  /// The examples in appendix A of RFC 7386, each as the member `v`, since a document is an object with an id.
  @Test(
    arguments: [
      (#"{"a":"b"}"#, #"{"a":"c"}"#, #"{"a":"c"}"#),
      (#"{"a":"b"}"#, #"{"b":"c"}"#, #"{"a":"b","b":"c"}"#), (#"{"a":"b"}"#, #"{"a":null}"#, "{}"),
      (#"{"a":"b","b":"c"}"#, #"{"a":null}"#, #"{"b":"c"}"#),
      (#"{"a":["b"]}"#, #"{"a":"c"}"#, #"{"a":"c"}"#),
      (#"{"a":"c"}"#, #"{"a":["b"]}"#, #"{"a":["b"]}"#),
      (#"{"a":{"b":"c"}}"#, #"{"a":{"b":"d","c":null}}"#, #"{"a":{"b":"d"}}"#),
      (#"{"a":[{"b":"c"}]}"#, #"{"a":[1]}"#, #"{"a":[1]}"#),
      (#"["a","b"]"#, #"["c","d"]"#, #"["c","d"]"#), (#"{"a":"b"}"#, #"["c"]"#, #"["c"]"#),
      (#"{"a":"foo"}"#, "null", nil), (#"{"a":"foo"}"#, #""bar""#, #""bar""#),
      (#"{"e":null}"#, #"{"a":1}"#, #"{"e":null,"a":1}"#),
      ("[1,2]", #"{"a":"b","c":null}"#, #"{"a":"b"}"#),
      ("{}", #"{"a":{"bb":{"ccc":null}}}"#, #"{"a":{"bb":{}}}"#),
    ] as [(String, String, String?)])
  func aPatchMergesAsItsStandardSays(original: String, patch: String, result: String?) throws {
    let patched = try members(#""v":\#(original)"#, after: #"--patch '{"v": \#(patch)}'"#)
    #expect(patched == result.map { #""v":\#($0)"# } ?? "")
  }

  @Test(arguments: ["--set n=2", "--increment n=1", #"--patch '{"n":2}'"#])
  func whatIsNotNamedKeepsItsSpelling(flags: String) throws {
    let rest = #""big":18446744073709551615,"\u0061":1.50e0,"s":"caf\u00e9\/""#
    #expect(try members(#""n":1,\#(rest)"#, after: flags) == #""n":2,\#(rest)"#)
  }

  @Test(arguments: [
    ("--increment n=2", "9007199254740995"), ("--set n=9223372036854775807", "9223372036854775807"),
    (#"--patch '{"n":-9223372036854775807}'"#, "-9223372036854775807"),
    ("--increment n=9223372036854775807", "9232379236109516800"),
  ])
  func numbersOf64BitsKeepTheirDigits(flags: String, number: String) throws {
    #expect(try members(#""n":9007199254740993"#, after: flags) == #""n":\#(number)"#)
  }

  @Test func anIncrementOfAPathThroughAnArrayShowsWhatItFound() throws {
    let shell = try Shell()
    try shell.load(#"[{"id":1,"lines":[{"n":1},{"n":2}]}]"#)
    try shell.refuse("larder update s t 1 --increment lines.n=1", saying: "is [1,2], which is not")
  }

  @Test func itSaysHowManyDocumentsChanged() throws {
    let shell = try store()
    let result = try shell.run("larder update s t --where 'n < 9' --set n=2")
    #expect(result.errors == "Changed 1 document in t; 1 more matched and needed no change.\n")
    #expect(result.output.isEmpty)
    #expect(
      try shell.run("larder update s t 1 2 1 --increment n=1").errors
        == "Changed 2 documents in t.\n")
    #expect(try shell.run("larder query s t --where 'n = 3' --count").lines == ["2"])
  }

  @Test func aDryRunPrintsTheDocumentsAndChangesNothing() throws {
    let shell = try store()
    let result = try shell.run("larder update s t 2 --set n=7 --dry-run")
    #expect(result.lines == [#"{"id":2,"email":"b@x","n":7}"#])
    #expect(result.errors == "Would change 1 document in t.\n")
    #expect(try shell.documents() == Self.documents)
  }

  @Test(
    arguments: [
      ("1 2 3 --increment n=1", #""n" of t 3 is "three", which is not a number"#),
      ("1 --increment n=1e40000", "an exponent is out of range"),
      ("1 --set n=-1e-40000 --increment n=1", "an exponent is out of range"),
      ("1 2 --set n.x=1", "is inside something that is not an object"),
      ("1 9 --set n=0", "no document with the id 9"),
      ("1 --set id=9", "cannot change or remove the id"),
      ("1 --unset id", "cannot change or remove the id"),
      (#"1 --patch '{"id":null}'"#, "cannot change or remove the id"),
      ("--where 'emial != 1' --set n=0", #"did you mean "email"?"#),
      (#"2 --set 'email="a@x"'"#, #""a@x""#), (#"1 2 --set 'email="new@x"'"#, #""new@x""#),
      (#"2 --set 'email="a@x"'"#, "larder index s t email --drop"),
      ("1 2 --set boss=9", "larder link s t boss --drop"),
    ], ["", "--dry-run"])
  func aRefusalSaysWhyAndChangesNothing(refusal: (words: String, phrase: String), flag: String)
    throws
  {
    let shell = try store()
    try shell.run("larder index s t email --unique; larder link s t boss t")
    let result = try shell.refuse(
      "larder update s t \(refusal.words) \(flag)", saying: refusal.phrase, "Nothing was changed.")
    #expect(result.output.isEmpty)
    #expect(try shell.documents() == Self.documents)
  }

  @Test(arguments: [
    ("--set n=1", "either ids or --where"),
    ("1 --where 'n = 1' --set n=1", "either ids or --where"),
    ("1", "give --set"), ("1 --set n", "takes a field, = and a JSON value"),
    ("1 --set email=ann", "a string takes double quotes"),
    ("1 --set 'n=1 2'", "is not a JSON value"),
    (#"1 --increment 'n="1"'"#, "is not a number"), ("1 --patch '[1]'", "is not a JSON object"),
    ("1 --unset a,b", "takes one field"), ("1 --set 'boss->n=1'", "cannot follow the link"),
  ])
  func wrongUsageHasStatusTwo(words: String, phrase: String) throws {
    try Shell().refuse("larder update s t \(words)", status: 2, saying: phrase)
  }

  @Test func uniquenessIsJudgedOnceAllHaveChanged() throws {
    let shell = try store()
    try shell.run("larder index s t n --unique; larder update s t 1 2 --increment n=1")
    #expect(try shell.run("larder query s t --where 'n in [2, 3]' --count").lines == ["2"])
  }

  @Test func onlyChangedDocumentsReachTheChangeLog() throws {
    let shell = try store()
    try shell.run("larder changes s --enable; larder update s t 1 2 --set n=2")
    #expect(try shell.run("larder changes s --since 0").lines.count == 1)
  }

  @Test(arguments: [
    ("--set shelf=1", #""shelf" is a new field in t."#),
    (#"--patch '{"n":5,"emial":1}'"#, #""emial" is a new field in t; did you mean "email"?"#),
    ("--set n=5 --unset emial", #"t had no field "emial" to remove; did you mean "email"?"#),
    (#"--patch '{"n":5,"shelf":null}'"#, #"t had no field "shelf" to remove."#),
  ])
  func aFieldThatNoDocumentHadIsNotedAfterTheResult(flags: String, note: String) throws {
    #expect(
      try store().run("larder update s t 1 \(flags)").errors
        == "Changed 1 document in t.\nNote: \(note)\n")
  }

  @Test func aNewFieldAndAComparisonWithAnotherTypeGetWarnings() throws {
    let shell = try store()
    #expect(
      try shell.run("larder update s t 1 --set emial=1").errors.contains(#"did you mean "email"?"#))
    #expect(
      try shell.run("larder update s t --where 'email = 1' --set n=0").errors.contains(
        "has strings"))
  }
}
