import Foundation
import Larder
import TestSupport

/// A model with the fields that the random queries ask about.
protocol QueryRow: Model, Equatable where ID == Int {
  static var paths: QueryRowPaths<Self> { get }
  /// Whether `ends` is an expiry.
  static var expires: Bool { get }

  var count: Int { get set }
  var score: Double? { get set }
  var name: String { get set }
  var tags: [String] { get set }
  var date: Date { get set }
  var level: QueryRows.Level { get set }
  var price: Decimal { get set }
  var place: QueryRows.Place { get set }
  var flag: Bool { get set }
  var ends: Date? { get set }

  /// A row whose fields have their defaults.
  init(id: Int)
}

/// A row type's own key paths. Those made through the protocol would not equal its schema's.
struct QueryRowPaths<Row> {
  let id: KeyPath<Row, Int>
  let count: KeyPath<Row, Int>
  let score: KeyPath<Row, Double?>
  let name: KeyPath<Row, String>
  let tags: KeyPath<Row, [String]>
  let date: KeyPath<Row, Date>
  let level: KeyPath<Row, QueryRows.Level>
  let price: KeyPath<Row, Decimal>
  let city: KeyPath<Row, String>
  let flag: KeyPath<Row, Bool>
  let ends: KeyPath<Row, Date?>
}

extension QueryRow {
  static var ids: ClosedRange<Int> { -20...60 }

  var isExpired: Bool { Self.expires && ends == QueryRows.past }

  static func random(id: Int, using random: inout SeededGenerator) -> Self {
    var row = Self(id: id)
    row.count = random.pick([-3, 0, 1, 2, 7, 10, .max, .max - 1, .min])
    row.score = random.pick([nil, -10, -0.5, -0.0, 0, 2, 2.5, 1e300, 0.1 + 0.2])
    row.name = text(&random)
    row.tags = random.array(0...3, text)
    row.date = Date(timeIntervalSinceReferenceDate: random.pick([-1e9, -0.25, 0, 0.5, 1, 7e8]))
    row.level = random.pick(QueryRows.Level.allCases)
    row.price = Decimal(
      string: random.pick(["0", "1.1", "1.10000000000000000001", "-4", "100000000000000000000.5"])
    )!
    row.place = QueryRows.Place(city: text(&random))
    row.flag = random.oneIn(2)
    row.ends = random.pick([nil, nil, .distantFuture, QueryRows.past])
    return row
  }

  /// Gives some fields their defaults, and returns a document that lacks them or has null for them.
  mutating func makeSparse(using random: inout SeededGenerator) throws -> JSONValue {
    var document = try JSONValue(encoding: self)
    func clear<Value>(_ path: WritableKeyPath<Self, Value>, _ key: String) {
      guard random.oneIn(2) else { return }
      self[keyPath: path] = Self(id: id)[keyPath: path]
      document[key] = random.oneIn(2) ? JSONValue?.none : JSONValue.null
    }
    clear(\.count, "count")
    clear(\.score, "score")
    clear(\.name, "name")
    clear(\.tags, "tags")
    clear(\.level, "level")
    clear(\.price, "price")
    clear(\.flag, "flag")
    // An optional takes its default only when the key is missing.
    if document["score"] == JSONValue.null { score = nil }
    return document
  }

  private static func text(_ random: inout SeededGenerator) -> String {
    let long = String(repeating: "x", count: 478)
    return random.pick([
      "", "a", "a\u{0}", "ab", "b", "B", "é", "e\u{301}", "e", "😀", long, long + "a",
      long + "abc", long + "abd",
    ])
  }
}
