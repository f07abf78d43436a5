import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// The one write path: it keeps documents, index entries, counts and links in step.
///
/// A refused write changes nothing and the transaction goes on. A failure after a write has begun
/// to change things makes the whole transaction fail, even if the caller catches it.
package final class DocumentWriter: DocumentTransaction {
  package enum Mode {
    case insert, update, upsert
    /// Like `insert`, but an identical document is no conflict.
    case insertUnlessIdentical
  }

  package enum Outcome {
    case inserted, replaced, unchanged
  }

  /// The document to `put`. The caller points it at compact, valid JSON that is not in the store's map.
  @exclusivity(unchecked) package var incoming: FieldReader = FieldReader()
  /// The revision that the last `put` left its document with.
  @exclusivity(unchecked) package private(set) var lastRevision: UInt64 = 0

  @exclusivity(unchecked) var previous: FieldReader = FieldReader()
  @exclusivity(unchecked) var scratch: ByteBuffer = ByteBuffer()
  @exclusivity(unchecked) var newEntries: KeyBatch = KeyBatch()
  @exclusivity(unchecked) var oldEntries: KeyBatch = KeyBatch()
  /// Entries wait here so that they go into the tree in order, which is faster and fills its pages.
  @exclusivity(unchecked) var waitingEntries: KeyBatch = KeyBatch()
  @exclusivity(unchecked) var countChanges: [Int] = []
  @exclusivity(unchecked) var checks: PendingChecks = PendingChecks()
  /// The change log, if this write has changed it.
  @exclusivity(unchecked) var changedLog: ChangeLog?
  @exclusivity(unchecked) var logEntry: ByteBuffer = ByteBuffer()
  @exclusivity(unchecked) private var failure: (any Error)?

  /// Leaves uniqueness to the end, so that it is judged on the final state.
  package var defersUniqueChecks: Bool = false
  /// Whether the documents come from a dump, which may link to expired ones.
  var isRestoring: Bool = false
  /// Whether the log is to be restarted, so that single changes need not be written to it.
  var isMigrating: Bool = false

  var logsChanges: Bool { layout.hasChangeLog && !isMigrating }

  /// Writes `incoming`, whose id is `id`.
  @discardableResult
  package func put(id: DocumentID, into collection: DocumentCollection, mode: Mode) throws
    -> Outcome
  {
    let json = incoming.json
    let key = id.key
    guard json.count <= StoredDocument.largestSize else {
      throw StoreError(
        .limitExceeded, "\(collection.label(id)) is larger than 256 MiB",
        collection: collection.name, id: id)
    }
    if collection.meetsExpiry && !seesExpired {
      try sweepWayClear(for: id, in: collection, mode: mode)
    }
    // A plain insert learns of an existing document from its write, and saves a search.
    var old = mode == .update || mode == .upsert ? try existing(id, in: collection) : nil
    if old == nil && mode == .update {
      throw StoreError(
        .notFound, "\(collection.label(id)) cannot be updated, because it does not exist",
        advice: "Use insert or upsert.", collection: collection.name, id: id)
    }
    if let old, old.json.equals(json) {
      lastRevision = old.revision
      return .unchanged
    }
    do {
      try prepareEntries(for: id, key: key, in: collection, replacing: old)
    } catch let error as StoreError where error.code == .uniqueViolation && old == nil {
      throw try existing(id, in: collection) == nil ? error : alreadyExists(id, in: collection)
    }

    let isWritten = try atomically {
      try collection.withStorageKey(key) { storageKey in
        lastRevision = scratch.seal(json, key: storageKey)
        guard
          try storage.put(scratch.view, for: storageKey, in: .documents, overwriting: old != nil)
        else {
          return false
        }
        try applyEntries(in: collection)
        if old == nil { changeCount(of: collection, by: 1) }
        try noteLinksAndGaps(in: collection)
        if logsChanges {
          Self.describe(
            old == nil ? .insert : .update, of: &incoming, in: collection, into: &logEntry)
          try logChange()
        }
        return true
      }
    }
    if isWritten { return old == nil ? .inserted : .replaced }
    old = try existing(id, in: collection)
    guard mode == .insertUnlessIdentical, old?.json.equals(json) == true else {
      throw alreadyExists(id, in: collection)
    }
    return .unchanged
  }

  /// Makes a document the incoming one, taking the list of its members and leaving an old one to reuse.
  package func setIncoming(_ json: ByteView, members: inout [FieldReader.Member]) {
    swap(&incoming.members, &members)
    incoming.read(json, keepingMembers: true)
  }

  /// Writes a changed copy of a stored document.
  package func replace(_ id: DocumentID, in collection: DocumentCollection, with json: ByteView)
    throws
  {
    incoming.read(json)
    try put(id: id, into: collection, mode: .update)
  }

  package override func count(of collection: DocumentCollection) throws -> Int {
    try super.count(of: collection)
      + (collection.position < countChanges.count ? countChanges[collection.position] : 0)
  }

  package override func changeLog() throws -> ChangeLog? { try changedLog ?? storedChangeLog() }

  override func flushEntries() throws {
    guard waitingEntries.count > 0 else { return }
    try atomically {
      waitingEntries.sort()
      for position in 0..<waitingEntries.count {
        waitingEntries.warm(from: position)
        try storage.put(.empty, for: waitingEntries[position], in: .entries, overwriting: true)
      }
      waitingEntries.removeAll()
    }
  }

  /// Writes what has been put off, and makes the checks that wait for the end.
  package func finish() throws {
    if let failure { throw failure }
    try flushEntries()
    try runPendingChecks()
    try writeCounts()
    try writeChangeLog()
  }

  func writeCounts() throws {
    for (collection, change) in zip(layout.collections, countChanges) where change != 0 {
      try setCount(count(of: collection), of: collection)
    }
    countChanges = []
  }

  /// Runs changes that must not be left half made.
  @inline(__always)
  func atomically<Result>(_ body: () throws -> Result) throws -> Result {
    if let failure { throw failure }
    do {
      return try body()
    } catch {
      failure = error
      throw error
    }
  }

  func changeCount(of collection: DocumentCollection, by change: Int) {
    if countChanges.isEmpty { countChanges = layout.collections.map { _ in 0 } }
    countChanges[collection.position] += change
  }

  func setCount(_ count: Int, of collection: DocumentCollection) throws {
    try CatalogKey.count(of: collection).withView { key in
      _ = ByteView.with(bytesOf: count.bigEndian) { scratch.seal($0, key: key) }
      try storage.put(scratch.view, for: key, in: .catalog, overwriting: true)
    }
  }

  package func setUnfilled(_ isUnfilled: Bool, in collection: DocumentCollection) throws {
    try CatalogKey.unfilled(in: collection).withView { key in
      guard isUnfilled else { return try storage.delete(key, in: .catalog) }
      try storage.put(.empty, for: key, in: .catalog, overwriting: true)
    }
  }

  private func noteLinksAndGaps(in collection: DocumentCollection) throws {
    for link in collection.links { try noteTargets(of: link, in: collection) }
    if collection.generatedFields.contains(where: { incoming.lacks($0) }) {
      try setUnfilled(true, in: collection)
    }
  }

  private func existing(_ id: DocumentID, in collection: DocumentCollection) throws
    -> StoredDocument?
  {
    guard let old = try document(at: id.key, in: collection) else { return nil }
    guard !id.mayShareKey || collection.holds(id, in: old) else {
      throw StoreError(
        .invalidID,
        "\(collection.label(id)) would have the same key as \(collection.label(collection.id(of: old)))",
        advice: "Give one of them another id.", collection: collection.name, id: id)
    }
    return old
  }

  private func alreadyExists(_ id: DocumentID, in collection: DocumentCollection) -> StoreError {
    StoreError(
      .alreadyExists, "\(collection.label(id)) already exists",
      advice: "Use update or upsert to replace it.",
      collection: collection.name, id: id, field: collection.rules.id.label)
  }
}
