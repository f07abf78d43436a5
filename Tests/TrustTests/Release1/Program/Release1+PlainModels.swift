import Foundation
import Larder

// Models that are plain `Codable` types.
extension Release1 {
  /// A UUID id, and every kind of index.
  struct Novel: Model, Equatable {
    struct Publisher: Codable, Equatable { var city: String }

    var id: UUID
    var title: String
    var isbn: String?
    var year: Int
    var tags: [String]
    var publisher: Publisher

    static let schema: Schema<Novel> = [
      .index(\.title, "title"), .unique(\.isbn, "isbn"), .index(\.tags, "tags"),
      .index(\.publisher.city, "publisher.city"), .index((\.year, "year"), (\.title, "title")),
    ]
  }

  /// Longer than an index entry, so that the titles that start with it are cut to the same bytes.
  static let longTitle: String = String(repeating: "Long ", count: 100)

  static let novels: [Novel] = [
    Novel(
      id: uuid(1), title: "Lavinia", isbn: "0-15", year: 2008, tags: ["myth", "rome"],
      publisher: .init(city: "Orlando")),
    Novel(
      id: uuid(2), title: "Cafe\u{301} 日本", isbn: nil, year: -44, tags: [],
      publisher: .init(city: "Rome")),
    Novel(
      id: uuid(3), title: longTitle + "B", isbn: longTitle + "3", year: 1979, tags: ["myth"],
      publisher: .init(city: "Rome")),
    Novel(
      id: uuid(4), title: longTitle + "A", isbn: longTitle + "4", year: 1979, tags: ["sea", "sea"],
      publisher: .init(city: "Oslo")),
  ]

  static var novelsByYear: Query<Novel> { Novel.all.sorted(by: \.year).sorted(by: \.title) }

  /// Renamed, with one of its fields, by a migration.
  struct Customer: Model, Equatable {
    var id: Int
    var fullName: String
    var visits: Int
  }

  /// A string id in a field of another name. Its documents come from a seed.
  struct Country: Model, Equatable {
    var code: String
    var name: String
    var id: String { code }

    static let collection: String = "countries"
    static let schema: Schema<Country> = [.id("code")]
  }

  /// A plain class, with a nested id.
  final class Sensor: Model {
    struct Meta: Codable { var serial: Int }

    var meta: Meta
    var unit: String
    var id: Int { meta.serial }

    static let schema: Schema<Sensor> = [.id("meta.serial")]
  }

  /// A document that was exported from MongoDB.
  struct Post: Model, Equatable {
    struct ObjectID: Codable, Equatable {
      enum CodingKeys: String, CodingKey { case text = "$oid" }
      var text: String
    }

    enum CodingKeys: String, CodingKey {
      case objectID = "_id"
      case posted
    }

    var objectID: ObjectID
    var posted: Date
    var id: String { objectID.text }

    static let schema: Schema<Post> = [.id("_id"), .index(\.posted, "posted")]
  }

  /// An expiry that a schema declares.
  struct Coupon: Model, Equatable {
    var id: String
    var ends: Date

    static let schema: Schema<Coupon> = [.expiry(\.ends, "ends")]
  }

  static let coupons: [Coupon] = [Coupon(id: "007", ends: date(32_503_680_000))]
}
