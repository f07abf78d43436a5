import LarderPlatform

/// Runs a context's saves, one at a time.
final class Saver {
  typealias Policy = ModelContext.ConflictPolicy
  private typealias Saving = [(record: Record, version: Int, isDelete: Bool)]

  private(set) var isSaving: Bool = false
  private unowned let context: ModelContext
  /// Async saves that wait for the running one, as they can on an actor.
  private var waitingSaves: [CheckedContinuation<Void, Never>] = []
  /// The searches that found nothing and led to an insert, which a save makes again.
  private var absences: [SavePlan.Absence] = []
  /// How many of those the running save has taken.
  private var savingAbsences: Int = 0

  init(of context: ModelContext) {
    self.context = context
  }

  /// Whether any document that the context has read is no longer as it was.
  var hasStaleReads: Bool {
    do {
      _ = try check(SavePlan(expectations: expectations(of: context.tables.flatMap(\.all))))
      return false
    } catch {
      return StoreError.Code.conflict ~= error
    }
  }

  func requireIdle() throws {
    guard isSaving else { return }
    throw StoreError(
      .misuse, "the context is being saved already", advice: "Wait for that save to end.")
  }

  /// Has a save fail if a search, which has led to an insert, finds something by then.
  func expectNoMatch(
    in type: ModelType, _ matches: @escaping @Sendable (Scope) throws -> [DocumentKey]
  ) {
    changes.log(for: nil) { [unowned self] in _ = absences.popLast() }
    absences.append(SavePlan.Absence(collection: type.name, matches: matches))
  }

  func save(onConflict policy: Policy) throws {
    let store = context.store
    guard store.isContainer && !changes.records(.inserted).isEmpty else {
      return try save(onConflict: policy) { plan in try store.withWriter(plan.write) }
    }
    // Which inserts repeat a unique value is only certain while no one else can write.
    var (saving, revisions): (Saving?, [UInt64]?)
    defer { if let saving { endSave(of: saving, revisions: revisions) } }
    revisions = try store.withWriter { writer in
      let (plan, records) = try beginSave(onConflict: policy)
      saving = records
      return try plan.write(with: writer)
    }
  }

  nonisolated(nonsending) func save(onConflict policy: Policy) async throws {
    while isSaving { await withCheckedContinuation { waitingSaves.append($0) } }
    let (plan, records) = try beginSave(onConflict: policy)
    var revisions: [UInt64]?
    defer { endSave(of: records, revisions: revisions) }
    revisions =
      plan.steps.isEmpty ? try check(plan) : try await context.store.withQueuedWriter(plan.write)
  }

  /// Saves as part of a write that is running.
  func save(with writer: ModelWriter) throws {
    try save(onConflict: .fail) { try $0.write(with: writer) }
  }

  private var changes: PendingChanges { context.changes }

  private func save(onConflict policy: Policy, write: (SavePlan) throws -> [UInt64]) throws {
    let (plan, records) = try beginSave(onConflict: policy)
    var revisions: [UInt64]?
    defer { endSave(of: records, revisions: revisions) }
    revisions = plan.steps.isEmpty ? try check(plan) : try write(plan)
  }

  /// With nothing to write, there is no need to wait for the write lock.
  private func check(_ plan: SavePlan) throws -> [UInt64] {
    if !plan.expectations.isEmpty {
      try context.withScope { try plan.checkExpectations(in: $0.transaction) }
    }
    return []
  }

  private func expectations(of records: [Record]) -> [SavePlan.Expectation] {
    records.compactMap { record in
      let isUpsertOfStored = context.checksReads && record.doubt == .upserted && record.isStored
      let state: SavePlan.Expectation.State? =
        record.revision.map { .revision($0) }
        ?? (record.stored == .absent ? .missing : isUpsertOfStored ? .present : nil)
      return state.map { .init(collection: record.table.name, id: record.id, state: $0) }
    }
  }

  private func beginSave(onConflict policy: Policy) throws -> (SavePlan, Saving) {
    try requireIdle()
    try context.throwLoadFailure()
    if let refusal = changes.firstRefusal { throw refusal }
    try context.attachment.resolveLateIDs()
    if context.store.isContainer { try ContainerSave(context: context).prepare() }
    try context.unsettled.settleOrders(with: context.bothSides)

    let pending = changes.records(.any)
    var plan = SavePlan()
    if policy == .fail {
      plan.expectations = expectations(
        of: context.checksReads ? context.tables.flatMap(\.all) : pending)
      plan.absences = absences
    }
    var writer = _Writer()
    var saving = Saving()
    plan.steps.reserveCapacity(pending.count)
    saving.reserveCapacity(pending.count)
    for record in pending {
      try plan.addStep(for: record, replacing: policy == .replace, using: &writer)
      saving.append((record, record.version, record.isDeleted))
    }
    isSaving = true
    savingAbsences = absences.count
    changes.beginSave()
    return (plan, saving)
  }

  private func endSave(of saved: Saving, revisions: [UInt64]?) {
    isSaving = false
    defer { while let waiting = waitingSaves.popLast() { waiting.resume() } }
    guard let revisions else { return changes.didFailToSave() }
    absences.removeFirst(savingAbsences)
    for ((record, version, isDelete), revision) in zip(saved, revisions) {
      (record.stored, record.doubt) = (isDelete ? .unknown : .read(revision: revision), nil)
      if !isDelete { record.trackedObject?._state.revision = revision }
      if record.version == version && !isDelete { record.change = nil }
    }
    changes.didSave()
    context.undoneLoads.didSave()
    if !changes.canUndo { context.unsettled.forgetAll() }
    for table in context.tables { table.forgetChanges() }
    for record in changes.listed { record.table.didChange(record) }
  }

}
