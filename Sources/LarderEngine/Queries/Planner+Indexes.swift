import LarderJSON

extension Planner {
  /// The most ranges that the fields of a compound index may multiply into.
  private static var mostRanges: Int { 4096 }
  /// The most values that a field may have and still count as having few.
  private static var mostValues: Int { 256 }

  /// How `index` can help, or nil if it cannot.
  func indexPath(_ index: Index, for conjuncts: [Condition], sort: [SortField]) throws
    -> AccessPath?
  {
    guard !sort.isEmpty || !conjuncts.tests(of: index.fields[0]).isEmpty else { return nil }
    var path = AccessPath(source: .union([]))
    var lane = 0
    var prefixes: [[UInt8]] = [[]]
    var lastSet: KeySet?
    /// The keys of the leading fields that are held to one value each.
    var fixed: [[UInt8]] = []

    for (column, field) in index.fields.enumerated() {
      let tests = conjuncts.tests(of: field)
      guard !tests.isEmpty,
        try lane > 0 || !hasUnexpected(tests[0].field, in: index, under: prefixes)
      else { break }
      var set: KeySet?
      var covered: [Int] = []
      var columnLane = lane
      for (position, _, test) in tests {
        var values: KeySet?
        if case .within(let within) = test { values = within }
        if case .hasFewValues(let accepts) = test {
          values = try self.values(
            of: field, in: index, lane: lane, under: prefixes, where: accepts)
        }
        guard let values else { continue }
        set = set?.intersection(values) ?? values
        covered.append(position)
      }
      if lane == 0 {
        for case (let position, let tested, .hasElement(let key)) in tests where columnLane == 0 {
          guard try !has(tested.unexpectedElements, in: index, lane: column + 1, under: prefixes)
          else { continue }
          (set, covered, columnLane) = (KeySet(points: [key]), [position], column + 1)
        }
      }
      guard let set, column == 0 || prefixes.count * set.ranges.count <= Self.mostRanges else {
        break
      }
      lane = columnLane
      path.isNarrow = true
      path.covered.formUnion(covered)
      guard set.isAllPoints else {
        lastSet = set
        break
      }
      if set.ranges.count == 1 && fixed.count == column { fixed.append(set.ranges[0].lower) }
      prefixes = prefixes.flatMap { prefix in set.ranges.map { prefix + $0.lower } }
    }

    try order(&path, by: sort, in: index, lane: lane, fixed: fixed)
    guard path.isNarrow || (path.order != .unrelated && !sort.isEmpty) else { return nil }
    path.source = .entries(
      index, lane: lane, ranges(of: lastSet ?? .all, under: prefixes, isWhole: lastSet == nil))
    return path
  }

  private func order(
    _ path: inout AccessPath, by sort: [SortField], in index: Index, lane: Int, fixed: [[UInt8]]
  ) throws {
    guard let first = sort.first else {
      if fixed.count == index.fields.count {
        (path.order, path.orderPrefix) = (.exact, fixed.flatMap { $0 })
      }
      return
    }
    // Element entries are in the order of their elements, not of the arrays that hold them.
    guard let start = index.fields.firstIndex(where: { $0.rule == first.field.field.rule }),
      start <= fixed.count, lane <= start
    else { return }
    let prefix = fixed.prefix(start).flatMap { $0 }
    guard try !hasUnexpected(first.field, in: index, lane: lane, under: [prefix]) else { return }
    let isWhole = sort.elementsEqual(index.fields[start...]) {
      $0.field.field.rule == $1.rule && $0.isDescending == first.isDescending
    }
    path.order = isWhole ? .exact : .leading
    path.isBackwards = first.isDescending
    path.orderPrefix = prefix
  }

  /// With `isWhole`, each prefix is a range by itself.
  private func ranges(of set: KeySet, under prefixes: [[UInt8]], isWhole: Bool = false) -> [KeySet
    .Range]
  {
    prefixes.flatMap { prefix in
      isWhole && !prefix.isEmpty
        ? [KeySet.Range(lower: prefix, upper: prefix.successor, isPoint: true)]
        : set.ranges.map {
          KeySet.Range(lower: prefix + $0.lower, upper: prefix + $0.upper, isPoint: false)
        }
    }
  }

  /// An index would pass silently over a value that the asker's type cannot hold, where a scan
  /// stops to decode the document. So it is not used while it has one.
  private func hasUnexpected(
    _ field: QueryField, in index: Index, lane: Int = 0, under prefixes: [[UInt8]]
  ) throws -> Bool {
    try has(field.unexpected, in: index, lane: lane, under: prefixes)
  }

  private func has(_ values: KeySet?, in index: Index, lane: Int, under prefixes: [[UInt8]]) throws
    -> Bool
  {
    guard let values else { return false }
    let isFirstField = prefixes.count == 1 && prefixes[0].isEmpty
    if isFirstField,
      transaction.knownAbsences?.contains(where: {
        $0.index == index.prefix && $0.lane == lane && $0.values == values
      }) == true
    {
      return false
    }
    let path = AccessPath(source: .entries(index, lane: lane, ranges(of: values, under: prefixes)))
    guard try size(of: path, upTo: 1) == 0 else { return true }
    if isFirstField { transaction.knownAbsences?.append((index.prefix, lane, values)) }
    return false
  }

  /// Skips from value to value in the index and tries one document for each; nil if there are many.
  private func values(
    of field: Field, in index: Index, lane: Int, under prefixes: [[UInt8]],
    where accepts: (ByteView) throws -> Bool
  ) throws -> KeySet? {
    var accepted: [[UInt8]] = []
    var tried = 0
    var fields = FieldReader()
    for prefix in prefixes {
      var rest = KeySet.all
      while true {
        var found: (value: [UInt8], document: StoredDocument)?
        var isUsable = true
        try transaction.walk(
          AccessPath(source: .entries(index, lane: lane, ranges(of: rest, under: [prefix]))),
          in: collection
        ) {
          key, _, entry in
          guard let entry, !entry.isCut else {
            isUsable = false
            return false
          }
          let value = entry.value.slice(
            prefix.count, ValueKey.end(ofKeyAt: prefix.count, in: entry.value))
          found = (value.array, try transaction.indexedDocument(at: key, in: collection))
          return false
        }
        tried += 1
        guard isUsable && tried <= Self.mostValues else { return nil }
        guard let (value, document) = found else { break }
        fields.read(document.json)
        // Arrays all have one key, so one cannot speak for the others.
        guard value != [ValueKey.Tag.array.rawValue],
          let isAccepted = try? accepts(fields.value(of: field))
        else { return nil }
        if isAccepted { accepted.append(value) }
        rest = KeySet(lower: value.successor, upper: KeySet.all.ranges[0].upper)
      }
    }
    return KeySet(points: accepted)
  }
}
