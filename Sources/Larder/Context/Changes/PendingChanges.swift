/// What a context has changed since it last saved, and how to take each change back.
final class PendingChanges {
  let deletions: DeletionLog = DeletionLog()
  /// Every record that has had a change since the last save or rollback.
  private(set) var listed: [Record] = []
  @exclusivity(unchecked) private var pending: PendingRecords = PendingRecords()
  private var undoLog: UndoLog = UndoLog()
  private var refusals: Refusals = Refusals()

  var canUndo: Bool { !undoLog.isEmpty }

  /// The error of the first call that could neither throw nor be carried out.
  var firstRefusal: (any Error)? { refusals.first() }

  func records(_ kind: PendingRecords.Kind) -> [Record] { pending.records(kind) }

  /// Hears of a record that is pending, and perhaps in another way than before.
  func didBecomePending(_ record: Record) { pending.note(record) }

  func markChanged(_ record: Record, holding model: any ClassModel) {
    if !record.hasChange { setChange(.write(.model(model)), of: record) } else { touch(record) }
  }

  func setChange(_ change: Record.Change, of record: Record) {
    if let old = record.change {
      log(for: record) { record.change = old }
    } else {
      log(for: record, passingIt: { $0?.change = nil })
    }
    record.change = change
    touch(record)
  }

  /// Notes that the record's document is no longer what was last encoded.
  func touch(_ record: Record) {
    record.version += 1
    record.table.didChange(record)
    guard !record.isListed && record.hasChange else { return }
    record.isListed = true
    listed.append(record)
  }

  /// The same when only the members of a long list have changed, which most queries do not read.
  func touchLongList(of record: Record) {
    guard record.hasWrite else { return touch(record) }
    record.version += 1
    record.table.didChangeLongList(of: record)
  }

  /// A model that the context has not read is taken on trust, and its save checks no revision.
  func assumeStored(_ record: Record) {
    if !record.hasChange && record.stored == .unknown { assume(record) }
  }

  /// The same for one that has a change already.
  func assume(_ record: Record) {
    record.stored.assume()
    log(for: record, passingIt: { $0?.stored.withdrawAssumption() })
  }

  func setDoubt(_ doubt: Record.Doubt, of record: Record) {
    if let old = record.doubt {
      log(for: record) { record.doubt = old }
    } else {
      log(for: record, passingIt: { $0?.doubt = nil })
    }
    record.doubt = doubt
  }

  /// A plain class cannot be restored, so a rollback forgets it and the next read decodes anew.
  func remember(_ model: some Model, in record: Record) {
    guard record.type?.isClass == true else { return }
    record.plainObject = model as AnyObject
    log(for: record) { record.plainObject = nil }
  }

  /// Keeps what `body` throws for the save, until a rollback.
  func attempting(_ model: some Model, _ body: () throws -> Void) {
    do {
      try body()
    } catch {
      log(for: nil) { [unowned self] in refusals.removeLast() }
      refusals.append(error, about: model._classModel)
    }
  }

  func withdrawRefusal(of object: AnyObject) -> Bool {
    let withdrawn = refusals.withdraw(about: object)
    guard !withdrawn.isEmpty else { return false }
    log(for: nil) { [unowned self] in refusals.restore(withdrawn, about: object) }
    return true
  }

  /// Whether the property's old value has yet to be logged, which the caller then does.
  func isFirstChange(to position: Int, of record: Record) -> Bool {
    undoLog.isFirstChange(to: position, of: record)
  }

  /// A step that `isInLongList` takes back just one member of such a list.
  func log(for record: Record?, isInLongList: Bool = false, _ undo: @escaping () -> Void) {
    undoLog.append(for: record, isInLongList: isInLongList) { _ in undo() }
  }

  /// For the commonest steps: a closure that captures nothing needs no allocation.
  func log(for record: Record, passingIt undo: @escaping (Record?) -> Void) {
    undoLog.append(for: record, undo)
  }

  /// Has an undo put the relation back as it is now.
  func logState(of relation: Relation, for record: Record?) {
    log(for: record) { [old = (relation.contents, relation.unstored)] in
      (relation.contents, relation.unstored) = old
    }
  }

  /// Returns the mark to undo to.
  func beginSavepoint() -> Int { undoLog.beginSavepoint() }

  func undo(to mark: Int) {
    while let step = undoLog.popStep(towards: mark) {
      step.undo(step.record)
      guard let record = step.record else { continue }
      if step.isInLongList { touchLongList(of: record) } else { touch(record) }
    }
  }

  /// Lets go of every record, once all that can be undone has been.
  func didRollBack() {
    for record in listed {
      // An async save may have carried out a delete that had to stay listed.
      if record.isDeleted && !record.isStored { forget(record) }
      (record.change, record.isListed) = (nil, false)
    }
    listed = []
    pending.trim()
    deletions.trim()
  }

  /// The changes so far cannot be undone until the save ends.
  func beginSave() { undoLog.beginSave() }

  func didFailToSave() { undoLog.endSave(succeeded: false) }

  /// Lets go of the records that have not changed again while the save ran.
  func didSave() {
    undoLog.endSave(succeeded: true)
    let canUndo = canUndo
    listed.removeAll { record in
      if record.isDeleted && !record.isStored && !canUndo { forget(record) }
      record.isListed = record.hasChange
      return !record.isListed
    }
    pending.trim()
    if !canUndo { refusals.trim() }
    deletions.trim()
  }

  /// Lets go of a document that no longer exists. Its object stays marked as deleted.
  private func forget(_ record: Record) {
    if let object = record.trackedObject, let type = record.type {
      record.bind(nil)
      object.releaseRelated(as: type)
      object._state.revision = nil
    }
    record.change = nil
    if record.table[record.key] === record { record.table[record.key] = nil }
  }

}
