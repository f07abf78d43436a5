import Foundation
import Larder
import TestSupport
import Testing

/// Real questions about a music shop, each against SQLite's answer from the same file.
@Suite(
  .enabled(if: SampleData.isPresent, "needs the sample data"),
  .enabled(if: Subprocess.isInstalled("sqlite3"), "needs sqlite3"))
struct ChinookTests {
  @Model final class Artist {
    @Attribute(.key("ArtistId")) let id: Int
    @Attribute(.key("Name"), .unique) var name: String
    @Relationship(deleteRule: .cascade, inverse: \Album.artist) var albums: [Album]
  }

  @Model final class Album {
    @Attribute(.key("AlbumId")) let id: Int
    @Attribute(.key("ArtistId")) var artist: Artist?
  }

  @Model struct Track {
    static let schema: Schema<Track> = [.index(\.genre, \.length)]
    @Attribute(.key("TrackId")) let id: Int
    @Attribute(.key("Name"), .indexed) var name: String
    @Attribute(.key("AlbumId"), .link(to: Album.self, onDelete: .cascade)) var album: Int
    @Attribute(.key("GenreId")) var genre: Int
    @Attribute(.key("Composer")) var composer: String?
    @Attribute(.key("Milliseconds")) var length: Int
  }

  @Model struct Invoice {
    @Attribute(.key("InvoiceId")) let id: Int
    @Attribute(.key("CustomerId"), .indexed) var customer: Int
    @Attribute(.key("InvoiceDate"), .indexed) var date: Date
    @Attribute(.key("BillingCountry")) var country: String
    @Attribute(.key("Total")) var total: Decimal
  }

  @Model struct InvoiceLine {
    @Attribute(.key("InvoiceLineId")) let id: Int
    @Attribute(.key("InvoiceId"), .link(to: Invoice.self, onDelete: .cascade)) var invoice: Int
    @Attribute(.key("TrackId"), .link(to: Track.self)) var track: Int
  }

  @Model struct Employee {
    @Attribute(.key("EmployeeId")) let id: Int
    @Attribute(.key("ReportsTo"), .link(to: Employee.self, onDelete: .nullify)) var manager: Int?
  }

  @Test func swiftAnswersAsSQLiteDoes() throws {
    try TestStore.with { empty, test in
      try empty.load(from: URL(filePath: SampleData.path("chinook.json")))
      let store = try test.open(Artist.self, InvoiceLine.self, Employee.self)
      let tables = [
        "Artist": "ArtistId Name", "Album": "AlbumId ArtistId",
        "Track": "TrackId Name AlbumId GenreId Composer Milliseconds",
        "Invoice": "InvoiceId CustomerId InvoiceDate BillingCountry Total",
        "InvoiceLine": "InvoiceId TrackId", "Employee": "EmployeeId ReportsTo",
      ]
      func sql(_ query: String) throws -> [Int] {
        let result = try Subprocess(["sqlite3", "chinook.db", query], in: test.directory)
        try #require(result.status == 0, "\(result.errors)")
        return result.lines.compactMap { Int($0) }
      }
      for (table, columns) in tables {
        let list = columns.split(separator: " ").map { "value->>'\($0)' AS \($0)" }.joined(
          separator: ",")
        _ = try sql(
          "CREATE TABLE \(table) AS SELECT \(list) FROM json_each(readfile('\(SampleData.path("chinook.json"))'), '$.\(table)')"
        )
      }

      let maiden = try #require(try store.fetch(Artist.where(\.name == "Iron Maiden")).first)
      let year =
        Date(timeIntervalSince1970: 1_672_531_200)..<Date(timeIntervalSince1970: 1_704_067_200)
      let answers: [(String, [Int])] = try store.read { tx in
        let byCountry = try tx.count(Invoice.all, groupedBy: \.country)
        return try [
          (
            "AlbumId FROM Album JOIN Artist USING (ArtistId) WHERE Name = 'Iron Maiden' ORDER BY 1",
            maiden.albums.map(\.id)
          ),
          (
            "TrackId FROM Track JOIN Album USING (AlbumId) WHERE ArtistId = \(maiden.id) ORDER BY 1",
            store.ids(Track.where(.in(\.album, maiden.albums.map(\.id))))
          ),
          (
            "InvoiceId FROM Invoice WHERE CustomerId = 5 ORDER BY InvoiceDate DESC",
            store.ids(Invoice.where(\.customer == 5).sorted(by: \.date, .descending))
          ),
          (
            "TrackId FROM Track WHERE GenreId = 1 ORDER BY Milliseconds DESC, 1 LIMIT 10",
            store.ids(Track.where(\.genre == 1).sorted(by: \.length, .descending).limit(10))
          ),
          (
            "EmployeeId FROM Employee WHERE ReportsTo = 2",
            store.ids(Employee.where(\.manager == 2))
          ),
          (
            "EmployeeId FROM Employee WHERE ReportsTo IS NULL",
            store.ids(Employee.where(\.manager == nil))
          ),
          (
            "TrackId FROM Track WHERE Name GLOB 'Love*' ORDER BY Name, 1",
            store.ids(Track.where(.hasPrefix(\.name, "Love")).sorted(by: \.name))
          ),
          (
            "count(*) FROM Track WHERE instr(Composer, 'Jagger')",
            [tx.count(Track.where(.contains(\.composer, "Jagger")))]
          ),
          (
            "count(*) FROM Invoice WHERE InvoiceDate LIKE '2023%'",
            [tx.count(Invoice.where(.in(\.date, range: year)))]
          ),
          (
            "InvoiceId FROM Invoice WHERE Total > 15 ORDER BY Total DESC, 1",
            store.ids(Invoice.where(\.total > 15).sorted(by: \.total, .descending))
          ),
          (
            "sum(Milliseconds) FROM Track WHERE AlbumId = 1 OR GenreId = 5",
            [tx.sum(\.length, of: Track.where(\.album == 1 || \.genre == 5))]
          ),
          (
            "count(*) FROM Invoice GROUP BY BillingCountry ORDER BY BillingCountry",
            byCountry.sorted { $0.key < $1.key }.map(\.value)
          ),
        ]
      }
      for (query, answer) in answers {
        #expect(try sql("SELECT " + query) == answer && answer != [] && answer != [0], "\(query)")
      }

      expectError(.deleteDenied, mentioning: "InvoiceLine") {
        try store.write { try $0.delete(maiden) }
      }
      let sold =
        "SELECT ArtistId FROM InvoiceLine JOIN Track USING (TrackId) JOIN Album USING (AlbumId)"
      let unsold = try #require(
        try sql("SELECT ArtistId FROM Album WHERE ArtistId NOT IN (\(sold)) LIMIT 1").first)
      try store.write { try $0.delete(Artist.self, id: unsold) }
      #expect(
        try store.ids(Track.all)
          == sql(
            "SELECT TrackId FROM Track JOIN Album USING (AlbumId) WHERE ArtistId != \(unsold) ORDER BY 1"
          ))
      #expect(try store.ids(Track.all).count < 3503)
    }
  }
}
