import Foundation
import Larder

/// The same row under different schemas.
enum QueryRows {
  static let past: Date = Date(timeIntervalSince1970: 1_000_000_000)

  /// Its order is that of its cases, and not of the names that are stored.
  enum Level: String, Codable, Comparable, CaseIterable {
    case low, medium, high
    static func < (left: Level, right: Level) -> Bool {
      allCases.firstIndex(of: left)! < allCases.firstIndex(of: right)!
    }
  }

  struct Place: Codable, Equatable { var city: String }

  protocol Rules: SendableMetatype {
    static var schema: Schema<Plain<Self>> { get }
  }

  struct Plain<R: Rules>: QueryRow {
    static var collection: String { "rows" }
    static var expires: Bool { R.self == Expiring.self }
    static var schema: Schema<Plain> { R.schema }
    static var paths: QueryRowPaths<Plain> {
      QueryRowPaths(
        id: \.id, count: \.count, score: \.score, name: \.name, tags: \.tags, date: \.date,
        level: \.level, price: \.price, city: \.place.city, flag: \.flag, ends: \.ends)
    }

    var id: Int
    var count: Int = 7
    var score: Double? = 2.5
    var name: String = "ab"
    var tags: [String] = ["a", "b"]
    var date: Date
    var level: Level = .medium
    var price: Decimal = -4
    var place: Place
    var flag: Bool = true
    var ends: Date?

    init(id: Int) { (self.id, date, place) = (id, past, Place(city: "")) }
  }

  enum Unnamed: Rules { static let schema: Schema<Plain<Self>> = [] }

  enum Named: Rules {
    static let schema: Schema<Plain<Self>> = [
      .field(\.count, "count"), .field(\.score, "score"), .field(\.name, "name"),
      .field(\.tags, "tags"), .field(\.date, "date"),
      .field(\.level, "level"), .field(\.price, "price"), .field(\.place.city, "place.city"),
      .field(\.flag, "flag"),
    ]
  }

  enum Indexed: Rules {
    static let schema: Schema<Plain<Self>> = [
      .field(\.id, "id"), .index(\.count, "count"), .index(\.score, "score"),
      .index(\.name, "name"), .index(\.tags, "tags"),
      .index(\.date, "date"), .index(\.level, "level"), .index(\.price, "price"),
      .index(\.place.city, "place.city"), .index(\.flag, "flag"),
    ]
  }

  enum Compound: Rules {
    static let schema: Schema<Plain<Self>> = [
      .field(\.id, "id"), .index((\.flag, "flag"), (\.count, "count"), (\.score, "score")),
      .index((\.name, "name"), (\.date, "date")),
      .index((\.tags, "tags"), (\.count, "count")),
      .index((\.count, "count"), (\.level, "level"), (\.tags, "tags")),
    ]
  }

  enum Expiring: Rules {
    static let schema: Schema<Plain<Self>> = [
      .expiry(\.ends, "ends"), .field(\.name, "name"), .index(\.count, "count"),
      .index(\.tags, "tags"),
    ]
  }

  /// Literal defaults and an expiry, with no index but the expiry's.
  @Model struct Defaulted: QueryRow {
    static let collection: String = "rows"
    static let expires: Bool = true
    static var paths: QueryRowPaths<Defaulted> {
      QueryRowPaths(
        id: \.id, count: \.count, score: \.score, name: \.name, tags: \.tags, date: \.date,
        level: \.level, price: \.price, city: \.place.city, flag: \.flag, ends: \.ends)
    }

    var id: Int
    var count: Int = 7
    var score: Double? = 2.5
    var name: String = "ab"
    var tags: [String] = ["a", "b"]
    var date: Date
    var level: Level = .medium
    var price: Decimal = -4
    var place: Place
    var flag: Bool = true
    @Attribute(.expiry) var ends: Date?

    init(id: Int) { (self.id, date, place) = (id, past, Place(city: "")) }
  }

  /// Literal defaults and an expiry, with an index on each field and two on several.
  @Model struct IndexedDefaulted: QueryRow {
    static let collection: String = "rows"
    static let expires: Bool = true
    static var paths: QueryRowPaths<IndexedDefaulted> {
      QueryRowPaths(
        id: \.id, count: \.count, score: \.score, name: \.name, tags: \.tags, date: \.date,
        level: \.level, price: \.price, city: \.place.city, flag: \.flag, ends: \.ends)
    }
    static let schema: Schema<IndexedDefaulted> = [
      .index(\.count), .index(\.score), .index(\.name), .index(\.tags), .index(\.date),
      .index(\.level), .index(\.price), .index(\.flag), .index(\.flag, \.count, \.score),
      .index(\.tags, \.count),
    ]

    var id: Int
    var count: Int = 7
    var score: Double? = 2.5
    var name: String = "ab"
    var tags: [String] = ["a", "b"]
    var date: Date
    var level: Level = .medium
    var price: Decimal = -4
    var place: Place
    var flag: Bool = true
    @Attribute(.expiry) var ends: Date?

    init(id: Int) { (self.id, date, place) = (id, past, Place(city: "")) }
  }

  /// With no expiry, a count can come from an index alone.
  @Model struct LastingDefaulted: QueryRow {
    static let collection: String = "rows"
    static let expires: Bool = false
    static var paths: QueryRowPaths<LastingDefaulted> {
      QueryRowPaths(
        id: \.id, count: \.count, score: \.score, name: \.name, tags: \.tags, date: \.date,
        level: \.level, price: \.price, city: \.place.city, flag: \.flag, ends: \.ends)
    }
    static let schema: Schema<LastingDefaulted> = [
      .index(\.count), .index(\.score), .index(\.name), .index(\.tags), .index(\.date),
      .index(\.level), .index(\.price), .index(\.flag),
    ]

    var id: Int
    var count: Int = 7
    var score: Double? = 2.5
    var name: String = "ab"
    var tags: [String] = ["a", "b"]
    var date: Date
    var level: Level = .medium
    var price: Decimal = -4
    var place: Place
    var flag: Bool = true
    var ends: Date?

    init(id: Int) { (self.id, date, place) = (id, past, Place(city: "")) }
  }
}
