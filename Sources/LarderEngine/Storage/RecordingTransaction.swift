import LarderJSON

/// A write transaction that also keeps a copy of its changes, so that they can be made again in another.
final class RecordingTransaction: StorageTransaction {
  /// What comes before a change's key and value.
  private struct Header: BitwiseCopyable {
    let table: Int
    let keyLength: Int
    /// Negative for a delete.
    let valueLength: Int
  }

  /// The most that it keeps.
  private static var capacity: Int { 1 << 20 }

  private let base: any StorageTransaction
  @exclusivity(unchecked) private var changes: ByteBuffer = ByteBuffer()
  /// How much of `changes` there was at the last `keepChanges`.
  private var kept: Int = 0
  /// False once a change has been made that it has no copy of.
  private(set) var hasEveryChange: Bool = true

  init(_ base: any StorageTransaction) {
    self.base = base
  }

  /// Adds the changes so far to those that `repeatKeptChanges` makes. It must have every change.
  func keepChanges() {
    precondition(hasEveryChange)
    kept = changes.count
  }

  /// The transaction must have what this one began with.
  func repeatKeptChanges(in transaction: any StorageTransaction) throws {
    var offset = 0
    while offset < kept {
      let header = changes.view.load(Header.self, at: offset)
      let keyStart = offset + MemoryLayout<Header>.size
      let key = changes.view.slice(keyStart, keyStart + header.keyLength)
      let table = Table.allCases[header.table]
      offset = keyStart + key.count + max(0, header.valueLength)
      if header.valueLength < 0 {
        try transaction.delete(key, in: table)
      } else {
        let value = changes.view.slice(keyStart + key.count, offset)
        try transaction.put(value, for: key, in: table, overwriting: true)
      }
    }
  }

  var snapshotID: Int { base.snapshotID }

  func value(for key: ByteView, in table: Table) throws -> ByteView? {
    try base.value(for: key, in: table)
  }

  func put(_ value: ByteView, for key: ByteView, in table: Table, overwriting: Bool) throws -> Bool
  {
    // The copy comes first, because the write may move the bytes that it is given.
    let before = changes.count
    record(value, for: key, in: table)
    var isMade = false
    defer { if !isMade { changes.truncate(to: before) } }
    isMade = try base.put(value, for: key, in: table, overwriting: overwriting)
    return isMade
  }

  func delete(_ key: ByteView, in table: Table) throws {
    let before = changes.count
    record(nil, for: key, in: table)
    do {
      try base.delete(key, in: table)
    } catch {
      changes.truncate(to: before)
      throw error
    }
  }

  func cursor(in table: Table) throws -> any StorageCursor { try base.cursor(in: table) }

  func child(_ body: (any StorageTransaction) throws -> Void) throws {
    hasEveryChange = false
    try base.child(body)
  }

  func moveToThisThread() { base.moveToThisThread() }

  private func record(_ value: ByteView?, for key: ByteView, in table: Table) {
    if changes.count + (value?.count ?? 0) > Self.capacity { hasEveryChange = false }
    guard hasEveryChange else { return }
    changes.append(
      bytesOf: Header(table: table.rawValue, keyLength: key.count, valueLength: value?.count ?? -1))
    changes.append(key)
    changes.append(value ?? .empty)
  }
}
