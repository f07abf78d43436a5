/// The objects of a context that have been deleted or have come back, for relationships' arrays to catch up with.
final class DeletionLog {
  private var objects: [ObjectIdentifier] = []
  private var droppedCount: Int = 0

  /// Rises with each entry.
  var mark: Int { droppedCount + objects.count }

  /// Marks the object as deleted, or as not.
  func set(_ object: any ClassModel, isDeleted: Bool) {
    guard object._state.isDeleted != isDeleted else { return }
    object._state.isDeleted = isDeleted
    objects.append(ObjectIdentifier(object))
  }

  /// Nil if the log no longer goes back that far.
  func since(_ earlier: Int) -> ArraySlice<ObjectIdentifier>? {
    (droppedCount...mark).contains(earlier) ? objects[(earlier - droppedCount)...] : nil
  }

  /// Keeps a context that lives long from growing.
  func trim() {
    if objects.count > 4096 { (droppedCount, objects) = (mark, []) }
  }
}
