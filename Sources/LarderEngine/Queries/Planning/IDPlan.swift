import LarderJSON
import LarderPlatform

/// How the documents' own keys serve queries of one shape: as a scan, narrowed and ordered by id where
/// the keys allow it.
final class IDPlan {
  /// Every possible id of one type, by its rank in the order that ids and their keys share.
  private enum OrderedIDType {
    case uuids, integers

    var last: UInt128 {
      self == .uuids
        ? .max : UInt128(DocumentID.integerRange.upperBound - DocumentID.integerRange.lowerBound)
    }

    func id(at rank: UInt128) -> DocumentID {
      self == .uuids
        ? .uuid(DocumentKey(high: UInt64(rank >> 64), low: UInt64(truncatingIfNeeded: rank)))
        : .integer(DocumentID.integerRange.lowerBound + Int128(rank))
    }
  }

  /// The steps of the sort before one by id, after which nothing is tied, or one by a computed value.
  let sortBeforeID: [SortField]
  /// A plan outlives its query, so it must not keep the closure of a computed step.
  private let idStep: (field: QueryField?, isDescending: Bool)?
  private let collection: DocumentCollection
  /// The positions of the conjuncts that narrow the id.
  private let tests: [Int]
  private let isUUID: Bool
  private var knownRanking: (snapshotID: Int, ranking: OrderedIDType?)?

  init(_ conjuncts: [Condition], sort: [SortField], in collection: DocumentCollection) {
    self.collection = collection
    let id = collection.idFields.count == 1 ? collection.idFields.first : nil
    let found = (id.map(QueryShape(conjuncts: conjuncts, sort: []).tests) ?? []).filter {
      if case .within = $0.test { true } else { false }
    }
    tests = found.map(\.position)
    sortBeforeID = Array(sort.prefix { $0.field.map { id?.readsLike($0.field) != true } ?? false })
    idStep = sort.dropFirst(sortBeforeID.count).first.map { ($0.field, $0.isDescending) }
    isUUID =
      (found.first?.field ?? idStep?.field)?.expectedKeys == KeySet(from: .uuid, through: .uuid)
  }

  /// Whether a test of the id can spare it a whole scan.
  var narrows: Bool { !tests.isEmpty }

  func keyOrder(in reader: DocumentReader) throws -> KeyOrder {
    guard let idStep else { return .ascending }
    guard idStep.field != nil else { return .other }
    return try ranking(in: reader) == nil ? .other : idStep.isDescending ? .descending : .ascending
  }

  func bind(_ conjuncts: [Condition], keyOrder: KeyOrder, in reader: DocumentReader) throws
    -> any CandidateCursor
  {
    var ids: KeySet?
    for case .test(_, .within(let set)) in tests.map({ conjuncts[$0] }) {
      ids = ids?.intersection(set) ?? set
    }
    var ranges: [ClosedRange<DocumentKey>]?
    if let ids, ids.isAllPoints {
      ranges = Set(ids.ranges.compactMap { $0.lower.withView(ValueKey.id)?.key }).sorted().map {
        $0...$0
      }
    } else if let ids, let ranking = try ranking(in: reader) {
      ranges = ids.ranges.compactMap { keys(in: $0, ranking: ranking) }
    }
    return DocumentCursor(
      over: ranges, of: collection, in: reader, keyOrder: sortBeforeID.isEmpty ? keyOrder : .other)
  }

  /// Nil unless the collection's keys sort as its ids do.
  private func ranking(in reader: DocumentReader) throws -> OrderedIDType? {
    guard !isUUID else { return .uuids }
    if let knownRanking, knownRanking.snapshotID == reader.fixedSnapshotID {
      return knownRanking.ranking
    }
    // The keys of integers lie together, so the two ends speak for all that lies between.
    let areIntegers = try [KeyOrder.ascending, .descending].allSatisfy { direction in
      let cursor = DocumentCursor(over: nil, of: collection, in: reader, keyOrder: direction)
      defer { cursor.close() }
      try cursor.start(.reading(after: nil, confirming: false))
      guard let end = try cursor.next()?.document else { return true }
      if case .integer = collection.id(of: end) { return true } else { return false }
    }
    knownRanking = reader.fixedSnapshotID.map { ($0, areIntegers ? .integers : nil) }
    return areIntegers ? .integers : nil
  }

  private func keys(in range: KeySet.Range, ranking: OrderedIDType) -> ClosedRange<DocumentKey>? {
    var key = ByteBuffer()
    /// The lowest rank whose value is not below `bound`, by bisection.
    func firstRank(from bound: [UInt8]) -> UInt128? {
      func reaches(_ rank: UInt128) -> Bool {
        key.truncate()
        key.appendKey(of: ranking.id(at: rank))
        return bound.withView { key.view.compare($0) >= 0 }
      }
      guard reaches(ranking.last) else { return nil }
      var (low, high): (UInt128, UInt128) = (0, ranking.last)
      while low < high {
        let middle = low + (high - low) / 2
        if reaches(middle) { high = middle } else { low = middle + 1 }
      }
      return low
    }
    guard let first = firstRank(from: range.lower) else { return nil }
    let beyond = firstRank(from: range.upper)
    guard beyond != first else { return nil }
    return ranking.id(at: first).key...ranking.id(at: beyond.map { $0 - 1 } ?? ranking.last).key
  }
}
