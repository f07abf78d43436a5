import Foundation
import Larder

/// The music shop in the sample data: its recordings as classes, and its sales as structs with links.
enum ChinookShop {
  @Model final class Genre {
    @Attribute(.key("GenreId")) let id: Int
    @Attribute(.key("Name")) var name: String
  }

  @Model final class Artist {
    @Attribute(.key("ArtistId")) let id: Int
    @Attribute(.key("Name"), .unique) var name: String
    @Relationship(inverse: \Album.artist) var albums: [Album]
  }

  @Model final class Album {
    @Attribute(.key("AlbumId")) let id: Int
    @Attribute(.key("Title")) var title: String
    @Attribute(.key("ArtistId")) var artist: Artist?
    @Relationship(inverse: \Track.album) var tracks: [Track]
  }

  @Model final class Track {
    @Attribute(.key("TrackId")) let id: Int
    @Attribute(.key("Name")) var name: String
    @Attribute(.key("AlbumId")) var album: Album?
    @Attribute(.key("GenreId")) var genre: Genre?
    @Attribute(.key("Milliseconds"), .indexed) var length: Int
    @Attribute(.key("Bytes")) var size: Int
  }

  @Model struct Employee {
    @Attribute(.key("EmployeeId")) let id: Int
    @Attribute(.key("LastName")) var name: String
    @Attribute(.key("ReportsTo"), .link(to: Employee.self)) var manager: Int?
  }

  @Model struct Customer {
    @Attribute(.key("CustomerId")) let id: Int
    @Attribute(.key("LastName")) var name: String
    @Attribute(.key("Country")) var country: String
    @Attribute(.key("SupportRepId"), .link(to: Employee.self)) var agent: Int
  }

  @Model struct Invoice {
    static let schema: Schema<Invoice> = [.index(\.country, \.total)]
    @Attribute(.key("InvoiceId")) let id: Int
    @Attribute(.key("CustomerId"), .link(to: Customer.self)) var customer: Int
    @Attribute(.key("BillingCountry")) var country: String
    @Attribute(.key("BillingCity")) var city: String
    @Attribute(.key("Total")) var total: Decimal
  }

  @Model struct InvoiceLine {
    @Attribute(.key("InvoiceLineId")) let id: Int
    @Attribute(.key("InvoiceId"), .link(to: Invoice.self)) var invoice: Int
    @Attribute(.key("TrackId"), .link(to: Track.self)) var track: Int
    @Attribute(.key("UnitPrice")) var price: Decimal
  }

  /// The columns that SQLite needs of each table.
  static let tables: [String: String] = [
    "Genre": "GenreId Name", "Artist": "ArtistId Name", "Album": "AlbumId Title ArtistId",
    "Track": "TrackId Name AlbumId GenreId Milliseconds Bytes",
    "Employee": "EmployeeId LastName ReportsTo",
    "Customer": "CustomerId LastName Country SupportRepId",
    "Invoice": "InvoiceId CustomerId BillingCountry BillingCity Total",
    "InvoiceLine": "InvoiceLineId InvoiceId TrackId UnitPrice",
  ]
}

/// One question, as SQLite, the tool and Swift are each asked it.
struct ChinookQuestion {
  let sql: String
  let arguments: [String]
  let ask: (DocumentStore) throws -> [[AnswerCell]]

  init<M, Row>(
    select columns: String, from rest: String, tool collection: String,
    _ options: KeyValuePairs<String, String>,
    swift selection: QuerySelection<M, Row>
  ) {
    sql = "SELECT json_array(\(columns)) FROM \(rest)"
    arguments = [collection] + options.flatMap { ["--" + $0.key, $0.value] }
    ask = { store in try store.read { try $0.fetch(selection) }.map(AnswerCell.row) }
  }

  /// The names of the members that the tool prints, in the order of the other two's columns.
  var members: [String] {
    zip(arguments, arguments.dropFirst()).flatMap { option, value -> [String] in
      let fields = value.split(separator: ",").map(String.init)
      return switch option {
      case "--select": fields
      case "--group-by": fields + ["count"]
      case "--sum", "--average", "--min", "--max": ["\(option.dropFirst(2))(\(value))"]
      default: []
      }
    }
  }
}
