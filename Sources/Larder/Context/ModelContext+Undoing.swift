/// The steps that take a context's changes back, latest last.
struct UndoLog {
  fileprivate var steps: [(record: Record?, undo: (Record?) -> Void)] = []
  /// How many steps saves have dropped, which keeps marks valid across one.
  fileprivate var dropped: Int = 0
  /// Steps before this mark are being saved, and cannot be taken back.
  fileprivate var floor: Int = 0
  /// Changes at each savepoint, so that a property's old value is logged once in each.
  fileprivate var epoch: Int = 1

  var mark: Int { dropped + steps.count }

  var isEmpty: Bool { steps.isEmpty }

  /// Protects the steps so far while they are being saved.
  mutating func beginSave() {
    floor = mark
    epoch += 1
  }

  mutating func endSave(succeeded: Bool) {
    if succeeded {
      steps.removeFirst(floor - dropped)
      dropped = floor
    }
    floor = dropped
  }

  /// Adds `after` to each step that is logged for the record.
  mutating func amend(for record: Record?, _ after: @escaping () -> Void) {
    for position in steps.indices where record != nil && steps[position].record === record {
      let undo = steps[position].undo
      steps[position].undo = {
        undo($0)
        after()
      }
    }
  }

  mutating func forget(_ record: Record) {
    for position in steps.indices where steps[position].record === record {
      steps[position] = (nil, { _ in })
    }
    record.logged = (0, [])
  }
}

extension ModelContext {
  /// Takes back every unsaved change, in the same objects, and tells their observers.
  ///
  /// Inserted models leave the context, and deleted ones come back.
  public func rollback() {
    undo(to: 0)
    guard !isSaving else { return }
    for record in listed {
      // An async save may have carried out a delete that had to stay listed.
      if record.isDeleted && !record.isStored { forget(record) }
      (record.change, record.isListed) = (nil, false)
    }
    reordered = []
    listed = []
    for table in tables { table.unsaved = nil }
  }

  /// Runs `body` and, if it throws, takes back just the changes that it made. Savepoints nest.
  public func savepoint<Result, Failure>(_ body: () throws(Failure) -> Result) throws(Failure)
    -> Result
  {
    let mark = undoLog.mark
    undoLog.epoch += 1
    do {
      return try body()
    } catch {
      undo(to: mark)
      throw error
    }
  }

  func log(for record: Record?, _ undo: @escaping () -> Void) {
    undoLog.steps.append((record, { _ in undo() }))
  }

  /// For the commonest steps: a closure that captures nothing needs no allocation.
  func log(for record: Record, passingIt undo: @escaping (Record?) -> Void) {
    undoLog.steps.append((record, undo))
  }

  /// Has an undo put the relation back as it is now.
  func logState(of relation: Relation, for record: Record?) {
    log(for: record) { [old = (relation.contents, relation.known, relation.carried)] in
      (relation.contents, relation.known, relation.carried) = old
    }
  }

  func isFirstChange(to position: Int, of record: Record) -> Bool {
    if record.logged.epoch != undoLog.epoch { record.logged = (undoLog.epoch, []) }
    guard !record.logged.positions.contains(position) else { return false }
    record.logged.positions.append(position)
    return true
  }

  /// A relationship that is loaded among pending changes reflects them, and must go when they do.
  func didLoad(_ position: Int, of object: some ClassModel) {
    guard !undoLog.steps.isEmpty else { return }
    let relation = object.relation(position)
    log(for: object._state.record) {
      [weak object, known = relation.known, carried = relation.carried] in
      object?.notifying(position) {
        (relation.contents.members, relation.known, relation.carried) = (nil, known, carried)
      }
    }
  }

  private func undo(to mark: Int) {
    while undoLog.mark > Swift.max(mark, undoLog.floor), let step = undoLog.steps.popLast() {
      step.undo(step.record)
      if let record = step.record { touch(record) }
    }
    undoLog.epoch += 1
  }
}

extension ClassModel {
  /// Makes a change to the property at `position`, and tells its observers.
  func notifying(_ position: Int, _ change: () -> Void = {}) {
    shape.properties[position].observing?(self, change)
  }
}
