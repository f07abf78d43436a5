import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Chooses how to answer a query. It keeps no statistics: where it has a choice, it looks.
struct Planner {
  let transaction: DocumentTransaction
  let collection: DocumentCollection

  /// The best path, and what is left to test on the documents that it finds.
  func plan(_ query: DocumentQuery) throws -> (path: AccessPath, rest: [Condition]) {
    let conjuncts = query.condition.conjuncts
    let wanted = query.limit.map { $0.addingReportingOverflow(query.offset) }.flatMap {
      $0.overflow ? nil : $0.partialValue
    }
    let path = try bestPath(
      for: conjuncts, sort: query.ignoresOrder ? nil : query.sort, wanted: wanted)
    return (path, conjuncts.indices.filter { !path.covered.contains($0) }.map { conjuncts[$0] })
  }

  /// A nil `sort` means that any order will do.
  private func bestPath(for conjuncts: [Condition], sort: [SortField]?, wanted: Int?) throws
    -> AccessPath
  {
    var paths = [try documentPath(for: conjuncts, sort: sort ?? [])]
    for index in collection.indexes {
      if let path = try indexPath(index, for: conjuncts, sort: sort ?? []) { paths.append(path) }
    }
    for case .any(let branches) in conjuncts {
      let parts = try branches.map { try bestPath(for: $0.conjuncts, sort: nil, wanted: nil) }
      if parts.allSatisfy(\.isNarrow) {
        paths.append(AccessPath(source: .union(parts), isNarrow: true))
      }
    }

    // One index that answers everything, in order, leaves nothing to weigh.
    if paths.count == 2 && !paths[0].isNarrow && paths[1].order == .exact
      && paths[1].covered.count == conjuncts.count
    {
      return paths[1]
    }
    func merit(_ path: AccessPath) -> (Int, AccessPath.Order) { (path.covered.count, path.order) }
    let narrow = paths.filter(\.isNarrow).sorted { merit($0) > merit($1) }
    let ordered =
      sort == nil
      ? nil : (narrow + paths.sorted { $0.order > $1.order }).first { $0.order != .unrelated }
    guard let first = narrow.first else { return ordered ?? paths[0] }
    let isFirstInOrder = sort == nil || first.order != .unrelated
    let mayPreferOrder = wanted != nil && ordered != nil && !isFirstInOrder
    if (narrow.count == 1 || first.covered.count == conjuncts.count) && !mayPreferOrder {
      return first
    }

    // Reading in order stops after about wanted × total ÷ matches documents, and the other way
    // reads every match. So order wins once the matches pass the root of wanted × total.
    var turningPoint = Int.max
    if let wanted, ordered != nil {
      let root = (Double(wanted) * Double(try transaction.count(of: collection))).squareRoot()
      turningPoint = Int(min(root, 1e15)) + 64
    }
    var cap = 64
    while true {
      let sizes = try narrow.map { try size(of: $0, upTo: cap) }
      if let least = sizes.min(), least < cap, let position = sizes.firstIndex(of: least) {
        return narrow[position]
      }
      if cap >= turningPoint, let ordered { return ordered }
      cap = min(cap * 8, turningPoint)
    }
  }

  func size(of path: AccessPath, upTo cap: Int) throws -> Int {
    var count = 0
    try transaction.walk(path, in: collection) { _, _, _ in
      count += 1
      return count < cap
    }
    return count
  }
}

extension [Condition] {
  /// The tests of one field among these conjuncts, with their positions.
  func tests(of field: Field) -> [(position: Int, field: QueryField, test: FieldTest)] {
    indices.compactMap { position in
      guard case .test(let tested, let test) = self[position],
        tested.field.readsLike(field)
      else { return nil }
      return (position, tested, test)
    }
  }
}
