import TestSupport
import Testing

/// Real questions, answered by `larder` and by `sqlite3` from the same rows.
@Suite(.enabled(if: SampleData.isPresent && Shell.has("sqlite3") && Shell.has("jq")))
struct ChinookTests {
  private static let links: [String] = [
    "Album ArtistId Artist", "Track AlbumId Album", "Track GenreId Genre",
    "Track MediaTypeId MediaType", "Employee ReportsTo Employee", "Customer SupportRepId Employee",
    "Invoice CustomerId Customer", "InvoiceLine InvoiceId Invoice", "InvoiceLine TrackId Track",
    "PlaylistTrack PlaylistId Playlist", "PlaylistTrack TrackId Track",
  ]

  /// `ids COLLECTION EXPR [FIELD]` gives a JSON array for the next query, which is how the tool joins.
  private static let join: String = #"""
    ids() { larder query s "$1" --where "$2" | jq -sc "map(.${3:-$1Id})"; }

    """#

  /// A collection, the flags of its query, and the SQL that follows `FROM collection`.
  private static let questions: [(String, String, String)] = [
    (
      "Track",
      #"--where "AlbumId in $(ids Album "ArtistId in $(ids Artist 'Name = "Led Zeppelin"')")""#,
      "JOIN Album USING (AlbumId) JOIN Artist USING (ArtistId) WHERE Artist.Name = 'Led Zeppelin' ORDER BY TrackId"
    ),
    (
      "Invoice", "--where 'CustomerId = 5' --sort InvoiceDate:desc",
      "WHERE CustomerId = 5 ORDER BY InvoiceDate DESC"
    ),
    (
      "Track",
      #"--where "GenreId in $(ids Genre 'Name = "Rock"')" --sort Milliseconds:desc --limit 10"#,
      "JOIN Genre USING (GenreId) WHERE Genre.Name = 'Rock' ORDER BY Milliseconds DESC LIMIT 10"
    ),
    (
      "Employee", "--where 'ReportsTo = 2' --sort LastName", "WHERE ReportsTo = 2 ORDER BY LastName"
    ),
    ("Employee", "--where 'ReportsTo = null'", "WHERE ReportsTo IS NULL"),
    (
      "Customer",
      #"--where 'Country in ["Brazil", "Canada"] and not SupportRepId = 3' --sort Country:desc,City"#,
      "WHERE Country IN ('Brazil', 'Canada') AND SupportRepId != 3 ORDER BY Country DESC, City, CustomerId"
    ),
    (
      "Invoice",
      #"--where 'InvoiceDate >= "2023" and InvoiceDate < "2024" and Total > 10.5' --sort Total"#,
      "WHERE InvoiceDate >= '2023' AND InvoiceDate < '2024' AND Total > 10.5 ORDER BY Total, InvoiceId"
    ),
    (
      "Artist", #"--where 'Name starts with "The "' --sort Name"#,
      "WHERE Name GLOB 'The *' ORDER BY Name"
    ),
    (
      "Track", #"--where 'Composer contains "Jagger" or Composer contains "Clapton"'"#,
      "WHERE instr(Composer, 'Jagger') OR instr(Composer, 'Clapton') ORDER BY TrackId"
    ),
    (
      "Track", #"--where "TrackId in $(ids PlaylistTrack 'PlaylistId = 16' TrackId)" --sort Name"#,
      "JOIN PlaylistTrack USING (TrackId) WHERE PlaylistId = 16 ORDER BY Name"
    ),
    (
      "InvoiceLine",
      #"--where "InvoiceId in $(ids Invoice 'CustomerId = 26') and UnitPrice != 0.99""#,
      "JOIN Invoice USING (InvoiceId) WHERE CustomerId = 26 AND UnitPrice != 0.99 ORDER BY InvoiceLineId"
    ),
    (
      "Track", "--where '(MediaTypeId = 4 or GenreId = 24) and Bytes <= 4000000' --sort Bytes",
      "WHERE (MediaTypeId = 4 OR GenreId = 24) AND Bytes <= 4000000 ORDER BY Bytes, TrackId"
    ),
  ]

  private func makeBothDatabases() throws -> Shell {
    let shell = try Shell()
    try shell.run(
      #"""
      cp "$DATA/chinook.json" .
      larder load s chinook.json
      jq -r --arg q "'" 'to_entries[] | "CREATE TABLE \(.key) AS SELECT "
        + (.value[0] | keys | map("value ->> \($q + . + $q) AS \(.)") | join(", "))
        + " FROM json_each(CAST(readfile(\($q)chinook.json\($q)) AS TEXT), \($q)$.\(.key)\($q));"' \
        chinook.json | sqlite3 -bail db

      """# + Self.links.map { "larder link s \($0)\n" }.joined())
    return shell
  }

  private func sql(_ text: String, in shell: Shell) throws -> [String] {
    try shell.run("sqlite3 db \"\(text)\"").lines
  }

  @Test func aDozenQuestionsGetSQLitesAnswers() throws {
    let shell = try makeBothDatabases()
    for (collection, flags, rest) in Self.questions {
      let expected = try sql("SELECT \(collection)Id FROM \(collection) \(rest)", in: shell)
      let found = try shell.run(
        Self.join + "larder query s \(collection) \(flags) | jq .\(collection)Id")
      #expect(found.lines == expected && !expected.isEmpty, "\(flags)")
    }
  }

  @Test func deletingAnArtistIsDeniedOrCascadesAsDeclared() throws {
    let shell = try makeBothDatabases()
    let delete = #"larder delete s Artist --where 'Name = "Iron Maiden"'"#
    try shell.refuse(delete, saying: "Artist 90 cannot be deleted", "Nothing was deleted.")
    try shell.run(
      [0, 1, 10].map { "larder link s \(Self.links[$0]) --on-delete cascade\n" }.joined())
    try shell.refuse(delete, saying: #""TrackId" of InvoiceLine"#)
    #expect(try shell.run("larder query s Track --count").lines == ["3503"])
    try shell.run("larder link s \(Self.links[8]) --on-delete cascade; \(delete)")

    let others = "Album USING (AlbumId) WHERE ArtistId != 90"
    for (collection, rest) in [
      ("Album", "WHERE ArtistId != 90"), ("Track", "JOIN \(others)"),
      ("InvoiceLine", "JOIN Track USING (TrackId) JOIN \(others)"),
      ("PlaylistTrack", "JOIN Track USING (TrackId) JOIN \(others)"), ("Invoice", ""),
    ] {
      #expect(
        try shell.run("larder query s \(collection) --count").lines
          == sql("SELECT count(*) FROM \(collection) \(rest)", in: shell), "\(collection)")
    }
  }
}
