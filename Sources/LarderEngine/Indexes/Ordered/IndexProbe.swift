import LarderJSON

/// Looks into an ordered index to learn what a plan needs to know. A store keeps no statistics.
struct IndexProbe {
  /// The most values that a field may have and still count as having few.
  private static var mostValues: Int { 256 }

  /// For the first column, the lanes that have none of these values in the snapshot.
  private var absences: [(lane: Int, values: KeySet)] = []
  private var snapshotID: Int?

  /// Whether any entry has one of `values` in the column that follows `prefixes`.
  mutating func finds(
    _ values: KeySet?, lane: Int, under prefixes: [KeySet.Range]?, in lookup: IndexLookup
  )
    throws -> Bool
  {
    guard let values else { return false }
    let snapshot = prefixes == nil ? lookup.reader.fixedSnapshotID : nil
    if let snapshot, snapshot != snapshotID {
      snapshotID = snapshot
      absences.removeAll(keepingCapacity: true)
    }
    if snapshot != nil && absences.contains(where: { $0.lane == lane && $0.values == values }) {
      return false
    }
    guard
      try Self.firstEntry(in: values.ranges.prefixed(by: prefixes), lane: lane, lookup: lookup)
        == nil
    else {
      return true
    }
    if snapshot != nil { absences.append((lane, values)) }
    return false
  }

  /// Skips from value to value of a column, and tries one document for each; nil if there are many.
  static func fewValues(
    ofColumn column: Int, lane: Int, under prefixes: [KeySet.Range]?, in lookup: IndexLookup,
    where accepts: (ByteView) throws -> Bool
  ) throws -> KeySet? {
    var accepted: [[UInt8]] = []
    var tried = 0
    let fields = FieldReader()
    for prefix in prefixes ?? [KeySet.Range(point: [])] {
      var rest = KeySet.all
      while let entry = try firstEntry(
        in: rest.ranges.prefixed(by: [prefix]), lane: lane, lookup: lookup)
      {
        tried += 1
        guard !entry.isCut && tried <= mostValues && prefix.lower.count < entry.value.count else {
          return nil
        }
        let value = entry.value.slice(
          prefix.lower.count, ValueKey.end(ofKeyAt: prefix.lower.count, in: entry.value)
        ).array
        fields.read(
          try lookup.reader.indexedDocument(at: entry.documentKey, in: lookup.collection).json)
        // Arrays all have one key, so one cannot speak for the others.
        guard value != [ValueKey.Tag.array.rawValue],
          let isAccepted = try? accepts(fields.value(of: lookup.index.fields[column]))
        else { return nil }
        if isAccepted { accepted.append(value) }
        rest = KeySet(lower: value.successor, upper: KeySet.all.ranges[0].upper)
      }
    }
    return KeySet(points: accepted)
  }

  /// The prefixes, each followed by every value that the next column has under it; nil if there are many.
  static func extending(_ prefixes: [KeySet.Range]?, lane: Int, in lookup: IndexLookup) throws
    -> [KeySet.Range]?
  {
    var longer: [KeySet.Range] = []
    for prefix in prefixes ?? [KeySet.Range(point: [])] {
      var rest = KeySet.all
      while let entry = try firstEntry(
        in: rest.ranges.prefixed(by: [prefix]), lane: lane, lookup: lookup)
      {
        guard !entry.isCut && longer.count < mostValues && prefix.lower.count < entry.value.count
        else { return nil }
        let whole = entry.value.slice(0, ValueKey.end(ofKeyAt: prefix.lower.count, in: entry.value))
          .array
        longer.append(KeySet.Range(point: whole))
        rest = KeySet(
          lower: Array(whole[prefix.lower.count...]).successor, upper: KeySet.all.ranges[0].upper)
      }
    }
    return longer
  }

  private static func firstEntry(in ranges: [KeySet.Range], lane: Int, lookup: IndexLookup) throws
    -> IndexEntry?
  {
    var entries = EntryRanges(ranges.cutLikeEntries(of: lookup.index), of: lookup.index, lane: lane)
    try entries.open(in: lookup.reader)
    defer { entries.close() }
    return try entries.first(from: .empty)
  }
}
