import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

extension DocumentWriter {
  /// The most memory that waiting entries may take.
  private static var largestBatch: Int { 24 << 20 }

  /// Works out the entries of `incoming` and of `old`, and refuses a clash. It writes nothing.
  func prepareEntries(
    for id: DocumentID, key: UUID, in collection: DocumentCollection, replacing old: StoredDocument?
  ) throws {
    newEntries.removeAll()
    try prepareRemoval(of: old, in: collection)
    for index in collection.indexes {
      do {
        try index.forEachValue(of: &incoming, scratch: &scratch) { lane, value in
          index.append(entryInLane: lane, value: value, key: key, to: &newEntries)
          guard index.rule.isUnique && index.isComplete(value) else { return }
          let entry = newEntries[newEntries.count - 1]
          if oldEntries.contains(entry) && !IndexEntry(entry).isCut { return }
          guard let other = try holder(of: value, in: index, of: collection, otherThan: key) else {
            return
          }
          guard defersUniqueChecks else {
            throw try clash(id, with: other, in: index, of: collection)
          }
          checks.clashes.append((index.prefix, value.array, key))
        }
      } catch let error as StoreError where error.code == .invalidSchema {
        throw error.about(id, in: collection)
      }
    }
    if old != nil { newEntries.sort() }

  }

  /// Lists the entries of a stored document, which must happen before any write moves its bytes.
  func prepareRemoval(of old: StoredDocument?, in collection: DocumentCollection) throws {
    oldEntries.removeAll()
    guard let old else { return }
    previous.read(old.json)
    for index in collection.indexes {
      try index.appendEntries(of: &previous, key: old.key, scratch: &scratch, to: &oldEntries)
    }
    oldEntries.sort()
  }

  /// Turns the old entries into the new ones, touching only those that differ.
  func applyEntries(in collection: DocumentCollection) throws {
    try newEntries.forEachDifference(from: oldEntries) { entry, isAdded in
      guard isAdded else {
        try flushEntries()
        return try storage.delete(entry, in: .entries)
      }
      // The next write's check must see a unique entry, so it cannot wait.
      let prefix = IndexEntry(entry).prefix
      if collection.uniquePrefixes.contains(prefix) {
        try storage.put(.empty, for: entry, in: .entries, overwriting: true)
      } else {
        waitingEntries.append(entry)
      }
    }
    if waitingEntries.bytes.count > Self.largestBatch { try flushEntries() }
  }

  /// Writes the entries of every document into an empty index.
  func build(_ index: Index, of collection: DocumentCollection) throws {
    var resumeAt: UUID?
    repeat {
      try scan(collection, from: resumeAt.take()) { document in
        guard waitingEntries.bytes.count <= Self.largestBatch else {
          resumeAt = document.key
          return false
        }
        previous.read(document.json)
        do {
          try index.appendEntries(
            of: &previous, key: document.key, scratch: &scratch, to: &waitingEntries)
        } catch let error as StoreError {
          throw error.about(collection.id(of: document), in: collection)
        }
        return true
      }
      try flushEntries()
    } while resumeAt != nil
  }
}

extension StoreError {
  /// The same error, saying which document it is about.
  fileprivate func about(_ id: DocumentID, in collection: DocumentCollection) -> StoreError {
    StoreError(
      code, "in \(collection.label(id)), \(message)", collection: collection.name, id: id,
      field: field)
  }
}
