import LarderJSON

/// Many byte strings in one buffer, to be sorted without an allocation each.
package struct KeyBatch: ~Copyable {
  private struct Slot {
    /// The first 16 bytes as numbers, which settle most comparisons without a cache miss.
    let high: UInt64
    let low: UInt64
    let start: Int
    let end: Int
  }

  /// Write a key at the end of this, then call `endKey()`.
  package var bytes: ByteBuffer = ByteBuffer()
  private var slots: [Slot] = []
  private var claimed: Int = 0

  package init() {}

  package var count: Int { slots.count }

  /// The key that is being written.
  package var unfinished: ByteView { bytes.view.slice(claimed, bytes.count) }

  /// The key, until the batch next changes.
  package subscript(position: Int) -> ByteView {
    bytes.view.slice(slots[position].start, slots[position].end)
  }

  package mutating func append(_ key: ByteView) {
    bytes.append(key)
    endKey()
  }

  package mutating func endKey() {
    let end = bytes.count
    bytes.append(bytesOf: SIMD2<UInt64>.zero)
    let high = bytes.view.load(UInt64.self, at: claimed).bigEndian
    let low = bytes.view.load(UInt64.self, at: claimed + 8).bigEndian
    bytes.truncate(to: end)
    slots.append(Slot(high: high, low: low, start: claimed, end: end))
    claimed = end
  }

  package mutating func removeAll() {
    bytes.truncate()
    slots.removeAll(keepingCapacity: true)
    claimed = 0
  }

  /// Sorts the keys by their bytes and drops repeats.
  package mutating func sort() {
    guard slots.count > 1 else { return }
    let all = bytes.view
    @inline(__always) func key(_ slot: Slot) -> ByteView { all.slice(slot.start, slot.end) }
    slots.sort {
      $0.high != $1.high
        ? $0.high < $1.high : $0.low != $1.low ? $0.low < $1.low : key($0).compare(key($1)) < 0
    }
    var kept = 1
    for position in 1..<slots.count {
      let (slot, last) = (slots[position], slots[kept - 1])
      guard slot.low != last.low || slot.high != last.high || !key(slot).equals(key(last)) else {
        continue
      }
      slots[kept] = slot
      kept += 1
    }
    slots.removeLast(slots.count - kept)
  }

  /// Whether a sorted batch has `key`.
  package func contains(_ key: ByteView) -> Bool {
    var (low, high) = (0, count)
    while low < high {
      let middle = (low + high) / 2
      let order = self[middle].compare(key)
      if order == 0 { return true }
      if order < 0 { low = middle + 1 } else { high = middle }
    }
    return false
  }

  /// Keeps only the `count` lowest keys, and frees the space of the rest.
  package mutating func keepLowest(_ count: Int) {
    sort()
    var lowest = KeyBatch()
    for position in 0..<min(count, slots.count) { lowest.append(self[position]) }
    self = lowest
  }

  /// Visits the keys that are in only one of two sorted batches.
  package func forEachDifference(
    from old: borrowing KeyBatch, _ body: (_ key: ByteView, _ isAdded: Bool) throws -> Void
  ) rethrows {
    var (mine, theirs) = (0, 0)
    let oldCount = old.count
    while mine < count || theirs < oldCount {
      let order = mine == count ? 1 : theirs == oldCount ? -1 : self[mine].compare(old[theirs])
      if order < 0 { try body(self[mine], true) }
      if order > 0 { try body(old[theirs], false) }
      if order <= 0 { mine += 1 }
      if order >= 0 { theirs += 1 }
    }
  }
}
