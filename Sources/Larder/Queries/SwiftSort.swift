/// Sorts a query's matches as decoded models, where the order of their JSON would not be Swift's.
struct SwiftSort<M: Model> {
  /// What a result has for each step of the sort, and the key that settles a tie.
  typealias Position = (values: [Any], key: DocumentKey)
  typealias Row = (values: [Any], key: DocumentKey, model: M)

  let run: TypedQuery<M>

  private var query: Query<M> { run.query }

  func values(of model: Any, document: StoredDocument) throws -> [Any] {
    try query.sort.enumerated().compactMap { position, step in
      if let keyPath = step.keyPath { return model[keyPath: keyPath] }
      let first = ValueNode.summary(step.direction == .ascending ? .min : .max, step.value)
      let translation = ColumnTranslation(run.filter)
      let made =
        try run.sortColumns[position] ?? (
          translation.column(for: first, as: .selected),
          translation.column(for: step.value, as: .sorted(ignoringCase: false))
        )
      run.sortColumns[position] = made
      let row = QueryRow(in: run.collection, reader: run.scope.transaction).read(document)
      // The least value leaves out nils, which a sort puts first.
      var startsWithNil = false
      if step.direction == .ascending && made.all.isMultiple {
        try made.all.column.forEachKey(of: row) { key, _ in
          if key[0] == ValueKey.Tag.null.rawValue { startsWithNil = true }
        }
      }
      let json = try startsWithNil ? ByteView("null") : made.first.column.json(of: row)
      return try made.first.decoder.anyValue(json, as: step.valueType, of: row)
    }
  }

  /// The first `count` matches that come after a position. It never holds many more than that.
  func first(
    _ count: Int, after start: Position? = nil,
    among isIncluded: (StoredDocument) throws -> Bool = { _ in true }
  ) throws
    -> [Row]
  {
    var rows: [Row] = []
    // Nothing from here on can be among the first.
    var end: Position?
    func sortAndTrim() {
      rows.sort { precedes(($0.values, $0.key), ($1.values, $1.key)) }
      guard rows.count > count else { return }
      end = (rows[count].values, rows[count].key)
      rows.removeLast(rows.count - count)
    }
    try run.scope.transaction.forEach(run.stored, in: run.collection) { document in
      guard try isIncluded(document) else { return true }
      let model = try run.model(for: document)
      let position = (
        values: try values(of: model, document: document), key: document.key
      )
      guard start.map({ precedes($0, position) }) ?? true,
        end.map({ precedes(position, $0) }) ?? true
      else { return true }
      rows.append((position.values, position.key, model))
      if rows.count / 2 > count && rows.count >= 64 { sortAndTrim() }
      return true
    }
    sortAndTrim()
    return rows
  }

  func precedes(
    _ left: Position, _ right: Position
  ) -> Bool {
    for (position, step) in query.sort.enumerated() {
      if let result = step.precedes(left.values[position], right.values[position]) { return result }
    }
    return left.key < right.key
  }

  /// The query's results: the matches within its offset and limit.
  func window() throws -> ArraySlice<Row> {
    let wanted = DocumentQuery.wantedCount(limit: query.limit, offset: query.offset)
    return try first(wanted ?? .max).dropFirst(query.offset)
  }
}
