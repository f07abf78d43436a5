import LarderJSON

/// Answers a query that asks for one id in a link, where few documents have that id.
///
/// Most of an application's queries are such, and making cursors for one would cost as much as answering it.
/// A transaction keeps this from one query to the next.
final class FewResults {
  /// Up to this many documents cost less to read than other ways cost to compare.
  static var mostCount: Int { 32 }

  private let evaluator: Evaluator = Evaluator()
  @exclusivity(unchecked) private var keys: [DocumentKey] = []
  /// What is stored at those keys, not yet checked.
  @exclusivity(unchecked) private var values: [ByteView] = []
  /// Only keeps the reads of `fetchValues` from being optimised away.
  private var touched: UInt8 = 0
  private var matches: [StoredDocument] = []
  /// Each match's position in the query's order, and then its place in `matches`.
  @exclusivity(unchecked) private var positions: KeyBatch = KeyBatch()

  /// Returns false if the index cannot list the documents that pass the conjunct at `test`, or they are many.
  func find(
    for query: DocumentQuery, conjuncts: [Condition], by index: OrderedPlan, test: Int,
    in collection: DocumentCollection, reader: DocumentReader
  ) throws -> Bool {
    keys.removeAll(keepingCapacity: true)
    let isListed = try index.forEachKey(passing: conjuncts[test], in: reader) { key in
      keys.append(key)
      return keys.count <= Self.mostCount
    }
    guard isListed && keys.count <= Self.mostCount else { return false }

    matches.removeAll(keepingCapacity: true)
    positions.removeAll()
    let others = conjuncts.indices.lazy.filter { $0 != test }.map { conjuncts[$0] }
    let condition = conjuncts.count == 2 ? conjuncts[1 - test] : .all(Array(others))
    let evaluator = evaluator
    // With no sort, the keys are in order already.
    let wanted = query.sort.isEmpty ? query.wantedCount ?? .max : .max
    values.removeAll(keepingCapacity: true)
    if wanted >= keys.count { try fetchValues(in: collection, reader: reader) }
    for (place, key) in keys.enumerated() where matches.count < wanted {
      let document =
        try place < values.count
        ? collection.withStorageKey(key) { try collection.open(values[place], storageKey: $0) }
        : reader.indexedDocument(at: key, in: collection)
      evaluator.read(document)
      guard !reader.isExpired(document, in: collection),
        try evaluator.matches(condition, fallback: query.fallback)
      else { continue }
      guard try evaluator.appendPosition(sortedBy: query.sort, to: &positions.bytes) else {
        throw UnexpectedValue()
      }
      positions.bytes.append(UInt8(matches.count))
      positions.endKey()
      matches.append(document)
    }
    positions.sort()
    return true
  }

  /// Starts each document on its way into the processor's cache, so that it arrives during the next search.
  private func fetchValues(in collection: DocumentCollection, reader: DocumentReader) throws {
    let storage = reader.storage
    var sum = touched
    for key in keys {
      guard
        let value = try collection.withStorageKey(
          key, { try storage.value(for: $0, in: .documents) })
      else { throw collection.indexNamesNothing }
      for offset in stride(from: 0, to: min(value.count, 1024), by: 64) { sum &+= value[offset] }
      values.append(value)
    }
    touched = sum
  }

  /// Visits what has been found, in order and within the query's window, until `body` returns false.
  func forEach(of query: DocumentQuery, _ body: (StoredDocument) throws -> Bool) rethrows {
    for place in (0..<positions.count).dropFirst(query.offset).prefix(query.limit ?? .max) {
      let position = positions[place]
      guard try body(matches[Int(position[position.count - 1])]) else { return }
    }
  }
}
