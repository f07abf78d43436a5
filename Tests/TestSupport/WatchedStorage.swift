import LarderEngine
import LarderJSON
import Synchronization

/// Real storage that counts the calls made to it, and can fail one of them.
package final class WatchedStorage: Storage {
  package struct Tally {
    package var calls: Int = 0
    package var documentReads: Int = 0
    package var entryReads: Int = 0
    package var entryWrites: Int = 0
    /// The call that throws, counting from 1.
    var failingCall: Int?
  }

  private let base: any Storage
  private let tally: Mutex<Tally> = Mutex(Tally())

  package init(_ base: any Storage) {
    self.base = base
  }

  package var isWritingOnThisThread: Bool { base.isWritingOnThisThread }
  package var isReplaced: Bool { base.isReplaced }

  /// Starts counting afresh, and returns the tally so far.
  @discardableResult
  package func fail(call: Int?) -> Tally {
    tally.withLock { tally in
      defer { tally = Tally(failingCall: call) }
      return tally
    }
  }

  /// Runs `body` and returns what it asked of the storage.
  package func watch(failing call: Int? = nil, _ body: () throws -> Void) rethrows -> Tally {
    fail(call: call)
    defer { fail(call: nil) }
    try body()
    return tally.withLock { $0 }
  }

  package func makeReader() throws -> any StorageReader { Watched(try base.makeReader(), by: self) }

  package func write(_ body: (any StorageTransaction) throws -> Void) throws {
    try note(.catalog, isWrite: true)
    try base.write {
      try body(Watched($0, by: self))
      // The commit.
      try note(.catalog, isWrite: true)
    }
  }

  private func note(_ table: Table, isWrite: Bool) throws {
    try tally.withLock { tally in
      tally.calls += 1
      if table == .documents && !isWrite { tally.documentReads += 1 }
      if table == .entries && isWrite { tally.entryWrites += 1 }
      if table == .entries && !isWrite { tally.entryReads += 1 }
      if tally.calls == tally.failingCall { throw StoreError(.system, "an injected failure") }
    }
  }

  private final class Watched: StorageReader {
    private let base: any StorageTransaction
    private let watcher: WatchedStorage

    init(_ base: any StorageTransaction, by watcher: WatchedStorage) {
      self.base = base
      self.watcher = watcher
    }

    var snapshotID: Int { base.snapshotID }

    func begin() throws -> Int {
      try watcher.note(.catalog, isWrite: false)
      return try (base as? any StorageReader)?.begin() ?? 0
    }

    func end() { (base as? any StorageReader)?.end() }

    func value(for key: ByteView, in table: Table) throws -> ByteView? {
      try watcher.note(table, isWrite: false)
      return try base.value(for: key, in: table)
    }

    func put(_ value: ByteView, for key: ByteView, in table: Table, overwriting: Bool) throws
      -> Bool
    {
      try watcher.note(table, isWrite: true)
      return try base.put(value, for: key, in: table, overwriting: overwriting)
    }

    func delete(_ key: ByteView, in table: Table) throws {
      try watcher.note(table, isWrite: true)
      try base.delete(key, in: table)
    }

    func scan(
      _ table: Table, from start: ByteView, backwards: Bool,
      _ body: (ByteView, ByteView) throws -> Bool
    ) throws {
      try base.scan(table, from: start, backwards: backwards) { key, value in
        try watcher.note(table, isWrite: false)
        return try body(key, value)
      }
    }

    func child(_ body: (any StorageTransaction) throws -> Void) throws {
      try base.child { try body(Watched($0, by: watcher)) }
    }
  }
}
