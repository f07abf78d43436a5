import TestSupport
import Testing

/// `->` and `ignoring case` in the tool's language.
@Suite struct LinkedQueryTests {
  private static let music: String = """
    {"artist":[{"id":1,"name":"Straße"},{"id":2,"name":"Éire"},{"id":3,"name":"Idle"}],
    "album":[{"id":1,"by":1,"title":"Red","year":1990},{"id":2,"by":1,"title":"Blue","year":2010},
      {"id":3,"by":2,"title":"Red","year":2010},{"id":4,"by":null,"title":"Lost","year":1970}],
    "track":[{"id":1,"on":1,"secs":100},{"id":2,"on":1,"secs":50},{"id":3,"on":3,"secs":30},
      {"id":4,"on":4,"secs":1},{"id":5,"secs":2}],
    "list":[{"id":1,"tracks":[3,1]},{"id":2,"tracks":[4]},{"id":3,"tracks":[]}]}
    """

  private func store() throws -> Shell {
    let shell = try Shell()
    try shell.load(Self.music, as: "music", "--shape collections")
    try shell.run(
      "larder link s album by artist; larder link s track on album; larder link s list tracks track"
    )
    return shell
  }

  private func ids(of collection: String, where filter: String, in shell: Shell) throws -> [Int] {
    try shell.run("larder query s \(collection) --select id --where '\(filter)'").lines
      .compactMap { Int($0.filter(\.isNumber)) }
  }

  @Test(arguments: [[], ["album year", "album title", "artist name", "artist name --ignore-case"]])
  func filtersFollowLinksBothWaysWithOrWithoutIndexes(indexes: [String]) throws {
    let cases: [(collection: String, filter: String, ids: [Int])] = [
      ("track", "on->year = 1990", [1, 2]), ("track", #"on->by->name = "Éire""#, [3]),
      ("track", "on->by->name = null", [4, 5]), ("track", "on->year != 1990", [3, 4, 5]),
      ("list", "tracks->secs > 50", [1]), ("list", "not tracks->secs > 50", [2, 3]),
      ("artist", #"album(by)->title = "Blue""#, [1]),
      ("artist", "album(by)->track(on)->secs < 40", [2]),
      ("artist", "album(by)->id = null", [3]), ("track", "list(tracks)->id = 1", [1, 3]),
      ("album", #"by->album(by)->title = "Blue""#, [1, 2]),
      ("artist", #"album(by)->title = "Red" and album(by)->year = 2010"#, [1, 2]),
      ("artist", #"album(by)->(title = "Red" and year = 2010)"#, [2]),
      ("artist", "not album(by)->(year < 2000)", [2, 3]),
      ("track", #"on->by->(id = 2 or name starts with "S") and secs < 60"#, [2, 3]),
      ("artist", #"name = "STRASSE" ignoring case"#, [1]), ("artist", #"name = "STRASSE""#, []),
      ("artist", #"name != "éire" ignoring case"#, [1, 3]),
      ("artist", #"name = "eire" ignoring case"#, []),
      ("artist", #"name in ["idle", "e\u0301IRE"] ignoring case"#, [2, 3]),
      ("artist", #"name starts with "sTR" ignoring case"#, [1]),
      ("artist", #"name contains "SS" ignoring case"#, [1]),
      ("artist", #"name < "j" ignoring case"#, [3]),
      ("album", #"by->name = "strasse" IGNORING CASE and year > 2000"#, [2]),
    ]
    let shell = try store()
    for index in indexes { try shell.run("larder index s \(index)") }
    for (collection, filter, expected) in cases {
      #expect(try ids(of: collection, where: filter, in: shell) == expected, "\(filter)")
    }
  }

  @Test func selectionsSortsAndGroupsFollowLinks() throws {
    let cases: [(words: String, lines: [String])] = [
      (
        "track --select 'on->by->name' --where 'id in [1, 5]'",
        [#"{"on->by->name":"Straße"}"#, #"{"on->by->name":null}"#]
      ),
      (
        "list --select 'tracks->secs' --where 'id != 2'",
        [#"{"tracks->secs":[30,100]}"#, #"{"tracks->secs":[]}"#]
      ),
      ("artist --select 'album(by)->title' --limit 1", [#"{"album(by)->title":["Red","Blue"]}"#]),
      ("track --select id --sort 'on->year:desc,secs' --limit 2", [#"{"id":3}"#, #"{"id":2}"#]),
      (
        "artist --select 'id,count(album(by)->id)' --sort 'count(album(by)->id)' --limit 2",
        [#"{"id":3,"count(album(by)->id)":0}"#, #"{"id":2,"count(album(by)->id)":1}"#]
      ),
      (
        "track --group-by 'on->title' --sum secs --sort 'sum(secs):desc' --limit 2",
        [
          #"{"on->title":"Red","count":3,"sum(secs)":180}"#,
          #"{"on->title":null,"count":1,"sum(secs)":2}"#,
        ]
      ),
      ("list --sum 'tracks->secs'", [#"{"count":3,"sum(tracks->secs)":131}"#]),
    ]
    let shell = try store()
    for (words, lines) in cases {
      #expect(try shell.run("larder query s \(words)").lines == lines, "\(words)")
    }
  }

  @Test func updateAndDeleteFollowLinks() throws {
    let shell = try store()
    try shell.run(
      """
      larder update s track --where 'on->by->id = 2' --increment secs=1
      larder delete s artist --where 'not album(by)->(year > 0)'
      """)
    #expect(try ids(of: "track", where: "secs = 31", in: shell) == [3])
    #expect(try ids(of: "artist", where: "id > 0", in: shell) == [1, 2])
  }

  @Test(arguments: [
    ("a->5", [2]), ("a->=5", [1, 2]), ("a->-1", [1, 2]), (#"a->"x""#, [3]), ("a-> 5", [2]),
    ("a->false", [4]),
  ])
  func anArrowBeforeAValueComparesAFieldThatEndsInAHyphen(filter: String, expected: [Int]) throws {
    let shell = try Shell()
    try shell.load(#"[{"id":1,"a-":5},{"id":2,"a-":6},{"id":3,"a-":"y"},{"id":4,"a-":true}]"#)
    #expect(try ids(of: "t", where: filter, in: shell) == expected)
  }

  @Test func mistakesInAPathAreNamed() throws {
    let shell = try store()
    try shell.refuse(
      "larder query s list --where 'track->secs = 1'", saying: "is not a link",
      #"did you mean "tracks"?"#)
    try shell.refuse(
      "larder query s artist --select 'track(on)->secs'", saying: "is not a link to artist")
    try shell.refuse("larder query s track --where 'on->(year = 1'", status: 2, saying: "`)`")
    try shell.refuse(
      #"larder query s artist --where 'name = "a" ignoring'"#, status: 2, saying: "expected `case`")
    #expect(
      try shell.run("larder query s track --where 'on->yeer = 1'").errors.contains(
        #"no document in album has a field "yeer""#))
    #expect(
      try shell.run(#"larder query s track --where 'on->year = "1990"'"#).errors.contains(
        #""year" of album has numbers"#))
  }
}
