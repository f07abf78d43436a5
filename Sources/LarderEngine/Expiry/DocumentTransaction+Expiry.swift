import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

// An expired document stays in the file until it is swept. Users' reads leave it out; checks of
// indexes and links, and so `document(at:in:)`, `scan` and `count(of:)`, still see it.
extension DocumentTransaction {
  /// The key of the one instant that this transaction judges expiry by.
  private var now: [UInt8] {
    if let clockKey { return clockKey }
    var key = ByteBuffer()
    key.appendKey(of: Date())
    clockKey = key.view.array
    return key.view.array
  }

  @inline(__always)
  package final func isExpired(_ document: StoredDocument, in collection: DocumentCollection)
    -> Bool
  {
    collection.expires && hasPassed(document, in: collection)
  }

  private func hasPassed(_ document: StoredDocument, in collection: DocumentCollection) -> Bool {
    guard !seesExpired, let field = collection.expiryIndex?.fields[0] else { return false }
    var fields = FieldReader()
    fields.read(document.json)
    let key = ValueKey.make(fields.value(of: field), as: field.kind)
    return key[0] == ValueKey.Tag.date.rawValue && !now.lexicographicallyPrecedes(key)
  }

  /// Visits the keys of a collection's expired documents, oldest first, until `body` returns false.
  package final func forEachExpired(
    in collection: DocumentCollection, _ body: (UUID) throws -> Bool
  ) throws {
    guard !seesExpired, let index = collection.expiryIndex else { return }
    try flushEntries()
    let past = KeySet(below: now, inclusive: true)
    try walk(AccessPath(source: .entries(index, lane: 0, past.ranges)), in: collection) {
      key, _, _ in
      try body(key)
    }
  }

  package final func countExpired(in collection: DocumentCollection, upTo limit: Int = .max) throws
    -> Int
  {
    var count = 0
    try forEachExpired(in: collection) { _ in
      count += 1
      return count < limit
    }
    return count
  }

  /// Whether sweeping the document would do anything to another.
  final func isHeldByLinks(_ document: StoredDocument, in collection: DocumentCollection) throws
    -> Bool
  {
    var fields = FieldReader()
    fields.read(document.json)
    for link in collection.links where link.rule.onOwnDelete == .cascade {
      if !fields.value(of: collection.indexes[link.index].fields[0]).linkedIDs.isEmpty {
        return true
      }
    }
    return try ValueKey.make(collection.id(of: document)).withView { value in
      try collection.incomingLinks.contains { link in
        let holders = layout.collections[link.holder]
        return try holder(of: value, in: holders.indexes[link.index], of: holders) != nil
      }
    }
  }

  /// Runs `body` as if nothing had expired.
  @inline(__always)
  package final func seeingExpired<Result>(_ body: () throws -> Result) rethrows -> Result {
    let before = seesExpired
    seesExpired = true
    defer { seesExpired = before }
    return try body()
  }
}
