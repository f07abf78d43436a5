import LarderJSON

/// The groups that some documents make. It takes memory for each group, and none for a document.
///
/// A document is in one group for each way to pick a value from every key column, and in none twice.
package final class GroupTable {
  private let grouping: Grouping
  private let firstSummary: Summary?
  private let summaryCount: Int
  /// Each group's keys, in a row.
  @exclusivity(unchecked) private var keys: KeyTable = KeyTable()
  @exclusivity(unchecked) private var counts: [Int] = []
  /// The row that was added to each group last.
  @exclusivity(unchecked) private var lastRows: [Int] = []
  /// Each group's, one after another.
  @exclusivity(unchecked) private var tallies: [Summary.Tally] = []
  /// By group × key columns + column, where a key does not give its value back.
  private var spellings: [Int: [UInt8]] = [:]

  private var rowCount: Int = 0
  /// The groups of the row that was placed last.
  @exclusivity(unchecked) private var current: [Int] = []
  /// The keys that have been picked so far for that row, and their spellings.
  @exclusivity(unchecked) private var picked: ByteBuffer = ByteBuffer()
  @exclusivity(unchecked) private var pickedSpellings: [ByteView?]
  private var text: ByteBuffer = ByteBuffer()

  package init(for grouping: Grouping) {
    self.grouping = grouping
    (firstSummary, summaryCount) = (grouping.summaries.first, grouping.summaries.count)
    pickedSpellings = Array(repeating: nil, count: grouping.keys.count)
    if grouping.keys.isEmpty { current = [pickedGroup()] }
  }

  package var count: Int { counts.count }

  /// Whether a row with the same keys as the last can skip being placed.
  var keysAreWholeValues: Bool { spellings.isEmpty }

  package func add(_ row: QueryRow) throws {
    try place(row)
    try count(row, times: 1)
  }

  /// Finds a row's groups, to which `count` then adds.
  func place(_ row: QueryRow) throws {
    guard !grouping.keys.isEmpty else { return }
    rowCount &+= 1
    while !current.isEmpty { current.removeLast() }
    picked.truncate()
    try place(row, fromColumn: 0)
  }

  /// The same where groups have one key, and the row has this one value, which needs no spelling.
  @inline(__always)
  func place(byOnlyKey key: ByteView) {
    let group = group(for: key)
    if current.count == 1 { current[0] = group } else { current = [group] }
  }

  /// Adds so many documents with the row's values to the groups that were found last.
  ///
  /// `onlyKey` is the value for the one summary, if there is just one and the caller has that.
  @inline(__always)
  func count(_ row: QueryRow, times: Int, onlyKey: ByteView? = nil) throws {
    for position in 0..<current.count { counts[current[position]] &+= times }
    guard let firstSummary else { return }
    guard let onlyKey else { return try summarize(row, times: times) }
    for place in 0..<current.count {
      try firstSummary.add(
        onlyKey, spelling: nil, times: times, of: row, to: &tallies[current[place]])
    }
  }

  private func summarize(_ row: QueryRow, times: Int) throws {
    let width = grouping.summaries.count
    for position in 0..<width where !current.isEmpty {
      let summary = grouping.summaries[position]
      try summary.column.forEachKey(of: row) { key, spelling in
        for place in 0..<current.count {
          try summary.add(
            key, spelling: spelling, times: times, of: row,
            to: &tallies[current[place] &* width &+ position])
        }
      }
    }
  }

  /// The groups to give, in order.
  package func ordered() throws -> [Int] {
    try DocumentQuery.check(limit: grouping.limit, offset: grouping.offset)
    let order = grouping.order + grouping.keys.indices.map { ($0, false) }
    let ranks = try order.map { try self.ranks(byMember: $0.member) }
    var positions = KeyBatch()
    let wanted = DocumentQuery.wantedCount(limit: grouping.limit, offset: grouping.offset) ?? .max
    let isInKeyOrder =
      grouping.order.isEmpty && ranks.allSatisfy { $0 == nil }
      && (0..<count).dropFirst().allSatisfy { keys[$0 &- 1].compare(keys[$0]) < 0 }
    guard !isInKeyOrder else { return Array((0..<min(wanted, count)).dropFirst(grouping.offset)) }
    for group in candidates(forFirst: wanted) {
      for step in order.indices {
        let start = positions.bytes.count
        if let rank = ranks[step]?[group] {
          positions.bytes.append(bytesOf: rank.bigEndian)
        } else {
          try appendKey(ofMember: order[step].member, of: group, to: &positions.bytes)
        }
        if order[step].isDescending { positions.bytes.invert(from: start) }
      }
      positions.bytes.append(bytesOf: group.bigEndian)
      positions.endKey(keepingLowest: wanted)
    }
    positions.sort()
    return (0..<min(wanted, positions.count)).dropFirst(grouping.offset).map {
      positions[$0].load(Int.self, at: positions[$0].count - 8).bigEndian
    }
  }

  /// A count, or a key that is an integer, with no JSON in between; nil for any other member.
  package func integer(ofMember member: Int, of group: Int) -> Int? {
    guard member < grouping.countMember else {
      return member == grouping.countMember ? counts[group] : nil
    }
    return ValueKey.integer(key(inColumn: member, of: group))
  }

  /// The same for an average; nil for any other member, and for the average of nothing.
  package func average(ofMember member: Int, of group: Int) -> Double? {
    guard member > grouping.countMember else { return nil }
    let position = member &- grouping.countMember &- 1
    return grouping.summaries[position].average(
      of: tallies[group * grouping.summaries.count + position])
  }

  /// One member of a group. The view lasts until the next call.
  package func json(ofMember member: Int, of group: Int) throws -> ByteView {
    text.truncate()
    if member == grouping.countMember {
      text.appendJSON(counts[group])
    } else if member > grouping.countMember {
      let (summary, tally) = summary(ofMember: member, of: group)
      try summary.appendJSON(of: tally, to: &text)
    } else if let spelling = spellings[group * grouping.keys.count + member] {
      text.append(spelling)
    } else {
      text.appendJSON(ofKey: key(inColumn: member, of: group))
    }
    return text.view
  }

  /// The groups that can be among the first. For the largest few, their counts alone rule out most.
  private func candidates(forFirst wanted: Int) -> [Int] {
    guard let first = grouping.order.first, first.member == grouping.countMember,
      first.isDescending,
      wanted > 0, wanted <= 256
    else { return Array(0..<count) }
    var largest: [Int] = []
    for size in counts where largest.count < wanted || size > largest[wanted &- 1] {
      largest.insert(size, at: largest.firstIndex { $0 < size } ?? largest.count)
      if largest.count > wanted { largest.removeLast() }
    }
    let least = largest.last ?? 0
    return counts.indices.filter { counts[$0] >= least }
  }

  private func place(_ row: QueryRow, fromColumn column: Int) throws {
    let start = picked.count
    try grouping.keys[column].forEachKey(of: row) { key, spelling in
      if ValueKey.isOutOfRange(key) { throw try row.outOfRange("the group key") }
      picked.truncate(to: start)
      picked.append(key)
      pickedSpellings[column] = spelling
      guard column + 1 == grouping.keys.count else { return try place(row, fromColumn: column + 1) }
      let group = pickedGroup()
      if lastRows[group] != rowCount { current.append(group) }
      lastRows[group] = rowCount
    }
  }

  @inline(__always)
  private func group(for key: ByteView) -> Int {
    let (group, isNew) = keys.add(key)
    if isNew {
      counts.append(0)
      lastRows.append(0)
      for _ in 0..<summaryCount { tallies.append(Summary.Tally()) }
    }
    return group
  }

  private func pickedGroup() -> Int {
    let group = group(for: picked.view)
    // Of two spellings the lesser is kept, so that the order of documents does not matter.
    for column in pickedSpellings.indices {
      guard let spelling = pickedSpellings[column] else { continue }
      let slot = group * pickedSpellings.count + column
      if spellings[slot]?.withView(spelling.compare) ?? -1 < 0 { spellings[slot] = spelling.array }
    }
    return group
  }

  private func key(inColumn column: Int, of group: Int) -> ByteView {
    let all = keys[group]
    let start = EntryOrder.end(of: column, in: all)
    return all.slice(start, ValueKey.end(ofKeyAt: start, in: all))
  }

  private func summary(ofMember member: Int, of group: Int) -> (Summary, Summary.Tally) {
    let position = member - grouping.countMember - 1
    return (grouping.summaries[position], tallies[group * grouping.summaries.count + position])
  }

  private func appendKey(ofMember member: Int, of group: Int, to bytes: inout ByteBuffer) throws {
    if member < grouping.countMember {
      bytes.append(key(inColumn: member, of: group))
    } else if member == grouping.countMember {
      bytes.append(bytesOf: counts[group].bigEndian)
    } else {
      let (summary, tally) = summary(ofMember: member, of: group)
      try summary.appendKey(of: tally, to: &bytes, scratch: &text)
    }
  }

  /// Each group's place by a member that has an order of its own; nil for any other member.
  private func ranks(byMember member: Int) throws -> [Int]? {
    guard member != grouping.countMember,
      let precedes = member < grouping.countMember
        ? grouping.keys[member].precedes
        : grouping.summaries[member - grouping.countMember - 1].precedes
    else { return nil }
    let values = try (0..<count).map { try json(ofMember: member, of: $0).array }
    func isLess(_ left: Int, _ right: Int) throws -> Bool {
      try values[left].withView { left in try values[right].withView { try precedes(left, $0) } }
    }
    let sorted = try values.indices.sorted(by: isLess)
    var ranks = [Int](repeating: 0, count: count)
    for (before, group) in zip(sorted, sorted.dropFirst()) {
      ranks[group] = try ranks[before] + (isLess(before, group) ? 1 : 0)
    }
    return ranks
  }
}
