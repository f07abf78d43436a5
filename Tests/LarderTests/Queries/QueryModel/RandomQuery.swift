import Foundation
import Larder
import TestSupport
import Testing

/// Makes random queries, each with the Swift code that says what it must answer.
enum RandomQuery<Row: QueryRow> {
  private static var paths: QueryRowPaths<Row> { Row.paths }

  /// Asks one query in every way, expects the answers that `rows` give, and returns its plan.
  static func check(
    _ reader: borrowing some ModelReader & ~Copyable, against rows: [Int: Row],
    using random: inout SeededGenerator
  ) throws -> String {
    let (filter, isMatch) = Self.filter(using: &random)
    var query = random.oneIn(6) ? nil : Row.where(filter)
    var expected = rows.values.filter { query == nil || isMatch($0) }.sorted { $0.id < $1.id }
    var comparisons: [(Row, Row) -> Bool] = []
    let direction = random.pick([SortDirection.ascending, .descending])
    for _ in 0..<random.int(0...2) {
      let way = random.oneIn(4) ? .ascending : direction
      func sort(_ sorted: Query<Row>, _ isLess: @escaping (Row, Row) -> Bool) {
        query = sorted
        comparisons.append(way == .ascending ? isLess : { isLess($1, $0) })
      }
      let base = query ?? Row.all
      switch random.int(0...7) {
      case 0: sort(base.sorted(by: paths.count, way)) { $0.count < $1.count }
      case 1:
        sort(base.sorted(by: paths.score, way)) { $0.score ?? -.infinity < $1.score ?? -.infinity }
      case 2: sort(base.sorted(by: paths.name, way)) { $0.name < $1.name }
      case 3: sort(base.sorted(by: paths.date, way)) { $0.date < $1.date }
      case 4: sort(base.sorted(by: paths.level, way)) { $0.level < $1.level }
      case 5: sort(base.sorted(by: paths.price, way)) { $0.price < $1.price }
      case 6: sort(base.sorted(by: paths.flag, way)) { !$0.flag && $1.flag }
      default: sort(base.sorted(by: paths.id, way)) { $0.id < $1.id }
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
    #expect(try reader.count(whole) == expected.count, "\(plan)")
    #expect(try reader.count(window) == expectedWindow.count, "\(plan)")
    #expect(try reader.exists(whole) == !expected.isEmpty)
    #expect(try reader.max(paths.score, of: whole) == expected.compactMap(\.score).max())
    #expect(try reader.min(paths.level, of: whole) == expected.map(\.level).min())

    #expect(
      try reader.count(whole, groupedBy: paths.count)
        == Dictionary(expected.map { ($0.count, 1) }, uniquingKeysWith: +), "\(plan)")

    var paged: [Int] = []
    var token: String?
    repeat {
      let page = try reader.page(whole, size: limit + 5, after: token)
      (paged, token) = (paged + page.items.map(\.id), page.next)
    } while token != nil && paged.count <= rows.count
    #expect(paged == expected.map(\.id), "\(plan)")
    return plan
  }

  static func filter(
    using random: inout SeededGenerator, depth: Int = 2
  ) -> (Filter<Row>, (Row) -> Bool) {
    typealias Test = (Filter<Row>, (Row) -> Bool)
    if depth > 0 && random.oneIn(2) {
      let (left, right) = (
        filter(using: &random, depth: depth - 1),
        filter(using: &random, depth: depth - 1)
      )
      switch random.int(0...4) {
      case 0: return (!left.0, { !left.1($0) })
      case 1: return (left.0 || right.0, { left.1($0) || right.1($0) })
      default: return (left.0 && right.0, { left.1($0) && right.1($0) })
      }
    }
    let (some, other) = (
      Row.random(id: random.int(Row.ids), using: &random),
      Row.random(id: random.int(Row.ids), using: &random)
    )
    func compare<Value: Comparable & Sendable>(_ path: KeyPath<Row, Value>) -> Test {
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
    switch random.int(0...16) {
    case 0, 1: return compare(paths.count)
    case 2: return compare(paths.name)
    case 3: return compare(paths.date)
    case 4: return compare(paths.level)
    case 5: return compare(paths.price)
    case 6: return compare(paths.city)
    case 7: return compare(paths.id)
    case 8: return (paths.score == some.score, { $0.score == some.score })
    case 9:
      return (
        paths.score < some.score ?? .infinity,
        { $0.score.map { $0 < some.score ?? .infinity } ?? false }
      )
    case 10, 11: return (.contains(paths.tags, some.name), { $0.tags.contains(some.name) })
    case 12: return (.hasPrefix(paths.name, some.name), { $0.name.starts(with: some.name) })
    case 13:
      return (
        .contains(paths.name, "ab") || .satisfies { $0.count == 7 },
        { $0.name.contains("ab") || $0.count == 7 }
      )
    case 14: return (paths.ends == some.ends, { $0.ends == some.ends })
    default: return (paths.flag == some.flag, { $0.flag == some.flag })
    }
  }
}
