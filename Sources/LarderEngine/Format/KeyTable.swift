import LarderJSON

/// Numbers distinct byte strings in the order that they come, without an allocation for each.
package struct KeyTable: ~Copyable {
  /// Keys come from documents, so nobody must be able to choose ones that collide.
  private static let seed: UInt64 = .random(in: 0 ... .max)

  private var bytes: ByteBuffer = ByteBuffer()
  private var ends: [Int] = []
  /// Open addressing. A slot has a key's hash, and its number plus one; zero is a free slot.
  ///
  /// There are none for as long as keys come in rising order, as they do from an index.
  private var slots: [(hash: UInt32, number: UInt32)] = []

  package init() {}

  package var count: Int { ends.count }

  /// The key with this number, until the table next changes.
  package subscript(number: Int) -> ByteView {
    bytes.view.slice(number == 0 ? 0 : ends[number - 1], ends[number])
  }

  /// The key's number, which for a new key is the count of those before it.
  @inline(__always)
  package mutating func add(_ key: ByteView) -> (number: Int, isNew: Bool) {
    if slots.isEmpty {
      let order = ends.isEmpty ? 1 : key.compare(self[ends.count &- 1])
      if order > 0 {
        bytes.append(key)
        ends.append(bytes.count)
      }
      if order >= 0 { return (ends.count &- 1, order > 0) }
      hashAll()
    }
    if 2 * ends.count >= slots.count { grow() }
    let (slot, hash) = place(of: key)
    guard slots[slot].number == 0 else { return (Int(slots[slot].number) &- 1, false) }
    bytes.append(key)
    ends.append(bytes.count)
    slots[slot] = (hash, UInt32(ends.count))
    return (ends.count &- 1, true)
  }

  package mutating func contains(_ key: ByteView) -> Bool {
    if slots.isEmpty { hashAll() }
    return slots[place(of: key).slot].number != 0
  }

  private mutating func hashAll() {
    slots = Array(
      repeating: (0, 0), count: max(32, 2 << (Int.bitWidth - count.leadingZeroBitCount)))
    for number in ends.indices {
      let (slot, hash) = place(of: self[number])
      slots[slot] = (hash, UInt32(number + 1))
    }
  }

  /// The slot that has the key, or else the free one that it would take.
  @inline(__always)
  private func place(of key: ByteView) -> (slot: Int, hash: UInt32) {
    let hash = UInt32(truncatingIfNeeded: XXHash64.hash(key, seed: Self.seed))
    var slot = Int(hash) & (slots.count &- 1)
    while case let found = slots[slot], found.number != 0,
      found.hash != hash || !self[Int(found.number) &- 1].equals(key)
    {
      slot = (slot &+ 1) & (slots.count &- 1)
    }
    return (slot, hash)
  }

  private mutating func grow() {
    let old = slots
    slots = Array(repeating: (0, 0), count: max(32, 2 * old.count))
    for entry in old where entry.number != 0 {
      var slot = Int(entry.hash) & (slots.count &- 1)
      while slots[slot].number != 0 { slot = (slot &+ 1) & (slots.count &- 1) }
      slots[slot] = entry
    }
  }
}
