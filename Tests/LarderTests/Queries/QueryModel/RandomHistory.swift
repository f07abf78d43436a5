import Foundation
import Larder
import TestSupport
import Testing

/// Makes random changes to a store, and keeps what the store should hold after them.
struct RandomHistory<Row: QueryRow> {
  /// The plans of the queries in transactions, without their sorts.
  private(set) var plans: Set<String> = []
  private var random: SeededGenerator
  private var rows: [Int: Row] = [:]
  /// The ids of the documents that have expired and are still stored.
  private var unswept: Set<Int> = []

  init(seed: UInt64) {
    random = SeededGenerator(seed: seed)
  }

  mutating func loadSparseDocuments(into test: TestStore) throws {
    var lines: [String] = []
    for id in Row.ids where random.oneIn(2) {
      var row = Row.random(id: id, using: &random)
      lines.append(try row.makeSparse(using: &random).description)
      keep(row)
    }
    try test.store.load(
      from: test.file(lines.joined(separator: "\n"), named: "sparse.jsonl"),
      options: LoadOptions(collection: Row.collection, onConflict: .replace))
  }

  mutating func changeAndAskInTransaction(_ store: DocumentStore) throws {
    try store.write { tx in
      for _ in 0..<40 {
        let row = Row.random(id: random.int(Row.ids), using: &random)
        if random.oneIn(4), let old = rows.removeValue(forKey: row.id) {
          try tx.delete(old)
        } else {
          try tx.upsert(row)
          keep(row)
        }
      }
      #expect(try tx.get(Row.self, ids: Row.ids) == Row.ids.compactMap { rows[$0] })
      for _ in 0..<25 {
        let plan = try RandomQuery.check(tx, against: rows, using: &random)
        plans.insert(String(plan.split(separator: ", then")[0]))
      }
    }
  }

  /// Asks about changes that only a context has, and then saves them.
  mutating func changeAndAskInContext(_ store: DocumentStore) throws {
    let context = ModelContext(store)
    let unsweptBefore = unswept
    var expiring: Set<Int> = []
    for _ in 0..<8 {
      let row = Row.random(id: random.int(Row.ids), using: &random)
      // The context still holds a row that it made expire, so its id is free only after the save.
      guard !expiring.contains(row.id) else { continue }
      if random.oneIn(4), let old = rows.removeValue(forKey: row.id) {
        context.delete(old)
      } else {
        if rows[row.id] == nil { context.insert(row) } else { context.update(row) }
        keep(row)
        if row.isExpired { expiring.insert(row.id) }
      }
    }
    for _ in 0..<15 { _ = try RandomQuery.check(context, against: rows, using: &random) }
    #expect(try context.get(Row.self, ids: Row.ids) == Row.ids.compactMap { rows[$0] })
    try context.save()
    // An insert that was deleted before the save has not replaced an expired document.
    unswept = unsweptBefore.subtracting(rows.keys).union(expiring)
  }

  mutating func sweepNowAndThen(_ store: DocumentStore) throws {
    if random.oneIn(3) { try sweep(store) }
  }

  mutating func sweep(_ store: DocumentStore) throws {
    #expect(try store.sweep() == unswept.count)
    unswept = []
  }

  mutating func deleteByQuery(_ store: DocumentStore) throws {
    let (filter, isMatch) = RandomQuery<Row>.filter(using: &random)
    let matches = rows.values.filter(isMatch)
    #expect(try store.write { try $0.delete(Row.where(filter)) } == matches.count)
    for row in matches { rows[row.id] = nil }
    #expect(try store.ids(Row.all) == rows.keys.sorted())
  }

  private mutating func keep(_ row: Row) {
    rows[row.id] = row.isExpired ? nil : row
    if row.isExpired { unswept.insert(row.id) } else { unswept.remove(row.id) }
  }
}
