import LarderJSON
import LarderPlatform

/// How an ordered index serves queries of one shape: equality on its first columns, and then a range
/// or an order on the next.
final class OrderedPlan: IndexPlan {
  /// The tests of one column, by their positions among the conjuncts.
  private struct Column {
    let field: QueryField
    /// Those that narrow the column's own value.
    let valueTests: [Int]
    /// One that asks for an element, which is in a lane of its own.
    let elementTest: Int?
  }

  /// The part of the index that one query's values pick.
  private struct Selection {
    var lane: Int = 0
    /// Nil until a column has narrowed it.
    var ranges: [KeySet.Range]?
    var covered: [Int] = []
    /// How many columns are held to a list of values, and how many of the first to just one.
    var (pointColumns, fixedColumns): (Int, Int) = (0, 0)
    var fixedValues: [UInt8] = []
  }

  /// The most ranges that the columns of a compound index may multiply into.
  private static var mostRanges: Int { 4096 }

  let index: IndexDefinition
  private let collection: DocumentCollection
  /// The first columns, as far as each has a test.
  private let columns: [Column]
  private let sort: [(column: Int?, step: SortField)]
  private var probe: IndexProbe = IndexProbe()

  init?(_ index: IndexDefinition, of collection: DocumentCollection, for question: QueryShape) {
    self.index = index
    self.collection = collection
    columns = index.fields.map { Self.column(with: question.tests(of: $0)) }.prefix { $0 != nil }
      .compactMap(\.self)
    sort = question.sort.map {
      ($0.field.flatMap { index.fields.firstIndex(where: $0.sortsLike) }, $0)
    }
    guard !columns.isEmpty || sort.first?.column == 0 || index.condition != nil else { return nil }
  }

  /// The narrowest part of an index that has every match, in no order; nil if it may lack some.
  static func entries(
    of index: IndexDefinition, in collection: DocumentCollection, for conjuncts: [Condition],
    _ reader: DocumentReader
  ) throws -> EntryCursor? {
    let plan = OrderedPlan(index, of: collection, for: QueryShape(conjuncts: conjuncts, sort: []))
    let bound = try plan?.bind(conjuncts, keyOrder: .other, in: reader) as? EntryCursor
    guard bound == nil && index.condition == nil else { return bound }
    return EntryCursor(
      IndexLookup(index: index, collection: collection, reader: reader), lane: 0,
      ranges: KeySet.all.ranges,
      traits: CursorTraits(isNarrow: false, order: .unrelated, isInKeyOrder: false))
  }

  func bind(_ conjuncts: [Condition], keyOrder: KeyOrder, in reader: DocumentReader) throws
    -> (any CandidateCursor)?
  {
    guard index.condition?.isImplied(by: conjuncts) != false else { return nil }
    let lookup = IndexLookup(index: index, collection: collection, reader: reader)
    var selection = Selection()
    for (position, column) in columns.enumerated() {
      guard try narrow(&selection, by: column, at: position, conjuncts: conjuncts, lookup: lookup)
      else { break }
    }
    let order = try order(of: selection, keyOrder: keyOrder, lookup: lookup)
    let isNarrow = selection.ranges != nil || index.condition != nil
    guard isNarrow || order.quality != .unrelated else { return nil }
    if let condition = index.condition {
      selection.covered += conjuncts.indices.filter {
        !selection.covered.contains($0) && condition.implies(conjuncts[$0])
      }
    }
    let traits = CursorTraits(
      covered: selection.covered, isNarrow: isNarrow, order: order.quality,
      isInKeyOrder: selection.fixedColumns == index.fields.count && order.runs.isEmpty)
    let ranges = (selection.ranges ?? KeySet.all.ranges).cutLikeEntries(
      of: index, areWholeValues: selection.pointColumns == index.fields.count)
    return EntryCursor(
      lookup, lane: selection.lane, ranges: ranges, fixedValues: selection.fixedValues,
      order: order,
      traits: traits)
  }

  /// The position of a conjunct that tests the index's first field.
  var firstTest: Int? { columns.first.flatMap { $0.elementTest ?? $0.valueTests.first } }

  /// Whether it has several fields, of which the query tests at least the first.
  var isCompound: Bool { index.fields.count > 1 && !columns.isEmpty }

  /// The entries for one value or element of an index's only field lie together, in key order.
  func forEachKey(
    passing test: Condition, in reader: DocumentReader, _ body: (DocumentKey) throws -> Bool
  ) throws -> Bool {
    guard index.fields.count == 1, index.condition == nil, case .test(let field, let test) = test,
      field.field.encoding.foldsCase == index.rule.ignoresCase, let (value, lane) = test.point,
      value.count < IndexEntry.longestValue
    else { return false }
    let lookup = IndexLookup(index: index, collection: collection, reader: reader)
    guard try !probe.finds(field.expectation?.unexpectedKeys, lane: 0, under: nil, in: lookup),
      try lane == 0
        || !probe.finds(field.expectation?.unexpectedElementKeys, lane: 1, under: nil, in: lookup)
    else { return false }
    var prefix = ByteBuffer()
    prefix.appendHeader(of: index, lane: lane)
    prefix.append(value)
    try reader.storage.scan(.entries, prefix: prefix.view) { key, _ in
      try body(IndexEntry(key: key).documentKey)
    }
    _ = consume prefix
    return true
  }

  private static func column(with tests: [(position: Int, field: QueryField, test: FieldTest)])
    -> Column?
  {
    var (valueTests, elementTest): ([Int], Int?) = ([], nil)
    for (position, _, test) in tests {
      switch test {
      case .within, .hasFewValues: valueTests.append(position)
      case .hasElement: elementTest = elementTest ?? position
      case .satisfies: break
      }
    }
    return valueTests.isEmpty && elementTest == nil
      ? nil : Column(field: tests[0].field, valueTests: valueTests, elementTest: elementTest)
  }

  /// Returns whether the next column can narrow the selection further.
  private func narrow(
    _ selection: inout Selection, by column: Column, at position: Int, conjuncts: [Condition],
    lookup: IndexLookup
  ) throws -> Bool {
    // The index is not used while it has a value of an unexpected type. A scan lets the model judge those.
    let expectation = column.field.expectation
    guard
      try !probe.finds(
        expectation?.unexpectedKeys, lane: selection.lane, under: selection.ranges, in: lookup)
    else { return false }
    var (values, lane): (KeySet?, Int) = (nil, selection.lane)
    let coveredBefore = selection.covered.count
    if lane == 0, let test = column.elementTest,
      case .test(let tested, .hasElement(let key)) = conjuncts[test],
      try !probe.finds(
        expectation?.unexpectedElementKeys, lane: position + 1, under: selection.ranges, in: lookup)
    {
      let found = stored(KeySet(point: key), of: tested, in: position)
      (values, lane) = (found?.keys, position + 1)
      if found?.isProof == true { selection.covered.append(test) }
    } else {
      for test in column.valueTests {
        guard
          let (set, isProof) = try keys(
            passing: conjuncts[test], at: position, in: selection, lookup: lookup)
        else { continue }
        values = values?.intersection(set) ?? set
        if isProof { selection.covered.append(test) }
      }
    }
    guard let values,
      position == 0 || (selection.ranges?.count ?? 1) * values.ranges.count <= Self.mostRanges
    else {
      selection.covered.removeSubrange(coveredBefore...)
      return false
    }
    (selection.lane, selection.ranges) = (lane, values.ranges.prefixed(by: selection.ranges))
    guard values.isAllPoints else { return false }
    selection.pointColumns += 1
    if let ranges = selection.ranges, ranges.count == 1 {
      (selection.fixedColumns, selection.fixedValues) = (position + 1, ranges[0].lower)
    }
    return true
  }

  private func keys(
    passing test: Condition, at column: Int, in selection: Selection, lookup: IndexLookup
  ) throws
    -> (keys: KeySet, isProof: Bool)?
  {
    switch test {
    case .test(let tested, .within(let set)): stored(set, of: tested, in: column)
    case .test(_, .hasFewValues(let accepts)) where !index.rule.ignoresCase:
      try IndexProbe.fewValues(
        ofColumn: column, lane: selection.lane, under: selection.ranges, in: lookup, where: accepts
      ).map { ($0, true) }
    default: nil
    }
  }

  /// The column's keys for these values of a test. A column that ignores case has others among them.
  @inline(__always)
  private func stored(_ values: KeySet, of tested: QueryField, in column: Int) -> (
    keys: KeySet, isProof: Bool
  )? {
    guard index.rule.ignoresCase, !tested.field.encoding.foldsCase, values.hasStrings else {
      return (values, true)
    }
    guard values.isAllPoints else { return nil }
    let encoding = index.fields[column].encoding
    return (KeySet(points: values.ranges.map { ValueKey.folding($0.lower, as: encoding) }), false)
  }

  private func order(of selection: Selection, keyOrder: KeyOrder, lookup: IndexLookup) throws
    -> EntryOrder
  {
    // Element entries are in the order of their elements, not of the arrays that hold them.
    let steps = sort.map {
      (
        column: $0.column == selection.lane - 1 ? nil : $0.column,
        isDescending: $0.step.isDescending
      )
    }
    func order(before end: Int) -> EntryOrder {
      EntryOrder(
        sort: steps.map { ($0.column ?? end < end ? $0.column : nil, $0.isDescending) },
        keyOrder: keyOrder,
        columns: index.fields.count, fixedColumns: selection.fixedColumns)
    }
    let whole = order(before: .max)
    guard whole.sortedColumns > 0,
      let doubtful = try firstDoubtfulColumn(of: whole.sortedColumns, in: selection, lookup: lookup)
    else { return whole }
    return doubtful == selection.fixedColumns ? .natural : order(before: doubtful)
  }

  /// The first of the sorted columns that may have a value which the asker would sort otherwise.
  ///
  /// A later column can only be searched under each value of those before it. If they have many, it is
  /// left to be sorted among their ties, which are then few.
  private func firstDoubtfulColumn(of count: Int, in selection: Selection, lookup: IndexLookup)
    throws -> Int?
  {
    var prefixes = selection.fixedColumns == 0 ? nil : [KeySet.Range(point: selection.fixedValues)]
    var prefixedColumns = selection.fixedColumns
    for column in selection.fixedColumns..<selection.fixedColumns + count {
      guard let expectation = sort.first(where: { $0.column == column })?.step.field?.expectation,
        column == selection.fixedColumns || expectation.mayMislead
      else { continue }
      while prefixedColumns < column {
        prefixes = try IndexProbe.extending(prefixes, lane: selection.lane, in: lookup)
        guard prefixes != nil else { return column }
        prefixedColumns += 1
      }
      if try probe.finds(
        expectation.unexpectedKeys, lane: selection.lane, under: prefixes, in: lookup)
      {
        return column
      }
    }
    return nil
  }
}

extension FieldTest {
  /// The one key that it asks for, and the lane of a one-field index that has it.
  fileprivate var point: (key: [UInt8], lane: Int)? {
    switch self {
    case .hasElement(let key): (key, 1)
    case .within(let set):
      set.ranges.count == 1 && set.ranges[0].isPoint ? (set.ranges[0].lower, 0) : nil
    case .satisfies, .hasFewValues: nil
    }
  }
}
