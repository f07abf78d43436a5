import LarderJSON
import LarderPlatform

/// A store of untyped JSON documents. The typed API and the tool are both thin layers over it.
package final class Engine: Sendable {
  /// What a program brings to a store, besides its path.
  package struct Configuration: Sendable {
    package var kinds: IndexKinds = IndexKinds()
    package var clock: StoreClock = .system
    /// Whether the store may get a newer format or a feature while another process has it open.
    package var forcesUpgrade: Bool = false

    package init() {}
  }

  private struct State {
    var storage: (any Storage)?
    var layout: Layout = Layout()
    /// Readers that are not in use. Each keeps one of the store's reader slots.
    var spare: [SnapshotReader] = []
    var reads: Int = 0
    /// The migrations that the program was written for; nil if any will do.
    var migrations: [String]?
  }

  package let path: String
  package let isReadOnly: Bool
  let tally: Tally = Tally()
  let watcher: CommitWatcher = CommitWatcher()
  let configuration: Configuration
  private let state: Locked<State>
  /// Invariant: only a writer uses it, and the storage has one writer at a time.
  private nonisolated(unsafe) let writersPlans: PlanCache

  package convenience init(
    path: String, mode: OpenMode = .existing, maximumSize: Int? = nil,
    configuration: Configuration = Configuration()
  ) throws {
    try self.init(
      LMDBStorage(
        path: path, mode: mode, expectedSize: maximumSize.map { max($0, SizeLimit.minimum) }),
      path: path,
      isReadOnly: mode == .readOnly, configuration: configuration)
  }

  package init(
    _ storage: any Storage, path: String, isReadOnly: Bool = false,
    configuration: Configuration = Configuration()
  ) throws {
    self.path = path
    self.isReadOnly = isReadOnly
    self.configuration = configuration
    writersPlans = PlanCache(kinds: configuration.kinds)
    state = Locked(State(storage: storage))
    // This refuses a newer format at once.
    let limit = try read { try SizeLimit.recorded(in: $0.storage) }
    if let limit { storage.prepare(forSizeLimit: limit) }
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
      try spare ?? SnapshotReader(storage.makeReader(), configuration: configuration)
    let snapshotID = try transaction.reader.begin()
    // A reader that is dropped by a throw lets go of its snapshot.
    if snapshotID != transaction.fixedSnapshotID {
      transaction.layout = try layout(in: transaction.storage)
    }
    transaction.didMove(to: snapshotID)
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
    try storage.write {
      try SizeLimit.recorded(in: $0) ?? SizeLimit.standard
    } _: { transaction in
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
    let layout = try layout(in: transaction)
    try checkFeatures(of: layout, for: .writing)
    let writer = DocumentWriter(
      transaction, layout: layout, clock: configuration.clock, kinds: configuration.kinds,
      plans: writersPlans,
      observer: ChangeLogWriter(), approveFormatChange: approveFormatChange)
    try body(writer)
    try writer.finish()
  }

  /// Sets the size limit for every process, unless it is that already.
  package func setSizeLimit(_ bytes: Int) throws {
    let limit = max(bytes, SizeLimit.minimum)
    let old = try read { try SizeLimit.recorded(in: $0.storage) }
    guard old != limit else { return }
    // A store that is full must have room for this write.
    let room =
      try limit > max(old ?? .max, storage.usage().fileSize + SizeLimit.minimum) ? limit : .max
    try storage.write(sizeLimit: { _ in room }, { try SizeLimit.record(limit, in: $0) })
    try storage.prepare(forSizeLimit: limit)
  }

  var closedError: StoreError {
    StoreError(.closed, "the store at \(path) has been closed")
  }

  private func layout(in transaction: any StorageTransaction) throws -> Layout {
    let (known, migrations) = state.withLock { ($0.layout, $0.migrations) }
    let changed = try Layout.read(from: transaction, unless: known.revision, store: path)
    let layout = changed ?? known
    if let migrations, layout.catalog.migrations != migrations {
      throw layout.catalog.mismatch(with: migrations, store: path)
    }
    guard let changed else { return known }
    try checkFeatures(of: changed, for: .reading)
    state.withLock { $0.layout = changed }
    return changed
  }

  private func checkFeatures(of layout: Layout, for need: Feature.Need) throws {
    for feature in layout.catalog.features ?? []
    where feature.need == need && !configuration.kinds.has(feature) {
      throw feature.refusal(of: "\(need == .reading ? "reading" : "changing") \(path)")
    }
  }

  /// The other process may be too old for what the store would become.
  private func approveFormatChange(_ change: String) throws {
    guard !configuration.forcesUpgrade, try storage.isOpenElsewhere() else { return }
    throw StoreError(
      .busy, "\(path) is open in another process, which \(change) could lock out",
      advice: "Stop that process, or set the option forcesUpgrade.")
  }
}

/// A read transaction that an engine uses again and again, with its plans.
package final class SnapshotReader: DocumentTransaction {
  fileprivate let reader: any StorageReader

  fileprivate init(_ reader: any StorageReader, configuration: Engine.Configuration) {
    self.reader = reader
    super.init(
      reader, layout: Layout(), clock: configuration.clock, kinds: configuration.kinds,
      plans: PlanCache(kinds: configuration.kinds))
  }
}
