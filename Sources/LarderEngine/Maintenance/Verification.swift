import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// What a check of a whole store found.
public struct Verification: Sendable {
  /// The most problems that are described; the rest are only counted.
  private static var mostDescribed: Int { 100 }

  /// The first 100 problems, in words; none for a sound store.
  public private(set) var problems: [String] = []
  /// How many problems there are in all.
  public private(set) var problemCount: Int = 0
  /// How many documents were checked; none if the file's own pages are damaged.
  public private(set) var documentCount: Int = 0
  package private(set) var entryCount: Int = 0

  init(pageProblems: [String]) {
    for problem in pageProblems { report(problem) }
  }

  /// Checks every hash, key, count, index entry, unique rule and link in one snapshot.
  package init(of transaction: DocumentTransaction) throws {
    try transaction.flushEntries()
    for collection in transaction.layout.collections {
      let problemsBefore = problemCount
      let found = try checkDocuments(of: collection, in: transaction)
      for (index, found) in zip(collection.indexes, found) {
        let stored = try transaction.storage.countKeys(in: .entries, prefix: index.prefixBytes)
        entryCount += stored
        if stored > found {
          report(
            "index \(index.rule.fields.label) of \(collection.name) has \(stored - found) entries that no document gives it"
          )
        }
      }
      // These two read through the documents and indexes, and would only repeat their faults.
      guard problemCount == problemsBefore else { continue }
      do {
        for index in collection.indexes where index.rule.isUnique {
          try transaction.forEachClash(in: index, of: collection) { report($0.message) }
        }
        for link in collection.links {
          try transaction.forEachDanglingReference(in: link) { report($0.message) }
        }
      } catch StoreError.Code.damaged {
        // A damaged target is reported with its own collection.
      }
    }
    for problem in try transaction.changeLogProblems() { report(problem) }
    for (table, known) in [(Table.documents, documentCount), (.entries, entryCount)] {
      let strays = try transaction.storage.countKeys(in: table, prefix: []) - known
      if strays > 0 { report("\(strays) stored \(table) belong to no collection") }
    }
  }

  /// Returns how many of each index's entries the documents account for.
  private mutating func checkDocuments(
    of collection: DocumentCollection, in transaction: DocumentTransaction
  ) throws -> [Int] {
    var found = collection.indexes.map { _ in 0 }
    var count = 0
    var fields = FieldReader()
    var scratch = ByteBuffer()
    var entries = KeyBatch()
    try collection.prefixBytes.withView { prefix in
      try transaction.storage.scan(.documents, prefix: prefix) { key, value in
        count += 1
        do {
          let document = try collection.open(value, storageKey: key)
          var reader = JSONReader(document.json)
          scratch.truncate()
          guard reader.kind == .object, (try? reader.copyCompactValue(to: &scratch)) != nil,
            scratch.count == document.json.count
          else {
            report(
              "the \(collection.name) document at key \(document.key) is not a compact JSON object")
            return true
          }
          fields.read(document.json)
          let id = try collection.id(of: &fields)
          if id.key != document.key {
            report("\(collection.label(id)) is stored under the wrong key")
          }
          for (position, index) in collection.indexes.enumerated() {
            entries.removeAll()
            try index.appendEntries(of: &fields, key: document.key, scratch: &scratch, to: &entries)
            entries.sort()
            let present = try (0..<entries.count).count {
              try transaction.storage.value(for: entries[$0], in: .entries) != nil
            }
            found[position] += present
            if present < entries.count {
              report("\(collection.label(id)) is missing from index \(index.rule.fields.label)")
            }
          }
        } catch let error as StoreError
          where [.damaged, .invalidID, .invalidSchema].contains(error.code)
        {
          report(error.message)
        }
        return true
      }
    }
    documentCount += count
    do {
      try transaction.checkCount(count, of: collection)
    } catch let error as StoreError where error.code == .damaged {
      report(error.message)
    }
    return found
  }

  private mutating func report(_ problem: String) {
    problemCount += 1
    if problems.count < Self.mostDescribed { problems.append(problem) }
  }
}

extension StorageTransaction {
  fileprivate func countKeys(in table: Table, prefix: [UInt8]) throws -> Int {
    try measure(table, prefix: prefix).count
  }

  /// The number of entries under a prefix, and the bytes of their keys and of their values.
  func measure(_ table: Table, prefix: [UInt8]) throws -> (
    count: Int, keyBytes: Int, valueBytes: Int
  ) {
    var totals = (count: 0, keyBytes: 0, valueBytes: 0)
    try prefix.withView { prefix in
      try scan(table, prefix: prefix) { key, value in
        totals = (totals.count + 1, totals.keyBytes + key.count, totals.valueBytes + value.count)
        return true
      }
    }
    return totals
  }
}
