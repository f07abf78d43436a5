import CLarderLMDB

/// A position in one database of a transaction.
///
/// Invariant: it is used only between `Transaction.cursor(in:)` and `close()`, within one snapshot
/// and with no write in between. The transaction then keeps it for the next use.
package final class Cursor {
  package typealias Entry = (key: Transaction.Bytes, value: Transaction.Bytes)

  /// It owns the cursor. Counting references to it would cost as much as a step does.
  private let transaction: Unmanaged<Transaction>
  private let readsPages: Bool
  let database: Int
  @exclusivity(unchecked) var handle: OpaquePointer?
  /// The number of the transaction's snapshots when `handle` was last made ready.
  var generation: Int = 0
  /// How many steps it has taken since it was opened.
  private var steps: Int = 0
  /// Whether a search has gone astray in a page since then.
  private var hasMetDamage: Bool = false

  init(in transaction: Transaction, database: Int) {
    self.transaction = .passUnretained(transaction)
    readsPages = transaction.isReadOnly && transaction.hasKnownPages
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
    if keys.count > 64 { larder_warm_page(first.baseAddress) }
    while count < keys.count, let key = leaf.nextKey() {
      keys[count] = key
      count &+= 1
    }
    if count > 1, try !arrives(at: keys[count &- 1]) { throw Self.outOfOrder }
    return count
  }

  /// The same with values: it sets a key and then its value for each step, and stays within one page.
  package func stepForward(fillingPairs pairs: UnsafeMutableBufferPointer<Transaction.Bytes>)
    throws(LMDBError) -> Int
  {
    guard let first = try step(MDB_NEXT) else { return 0 }
    (pairs[0], pairs[1]) = first
    var count = 2
    guard pairs.count >= 16, readsPages, !hasMetDamage,
      var leaf = first.key.baseAddress.flatMap(MappedLeaf.init(after:))
    else { return count }
    larder_warm_page(first.key.baseAddress)
    while count < pairs.count, let entry = leaf.nextEntry() {
      (pairs[count], pairs[count &+ 1]) = entry
      count &+= 2
    }
    guard count > 2, try !arrives(at: pairs[count &- 2]) else { return count }
    try stepFromStart(to: first.key)
    return 2
  }

  package func close() {
    (steps, hasMetDamage) = (0, false)
    transaction.takeUnretainedValue().takeBack(self)
  }

  /// Brings LMDB's own cursor to a key that was taken from a page. Only keys that are out of order can take it anywhere else.
  private func arrives(at key: Transaction.Bytes) throws(LMDBError) -> Bool {
    try seek(to: key)?.key.baseAddress == key.baseAddress
  }

  /// The same with no search, for a damaged page. Steps can still give the entries that are sound.
  private func stepFromStart(to key: Transaction.Bytes) throws(LMDBError) {
    hasMetDamage = true
    var entry = try move(MDB_FIRST)
    while let passed = entry?.key, passed.baseAddress != key.baseAddress {
      entry = try move(MDB_NEXT)
    }
    guard entry != nil else { throw Self.outOfOrder }
  }

  private static var outOfOrder: LMDBError { .damaged("a page has keys that are out of order") }

  @inline(__always)
  private func step(_ operation: MDB_cursor_op) throws(LMDBError) -> Entry? {
    let entry = try move(operation)
    steps &+= 1
    // A short scan would not repay it.
    if steps > 64 { larder_warm_page(entry?.key.baseAddress) }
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
