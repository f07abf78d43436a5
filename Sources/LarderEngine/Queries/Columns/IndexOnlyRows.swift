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
  func forEach(_ body: (QueryRow) throws -> Bool) throws {
    let row = QueryRow(in: run.collection, reader: run.reader)
    let (index, lane, isExact) = (cursor.index, cursor.lane, cursor.traits.order == .exact)
    var (toSkip, toGive) = (run.query.offset, run.query.limit ?? .max)
    func give(_ value: ByteView, at key: UUID) throws {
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
        try give(ties[position].slice(16, ties[position].count), at: ties[position].uuid(at: 0))
      }
      ties.removeAll()
    }
    defer { cursor.close() }
    try cursor.start(.reading(after: nil, confirming: false))
    while toGive > 0, let entry = try cursor.nextEntry() {
      guard !entry.isCut else { throw UnexpectedValue() }
      guard !isExact else {
        try give(entry.value, at: entry.documentKey)
        continue
      }
      if let next = cursor.tie(of: entry), !next.equals(tie) {
        try giveTies()
        tie = next
      }
      ties.bytes.append(entry.documentKey)
      ties.bytes.append(entry.value)
      ties.endKey(keepingLowest: run.query.wantedCount ?? .max)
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
    var rest = query
    if let rows = try indexOnlyRows(of: query, in: collection, for: columns) {
      do {
        return try rows.forEach { row in
          (rest.offset, rest.limit) = (rest.offset &+ 1, rest.limit.map { $0 &- 1 })
          return try body(row)
        }
      } catch is UnexpectedValue {
        // The documents give the rest.
      }
    }
    let row = QueryRow(in: collection, reader: self)
    try forEach(rest, in: collection) { try body(row.read($0)) }
  }

  /// How `forEachRow` would find the results.
  package final func explain(
    _ query: DocumentQuery, in collection: DocumentCollection, for columns: [any QueryColumn]
  ) throws -> String {
    try indexOnlyRows(of: query, in: collection, for: columns)?.name
      ?? explain(query, in: collection)
  }

  private func indexOnlyRows(
    of query: DocumentQuery, in collection: DocumentCollection, for columns: [any QueryColumn]
  ) throws -> IndexOnlyRows? {
    let sources = columns.compactMap { column in
      (column as? FieldColumn).flatMap { $0.isSelectableFromKeys ? $0.sourceFields : nil }
    }
    let fields = Array(sources.joined())
    guard sources.count == columns.count, !columns.isEmpty, !query.isEverything,
      collection.indexes.contains(where: { index in
        fields.allSatisfy { index.fields.contains(where: $0.readsLike) }
      })
    else { return nil }
    let run = QueryRun(query, in: collection, reader: self)
    return try IndexOnlyRows(choosePath(for: run, preferring: fields), for: run, reading: fields)
  }
}
