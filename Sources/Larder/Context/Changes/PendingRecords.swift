/// The records that a save would write or delete, in the order of their changes.
///
/// A record joins a list when it comes to belong there, and leaves only when that list is next asked for.
struct PendingRecords {
  enum Kind: Int, CaseIterable {
    case any, inserted, changed, deleted

    var bit: UInt8 { 1 << rawValue }

    func includes(_ record: Record) -> Bool {
      switch self {
      case .any: record.isPending
      case .inserted: record.hasWrite && !record.isStored
      case .changed: record.hasWrite && record.isStored
      case .deleted: record.isDeleted && record.isStored
      }
    }
  }

  private var all: [Record] = []
  /// Each of the other lists is kept from when it is first asked for.
  private var others: [Kind: [Record]] = [:]

  /// Hears of a record that is pending, and perhaps in another way than before.
  mutating func note(_ record: Record) {
    if Self.joins(record, .any) { all.append(record) }
    guard !others.isEmpty else { return }
    for kind in Kind.allCases where others[kind] != nil && Self.joins(record, kind) {
      others[kind]?.append(record)
    }
  }

  mutating func records(_ kind: Kind) -> [Record] {
    guard kind != .any else {
      all.removeAll { Self.leaves($0, kind) }
      return all
    }
    if others[kind] == nil { others[kind] = all.filter { Self.joins($0, kind) } }
    others[kind]?.removeAll { Self.leaves($0, kind) }
    return others[kind] ?? []
  }

  /// Lets go of those that are no longer pending.
  mutating func trim() {
    for kind in [.any] + others.keys { _ = records(kind) }
  }

  private static func joins(_ record: Record, _ kind: Kind) -> Bool {
    guard record.pendingLists & kind.bit == 0 && kind.includes(record) else { return false }
    record.pendingLists |= kind.bit
    return true
  }

  private static func leaves(_ record: Record, _ kind: Kind) -> Bool {
    guard !kind.includes(record) else { return false }
    record.pendingLists &= ~kind.bit
    return true
  }
}
