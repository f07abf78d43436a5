import LarderEngine
import LarderJSON
import Testing

/// Bytes at an address that does not change. Only a copy that one transaction owns is ever spoiled.
final class PinnedBytes: @unchecked Sendable {
  private let buffer: UnsafeMutableRawBufferPointer

  init(_ bytes: ByteView) {
    buffer = .allocate(byteCount: bytes.count, alignment: 1)
    buffer.copyMemory(from: bytes.raw)
  }

  deinit { buffer.deallocate() }

  var view: ByteView { ByteView(UnsafeRawBufferPointer(buffer)) }

  func spoil() { buffer.initializeMemory(as: UInt8.self, repeating: 0xDD) }
}

/// One state of a `MemoryStorage`.
struct MemorySnapshot {
  typealias Entries = [(key: PinnedBytes, value: PinnedBytes)]

  var id: Int = 1
  private var tables: [Entries] = Table.allCases.map { _ in [] }

  subscript(table: Table) -> Entries {
    get { tables[table.rawValue] }
    _modify { yield &tables[table.rawValue] }
  }

  var size: Int { tables.joined().reduce(0) { $0 + $1.key.view.count + $1.value.view.count } }

  /// The position of the first entry at or after `key`, and whether it has that key.
  func find(_ key: ByteView, in table: Table) -> (position: Int, isExact: Bool) {
    let entries = self[table]
    var (low, high) = (0, entries.count)
    while low < high {
      let middle = (low + high) / 2
      if entries[middle].key.view.compare(key) < 0 { low = middle + 1 } else { high = middle }
    }
    return (low, low < entries.count && entries[low].key.view.equals(key))
  }
}

/// A transaction of a `MemoryStorage`.
final class MemoryTransaction: StorageReader {
  private(set) var snapshot: MemorySnapshot
  /// Tells the storage that another thread is writing now.
  var onMove: () -> Void = {}
  /// Gives a reader its next snapshot; nil in a write.
  private let newest: (() -> MemorySnapshot)?
  /// The copies that have been handed out. They are kept, so that a late use reads spoiled bytes.
  private var lent: [PinnedBytes] = []
  private var spoiledCount: Int = 0
  private var openCursors: Int = 0

  init(reading newest: @escaping () -> MemorySnapshot) {
    (snapshot, self.newest) = (MemorySnapshot(), newest)
  }

  init(changing snapshot: MemorySnapshot) {
    (self.snapshot, newest) = (snapshot, nil)
  }

  var snapshotID: Int { newest == nil ? snapshot.id + 1 : snapshot.id }

  func moveToThisThread() { onMove() }

  func begin() -> Int {
    snapshot = newest?() ?? snapshot
    return snapshotID
  }

  func end() {
    endLoans()
    (snapshot, lent, spoiledCount) = (MemorySnapshot(), [], 0)
  }

  func value(for key: ByteView, in table: Table) -> ByteView? {
    let (position, isExact) = snapshot.find(key, in: table)
    return isExact ? lend(snapshot[table][position].value) : nil
  }

  func put(_ value: ByteView, for key: ByteView, in table: Table, overwriting: Bool) throws -> Bool
  {
    guard newest == nil, (1...511).contains(key.count) else {
      throw StoreError(.misuse, "a reader cannot write, and a key has 1 to 511 bytes")
    }
    let (position, isExact) = snapshot.find(key, in: table)
    guard overwriting || !isExact else { return false }
    snapshot[table].replaceSubrange(
      position..<position + (isExact ? 1 : 0), with: [(PinnedBytes(key), PinnedBytes(value))])
    endLoans()
    return true
  }

  func delete(_ key: ByteView, in table: Table) throws {
    guard newest == nil else { throw StoreError(.misuse, "a reader cannot write") }
    let (position, isExact) = snapshot.find(key, in: table)
    if isExact { snapshot[table].remove(at: position) }
    endLoans()
  }

  func cursor(in table: Table) -> any StorageCursor {
    openCursors += 1
    return Cursor(in: table, of: self)
  }

  func child(_ body: (any StorageTransaction) throws -> Void) throws {
    endLoans()
    let child = MemoryTransaction(changing: snapshot)
    defer { child.end() }
    try body(child)
    snapshot = child.snapshot
  }

  private func lend(_ bytes: PinnedBytes) -> ByteView {
    guard newest == nil else { return bytes.view }
    let copy = PinnedBytes(bytes.view)
    lent.append(copy)
    return copy.view
  }

  private func endLoans() {
    if openCursors > 0 { Issue.record("A transaction wrote or ended while a cursor was open.") }
    for bytes in lent[spoiledCount...] { bytes.spoil() }
    spoiledCount = lent.count
  }

  private final class Cursor: StorageCursor {
    private let table: Table
    /// Nil once it is closed.
    private var transaction: MemoryTransaction?
    /// Nil while it has to seek.
    private var position: Int?

    init(in table: Table, of transaction: MemoryTransaction) {
      self.table = table
      self.transaction = transaction
    }

    func seek(to key: ByteView) throws -> StorageEntry? {
      try move(to: owner.snapshot.find(key, in: table).position)
    }

    func seek(before key: ByteView) throws -> StorageEntry? {
      let snapshot = try owner.snapshot
      let after = key.isEmpty ? snapshot[table].count : snapshot.find(key, in: table).position
      return try move(to: after - 1)
    }

    func value(for key: ByteView) throws -> ByteView? {
      let (position, isExact) = try owner.snapshot.find(key, in: table)
      return try move(to: isExact ? position : -1).map(\.value)
    }

    func next() throws -> StorageEntry? { try step(by: 1) }
    func previous() throws -> StorageEntry? { try step(by: -1) }
    func close() { transaction.take()?.openCursors -= 1 }

    private var owner: MemoryTransaction {
      get throws {
        guard let transaction else { throw StoreError(.misuse, "the cursor has been closed") }
        return transaction
      }
    }

    private func step(by distance: Int) throws -> StorageEntry? {
      guard let position else { throw StoreError(.misuse, "the cursor has to seek first") }
      return try move(to: position + distance)
    }

    private func move(to wanted: Int) throws -> StorageEntry? {
      let owner = try owner
      let entries = owner.snapshot[table]
      position = entries.indices.contains(wanted) ? wanted : nil
      return position.map { (owner.lend(entries[$0].key), owner.lend(entries[$0].value)) }
    }
  }
}
