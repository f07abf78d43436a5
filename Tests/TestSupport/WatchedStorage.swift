import Dispatch
import LarderEngine
import LarderJSON
import Synchronization

/// Real storage that counts the calls made to it, and can fail one of them.
package final class WatchedStorage: Storage {
  /// The part of a transaction that a call belongs to.
  package enum Step: Hashable, Sendable, CaseIterable {
    case begin, body, commit
  }

  /// Where the injected failure was thrown.
  package struct Failure: Hashable, Sendable {
    package let step: Step
    /// The write transactions that had begun by then.
    package let writes: Int
    /// The child transaction, counting from 1; nil outside one.
    package let child: Int?
    /// How often `mark` had been called by then.
    package let marks: Int
  }

  package struct Tally {
    package var calls: Int = 0
    package var documentReads: Int = 0
    package var entryReads: Int = 0
    package var entryWrites: Int = 0
    /// Write transactions, without their children.
    package var writes: Int = 0
    package var children: Int = 0
    package var marks: Int = 0
    package var failure: Failure?
    /// The call that throws, counting from 1.
    var failingCall: Int?
  }

  private let base: any Storage
  private let tally: Mutex<Tally> = Mutex(Tally())
  private let gate: DispatchSemaphore = DispatchSemaphore(value: 1)

  package init(_ base: any Storage) {
    self.base = base
  }

  package var isWritingOnThisThread: Bool { base.isWritingOnThisThread }
  package var isReplaced: Bool { base.isReplaced }
  package var lockHolder: LockHolder? { base.lockHolder }

  package func isOpenElsewhere() throws -> Bool { try base.isOpenElsewhere() }
  package func prepare(forSizeLimit sizeLimit: Int) { base.prepare(forSizeLimit: sizeLimit) }
  package func problems() throws -> [String] { try base.problems() }
  package func usage() throws -> StorageUsage { try base.usage() }
  package func copy(to path: String) throws { try base.copy(to: path) }

  /// Starts counting afresh, and returns the tally so far.
  @discardableResult
  package func fail(call: Int?) -> Tally {
    tally.withLock { tally in
      defer { tally = Tally(failingCall: call) }
      return tally
    }
  }

  /// Counts a step of the caller's, so that a failure can say which it came in.
  package func mark() { tally.withLock { $0.marks += 1 } }

  /// Runs `body` and returns what it asked of the storage.
  package func watch(failing call: Int? = nil, _ body: () throws -> Void) rethrows -> Tally {
    fail(call: call)
    defer { fail(call: nil) }
    try body()
    return tally.withLock { $0 }
  }

  /// Lets no write begin until `body` has ended, so that async writes wait together.
  package func holdingWrites<Result>(_ body: () async throws -> Result) async rethrows -> Result {
    closeGate()
    defer { gate.signal() }
    return try await body()
  }

  package func makeReader() throws -> any StorageReader { Watched(try base.makeReader(), by: self) }

  /// What `sizeLimit` reads is not counted, since it may be called any number of times.
  package func write(
    sizeLimit: (any StorageTransaction) throws -> Int,
    _ body: (any StorageTransaction) throws -> Void
  ) throws {
    closeGate()
    gate.signal()
    tally.withLock { $0.writes += 1 }
    try note(.catalog, isWrite: true, step: .begin)
    try base.write(sizeLimit: sizeLimit) {
      try body(Watched($0, by: self))
      try note(.catalog, isWrite: true, step: .commit)
    }
  }

  private func closeGate() { gate.wait() }

  private func note(_ table: Table, isWrite: Bool, step: Step = .body, child: Int? = nil) throws {
    try tally.withLock { tally in
      tally.calls += 1
      if table == .documents && !isWrite { tally.documentReads += 1 }
      if table == .entries && isWrite { tally.entryWrites += 1 }
      if table == .entries && !isWrite { tally.entryReads += 1 }
      guard tally.calls == tally.failingCall else { return }
      tally.failure = Failure(step: step, writes: tally.writes, child: child, marks: tally.marks)
      throw StoreError(.system, "an injected failure")
    }
  }

  private final class Watched: StorageReader {
    private let base: any StorageTransaction
    private let watcher: WatchedStorage
    private let childNumber: Int?

    init(_ base: any StorageTransaction, by watcher: WatchedStorage, childNumber: Int? = nil) {
      self.base = base
      self.childNumber = childNumber
      self.watcher = watcher
    }

    var snapshotID: Int { base.snapshotID }

    func begin() throws -> Int {
      try watcher.note(.catalog, isWrite: false, step: .begin)
      return try (base as? any StorageReader)?.begin() ?? 0
    }

    func moveToThisThread() { base.moveToThisThread() }

    func end() { (base as? any StorageReader)?.end() }

    func value(for key: ByteView, in table: Table) throws -> ByteView? {
      try watcher.note(table, isWrite: false, child: childNumber)
      return try base.value(for: key, in: table)
    }

    func put(_ value: ByteView, for key: ByteView, in table: Table, overwriting: Bool) throws
      -> Bool
    {
      try watcher.note(table, isWrite: true, child: childNumber)
      return try base.put(value, for: key, in: table, overwriting: overwriting)
    }

    func delete(_ key: ByteView, in table: Table) throws {
      try watcher.note(table, isWrite: true, child: childNumber)
      try base.delete(key, in: table)
    }

    func cursor(in table: Table) throws -> any StorageCursor {
      WatchedCursor(try base.cursor(in: table)) { [watcher, childNumber] in
        try watcher.note(table, isWrite: false, child: childNumber)
      }
    }

    func child(_ body: (any StorageTransaction) throws -> Void) throws {
      let number = watcher.tally.withLock { tally in
        tally.children += 1
        return tally.children
      }
      try watcher.note(.catalog, isWrite: true, step: .begin, child: number)
      try base.child {
        try body(Watched($0, by: watcher, childNumber: number))
        try watcher.note(.catalog, isWrite: true, step: .commit, child: number)
      }
    }
  }
}

/// Counts one read for each lookup, and for each move that arrives at an entry.
private final class WatchedCursor: StorageCursor {
  private let base: any StorageCursor
  private let noteRead: () throws -> Void

  init(_ base: any StorageCursor, noteRead: @escaping () throws -> Void) {
    self.base = base
    self.noteRead = noteRead
  }

  func seek(to key: ByteView) throws -> StorageEntry? { try noting(base.seek(to: key)) }
  func seek(before key: ByteView) throws -> StorageEntry? { try noting(base.seek(before: key)) }
  func next() throws -> StorageEntry? { try noting(base.next()) }
  func previous() throws -> StorageEntry? { try noting(base.previous()) }
  func close() { base.close() }

  func value(for key: ByteView) throws -> ByteView? {
    try noteRead()
    return try base.value(for: key)
  }

  private func noting(_ entry: StorageEntry?) throws -> StorageEntry? {
    if entry != nil { try noteRead() }
    return entry
  }
}
