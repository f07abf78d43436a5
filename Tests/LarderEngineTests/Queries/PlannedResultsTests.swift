import LarderEngine
import LarderJSON
import TestSupport
import Testing

/// Whatever plan a query gets, it must give what filtering and sorting an array gives.
@Suite struct PlannedResultsTests {
  private static let indexes: [String] = [
    "a", "b", "s", "tags", "a,b", "b,a", "a,s", "s,b", "a,b,s", "tags,b", "a,tags", "a,id", "id",
  ]

  @Test(arguments: SeededGenerator.seeds(4)) func plansAgreeWithBruteForce(seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    let store = try TestStore(
      on: seed % 4 == 0 ? .memory : .lmdb, format: seed % 3 == 0 ? .one : .two,
      kinds: [BucketIndex.self])
    var rules = try CollectionRules(indexes: Self.indexes.filter { _ in random.oneIn(2) })
    if seed % 3 == 1 { rules.indexes.append(BucketIndex.rule(on: "h", buckets: 3)) }
    let expires = random.oneIn(2)
    try store.declare(expires ? rules.expiring(at: "until") : rules)
    // The keys of text ids are in no useful order.
    let hasTextIDs = random.oneIn(3)
    let documents = (0..<150).map {
      RandomDocument(id: hasTextIDs && $0 % 4 == 0 ? .text("k\($0)") : .number($0), using: &random)
    }
    try store.put(documents.map(\.json))

    func check(in transaction: DocumentTransaction) throws {
      for _ in 0..<25 {
        try compare(documents, expires: expires, in: transaction, using: &random)
      }
    }
    try store.engine.read(check)
    try store.engine.write(check)
  }

  private func compare(
    _ stored: [RandomDocument], expires: Bool, in transaction: DocumentTransaction,
    using random: inout SeededGenerator
  ) throws {
    let collection = try transaction.collection(named: "c")
    let filter =
      random.oneIn(6) ? RandomFilter(text: "") { _ in true } : RandomFilter.make(using: &random)
    let sort = random.array(0...3) {
      $0.pick(["", "-"]) + $0.pick(["a", "a", "b", "b", "s", "s", "c", "id", "tags"])
    }
    var query = try DocumentQuery(filter.text, sort: sort, in: collection, of: transaction)
    var documents = stored
    let unsaved = UnsavedDocuments(of: collection)
    // Beyond a few, unsaved documents are indexed and hidden ones are jumped over.
    for _ in 0..<min(stored.count / 2, random.oneIn(3) ? random.pick([10, 60]) : 0) {
      change(&documents, in: unsaved, of: &query, using: &random)
    }
    let expected = Self.sorted(
      documents.filter { !(expires && $0.isExpired) && filter.matches($0) }, by: sort)
    let text = filter.text.replacing(/m{9,}/) { "<\($0.count) m>" }
    let plan = try transaction.explain(query, in: collection)
    let label: Comment = "\(text), sorted by \(sort), with \(query.hidden.count) unsaved: \(plan)"

    try #require(try transaction.ids(matching: query, in: collection) == expected, label)
    try #require(try transaction.count(query, in: collection) == expected.count, label)

    var part = query
    (part.offset, part.limit) = (random.pick([0, 0, 3]), random.pick([0, 1, 5, 40]))
    let slice = Array(expected.dropFirst(part.offset).prefix(part.limit ?? 0))
    try #require(try transaction.ids(matching: part, in: collection) == slice, label)
    try #require(try transaction.count(part, in: collection) == slice.count, label)

    query.limit = max(random.int(1...4), expected.count / random.int(2...6))
    try #require(try pages(of: query, in: collection, transaction) == expected, label)
  }

  /// Deletes or replaces a document, as a context does before it saves.
  private func change(
    _ documents: inout [RandomDocument], in unsaved: UnsavedDocuments,
    of query: inout DocumentQuery,
    using random: inout SeededGenerator
  ) {
    let old = documents.remove(at: random.int(0...documents.count - 1))
    let key = old.documentID.key
    defer { unsaved.apply(to: &query) }
    guard random.oneIn(2) else { return unsaved.set(nil, at: key) }
    let new = RandomDocument(id: old.id, using: &random)
    documents.append(new)
    unsaved.set(Array(new.json.utf8), at: key)
  }

  private func pages(
    of query: DocumentQuery, in collection: DocumentCollection, _ transaction: DocumentTransaction
  ) throws -> [DocumentID] {
    var (next, ids): (DocumentQuery, [DocumentID]) = (query, [])
    while ids.count < 1000 {
      let (page, countBefore) = (next, ids.count)
      try transaction.forEach(page, in: collection) {
        ids.append(collection.id(of: $0))
        next.after = try query.position(of: $0)
        return true
      }
      if ids.count == countBefore { break }
    }
    return ids
  }

  private static func sorted(_ documents: [RandomDocument], by sort: [String]) -> [DocumentID] {
    let steps = sort.map { (field: String($0.trimmingPrefix("-")), isDescending: $0.first == "-") }
    return documents.map { (document: $0, key: $0.documentID.key) }.sorted { left, right in
      for (field, isDescending) in steps where left.document[field] != right.document[field] {
        return (left.document[field] < right.document[field]) != isDescending
      }
      return left.key < right.key
    }.map(\.document.documentID)
  }
}

extension RandomDocument {
  fileprivate var documentID: DocumentID { DocumentID(id.json.filter { $0 != "\"" }) }
}
