import LarderJSON
import LarderThreads

/// A store of untyped JSON documents. The typed API and the tool are both thin layers over it.
package final class Engine: Sendable {
  private struct State {
    var storage: (any Storage)?
    var layout: Layout = Layout(CatalogRecord(), revision: nil)
    /// Readers that are not in use. Each keeps one of the store's reader slots.
    var spare: [SnapshotReader] = []
    var reads: Int = 0
    /// The migrations that the program was written for; nil if any will do.
    var migrations: [String]?
  }

  package let path: String
  package let isReadOnly: Bool
  package let tally: Tally = Tally()
  let watcher: CommitWatcher = CommitWatcher()
  private let state: Locked<State>

  package convenience init(path: String, mode: OpenMode = .existing, maximumSize: Int? = nil) throws
  {
    try self.init(
      LMDBStorage(path: path, mode: mode, maximumSize: maximumSize), path: path,
      isReadOnly: mode == .readOnly)
  }

  package init(_ storage: any Storage, path: String, isReadOnly: Bool = false) throws {
    self.path = path
    self.isReadOnly = isReadOnly
    state = Locked(State(storage: storage))
    // Refuses a newer format at once.
    try read { _ in }
  }

  var storage: any Storage {
    get throws {
      guard let storage = state.withLock({ $0.storage }) else { throw closedError }
      return storage
    }
  }

  var isClosed: Bool { state.withLock { $0.storage == nil } }

  var readCount: Int { state.withLock { $0.reads } }

  /// Refuses new transactions. The files close when the running ones have ended.
  package func close() {
    // The files close after the lock has been let go.
    _ = state.withLock { state in
      defer { state.spare = [] }
      return (state.storage.take(), state.spare)
    }
    watcher.check(self)
  }

  /// From now on, refuses every transaction that finds the store with other migrations.
  package func require(migrations: [String]) {
    state.withLock { ($0.migrations, $0.spare) = (migrations, []) }
  }

  /// Runs `body` on one snapshot.
  @inline(__always)
  package func read<Result>(_ body: (DocumentTransaction) throws -> Result) throws -> Result {
    let transaction = try beginRead()
    defer { endRead(transaction) }
    return try body(transaction)
  }

  /// Takes a snapshot, which must be given to `endRead` and not used after that.
  package func beginRead() throws -> SnapshotReader {
    let spare = state.withLock { state in
      state.reads &+= 1
      return state.spare.popLast()
    }
    let transaction =
      try spare ?? SnapshotReader(storage.makeReader(), layout: state.withLock { $0.layout })
    let snapshotID = try transaction.reader.begin()
    transaction.clockKey = nil
    if snapshotID != transaction.layoutSnapshotID {
      // A reader that is dropped by a throw lets go of its snapshot.
      transaction.layout = try layout(in: transaction.storage)
      (transaction.layoutSnapshotID, transaction.knownAbsences) = (snapshotID, [])
    }
    return transaction
  }

  package func endRead(_ transaction: SnapshotReader) {
    transaction.reader.end()
    state.withLock { if $0.spare.count < 16 && $0.storage != nil { $0.spare.append(transaction) } }
  }

  /// Runs `body` as the only writer, checks its links, and commits durably; or leaves nothing.
  package func write(_ body: (DocumentWriter) throws -> Void) throws {
    do {
      try commit { try run(body, in: $0) }
      tally.update { $0.writes += 1 }
    } catch {
      tally.update { $0.failedWrites += 1 }
      throw error
    }
  }

  /// Runs `body` as `write` does, and returns what it does.
  @inline(__always)
  package func writing<Result>(_ body: (DocumentWriter) throws -> Result) throws -> Result {
    var result: Result?
    try write { result = try body($0) }
    guard let result else { preconditionFailure("A write either runs its closure or throws.") }
    return result
  }

  /// One durable transaction, which may hold several writes.
  func commit(_ body: (any StorageTransaction) throws -> Void) throws {
    let storage = try storage
    guard !isReadOnly else {
      throw StoreError(.readOnly, "\(path) cannot be changed, because it was opened read-only")
    }
    let asked = ContinuousClock.now
    var (began, ran) = (asked, asked)
    try storage.write { transaction in
      began = .now
      try body(transaction)
      ran = .now
    }
    tally.update {
      $0.commits += 1
      $0.lockWaitTime += began - asked
      $0.writeTime += ran - began
      $0.commitTime += .now - ran
    }
    watcher.check(self)
  }

  /// One write, with the checks that wait for its end.
  func run(_ body: (DocumentWriter) throws -> Void, in transaction: any StorageTransaction) throws {
    // Another process may have changed the rules since the last transaction.
    let writer = DocumentWriter(transaction, layout: try layout(in: transaction))
    try body(writer)
    try writer.finish()
  }

  var closedError: StoreError {
    StoreError(.closed, "the store at \(path) has been closed")
  }

  private func layout(in transaction: any StorageTransaction) throws -> Layout {
    let (known, migrations) = state.withLock { ($0.layout, $0.migrations) }
    let layout = try Layout.read(from: transaction, known: known, store: path)
    if let migrations, layout.catalog.migrations != migrations {
      throw layout.catalog.mismatch(with: migrations, store: path)
    }
    if layout !== known { state.withLock { $0.layout = layout } }
    return layout
  }
}

/// A read transaction that an engine uses again and again.
package final class SnapshotReader: DocumentTransaction {
  fileprivate let reader: any StorageReader
  /// A snapshot that is known to have `layout`, which spares a look at the catalog.
  @exclusivity(unchecked) fileprivate var layoutSnapshotID: Int = -1

  fileprivate init(_ reader: any StorageReader, layout: Layout) {
    self.reader = reader
    super.init(reader, layout: layout)
  }
}
