import LarderPlatform

/// Gives one row's values in turn, each as the type that is asked for.
final class RowReader {
  fileprivate enum Source {
    case none
    case model(QueryRow)
    case group(Int, GroupTable)
  }

  fileprivate let columns: [any QueryColumn]
  private let decoders: [ValueDecoder]
  /// For groups, each value's position among their members.
  private let members: [Int]
  @exclusivity(unchecked) private var source: Source = .none
  @exclusivity(unchecked) private var position: Int = 0

  fileprivate init(columns: [any QueryColumn] = [], members: [Int] = [], decoders: [ValueDecoder]) {
    (self.columns, self.members, self.decoders) = (columns, members, decoders)
  }

  fileprivate func reading(_ source: Source) -> RowReader {
    (self.source, position) = (source, 0)
    return self
  }

  func next<Value>() throws -> Value {
    let current = position
    position &+= 1
    switch source {
    case .none: preconditionFailure("A reader is given a row before it is read.")
    case .model(let row):
      return try decoders[current].value(columns[current].json(of: row), of: row)
    case .group(let group, let table):
      return try decoders[current].value(table.json(ofMember: members[current], of: group))
    }
  }
}

/// A selection bound to one snapshot.
struct SelectionRun<M: Model, Row> {
  private let run: TypedQuery<M>
  private let makeRow: (RowReader) throws -> Row
  private let reader: RowReader
  /// Nil if each row is one model's.
  private let grouping: Grouping?

  init(_ selection: QuerySelection<M, Row>, of run: TypedQuery<M>) throws {
    (self.run, makeRow) = (run, selection.makeRow)
    let translation = ColumnTranslation(run.filter)
    switch selection.form {
    case .models(let values):
      let columns = try values.map { try translation.column(for: $0, as: .selected) }
      (reader, grouping) = (
        RowReader(columns: columns.map(\.column), decoders: columns.map(\.decoder)), nil
      )
    case .groups(let plan, let values):
      (reader, grouping) = try Self.grouping(for: plan, values: values, using: translation)
    }
  }

  func forEach(_ body: (Row) throws -> Void) throws {
    guard let grouping else {
      return try run.forEachRow(for: reader.columns) {
        try body(makeRow(reader.reading(.model($0))))
      }
    }
    let table: GroupTable
    if run.query.isWindow {
      table = GroupTable(for: grouping)
      try run.forEachRow(for: []) { try table.add($0) }
    } else {
      table = try run.scope.transaction.groups(grouping, of: run.stored, in: run.collection).table
    }
    for group in try table.ordered() { try body(makeRow(reader.reading(.group(group, table)))) }
  }

  func page(size: Int, after token: String?) throws -> (items: [Row], next: String?) {
    guard grouping == nil else {
      throw StoreError(
        .invalidQuery, "groups have no page tokens", advice: "Give them a limit and an offset.",
        collection: run.type.name)
    }
    let row = QueryRow(in: run.collection, reader: run.scope.transaction)
    return try run.page(size: size, after: token) {
      try makeRow(reader.reading(.model(row.read($0))))
    }
  }

  func explain() throws -> String {
    if let grouping, !run.query.isWindow {
      return try run.scope.transaction.explain(grouping, of: run.stored, in: run.collection)
    }
    guard run.sortsInEngine else { return try run.explain() }
    return try run.scope.transaction.explain(run.stored, in: run.collection, for: reader.columns)
  }

  private static func grouping(
    for plan: GroupPlan, values: [ValueNode?], using translation: ColumnTranslation
  ) throws
    -> (RowReader, Grouping)
  {
    let keys = try plan.keys.map { try translation.column(for: $0, as: .groupKey) }
    var grouping = Grouping()
    (grouping.keys, grouping.limit, grouping.offset) = (keys.map(\.column), plan.limit, plan.offset)
    var decoders = keys.map(\.decoder) + [ValueDecoder(label: "a count", for: translation.filter)]
    var known: [ValueNode] = []
    /// A value that is both selected and sorted by is worked out once.
    func member(for value: ValueNode?) throws -> Int {
      guard let value, case .summary(let function, let values) = value else {
        return grouping.countMember
      }
      if !known.contains(value) {
        let (summary, decoder) = try translation.summary(function, of: values)
        known.append(value)
        grouping.summaries.append(summary)
        decoders.append(decoder)
      }
      return grouping.countMember + 1 + (known.firstIndex(of: value) ?? 0)
    }
    let members = try keys.indices + values.map(member)
    for (criterion, direction) in plan.order {
      let sorted =
        if case .value(let value) = criterion { [try member(for: value)] } else {
          Array(keys.indices)
        }
      grouping.order += sorted.map { ($0, direction == .descending) }
    }
    return (RowReader(members: members, decoders: members.map { decoders[$0] }), grouping)
  }
}
