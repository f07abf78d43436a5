extension ModelReader where Self: ~Copyable {
  /// A selection's rows.
  ///
  /// ```swift
  /// let titles: [String] = try tx.fetch(Film.all.select(\.title))
  /// ```
  ///
  /// - Throws: `invalidQuery` for a selected value that a model can have several of, or `limitExceeded` for a sum
  ///   that does not fit its type.
  @inlinable
  public func fetch<M, Row>(_ selection: QuerySelection<M, Row>) throws -> [Row] {
    var rows: [Row] = []
    rows.reserveCapacity(selection.likelyCount)
    let makeRow = selection.makeRow
    try _source.forEachRow(of: selection) { rows.append(try makeRow($0)) }
    return rows
  }

  /// A selection's first row, or nil.
  public func first<M, Row>(_ selection: QuerySelection<M, Row>) throws -> Row? {
    try fetch(selection.limitedToOne).first
  }

  /// Visits a selection's rows. In a write, they are all read first, so that `body` may change the store.
  public func forEach<M, Row>(_ selection: QuerySelection<M, Row>, _ body: (Row) throws -> Void)
    throws
  {
    if case .scope(let scope) = _source.origin, scope.transaction is DocumentWriter {
      for row in try fetch(selection) { try body(row) }
      return
    }
    try _source.forEachRow(of: selection) { try body(selection.makeRow($0)) }
  }

  /// One page of a selection's rows, and the token for the next unless it is the last.
  ///
  /// The tokens are those of the query's own pages.
  ///
  /// - Throws: `invalidQuery` for groups, which are paged with `limit` and `offset`.
  public func page<M, Row>(
    _ selection: QuerySelection<M, Row>, size: Int, after token: String? = nil
  ) throws -> SelectionPage<Row> {
    let (items, next) = try _source.run(selection.query) {
      try SelectionRun(selection.form, of: $0).page(size: size, after: token, selection.makeRow)
    }
    return SelectionPage(items: items, next: next)
  }

  /// How a selection would be answered. `index year alone` means that no document need be read.
  public func explain<M, Row>(_ selection: QuerySelection<M, Row>) throws -> String {
    try _source.run(selection.query) { try SelectionRun(selection.form, of: $0).explain() }
  }

  /// One value over all of a query's results, such as `.average(\.stars)`.
  ///
  /// ```swift
  /// let mean: Double? = try tx.value(.average(\.stars), of: Rating.where(\.filmID == 7))
  /// ```
  ///
  /// - Throws: `limitExceeded` for a sum that does not fit its type. Sums are exact, in decimal.
  public func value<M, Value: Codable>(_ value: GroupValue<M, Value>, of query: Query<M> = M.all)
    throws -> Value
  {
    let all = QuerySelection<M, Value>(
      query: query, form: .groups(GroupPlan(keys: []), values: [value.summary])
    ) {
      try $0.next()
    }
    return try fetch(all)[0]
  }
}

extension _ModelSource {
  @usableFromInline
  func forEachRow<M, Row>(of selection: QuerySelection<M, Row>, _ body: (RowReader) throws -> Void)
    throws
  {
    try run(selection.query) { try SelectionRun(selection.form, of: $0).forEachRow(body) }
  }
}

extension QuerySelection {
  /// Room for so many rows spares most fetches the growing of their array.
  @usableFromInline var likelyCount: Int { max(0, min(query.limit ?? 8, 256)) }

  fileprivate var limitedToOne: QuerySelection {
    guard case .groups(var plan, let values) = form else {
      return QuerySelection(
        query: query.limit(min(query.limit ?? 1, 1)), form: form, makeRow: makeRow)
    }
    plan.limit = min(plan.limit ?? 1, 1)
    return QuerySelection(query: query, form: .groups(plan, values: values), makeRow: makeRow)
  }
}
