import LarderJSON

extension KeyBatch {
  /// Sorts the keys by their bytes and drops repeats.
  package mutating func sort() {
    guard slots.count > 1 else { return }
    let keys = bytes.view
    // An earlier sort may have left slots with later bytes than their first.
    for position in 0..<sortedCount { slots[position].read(keys, from: 0) }
    let hasRepeats = slots.withUnsafeMutableBufferPointer { slots in
      var sorter = RadixSorter(slots: slots, keys: keys)
      sorter.sort()
      return sorter.hasRepeats
    }
    if hasRepeats { slots.removeAll { $0.start < 0 } }
    sortedCount = slots.count
  }
}

/// Sorts slots by the first byte in which they differ, and then each run that shares that byte.
///
/// Keys share long prefixes, where comparing them would cost a cache miss each time.
///
/// Invariant: every range is within `slots`, and the slots of a range hold their keys' 16 bytes from
/// its `offset` on, having been equal before that.
private struct RadixSorter {
  let slots: UnsafeMutableBufferPointer<KeyBatch.Slot>
  let keys: ByteView
  /// Whether any slot has been marked, with a negative start, as equal to another.
  private(set) var hasRepeats: Bool = false
  private var waiting: [(range: Range<Int>, offset: Int)] = []

  init(slots: UnsafeMutableBufferPointer<KeyBatch.Slot>, keys: ByteView) {
    self.slots = slots
    self.keys = keys
  }

  private static var smallRun: Int { 24 }

  mutating func sort() {
    schedule(slots.indices, at: 0)
    var spare = slots.count > Self.smallRun ? Array(slots) : []
    var places = spare.isEmpty ? [] : [Int](repeating: 0, count: 257)
    while let (range, offset) = waiting.popLast() {
      let first = slots[range.lowerBound]
      var (high, low): (UInt64, UInt64) = (0, 0)
      for slot in slots[range] {
        (high, low) = (high | (slot.high ^ first.high), low | (slot.low ^ first.low))
      }
      guard high | low != 0 else {
        readOn(range, from: offset + 16)
        continue
      }
      // The eight bits from the first that differs.
      let shift = UInt64(max(0, 56 - (high != 0 ? high : low).leadingZeroBitCount))
      func digit(_ slot: KeyBatch.Slot) -> Int {
        Int((high != 0 ? slot.high : slot.low) &>> shift & 255)
      }
      places.withUnsafeMutableBufferPointer { places in
        places.update(repeating: 0)
        places[0] = range.lowerBound
        for slot in slots[range] { places[digit(slot) &+ 1] &+= 1 }
        for digit in 1...256 { places[digit] &+= places[digit &- 1] }
        spare.withUnsafeMutableBufferPointer { spare in
          for slot in slots[range] {
            spare[places[digit(slot)]] = slot
            places[digit(slot)] &+= 1
          }
          for position in range { slots[position] = spare[position] }
        }
      }
      var start = range.lowerBound
      for end in places[..<256] where end > start {
        schedule(start..<end, at: offset)
        start = end
      }
    }
  }

  /// Sorts a short run at once, but for its ties, which wait like a long one.
  private mutating func schedule(_ range: Range<Int>, at offset: Int) {
    guard range.count <= Self.smallRun else { return waiting.append((range, offset)) }
    for position in range.dropFirst() {
      let slot = slots[position]
      var place = position
      while place > range.lowerBound
        && (slot.high, slot.low) < (slots[place &- 1].high, slots[place &- 1].low)
      {
        slots[place] = slots[place &- 1]
        place &-= 1
      }
      slots[place] = slot
    }
    var start = range.lowerBound
    for end in range.lowerBound + 1...range.upperBound
    where end == range.upperBound
      || (slots[end].high, slots[end].low) != (slots[start].high, slots[start].low)
    {
      if end - start > 1 { waiting.append((start..<end, offset)) }
      start = end
    }
  }

  /// Moves slots that are equal so far on to their keys' next 16 bytes.
  private mutating func readOn(_ range: Range<Int>, from offset: Int) {
    guard !slots[range].contains(where: { $0.end - $0.start > offset }) else {
      for position in range { slots[position].read(keys, from: offset) }
      return schedule(range, at: offset)
    }
    // They differ at most in how many zeros they end with.
    var run = UnsafeMutableBufferPointer(rebasing: slots[range])
    run.sort { $0.end - $0.start < $1.end - $1.start }
    for position in run.indices.dropFirst().reversed()
    where run[position].end - run[position].start == run[position - 1].end - run[position - 1].start
    {
      run[position].start = -1
      hasRepeats = true
    }
  }
}
