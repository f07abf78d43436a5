import Foundation
import Larder
import TestSupport
import Testing

/// Random writes and queries on plain arrays and on stores with no, some and all of their fields
/// known and indexed, which must all agree.
@Suite struct QueryModelTests {
  /// Its order is that of its cases, and not of the names that are stored.
  enum Level: String, Codable, Comparable, CaseIterable {
    case low, medium, high
    static func < (left: Level, right: Level) -> Bool {
      allCases.firstIndex(of: left)! < allCases.firstIndex(of: right)!
    }
  }

  struct Place: Codable, Equatable { var city: String }

  protocol Rules: SendableMetatype {
    static var schema: Schema<Row<Self>> { get }
  }

  struct Row<R: Rules>: Model, Equatable {
    static var collection: String { "rows" }
    static var schema: Schema<Row> { R.schema }
    var id: Int, count: Int, score: Double?, name: String, tags: [String], date: Date, level: Level,
      price: Decimal
    var place: Place, flag: Bool

    init(id: Int, using random: inout SeededGenerator) {
      self.id = id
      count = random.pick([-3, 0, 1, 2, 7, 10, .max, .max - 1, .min])
      score = random.pick([nil, -10, -0.5, -0.0, 0, 2, 2.5, 1e300, 0.1 + 0.2])
      name = Self.text(&random)
      tags = random.array(0...3, Self.text)
      date = Date(timeIntervalSinceReferenceDate: random.pick([-1e9, -0.25, 0, 0.5, 1, 7e8]))
      level = random.pick(Level.allCases)
      price = Decimal(
        string: random.pick(["0", "1.1", "1.10000000000000000001", "-4", "100000000000000000000.5"])
      )!
      place = Place(city: Self.text(&random))
      flag = random.oneIn(2)
    }

    static func text(_ random: inout SeededGenerator) -> String {
      let long = String(repeating: "x", count: 478)
      return random.pick([
        "", "a", "a\u{0}", "ab", "b", "B", "é", "e\u{301}", "e", "😀", long, long + "a",
        long + "abc", long + "abd",
      ])
    }
  }

  enum Unnamed: Rules { static let schema: Schema<Row<Self>> = [] }

  enum Named: Rules {
    static let schema: Schema<Row<Self>> = [
      .field(\.count, "count"), .field(\.score, "score"), .field(\.name, "name"),
      .field(\.tags, "tags"), .field(\.date, "date"),
      .field(\.level, "level"), .field(\.price, "price"), .field(\.place.city, "place.city"),
      .field(\.flag, "flag"),
    ]
  }

  enum Indexed: Rules {
    static let schema: Schema<Row<Self>> = [
      .field(\.id, "id"), .index(\.count, "count"), .index(\.score, "score"),
      .index(\.name, "name"), .index(\.tags, "tags"),
      .index(\.date, "date"), .index(\.level, "level"), .index(\.price, "price"),
      .index(\.place.city, "place.city"), .index(\.flag, "flag"),
    ]
  }

  enum Compound: Rules {
    static let schema: Schema<Row<Self>> = [
      .field(\.id, "id"), .index((\.flag, "flag"), (\.count, "count"), (\.score, "score")),
      .index((\.name, "name"), (\.date, "date")),
      .index((\.tags, "tags"), (\.count, "count")),
      .index((\.count, "count"), (\.level, "level"), (\.tags, "tags")),
    ]
  }

  @Test(arguments: SeededGenerator.seeds(3))
  func everyStoreAnswersAsArraysDo(seed: UInt64) throws {
    #expect(try run(Unnamed.self, seed: seed, rounds: 2).isDisjoint(with: ["index count"]))
    _ = try run(Named.self, seed: seed, rounds: 2)
    #expect(
      try run(Indexed.self, seed: seed, rounds: 6).isSuperset(of: [
        "index count", "index tags", "index level", "id",
      ]))
    #expect(
      try run(Compound.self, seed: seed, rounds: 6).isSuperset(of: [
        "index flag,count,score", "index tags,count",
      ]))
  }

  /// Returns the plans that were used.
  private func run<R: Rules>(_ rules: R.Type, seed: UInt64, rounds: Int) throws -> Set<String> {
    var random = SeededGenerator(seed: seed)
    var rows: [Int: Row<R>] = [:]
    var plans: Set<String> = []
    func change(put: (Row<R>, _ isNew: Bool) throws -> Void, delete: (Row<R>) throws -> Void)
      rethrows
    {
      let row = Row<R>(id: random.int(-20...60), using: &random)
      if random.oneIn(4), let old = rows.removeValue(forKey: row.id) {
        try delete(old)
      } else {
        try put(row, rows.updateValue(row, forKey: row.id) == nil)
      }
    }
    try TestStore.with(Row<R>.self) { store, _ in
      for _ in 0..<rounds {
        try store.write { tx in
          for _ in 0..<40 {
            try change(put: { row, _ in try tx.upsert(row) }, delete: { try tx.delete($0) })
          }
          for _ in 0..<25 { plans.insert(try check(tx, against: rows, using: &random)) }
        }
        // The same again with changes that only a context has.
        let context = ModelContext(store)
        for _ in 0..<8 {
          change(
            put: { $1 ? context.insert($0) : context.update($0) }, delete: { context.delete($0) })
        }
        for _ in 0..<15 { _ = try check(context, against: rows, using: &random) }
        try context.save()
      }
      let (filter, isMatch) = Self.filter(R.self, using: &random)
      #expect(
        try store.write { try $0.delete(Row.where(filter)) } == rows.values.count(where: isMatch))
      #expect(try store.ids(Row<R>.all) == rows.values.filter { !isMatch($0) }.map(\.id).sorted())
    }
    return Set(plans.map { String($0.split(separator: ", then")[0]) })
  }

  private func check<R: Rules>(
    _ reader: borrowing some ModelReader & ~Copyable, against rows: [Int: Row<R>],
    using random: inout SeededGenerator
  ) throws -> String {
    let (filter, isMatch) = Self.filter(R.self, using: &random)
    var query = random.oneIn(6) ? nil : Row.where(filter)
    var expected = rows.values.filter { query == nil || isMatch($0) }.sorted { $0.id < $1.id }
    var comparisons: [(Row<R>, Row<R>) -> Bool] = []
    let direction = random.pick([SortDirection.ascending, .descending])
    for _ in 0..<random.int(0...2) {
      let way = random.oneIn(4) ? .ascending : direction
      func sort(_ sorted: Query<Row<R>>, _ isLess: @escaping (Row<R>, Row<R>) -> Bool) {
        query = sorted
        comparisons.append(way == .ascending ? isLess : { isLess($1, $0) })
      }
      let base = query ?? Row.all
      switch random.int(0...7) {
      case 0: sort(base.sorted(by: \.count, way)) { $0.count < $1.count }
      case 1:
        sort(base.sorted(by: \.score, way)) { $0.score ?? -.infinity < $1.score ?? -.infinity }
      case 2: sort(base.sorted(by: \.name, way)) { $0.name < $1.name }
      case 3: sort(base.sorted(by: \.date, way)) { $0.date < $1.date }
      case 4: sort(base.sorted(by: \.level, way)) { $0.level < $1.level }
      case 5: sort(base.sorted(by: \.price, way)) { $0.price < $1.price }
      case 6: sort(base.sorted(by: \.flag, way)) { !$0.flag && $1.flag }
      default: sort(base.sorted(by: \.id, way)) { $0.id < $1.id }
      }
    }
    for isLess in comparisons.reversed() { expected.sort(by: isLess) }

    let whole = query ?? Row.all
    let plan = try reader.explain(whole)
    let (limit, offset) = (random.int(0...9), random.int(0...3))
    let window = whole.offset(offset).limit(limit)
    let expectedWindow = expected.dropFirst(offset).prefix(limit).map(\.id)
    #expect(try reader.fetch(whole).map(\.id) == expected.map(\.id), "\(plan)")
    #expect(try reader.fetch(window).map(\.id) == expectedWindow, "\(plan)")
    #expect(
      try [reader.count(whole), reader.count(window)] == [expected.count, expectedWindow.count],
      "\(plan)")
    #expect(try reader.exists(whole) == !expected.isEmpty)
    #expect(try reader.max(\.score, of: whole) == expected.compactMap(\.score).max())
    #expect(try reader.min(\.level, of: whole) == expected.map(\.level).min())

    var paged: [Int] = []
    var token: String?
    repeat {
      let page = try reader.page(whole, size: limit + 5, after: token)
      (paged, token) = (paged + page.items.map(\.id), page.next)
    } while token != nil && paged.count <= rows.count
    #expect(paged == expected.map(\.id), "\(plan)")
    return plan
  }

  private static func filter<R: Rules>(
    _ rules: R.Type, using random: inout SeededGenerator, depth: Int = 2
  ) -> (Filter<Row<R>>, (Row<R>) -> Bool) {
    typealias Test = (Filter<Row<R>>, (Row<R>) -> Bool)
    if depth > 0 && random.oneIn(2) {
      let (left, right) = (
        filter(rules, using: &random, depth: depth - 1),
        filter(rules, using: &random, depth: depth - 1)
      )
      switch random.int(0...4) {
      case 0: return (!left.0, { !left.1($0) })
      case 1: return (left.0 || right.0, { left.1($0) || right.1($0) })
      default: return (left.0 && right.0, { left.1($0) && right.1($0) })
      }
    }
    let (some, other) = (
      Row<R>(id: random.int(-20...60), using: &random),
      Row<R>(id: random.int(-20...60), using: &random)
    )
    func compare<Value: Comparable & Sendable>(_ path: KeyPath<Row<R>, Value>) -> Test {
      let (a, b) = (some[keyPath: path], other[keyPath: path])
      switch random.int(0...9) {
      case 0: return (path != a, { $0[keyPath: path] != a })
      case 1: return (path < a, { $0[keyPath: path] < a })
      case 2: return (path <= a, { $0[keyPath: path] <= a })
      case 3: return (path > a, { $0[keyPath: path] > a })
      case 4: return (path >= a, { $0[keyPath: path] >= a })
      case 5: return (.in(path, [a, b]), { [a, b].contains($0[keyPath: path]) })
      case 6:
        return (
          .in(path, range: min(a, b)...max(a, b)),
          { (min(a, b)...max(a, b)).contains($0[keyPath: path]) }
        )
      default: return (path == a, { $0[keyPath: path] == a })
      }
    }
    switch random.int(0...15) {
    case 0, 1: return compare(\.count)
    case 2: return compare(\.name)
    case 3: return compare(\.date)
    case 4: return compare(\.level)
    case 5: return compare(\.price)
    case 6: return compare(\.place.city)
    case 7: return compare(\.id)
    case 8: return (\.score == some.score, { $0.score == some.score })
    case 9:
      return (
        \.score < some.score ?? .infinity,
        { $0.score.map { $0 < some.score ?? .infinity } ?? false }
      )
    case 10, 11: return (.contains(\.tags, some.name), { $0.tags.contains(some.name) })
    case 12: return (.hasPrefix(\.name, some.name), { $0.name.starts(with: some.name) })
    case 13:
      return (
        .contains(\.name, "ab") || .satisfies { $0.count == 7 },
        { $0.name.contains("ab") || $0.count == 7 }
      )
    default: return (\.flag == some.flag, { $0.flag == some.flag })
    }
  }
}
