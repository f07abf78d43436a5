import LarderJSON
import LarderPlatform

/// Gives a query's results as index entries, where the index that it uses has every selected field.
struct IndexOnlyRows {
  private let cursor: EntryCursor
  private let run: QueryRun

  /// Nil unless the cursor that has been chosen can answer by itself.
  init?(_ choice: PathChoice, for run: QueryRun, reading fields: [Field]) throws {
    guard let cursor = choice.cursor as? EntryCursor, choice.rivals.isEmpty,
      cursor.traits.covered.count == run.conjuncts.count, !run.distrustsIndexes,
      run.query.hidden.isEmpty, run.query.after == nil,
      cursor.traits.order == .exact || cursor.leavesOnlyKeysUnsorted(by: run.query.sort),
      fields.allSatisfy({ field in
        cursor.index.fields.firstIndex(where: field.readsLike).map { $0 != cursor.lane - 1 } == true
      }),
      try run.reader.countExpired(in: run.collection, upTo: 1) == 0
    else { return nil }
    (self.cursor, self.run) = (cursor, run)
  }

  var name: String { "\(cursor.name) alone" }

  /// Visits the results in order until `body` returns false.
  ///
  /// - Throws: `UnexpectedValue` at an entry that is cut, after the results before it.
  func read(into row: QueryRow, _ body: (QueryRow) throws -> Bool) throws {
    let (index, lane, isExact) = (cursor.index, cursor.lane, cursor.traits.order == .exact)
    var (toSkip, toGive) = (run.query.offset, run.query.limit ?? .max)
    func give(_ value: ByteView, at key: DocumentKey) throws {
      guard toSkip == 0 else {
        toSkip -= 1
        return
      }
      row.read(entry: value, at: key, of: index, lane: lane)
      toGive = try body(row) ? toGive &- 1 : 0
    }
    // Entries that the sort leaves tied, each as its document's key and then its value.
    var ties = KeyBatch()
    var tie = ByteView.empty
    func giveTies() throws {
      ties.sort()
      for position in 0..<ties.count where toGive > 0 {
        try give(ties[position].slice(16, ties[position].count), at: ties[position].documentKey(at: 0))
      }
      ties.removeAll()
    }
    defer { cursor.close() }
    try cursor.start(.reading(after: nil, confirming: false))

    guard toGive > 0 else { return }
    let (tieColumns, wanted) = (cursor.tieColumns, run.query.wantedCount ?? .max)
    try cursor.forEachEntry { entry in
      guard !entry.isCut else { throw UnexpectedValue() }
      guard !isExact else {
        try give(entry.value, at: entry.documentKey)
        return toGive > 0
      }
      if let next = tieColumns.map(entry.start), !next.equals(tie) {
        try giveTies()
        tie = next
      }
      ties.bytes.append(entry.documentKey)
      ties.bytes.append(entry.value)
      ties.endKey(keepingLowest: wanted)
      return toGive > 0
    }
    try giveTies()
  }
}

extension DocumentTransaction {
  /// Visits a query's results in order, for these columns to read, until `body` returns false.
  package final func forEachRow(
    of query: DocumentQuery, in collection: DocumentCollection, for columns: [any QueryColumn],
    _ body: (QueryRow) throws -> Bool
  ) throws {
    let row = QueryRow(in: collection, reader: self)
    guard let (run, choice, fields) = try choosePath(for: query, in: collection, reading: columns)
    else {
      return try forEach(query, in: collection) { try body(row.read($0)) }
    }
    guard let rows = try IndexOnlyRows(choice, for: run, reading: fields) else {
      let results = try ResultCursor(run, choice: choice)
      defer { results.close() }
      while let document = try results.next(), try body(row.read(document)) {}
      return
    }
    var given = 0
    do {
      try rows.read(into: row) { row in
        given &+= 1
        return try body(row)
      }
    } catch is UnexpectedValue {
      var rest = query
      (rest.offset, rest.limit) = (query.offset + given, query.limit.map { $0 - given })
      try forEach(rest, in: collection) { try body(row.read($0)) }
    }
  }

  /// How `forEachRow` would find the results.
  package final func explain(
    _ query: DocumentQuery, in collection: DocumentCollection, for columns: [any QueryColumn]
  ) throws -> String {
    try choosePath(for: query, in: collection, reading: columns).flatMap {
      try IndexOnlyRows($0.choice, for: $0.run, reading: $0.fields)?.name
    } ?? explain(query, in: collection)
  }

  /// Nil, with nothing planned, unless some index has all that the columns read.
  private func choosePath(
    for query: DocumentQuery, in collection: DocumentCollection, reading columns: [any QueryColumn]
  ) throws
    -> (run: QueryRun, choice: PathChoice, fields: [Field])?
  {
    guard !columns.isEmpty else { return nil }
    var fields: [Field] = []
    for column in columns {
      guard let own = column as? FieldColumn, own.isSelectableFromKeys, let read = own.sourceFields
      else { return nil }
      fields += read
    }
    guard collection.indexes.contains(where: { $0.has(fields) }) else { return nil }
    let run = QueryRun(query, in: collection, reader: self)
    guard query.isEverything else {
      return (run, try choosePath(for: run, preferring: fields), fields)
    }
    guard !run.distrustsIndexes, try isScanSlowerThanSort(of: collection),
      let index = collection.indexes.first(where: {
        $0.has(fields) && $0.rule.kind == nil && $0.condition == nil && !$0.isStale
      }),
      let entries = try OrderedPlan.entries(of: index, in: collection, for: [], self)
    else { return nil }
    let choice = PathChoice(only: entries)
    return try IndexOnlyRows(choice, for: run, reading: fields).map { _ in (run, choice, fields) }
  }

  /// Whether documents are large enough, and few enough, for sorting an index's entries by key to pay.
  private func isScanSlowerThanSort(of collection: DocumentCollection) throws -> Bool {
    guard (64...100_000).contains(try count(of: collection)) else { return false }
    var (sampled, bytes) = (0, 0)
    try scan(collection) { document in
      (sampled, bytes) = (sampled + 1, bytes + document.json.count)
      return sampled < 8
    }
    return bytes > 256 * sampled
  }
}
