import LarderPlatform

/// A selection bound to one snapshot.
struct SelectionRun<M: Model>: ~Copyable {
  private let run: TypedQuery<M>

  private let reader: RowReader
  private let spare: SpareReaders.Spare?
  /// Nil if each row is one model's.
  private let grouping: Grouping?

  init(_ form: SelectionForm, of run: TypedQuery<M>) throws {
    let made: (reader: RowReader, grouping: Grouping?)
    var spare: SpareReaders.Spare?
    switch form {
    case .models(let values):
      spare = try run.scope.store.spareReaders.take(for: values, of: run.filter)
      made = (try spare?.reader ?? RowReader(of: values, using: run.filter), nil)
    case .groups(let plan, let values):
      made = try Self.grouping(for: plan, values: values, using: ColumnTranslation(run.filter))
    }
    self.run = run
    self.spare = spare
    reader = made.reader
    grouping = made.grouping
  }

  deinit {
    if let spare { run.scope.store.spareReaders.giveBack(spare) }
  }

  func forEachRow(_ body: (RowReader) throws -> Void) throws {
    guard let grouping else {
      return try run.forEachRow(for: reader.columns) { [reader] row in
        reader.turn(to: row)
        try body(reader)
      }
    }
    let table: GroupTable
    if run.query.isWindow {
      table = GroupTable(for: grouping)
      try run.forEachRow(for: []) { try table.add($0) }
    } else {
      table = try run.scope.transaction.groups(grouping, of: run.stored, in: run.collection).table
    }
    for group in try table.ordered() {
      reader.turn(to: group, of: table)
      try body(reader)
    }
  }

  func page<Row>(size: Int, after token: String?, _ makeRow: (RowReader) throws -> Row) throws -> (
    items: [Row], next: String?
  ) {
    guard grouping == nil else {
      throw StoreError(
        .invalidQuery, "groups have no page tokens", advice: "Give them a limit and an offset.",
        collection: run.type.name)
    }
    let row = QueryRow(in: run.collection, reader: run.scope.transaction)
    return try run.page(size: size, after: token) {
      reader.turn(to: row.read($0))
      return try makeRow(reader)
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
    var decoders =
      keys.map(\.decoder) + [ValueDecoder(of: .named("a count"), for: translation.filter)]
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
