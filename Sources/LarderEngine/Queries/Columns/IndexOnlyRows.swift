import LarderJSON
import LarderPlatform

/// Gives a query's results as index entries, where the index that it uses has every selected field.
struct IndexOnlyRows {
  /// An entry that the sort leaves in no order among its neighbours.
  private struct Tied {
    let key: DocumentKey
    let value: ByteView

    /// No key starts with zero.
    var isDamaged: Bool { value[0] == 0 }
  }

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
    let (index, lane) = (cursor.index, cursor.lane)
    var (toSkip, toGive) = (run.query.offset, run.query.limit ?? .max)
    guard toGive > 0 else { return }
    defer { cursor.close() }
    try cursor.start(.reading(after: nil, confirming: false))
    // Cut entries may be out of order among themselves, which matters only if a result is one.
    if cursor.traits.order == .exact && lane == 0 && cursor.hasWholeBounds {
      guard try cursor.skip(toSkip) == toSkip else { return }
      toSkip = 0
    }
    try forEachInOrder { value, key in
      guard toSkip == 0 else {
        toSkip &-= 1
        return true
      }
      row.read(entry: value, at: key, of: index, lane: lane)
      toGive &-= 1
      return try body(row) && toGive > 0
    }
  }

  @inline(__always)
  private func forEachInOrder(_ body: (ByteView, DocumentKey) throws -> Bool) throws {
    guard cursor.traits.order != .exact else {
      return try cursor.forEachEntry { entry in
        guard !entry.isCut else { throw UnexpectedValue() }
        return try body(entry.value, entry.documentKey)
      }
    }
    var ties: [Tied] = []
    var (tie, wantsMore) = (ByteView.empty, true)
    let (tieColumns, wanted) = (cursor.tieColumns, run.query.wantedCount ?? .max)
    try cursor.forEachEntry { entry in
      guard !entry.isCut else { throw UnexpectedValue() }
      if let next = tieColumns.map(entry.start), !next.equals(tie) {
        (wantsMore, tie) = (try Self.give(&ties, to: body), next)
      }
      ties.append(Tied(key: entry.documentKey, value: entry.value))
      if ties.count / 2 >= wanted && ties.count >= 256 {
        ties.sortByKey { $0.key }
        ties.removeLast(ties.count - wanted)
      }
      return wantsMore
    }
    if wantsMore { _ = try Self.give(&ties, to: body) }
  }

  /// Empties the list, and returns whether `body` wants more.
  private static func give(_ ties: inout [Tied], to body: (ByteView, DocumentKey) throws -> Bool)
    throws -> Bool
  {
    defer { ties.removeAll(keepingCapacity: true) }
    ties.sortByKey { $0.key }
    for position in ties.indices {
      // They now lie all over the index. Checking the next few at once overlaps their cache misses.
      if position % 16 == 0,
        ties[position..<min(position + 16, ties.count)].contains(where: { $0.isDamaged })
      {
        throw UnexpectedValue()
      }
      guard try body(ties[position].value, ties[position].key) else { return false }
    }
    return true
  }
}

extension DocumentTransaction {
  /// Visits a query's results in order, for these columns to read, until `body` returns false.
  package final func forEachRow(
    of query: DocumentQuery, in collection: DocumentCollection, for columns: [any QueryColumn],
    _ body: (QueryRow) throws -> Bool
  ) throws {
    let row = QueryRow(in: collection, reader: self)
    guard
      try !forEachOfFew(query, in: collection, unlessIndexHas: columns, { try body(row.read($0)) })
    else { return }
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
