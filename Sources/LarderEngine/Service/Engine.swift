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
    /// The role of the stores that it keeps up, and so may write to besides ordinary ones.
    package var role: StoreRole?
    /// How long a write may wait for the lock; nil for no limit.
    package var lockTimeout: Duration?
    /// How long a write waits for the lock before `onLongWait` hears of it.
    package var longWait: Duration = .seconds(1)
    /// Hears how long the oldest write has waited so far, and for whom.
    package var onLongWait: (@Sendable (Duration, LockHolder?) -> Void)?

    /// Hears of failures in keeping a copy up.
    package var onError: @Sendable (any Error) -> Void = { _ in }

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
    /// The threads that are running an observed query.
    var recorders: [(thread: UInt, recorder: RegionRecorder)] = []
  }

  package let path: String
  package let isReadOnly: Bool
  let tally: Tally = Tally()
  let watcher: CommitWatcher
  let gate: WriteGate
  package let configuration: Configuration
  /// Nil unless the store has an upstream.
  private let copy: LocalCopy?
  private let writersClock: StoreClock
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
    configuration: Configuration = Configuration(), copy: LocalCopy? = nil
  ) throws {
    self.copy = copy
    // The copy's own engine applies other machines' commits, and says which collections they change.
    watcher = copy?.engine.watcher ?? CommitWatcher()
    writersClock = (storage as? any UpstreamStorage)?.clock ?? configuration.clock
    self.path = path
    self.isReadOnly = isReadOnly
    self.configuration = configuration
    gate = WriteGate(to: storage, path: path, configuration: configuration)
    writersPlans = PlanCache(kinds: configuration.kinds)
    state = Locked(State(storage: storage))
    // This refuses a newer format at once.
    let limit = try read { try SizeLimit.recorded(in: $0.storage) }
    if let limit { storage.prepare(forSizeLimit: limit) }
  }

  package var storage: any Storage {
    get throws {
      guard let storage = state.withLock({ $0.storage }) else { throw closedError }
      return storage
    }
  }

  package var hasUpstream: Bool { copy != nil }

  package var isClosed: Bool { state.withLock { $0.storage == nil } }

  var readCount: Int { state.withLock { $0.reads } }

  /// Refuses new transactions. The files close when the running ones have ended.
  package func close() {
    // The files close after the lock has been let go.
    _ = state.withLock { state in
      defer { state.spare = [] }
      return (state.storage.take(), state.spare)
    }
    watcher.nudge(self)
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
    try copy?.checkIsReadable()
    var recorder: RegionRecorder?
    let spare = state.withLock { state in
      state.reads &+= 1
      if !state.recorders.isEmpty {
        recorder = state.recorders.last { $0.thread == currentThreadID }?.recorder
      }
      return state.spare.popLast()
    }
    let transaction =
      try spare
      ?? SnapshotReader(storage.makeReader(), watcher: watcher, configuration: configuration)
    let snapshotID = try transaction.reader.begin()
    // A reader that is dropped by a throw lets go of its snapshot.
    if snapshotID != transaction.fixedSnapshotID {
      transaction.layout = try layout(in: transaction.storage)
    }
    transaction.didMove(to: snapshotID)
    transaction.recorder = recorder
    return transaction
  }

  package func endRead(_ transaction: SnapshotReader) {
    transaction.reader.end()
    state.withLock { if $0.spare.count < 16 && $0.storage != nil { $0.spare.append(transaction) } }
  }

  /// Runs `body`, and also returns the collections that this thread's reads look up meanwhile.
  package func recordingRegion<Result>(_ body: () throws -> Result) rethrows -> (
    result: Result, region: Region
  ) {
    let (recorder, thread) = (RegionRecorder(), currentThreadID)
    state.withLock { $0.recorders.append((thread, recorder)) }
    defer { state.withLock { $0.recorders.removeAll { $0.recorder === recorder } } }
    return (try body(), recorder.region)
  }

  /// One write, with the checks that wait for its end. Returns what it has changed.
  func run(_ body: (DocumentWriter) throws -> Void, in transaction: any StorageTransaction) throws
    -> Region
  {
    var writer: DocumentWriter?
    return try run(body, in: transaction, reusing: &writer)
  }

  /// The same, but it leaves its writer in `spare`, for the next write in the same transaction.
  ///
  /// The result then includes what the writer's earlier writes have changed.
  func run(
    _ body: (DocumentWriter) throws -> Void, in transaction: any StorageTransaction,
    reusing spare: inout DocumentWriter?
  ) throws -> Region {
    let writer = try spare.take() ?? makeWriter(in: transaction)
    let revision = writer.layout.revision
    try body(writer)
    try writer.finish()
    guard writer.layout.revision == revision && !writer.observer.sawWholesaleChange else {
      return .everything
    }
    writer.forgetLastWrite()
    spare = writer
    return writer.changedRegion
  }

  /// A write to this machine's files alone, for a note. It counts in no metric.
  func writeLocally(within patience: Duration, _ body: (DocumentWriter) throws -> Void) throws {
    if let copy { return try copy.engine.writeLocally(within: patience, body) }
    var hurried = Configuration()
    hurried.lockTimeout = min(patience, configuration.lockTimeout ?? patience)
    try WriteGate(to: storage, path: path, configuration: hurried).write(to: storage) {
      _ = try run(body, in: $0)
    }
  }

  private func makeWriter(in transaction: any StorageTransaction) throws -> DocumentWriter {
    // Another process may have changed the rules since the last transaction.
    let layout = try layout(in: transaction)
    if let role = layout.role, role != configuration.role { throw role.refusal(at: path) }
    try checkFeatures(of: layout, for: .writing)
    let recent = watcher.recentChanges
    return DocumentWriter(
      transaction, layout: layout, clock: writersClock, kinds: configuration.kinds,
      plans: writersPlans, observer: ChangeLogWriter(),
      recentChanges: recent.wantsChanges(of: transaction.snapshotID) ? recent : nil,
      approveFormatChange: approveFormatChange)
  }

  var closedError: StoreError { .closed(at: path) }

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
