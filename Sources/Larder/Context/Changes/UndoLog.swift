/// The steps that take a context's changes back, latest last.
///
/// A step holds one difference: a property's old value, a short list, or one member of a long one.
struct UndoLog {
  typealias Undo = (Record?) -> Void

  struct Step {
    let record: Record?
    fileprivate let generation: Int
    /// Whether all that it takes back is one member of a long list.
    let isInLongList: Bool
    let undo: Undo
  }

  /// What the log keeps in each record.
  struct RecordState {
    /// Steps that were logged in an earlier one no longer count.
    fileprivate var generation: Int = 0
    fileprivate var epoch: Int = 0
    /// The properties whose old values the log has, as of that epoch.
    fileprivate var positions: [Int] = []

    mutating func forgetProperties() { (epoch, positions) = (0, []) }

    /// Cancels every step that has been logged for the record.
    mutating func forgetSteps() { self = RecordState(generation: generation + 1) }
  }

  private var steps: [Step] = []
  /// How many steps saves have dropped, which keeps marks valid across one.
  private var dropped: Int = 0
  /// Steps before this mark are being saved, and cannot be taken back.
  private var floor: Int = 0
  /// Changes at each savepoint, so that a property's old value is logged once in each.
  private var epoch: Int = 1

  var isEmpty: Bool { steps.isEmpty }

  private var mark: Int { dropped + steps.count }

  /// Returns the mark to go back to.
  mutating func beginSavepoint() -> Int {
    epoch += 1
    return mark
  }

  mutating func append(for record: Record?, isInLongList: Bool = false, _ undo: @escaping Undo) {
    let generation = record?.undoState.generation ?? 0
    steps.append(
      Step(record: record, generation: generation, isInLongList: isInLongList, undo: undo))
  }

  /// Whether the property's old value has yet to be logged, which the caller then does.
  func isFirstChange(to position: Int, of record: Record) -> Bool {
    if record.undoState.epoch != epoch {
      record.undoState.epoch = epoch
      record.undoState.positions.removeAll(keepingCapacity: true)
    }
    guard !record.undoState.positions.contains(position) else { return false }
    record.undoState.positions.append(position)
    return true
  }

  /// The next step on the way back to a mark; nil once it is there.
  mutating func popStep(towards target: Int) -> Step? {
    while mark > max(target, floor), let step = steps.popLast() {
      if step.generation == step.record?.undoState.generation ?? 0 { return step }
    }
    epoch += 1
    return nil
  }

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
}
