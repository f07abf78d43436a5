import TestSupport
import Testing

/// `index`, `link` and `drop`, and how `load` and `delete` keep their rules.
@Suite struct RuleTests {
  private static let library: String = """
    {"authors": [{"id":1,"mail":"a"}, {"id":2,"mail":"b"}, {"id":3,"mail":null}, {"id":4}],
     "books": [{"id":1,"by":1,"also":[1,2]}, {"id":2,"by":2,"also":[]}, {"id":3,"by":null}]}
    """

  @Test func aUniqueIndexOverAClashNamesBothDocumentsAndIsNotMade() throws {
    let shell = try Shell()
    try shell.load(#"[{"id":1,"a":1,"b":1},{"id":2,"a":1.0,"b":2}]"#)
    let before = try shell.run("larder dump s").output
    try shell.refuse("larder index s t a --unique", saying: "of t 2 is already used by t 1")
    try shell.refuse("larder index s t a --drop", saying: "there is no index")
    #expect(try shell.run("larder dump s").output == before)
    try shell.run("larder index s t a,b --unique")
    try shell.write(#"{"id":3,"a":1,"b":2}"#, to: "t.json")
    try shell.refuse("larder load s t.json", saying: "of t 3 is already used by t 2")
  }

  @Test func loadKeepsAUniqueIndexAndNamesTheCommandThatDropsIt() throws {
    let shell = try Shell()
    try shell.load(Self.library)
    try shell.run(
      "larder index s authors mail --unique; larder index s authors mail; larder load s t.json")
    try shell.write("{\"id\":5,\"mail\":\"c\"}\n{\"id\":6,\"mail\":\"c\"}", to: "authors.json")
    let drop = "larder index s authors mail --drop"
    for policy in ["fail", "skip", "replace"] {
      try shell.refuse(
        "larder load s authors.json --on-conflict \(policy)",
        saying: #"authors.json:2:1: "mail" of authors 6 is already used by authors 5"#, drop)
    }
    try shell.run("\(drop); larder load s authors.json")
    #expect(try shell.documents("authors").count == 6)
  }

  @Test func aReplacedDocumentMovesInItsIndexes() throws {
    let shell = try Shell()
    try shell.load(Self.library)
    try shell.run("larder index s authors mail --unique")
    try shell.load(
      #"[{"id":1,"mail":"z"},{"id":2,"mail":"a"}]"#, as: "authors", "--on-conflict replace")
    let found = try shell.run(#"larder query s authors --where 'mail in ["a", "b"]'"#)
    #expect(found.lines == [#"{"id":2,"mail":"a"}"#])
  }

  @Test func loadKeepsALinkInWhateverOrderItsFilesCome() throws {
    let shell = try Shell()
    try shell.load(Self.library)
    try shell.run("larder link s books by authors")
    try shell.write(#"{"id":4,"by":9}"#, to: "books.json")
    try shell.write(#"{"id":9}"#, to: "authors.json")
    try shell.refuse(
      "larder load s books.json", saying: #""by" of books 4 refers to authors 9"#,
      "larder link s books by --drop")
    try shell.run("larder load s books.json authors.json")
    #expect(try shell.run("larder query s books --where 'by = 9'").lines == [#"{"id":4,"by":9}"#])
  }

  @Test func aLinkThatTheDataBreaksIsNotMade() throws {
    let shell = try Shell()
    try shell.load(Self.library)
    try shell.refuse("larder link s authors mail books", saying: "which does not exist")
    try shell.refuse("larder link s books by autors", saying: #"did you mean "authors"?"#)
    try shell.refuse("larder link s authors mail --drop", saying: "is not a link")
  }

  @Test func aDeleteIsDeniedNullifiesOrCascades() throws {
    let shell = try Shell()
    try shell.load(Self.library)
    try shell.run(
      "larder link s books by authors; larder link s books also authors --on-delete nullify")
    try shell.refuse("larder delete s authors 2", saying: #"while "by" of books 2 refers to it"#)
    try shell.run("larder link s books by authors --on-delete cascade")
    #expect(
      try shell.run("larder delete s authors 2").errors
        == "Deleted 1 document from authors, 1 document from books.\n")
    #expect(
      try shell.documents("books") == [#"{"id":1,"by":1,"also":[1]}"#, #"{"id":3,"by":null}"#])
    try shell.run("larder link s books by authors --on-delete nullify; larder delete s authors 1")
    #expect(try shell.documents("books").first == #"{"id":1,"by":null,"also":[]}"#)
  }

  @Test func aLinkIsNotChangedByWhatACommandDoesNotSay() throws {
    let shell = try Shell()
    try shell.load(Self.library)
    try shell.run("larder link s books by authors --on-delete cascade")
    #expect(try shell.run("larder link s books by authors").errors.contains("on delete cascade"))
    try shell.refuse("larder link s books by books --drop", saying: "links to authors")
  }

  @Test(arguments: ["fail", "replace"]) func anOldDumpAddsRulesAndChangesNone(policy: String) throws
  {
    let shell = try Shell()
    try shell.load(Self.library)
    let result = try shell.run(
      """
      larder link s books by authors --on-delete cascade; larder index s authors mail; larder index s books also
      larder dump s -o old.json
      larder link s books by authors --on-delete deny; larder index s authors mail --unique
      larder dump s -o new.json
      larder index s books also --drop
      larder load s old.json --on-conflict \(policy)
      larder dump s | cmp - new.json
      """)
    #expect(
      result.errors.contains(#"Kept the link on "by" of books"#)
        && result.errors.contains(#"Kept the index on "mail""#))
  }

  @Test func aCollectionIsDroppedOnceNothingLinksToIt() throws {
    let shell = try Shell()
    try shell.load(Self.library)
    try shell.run("larder link s books by authors; larder index s authors mail")
    try shell.refuse("larder index s books by --drop", saying: "larder link --drop")
    try shell.refuse(
      "larder drop s authors", saying: "of books links to it", "larder link s books by --drop")
    try shell.run("larder link s books by --drop; larder drop s authors")
    try shell.refuse("larder dump s authors", saying: "there is no collection")
    #expect(
      try shell.run("larder verify s").errors == "No problems in 3 documents and 0 index entries.\n"
    )
  }
}
