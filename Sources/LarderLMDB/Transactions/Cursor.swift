import CLarderLMDB

/// A position in one database of a transaction.
///
/// Invariant: it is used only between `Transaction.cursor(in:)` and `close()`, within one snapshot
/// and with no write in between. The transaction then keeps it for the next use.
package final class Cursor {
  package typealias Entry = (key: Transaction.Bytes, value: Transaction.Bytes)

  /// It owns the cursor. Counting references to it would cost as much as a step does.
  private let transaction: Unmanaged<Transaction>
  private let isReadOnly: Bool
  private let readsPages: Bool
  let database: Int
  @exclusivity(unchecked) var handle: OpaquePointer?
  /// The number of the transaction's snapshots when `handle` was last made ready.
  var generation: Int = 0
  private var warmer: PageWarmer = PageWarmer()

  init(in transaction: Transaction, database: Int) {
    self.transaction = .passUnretained(transaction)
    isReadOnly = transaction.isReadOnly
    readsPages = isReadOnly && transaction.hasKnownPages
    self.database = database
  }

  /// The first entry at or after `key`. An empty key means the very first.
  package func seek(to key: Transaction.Bytes) throws(LMDBError) -> Entry? {
    try move(key.isEmpty ? MDB_FIRST : MDB_SET_RANGE, from: MDB_val(key))
  }

  /// The last entry before `key`. An empty key means the very last.
  package func seek(before key: Transaction.Bytes) throws(LMDBError) -> Entry? {
    guard !key.isEmpty, try seek(to: key) != nil else { return try move(MDB_LAST) }
    return try move(MDB_PREV)
  }

  /// The value for exactly this key. It is quick when the key is on the cursor's present page.
  package func value(for key: Transaction.Bytes) throws(LMDBError) -> Transaction.Bytes? {
    try move(MDB_SET, from: MDB_val(key))?.value
  }

  package func stepForward() throws(LMDBError) -> Entry? { try step(MDB_NEXT) }

  package func stepBack() throws(LMDBError) -> Entry? { try step(MDB_PREV) }

  /// Steps forwards at most once for each of `keys`, and returns how many it has set: none only at the end.
  package func stepForward(filling keys: UnsafeMutableBufferPointer<Transaction.Bytes>)
    throws(LMDBError) -> Int
  {
    guard let first = try move(MDB_NEXT)?.key else { return 0 }
    keys[0] = first
    var count = 1
    guard keys.count >= 8, readsPages, var leaf = first.baseAddress.flatMap(MappedLeaf.init(after:))
    else {
      while count < min(keys.count, 64), let key = try step(MDB_NEXT)?.key {
        keys[count] = key
        count &+= 1
      }
      return count
    }
    if keys.count > 64 { warmer.warm(first.baseAddress) }
    while count < keys.count, let key = leaf.nextKey() {
      keys[count] = key
      count &+= 1
    }
    // LMDB's own cursor follows. Only keys that are out of order can take it anywhere else.
    let last = keys[count &- 1]
    guard count > 1 else { return count }
    guard try seek(to: last)?.key.baseAddress == last.baseAddress else {
      throw .damaged("a page has keys that are out of order")
    }
    return count
  }

  package func close() {
    warmer.restart()
    transaction.takeUnretainedValue().takeBack(self)
  }

  @inline(__always)
  private func step(_ operation: MDB_cursor_op) throws(LMDBError) -> Entry? {
    let entry = try move(operation)
    if let entry, isReadOnly { warmer.visit(entry.key.baseAddress) }
    return entry
  }

  @inline(__always)
  private func move(_ operation: MDB_cursor_op, from start: MDB_val = MDB_val()) throws(LMDBError)
    -> Entry?
  {
    var (key, value) = (start, MDB_val())
    if !transaction._withUnsafeGuaranteedRef(\.isUsable) {
      _ = try transaction.takeUnretainedValue().usable()
    }
    let code = mdb_cursor_get(handle, &key, &value, operation)
    guard code != MDB_SUCCESS else { return (key.bytes, value.bytes) }
    try transaction.takeUnretainedValue().succeeded(code, unless: MDB_NOTFOUND, "reading")
    return nil
  }
}
