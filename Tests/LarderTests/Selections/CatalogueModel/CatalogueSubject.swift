import Foundation
import Larder

/// Something to select or group by, with what it should give for each id.
protocol SubjectValue<M> {
  associatedtype M: Model
  associatedtype Value: Codable & Hashable
  var text: String { get }
  var value: QueryValue<M, Value> { get }
  var cells: (Int) -> [AnswerCell] { get }
}

/// Something to give for a group, with what it should give for the group's ids.
protocol SubjectSummary<M> {
  associatedtype M: Model
  associatedtype Value: Codable
  var text: String { get }
  var value: GroupValue<M, Value> { get }
  var cell: ([Int]) -> AnswerCell { get }
}

/// All that can be asked about one type of model, but for filters.
struct CatalogueSubject<M: Model> where M.ID == Int {
  struct Order {
    let text: String
    let apply: (Query<M>, SortDirection) -> Query<M>
    let cells: (Int) -> [AnswerCell]
  }

  private struct Column<Value: Codable & Hashable>: SubjectValue {
    let text: String
    let value: QueryValue<M, Value>
    let cells: (Int) -> [AnswerCell]
  }

  private struct Summary<Value: Codable>: SubjectSummary {
    let text: String
    let value: GroupValue<M, Value>
    let cell: ([Int]) -> AnswerCell
  }

  let id: KeyPath<M, Int>
  let ids: [Int]
  private(set) var selectable: [any SubjectValue<M>] = []
  private(set) var keys: [any SubjectValue<M>] = []
  private(set) var orders: [Order] = []
  private(set) var summaries: [any SubjectSummary<M>] = [
    Summary<Int>(text: "count", value: .count) { AnswerCell($0.count) }
  ]

  init(id: KeyPath<M, Int>, ids: some Sequence<Int>) {
    (self.id, self.ids) = (id, ids.sorted())
    add("id", id) { $0 }
  }

  mutating func add<Value: Codable & Hashable & Comparable>(
    _ text: String, _ keyPath: KeyPath<M, Value>, _ read: @escaping (Int) -> Value?
  ) {
    add(text, value: .field(keyPath), read)
    order(text, { $0.sorted(by: keyPath, $1) }, read)
    summarize("min \(text)", .min(keyPath), { [read($0)] }, Self.least)
    summarize("max \(text)", .max(keyPath), { [read($0)] }, Self.greatest)
  }

  mutating func add<Value: Codable & Hashable & Comparable>(
    _ text: String, optional keyPath: KeyPath<M, Value?>, _ read: @escaping (Int) -> Value?
  ) {
    add(text, value: .field(keyPath), read)
    order(text, { $0.sorted(by: keyPath, $1) }, read)
    summarize("min \(text)", .min(keyPath), { [read($0)] }, Self.least)
    summarize("max \(text)", .max(keyPath), { [read($0)] }, Self.greatest)
  }

  /// A value of which each model has just one.
  mutating func add<Value: Codable & Hashable, Read>(
    _ text: String, value: QueryValue<M, Value>, _ read: @escaping (Int) -> Read
  ) {
    let column = Column(text: text, value: value) { [AnswerCell(read($0))] }
    selectable.append(column)
    keys.append(column)
  }

  /// A value beyond a link, of which a model may have any number.
  mutating func add<Value: Codable & Hashable & Comparable>(
    _ text: String, related value: QueryValue<M, Value?>, isSingle: Bool = false,
    _ read: @escaping (Int) -> [Value?]
  ) {
    let column = Column(text: text, value: value) { read($0).map { AnswerCell($0) } }
    keys.append(column)
    if isSingle { selectable.append(column) }
    orders.append(Order(text: text, apply: { $0.sorted(by: value, $1) }, cells: column.cells))
    summarize("min \(text)", .min(value), read, Self.least)
    summarize("max \(text)", .max(value), read, Self.greatest)
    add("count of \(text)", value: .count(of: value)) { read($0).compactMap(\.self).count }
    add("max of \(text)", value: .max(of: value)) { read($0).compactMap(\.self).max() }
  }

  mutating func addTotals<Read>(
    _ text: String, sum: GroupValue<M, some Codable>, average: GroupValue<M, some Codable>,
    _ read: @escaping (Int) -> [Read]
  ) {
    summarize("sum \(text)", sum, read) { AnswerCell($0.compactMap(\.number).reduce(0, +)) }
    summarize("average \(text)", average, read, Self.mean)
  }

  mutating func addKey<Value: Codable & Hashable>(
    _ text: String, _ value: QueryValue<M, Value>, _ read: @escaping (Int) -> [Value]
  ) {
    keys.append(Column(text: text, value: value) { read($0).map { AnswerCell($0) } })
  }

  mutating func order<Read>(
    _ text: String, _ apply: @escaping (Query<M>, SortDirection) -> Query<M>,
    _ read: @escaping (Int) -> Read
  ) {
    orders.append(Order(text: text, apply: apply) { [AnswerCell(read($0))] })
  }

  static func mean(_ cells: [AnswerCell]) -> AnswerCell {
    cells.isEmpty
      ? .null : AnswerCell(cells.compactMap(\.number).reduce(0, +) / Double(cells.count))
  }

  private static func least(_ cells: [AnswerCell]) -> AnswerCell { cells.min() ?? .null }
  private static func greatest(_ cells: [AnswerCell]) -> AnswerCell { cells.max() ?? .null }

  private mutating func summarize<Value: Codable, Read>(
    _ text: String, _ value: GroupValue<M, Value>, _ read: @escaping (Int) -> [Read],
    _ reduce: @escaping ([AnswerCell]) -> AnswerCell
  ) {
    summaries.append(
      Summary(text: text, value: value) { ids in
        reduce(ids.flatMap(read).map { AnswerCell($0) }.filter { $0 != .null })
      })
  }
}
