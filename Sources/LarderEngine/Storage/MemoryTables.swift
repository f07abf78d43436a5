import LarderJSON

/// Tables that are kept in memory, with no snapshots and nothing to commit.
package final class MemoryTables: StorageTransaction {
  fileprivate final class Row {
    private let bytes: [UInt8]
    private let keyLength: Int

    init(key: ByteView, value: ByteView) {
      var bytes = key.array
      bytes += value.raw
      (self.bytes, keyLength) = (bytes, key.count)
    }

    /// Invariant: an array that never changes keeps its bytes in one place for as long as it lives.
    var entry: StorageEntry {
      bytes.withView { ($0.slice(0, keyLength), $0.slice(keyLength, $0.count)) }
    }
  }

  /// One table's rows in order, in blocks that are short enough to insert into. No block is empty.
  fileprivate final class Rows {
    typealias Position = (block: Int, row: Int)

    var blocks: [[Row]] = []

    /// Where the first row at or after `key` is. Past the last row, that is one block too far.
    func position(of key: ByteView) -> Position {
      func firstIndex(below end: Int, where row: (Int) -> Row) -> Int {
        (0..<end).partitionPoint { row($0).entry.key.compare(key) < 0 }
      }
      let block = firstIndex(below: blocks.count) { blocks[$0][blocks[$0].count - 1] }
      guard block < blocks.count else { return (block, 0) }
      return (block, firstIndex(below: blocks[block].count) { blocks[block][$0] })
    }

    func entry(at position: Position) -> StorageEntry? {
      blocks.indices.contains(position.block) ? blocks[position.block][position.row].entry : nil
    }
  }

  private static var longestBlock: Int { 256 }

  /// Changes with every write.
  package private(set) var snapshotID: Int = 0
  private let tables: [Rows] = Table.allCases.map { _ in Rows() }

  package init() {}

  package func value(for key: ByteView, in table: Table) -> ByteView? {
    first(from: key, in: table).flatMap { $0.key.equals(key) ? $0.value : nil }
  }

  /// The first entry at or after `key`.
  func first(from key: ByteView, in table: Table) -> StorageEntry? {
    let rows = tables[table.rawValue]
    return rows.entry(at: rows.position(of: key))
  }

  @discardableResult
  package func put(_ value: ByteView, for key: ByteView, in table: Table, overwriting: Bool) -> Bool
  {
    let (rows, row) = (tables[table.rawValue], Row(key: key, value: value))
    var (block, place) = rows.position(of: key)
    snapshotID += 1
    if rows.entry(at: (block, place))?.key.equals(key) == true {
      if overwriting { rows.blocks[block][place] = row }
      return overwriting
    }
    if rows.blocks.isEmpty { rows.blocks.append([]) }
    if block == rows.blocks.count { (block, place) = (block - 1, rows.blocks[block - 1].count) }
    rows.blocks[block].insert(row, at: place)
    if rows.blocks[block].count > Self.longestBlock {
      rows.blocks.insert(Array(rows.blocks[block][(Self.longestBlock / 2)...]), at: block + 1)
      rows.blocks[block].removeSubrange((Self.longestBlock / 2)...)
    }
    return true
  }

  package func delete(_ key: ByteView, in table: Table) {
    let rows = tables[table.rawValue]
    let (block, place) = rows.position(of: key)
    guard rows.entry(at: (block, place))?.key.equals(key) == true else { return }
    snapshotID += 1
    rows.blocks[block].remove(at: place)
    if rows.blocks[block].isEmpty { rows.blocks.remove(at: block) }
  }

  package func cursor(in table: Table) -> any StorageCursor {
    MemoryCursor(rows: tables[table.rawValue])
  }

  package func moveToThisThread() {}

  package func child(_ body: (any StorageTransaction) throws -> Void) throws {
    let before = tables.map(\.blocks)
    do {
      try body(self)
    } catch {
      for (rows, blocks) in zip(tables, before) { rows.blocks = blocks }
      throw error
    }
  }
}

private final class MemoryCursor: StorageCursor {
  private let rows: MemoryTables.Rows
  private var position: MemoryTables.Rows.Position = (0, 0)

  init(rows: MemoryTables.Rows) {
    self.rows = rows
  }

  func seek(to key: ByteView) -> StorageEntry? {
    position = rows.position(of: key)
    return rows.entry(at: position)
  }

  func seek(before key: ByteView) -> StorageEntry? {
    position = key.isEmpty ? (rows.blocks.count, 0) : rows.position(of: key)
    return previous()
  }

  func value(for key: ByteView) -> ByteView? {
    seek(to: key).flatMap { $0.key.equals(key) ? $0.value : nil }
  }

  func next() -> StorageEntry? {
    guard rows.blocks.indices.contains(position.block) else { return nil }
    position.row += 1
    if position.row == rows.blocks[position.block].count { position = (position.block + 1, 0) }
    return rows.entry(at: position)
  }

  func previous() -> StorageEntry? {
    if position.row == 0 {
      guard position.block > 0 else { return nil }
      position = (position.block - 1, rows.blocks[position.block - 1].count)
    }
    position.row -= 1
    return rows.entry(at: position)
  }

  func close() {}
}
