#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

extension ModelContext {
  /// What a save does about a document that has changed or gone since the context read it.
  public enum ConflictPolicy: Sendable {
    /// Throws `conflict`, and writes nothing.
    case fail
    /// Writes the context's version over it, bringing it back if it has gone.
    case overwrite
  }

  /// Writes every pending change in one durable transaction.
  ///
  /// If it throws, the store is as it was and the changes are still pending. It blocks the thread
  /// while it waits for other writers; in async code, use the `await` form.
  public func save(onConflict policy: ConflictPolicy = .fail) throws {
    try save(onConflict: policy) { plan in try store.withWriter(plan.write) }
  }

  /// Encodes the pending changes on the caller's side, and writes them on the store's own thread.
  ///
  /// Changes that are made while it waits stay pending for the next save.
  public nonisolated(nonsending) func save(onConflict policy: ConflictPolicy = .fail) async throws {
    let (plan, records) = try beginSave(onConflict: policy)
    var revisions: [UInt64]?
    defer { endSave(of: records, revisions: revisions) }
    revisions =
      plan.steps.isEmpty
      ? try check(plan)
      : try await store.onWriterThread { [store] in try store.withWriter(plan.write) }
  }

  func save(with writer: ModelWriter) throws {
    try save(onConflict: .fail) { try $0.write(with: writer) }
  }

  /// Whether any document that the context has read is no longer as it was.
  var hasStaleReads: Bool {
    do {
      _ = try check(SavePlan(expectations: expectations(of: tables.flatMap(\.records.values))))
      return false
    } catch {
      return StoreError.Code.conflict ~= error
    }
  }

  private typealias Saving = [(record: Record, version: Int, isDelete: Bool)]

  private func save(onConflict policy: ConflictPolicy, write: (SavePlan) throws -> [UInt64]) throws
  {
    let (plan, records) = try beginSave(onConflict: policy)
    var revisions: [UInt64]?
    defer { endSave(of: records, revisions: revisions) }
    revisions = plan.steps.isEmpty ? try check(plan) : try write(plan)
  }

  /// With nothing to write, there is no need to wait for the write lock.
  private func check(_ plan: SavePlan) throws -> [UInt64] {
    if !plan.expectations.isEmpty {
      try withScope { try plan.checkExpectations(in: $0.transaction) }
    }
    return []
  }

  private func expectations(of records: [Record]) -> [SavePlan.Expectation] {
    records.filter { $0.revision != nil || $0.wasAbsent }.map {
      .init(collection: $0.table.name, id: $0.id, revision: $0.revision)
    }
  }

  private func beginSave(onConflict policy: ConflictPolicy) throws -> (SavePlan, Saving) {
    guard !isSaving else {
      throw StoreError(
        .misuse, "the context is being saved already", advice: "Wait for that save to end.")
    }
    try throwLoadFailure()
    if let refusal = refusals.first { throw refusal.error }
    for (owner, side) in reordered
    where owner.relation(side.position).contents.members?.isInKeyOrder == false {
      throw StoreError(
        .misuse,
        "\(side.label) has been reordered, but the inverse side of a many-to-many is always in key order",
        advice: "Sort a copy of it, or swap the two sides.", collection: side.owner.name,
        id: owner.documentID, field: side.property.key)
    }

    let pending = listed.filter(\.isPending)
    var plan = SavePlan()
    if policy == .fail {
      plan.expectations = expectations(of: checksReads ? tables.flatMap(\.records.values) : pending)
    }
    var writer = _Writer()
    plan.steps = try pending.map { record in
      var content = record.pendingContent
      // What a deleted model last held matters only to the rules of its own links.
      if case .delete(let last, _) = record.change, record.type?.rules.links.isEmpty != true {
        content = last
      }
      var type = record.type
      if case .json = content { type = nil }
      let json =
        record.isDeleted
        ? try? content?.json(of: record, using: &writer)
        : try content?.json(of: record, using: &writer)
      let mode: DocumentWriter.Mode =
        !record.isStored ? .insert : policy == .overwrite ? .upsert : .update
      return SavePlan.Step(
        collection: record.table.name, type: type, id: record.id, json: json, mode: mode,
        isDelete: record.isDeleted)
    }
    isSaving = true
    undoLog.beginSave()
    return (plan, pending.map { ($0, $0.version, $0.isDeleted) })
  }

  private func endSave(of saved: Saving, revisions: [UInt64]?) {
    isSaving = false
    undoLog.endSave(succeeded: revisions != nil)
    guard let revisions else { return }
    for ((record, version, isDelete), revision) in zip(saved, revisions) {
      (record.isStored, record.revision, record.wasAbsent) = (
        !isDelete, isDelete ? nil : revision, false
      )
      if record.version == version && !isDelete { record.change = nil }
    }
    let stillUndoable = !undoLog.isEmpty
    listed.removeAll { record in
      if record.isDeleted && !record.isStored && !stillUndoable { forget(record) }
      record.isListed = record.change != nil
      return !record.isListed
    }
    if !stillUndoable { reordered = [] }
    for table in tables { table.unsaved = nil }
  }

  /// Lets go of a document that no longer exists. Its object stays marked as deleted.
  func forget(_ record: Record) {
    if let state = record.trackedObject?._state, state.record === record {
      (state.record, state.revision) = (nil, nil)
    }
    record.change = nil
    record.table.records[record.key] = nil
  }
}
