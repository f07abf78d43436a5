import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// One execution of a planned query: it filters, sorts what the path leaves unsorted, merges in
/// unsaved documents, and applies the offset and limit.
///
/// A row is a document's sort keys and then its own key, as bytes that sort as results do.
final class QueryRun {
  private let query: DocumentQuery
  private let path: AccessPath
  private let rest: Condition?
  private let collection: DocumentCollection
  private let transaction: DocumentTransaction
  private let deliver: (StoredDocument) throws -> Bool

  @exclusivity(unchecked) private var evaluator: Evaluator = Evaluator()
  @exclusivity(unchecked) private var row: ByteBuffer = ByteBuffer()
  /// Rows that the path cannot order among themselves, and the index value that they share.
  @exclusivity(unchecked) private var unsorted: KeyBatch = KeyBatch()
  @exclusivity(unchecked) private var sharedValue: [UInt8] = []
  @exclusivity(unchecked) private var pendingRows: KeyBatch = KeyBatch()
  @exclusivity(unchecked) private var nextPending: Int = 0
  /// Whether keys that were gathered without their entries need the whole condition.
  @exclusivity(unchecked) private var hasCutEntry: Bool = false
  @exclusivity(unchecked) private var toSkip: Int
  @exclusivity(unchecked) private var toDeliver: Int

  init(
    _ query: DocumentQuery, path: AccessPath, rest: [Condition], in collection: DocumentCollection,
    transaction: DocumentTransaction, deliver: @escaping (StoredDocument) throws -> Bool
  ) {
    self.query = query
    self.path = path
    self.rest = query.distrustsIndexes ? query.condition : rest.isEmpty ? nil : .all(rest)
    self.collection = collection
    self.transaction = transaction
    self.deliver = deliver
    toSkip = query.offset
    toDeliver = query.limit ?? .max
  }

  func run() throws {
    try gatherPending()
    let wantsKeyOrder = query.sort.isEmpty && !query.ignoresOrder && path.order == .unrelated
    var isUnion: Bool { if case .union = path.source { true } else { false } }
    let wantsMore =
      wantsKeyOrder || isUnion
      ? try walkInKeyOrder() : try transaction.walk(path, in: collection, from: resumption, visit)
    if try wantsMore && flush() { _ = try emitPending(before: nil) }
  }

  /// Sorting the keys first drops repeats, and lets a limit spare the reading of documents.
  private func walkInKeyOrder() throws -> Bool {
    var keys = KeyBatch()
    try transaction.walk(path, in: collection) { key, _, entry in
      if query.distrustsIndexes, let entry { try transaction.confirm(entry, in: collection) }
      keys.bytes.append(key)
      keys.endKey()
      if entry?.isCut == true { hasCutEntry = true }
      return true
    }
    keys.sort()
    for position in 0..<keys.count where try !visit(keys[position].uuid(at: 0), nil, nil) {
      return false
    }
    return true
  }

  private func visit(_ key: UUID, _ found: StoredDocument?, _ entry: IndexEntry?) throws -> Bool {
    guard !query.hidden.contains(key) else { return true }
    if query.distrustsIndexes, let entry { try transaction.confirm(entry, in: collection) }
    let document = try found ?? transaction.indexedDocument(at: key, in: collection)
    guard !transaction.isExpired(document, in: collection) else { return true }
    let isCut = entry?.isCut ?? hasCutEntry
    let needsSort = path.order == .unrelated && !query.sort.isEmpty && !query.ignoresOrder
    let shared =
      needsSort ? ByteView.empty : query.ignoresOrder ? nil : entry.flatMap(valueSharedByTies)
    if unsorted.count > 0 && !sharedValue.withView({ shared?.equals($0) == true }), try !flush() {
      return false
    }

    let needsRow = shared != nil || query.after != nil || nextPending < pendingRows.count
    guard needsRow || isCut || rest != nil else { return try emit(document) }
    evaluator.read(document)
    if let test = isCut ? query.condition : rest,
      try !evaluator.matches(test, fallback: query.fallback)
    {
      return true
    }
    guard needsRow else { return try emit(document) }
    guard try makeRow(mustBeExpected: needsSort) else { return true }
    guard let shared else { return try emitPending(before: row.view) && emit(document) }

    if unsorted.count == 0 { sharedValue = shared.array }
    unsorted.append(row.view)
    // With a limit, only so many rows can ever be results.
    if toDeliver < Int.max / 8 && toSkip < Int.max / 8
      && unsorted.count >= 2 * (toSkip + toDeliver) + 256
    {
      unsorted.keepLowest(toSkip + toDeliver)
    }
    return true
  }

  /// The part of an entry that is the same for documents that the index does not order; nil if it does.
  private func valueSharedByTies(_ entry: IndexEntry) -> ByteView? {
    switch path.order {
    case .unrelated: nil
    case .exact: entry.isCut && !query.sort.isEmpty ? entry.value : nil
    case .leading:
      entry.value.slice(0, ValueKey.end(ofKeyAt: path.orderPrefix.count, in: entry.value))
    }
  }

  /// Puts the evaluator's document's row in `row`, and returns whether it is past `query.after`.
  private func makeRow(mustBeExpected: Bool) throws -> Bool {
    row.truncate()
    if !evaluator.appendRow(sortedBy: query.sort, to: &row) && mustBeExpected {
      throw UnexpectedValue()
    }
    return query.after?.withView { row.view.compare($0) > 0 } ?? true
  }

  /// Where in an ordered path the results after `query.after` begin.
  private var resumption: Resumption? {
    guard let after = query.after, after.count >= 16, path.order != .unrelated else { return nil }
    var start = Resumption(
      value: path.orderPrefix, key: after.withView { $0.uuid(at: after.count - 16) })
    var keys = after.dropLast(16).map { path.isBackwards ? ~$0 : $0 }
    if path.order == .leading {
      keys = Array(keys.prefix(keys.withView { ValueKey.end(ofKeyAt: 0, in: $0) }))
      start.key = nil
    }
    start.value += keys
    return start
  }

  private func gatherPending() throws {
    for (key, json) in query.unsaved {
      try json.withView { json in
        let document = StoredDocument(key: key, json: json, revision: 0)
        evaluator.read(document)
        guard !transaction.isExpired(document, in: collection),
          try evaluator.matches(query.condition, fallback: query.fallback),
          try makeRow(mustBeExpected: false)
        else { return }
        pendingRows.append(row.view)
      }
    }
    pendingRows.sort()
  }

  private func flush() throws -> Bool {
    defer { unsorted.removeAll() }
    unsorted.sort()
    for position in 0..<unsorted.count {
      let row = unsorted[position]
      guard try emitPending(before: row),
        try emit(transaction.indexedDocument(at: row.uuid(at: row.count - 16), in: collection))
      else { return false }
    }
    return true
  }

  private func emitPending(before bound: ByteView?) throws -> Bool {
    while nextPending < pendingRows.count {
      let row = pendingRows[nextPending]
      if let bound, row.compare(bound) > 0 { break }
      nextPending += 1
      let key = row.uuid(at: row.count - 16)
      guard let json = query.unsaved[key] else { continue }
      guard try json.withView({ try emit(StoredDocument(key: key, json: $0, revision: 0)) }) else {
        return false
      }
    }
    return true
  }

  private func emit(_ document: StoredDocument) throws -> Bool {
    guard toSkip == 0 else {
      toSkip -= 1
      return true
    }
    toDeliver -= 1
    return try deliver(document) && toDeliver > 0
  }
}
