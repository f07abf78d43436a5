import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

extension Planner {
  private static var everyKey: ClosedRange<UUID> {
    UUID(high: 0, low: 0)...UUID(high: .max, low: .max)
  }

  /// The path through the documents themselves, narrowed and ordered by id where keys allow it.
  func documentPath(for conjuncts: [Condition], sort: [SortField]) throws -> AccessPath {
    var path = AccessPath(
      source: .documents([Self.everyKey]), order: sort.isEmpty ? .exact : .unrelated)
    guard collection.idFields.count == 1, let field = collection.idFields.first else { return path }
    var set: KeySet?
    var asked = sort.first.flatMap { $0.field.field.rule == field.rule ? $0.field : nil }
    let sortsByID = asked != nil
    for case (_, let tested, .within(let values)) in conjuncts.tests(of: field) {
      set = set?.intersection(values) ?? values
      asked = tested
    }
    guard let asked else { return path }

    let idForRank = try set?.isAllPoints == true && !sortsByID ? nil : rankedIDs(for: asked)
    if let set, set.isAllPoints {
      let keys = Set(set.ranges.compactMap { $0.lower.withView(ValueKey.id)?.key }).sorted()
      path.source = .documents(keys.map { $0...$0 })
      path.isNarrow = true
    } else if let set, let idForRank {
      path.source = .documents(
        set.ranges.compactMap { keys(in: $0, ranks: idForRank.last, id: idForRank.id) })
      path.isNarrow = true
    }
    if sortsByID && idForRank != nil {
      (path.order, path.isBackwards) = (.exact, sort[0].isDescending)
    }
    return path
  }

  /// If the collection's keys sort as its ids do, every possible id by its rank in that order.
  private func rankedIDs(for field: QueryField) throws -> (
    last: UInt128, id: (UInt128) -> DocumentID
  )? {
    if field.expected?.ranges.map(\.lower) == [[ValueKey.Tag.uuid.rawValue]] {
      return (.max, { .uuid(UUID(high: UInt64($0 >> 64), low: UInt64(truncatingIfNeeded: $0))) })
    }
    // The keys of integers lie together, so the two ends speak for all that lies between.
    for isBackwards in [false, true] {
      var isInteger = true
      try transaction.walk(
        AccessPath(source: .documents([Self.everyKey]), isBackwards: isBackwards), in: collection
      ) { _, document, _ in
        if case .integer = document.map(collection.id) { return false }
        isInteger = false
        return false
      }
      guard isInteger else { return nil }
    }
    let range = DocumentID.integerRange
    return (
      UInt128(range.upperBound - range.lowerBound), { .integer(range.lowerBound + Int128($0)) }
    )
  }

  private func keys(in range: KeySet.Range, ranks last: UInt128, id: (UInt128) -> DocumentID)
    -> ClosedRange<UUID>?
  {
    var key = ByteBuffer()
    /// The lowest rank whose value is not below `bound`, by bisection.
    func firstRank(from bound: [UInt8]) -> UInt128? {
      func reaches(_ rank: UInt128) -> Bool {
        key.truncate()
        key.appendKey(of: id(rank))
        return bound.withView { key.view.compare($0) >= 0 }
      }
      guard reaches(last) else { return nil }
      var (low, high): (UInt128, UInt128) = (0, last)
      while low < high {
        let middle = low + (high - low) / 2
        if reaches(middle) { high = middle } else { low = middle + 1 }
      }
      return low
    }
    guard let first = firstRank(from: range.lower) else { return nil }
    let beyond = firstRank(from: range.upper)
    guard beyond != first else { return nil }
    return id(first).key...id(beyond.map { $0 - 1 } ?? last).key
  }
}
