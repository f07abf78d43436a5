import LarderJSON

/// The fixed key spaces of a store. Collections and indexes are key prefixes within them.
package enum Table: Int, CaseIterable, Sendable {
  case catalog, documents, entries, changes
}

/// What an opener may do with a store.
package enum OpenMode: Sendable {
  case readOnly
  /// Reads and writes one that exists.
  case existing
  /// Makes it if there is none.
  case creating
  /// Like `creating`, for a store that need not outlast a power cut.
  case unsynced
}

/// An ordered key-value store with one writer and snapshot reads: all that the engine needs.
package protocol Storage: AnyObject, Sendable {
  var isWritingOnThisThread: Bool { get }

  /// Whether another store, or nothing, has taken this one's place.
  var isReplaced: Bool { get }

  func makeReader() throws -> any StorageReader
  /// Commits durably when `body` returns, and leaves nothing behind if it throws.
  func write(_ body: (any StorageTransaction) throws -> Void) throws
}

/// A read transaction that can be used for one snapshot after another, which saves making one.
package protocol StorageReader: StorageTransaction {
  /// Moves to the newest snapshot, and returns its `snapshotID`.
  func begin() throws -> Int

  /// Lets go of the snapshot.
  func end()
}

/// Keys are 1 to 511 bytes. A view that a transaction hands out dies at its next write.
package protocol StorageTransaction: AnyObject {
  /// The same for two reads only if they see the same data.
  var snapshotID: Int { get }

  func value(for key: ByteView, in table: Table) throws -> ByteView?

  /// Returns false, and changes nothing, if the key exists and `overwriting` is false.
  @discardableResult
  func put(_ value: ByteView, for key: ByteView, in table: Table, overwriting: Bool) throws -> Bool

  func delete(_ key: ByteView, in table: Table) throws

  /// Visits entries until `body` returns false: upwards from the first at or after `start`, or
  /// `backwards` from the last before it. `body` may read, but not write.
  func scan(
    _ table: Table, from start: ByteView, backwards: Bool,
    _ body: (_ key: ByteView, _ value: ByteView) throws -> Bool) throws

  /// Runs `body` in a child transaction, whose changes join this one unless it throws.
  func child(_ body: (any StorageTransaction) throws -> Void) throws
}

extension StorageTransaction {
  /// Visits the entries whose keys start with `prefix`, in order, until `body` returns false.
  package func scan(
    _ table: Table, prefix: ByteView, _ body: (_ key: ByteView, _ value: ByteView) throws -> Bool
  ) throws {
    try scan(table, from: prefix, backwards: false) { key, value in
      try key.hasPrefix(prefix) && body(key, value)
    }
  }

  func deleteAll(withPrefix prefix: [UInt8], in table: Table) throws {
    var keys = KeyBatch()
    var lastFirst: [UInt8] = []
    repeat {
      keys.removeAll()
      try prefix.withView { prefix in
        try scan(table, prefix: prefix) { key, _ in
          keys.append(key)
          return keys.count < 10_000
        }
      }
      for position in 0..<keys.count { try delete(keys[position], in: table) }
      // On a damaged page, a scan can find a key that a search cannot, and it would be met for ever.
      guard keys.count == 0 || !keys[0].elementsEqual(lastFirst) else {
        throw StoreError(
          .damaged, "an entry of the \(table) table cannot be deleted",
          advice: "Run `larder verify`.")
      }
      if keys.count > 0 { lastFirst = keys[0].array }
    } while keys.count > 0
  }
}
