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

  /// Who is writing, if that can be seen. Asking never waits.
  var lockHolder: LockHolder? { get }

  /// Whether another process has it open.
  func isOpenElsewhere() throws -> Bool

  func makeReader() throws -> any StorageReader

  /// Commits durably when `body` returns, and leaves nothing behind if it throws.
  ///
  /// `sizeLimit` gives the most bytes that the storage may grow to. It may read them from the
  /// transaction, and may be called more than once.
  func write(
    sizeLimit: (any StorageTransaction) throws -> Int,
    _ body: (any StorageTransaction) throws -> Void
  ) throws

  /// Says what limit writes will give, so that it can get ready while no transaction is open.
  func prepare(forSizeLimit sizeLimit: Int)

  /// What is wrong with its own structures. If nothing is, no read can crash.
  func problems() throws -> [String]

  func usage() throws -> StorageUsage

  /// Writes one snapshot as a synced store in the directory `path`.
  func copy(to path: String) throws
}

/// How a storage uses its space.
package struct StorageUsage: Sendable {
  package var fileSize: Int = 0
  package var pageSize: Int = 0
  /// Pages that hold no current data and will be reused.
  package var freePages: Int = 0
  /// Whole pages given to values too large to share one.
  package var overflowPages: Int = 0
  package var activeReaders: Int = 0
  package var readerSlots: Int = 0

  package init() {}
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
  /// The same for two reads only if they see the same data. Each commit that changes anything adds
  /// one, and a write has the number that its commit will make.
  var snapshotID: Int { get }

  func value(for key: ByteView, in table: Table) throws -> ByteView?

  /// Returns false, and changes nothing, if the key exists and `overwriting` is false.
  @discardableResult
  func put(_ value: ByteView, for key: ByteView, in table: Table, overwriting: Bool) throws -> Bool

  func delete(_ key: ByteView, in table: Table) throws

  /// The caller closes it before the transaction writes or ends.
  func cursor(in table: Table) throws -> any StorageCursor

  /// Runs `body` in a child transaction, whose changes join this one unless it throws.
  func child(_ body: (any StorageTransaction) throws -> Void) throws

  /// Says that the thread which began this write has lent it to this one, and waits to end it. From
  /// then on it is this thread that is writing.
  func moveToThisThread()

  /// Says that the write is durable elsewhere, so a power cut before the next may undo it, as a whole.
  func allowUndoByPowerCut()
}

extension StorageTransaction {
  package func allowUndoByPowerCut() {}
}

package typealias StorageEntry = (key: ByteView, value: ByteView)

/// A position among the keys of one table. After a move that gives nil, it must seek again.
package protocol StorageCursor: AnyObject {
  /// The first entry at or after `key`. An empty key means the very first.
  func seek(to key: ByteView) throws -> StorageEntry?

  /// The last entry before `key`. An empty key means the very last.
  func seek(before key: ByteView) throws -> StorageEntry?

  /// Moves to exactly this key, and gives its value. Keys that lie close together are found faster
  /// than by the transaction.
  func value(for key: ByteView) throws -> ByteView?

  func next() throws -> StorageEntry?
  func previous() throws -> StorageEntry?
  /// Steps forwards at least once and at most `count` times, and puts the keys in place of those in `run`.
  ///
  /// It leaves none at the end. One call for many steps is about twice as quick.
  func next(upTo count: Int, into run: inout KeyRun) throws
  /// The same with each key's value after it. Several come together only if they are small.
  func nextEntries(upTo count: Int, into run: inout KeyRun) throws
  func close()
}

extension StorageCursor {
  package func nextEntries(upTo count: Int, into run: inout KeyRun) throws {
    let entry = try next()
    run.refill(upTo: 2) { pair in
      guard let entry else { return 0 }
      (pair[0], pair[1]) = (entry.key.raw, entry.value.raw)
      return 2
    }
  }

  package func next(upTo count: Int, into run: inout KeyRun) throws {
    let key = try next()?.key.raw
    run.refill(upTo: 1) { keys in
      guard let key else { return 0 }
      keys[0] = key
      return 1
    }
  }
}
