/// Every way in which queries of one shape can be answered.
///
/// Which is best depends on the values and on the data, so `bind` gives a cursor for each, and a
/// `PathChoice` picks among them.
final class QueryPlan {
  private let ids: IDPlan
  let indexes: [any IndexPlan]
  /// The first of those that is a link's.
  private let linkIndex: (any IndexPlan)?
  /// That index and the conjunct that it serves, unless another index may answer with less work.
  let linkTest: (index: OrderedPlan, conjunct: Int)?
  /// For each `or` among the conjuncts, the plans of its branches.
  private let unions: [(position: Int, branches: [QueryPlan])]

  init(
    _ conjuncts: [Condition], sort: [SortField], in collection: DocumentCollection,
    kinds: IndexKinds
  ) {
    let ids = IDPlan(conjuncts, sort: sort, in: collection)
    let question = QueryShape(conjuncts: conjuncts, sort: ids.sortBeforeID)
    self.ids = ids
    indexes = collection.indexes.filter { !$0.isStale }.compactMap {
      kinds[$0.rule]?.offer($0, of: collection, for: question)
    }
    linkIndex = indexes.first { plan in
      collection.links.contains { $0.index === (plan as? OrderedPlan)?.index }
    }
    let link = linkIndex as? OrderedPlan
    let isRivalled = indexes.contains { $0 !== link && ($0 as? OrderedPlan)?.isCompound != false }
    linkTest = link?.firstTest.flatMap { test in
      isRivalled || ids.narrows ? nil : link.map { ($0, test) }
    }
    unions = conjuncts.indices.compactMap { position in
      guard case .any(let branches) = conjuncts[position] else { return nil }
      return (
        position, branches.map { QueryPlan($0.conjuncts, sort: [], in: collection, kinds: kinds) }
      )
    }
  }

  /// The cursors that can answer these values. A scan is among them unless one leaves nothing to choose.
  ///
  /// An index that has the `preferred` fields comes before the others.
  func bind(_ conjuncts: [Condition], in reader: DocumentReader, preferring preferred: [Field] = [])
    throws -> [any CandidateCursor]
  {
    let keyOrder = try ids.keyOrder(in: reader)
    if indexes.count > 1,
      let few = try fewCandidates(for: conjuncts, keyOrder: keyOrder, in: reader)
    {
      return [few]
    }
    var cursors: [any CandidateCursor] = []
    for index in preferred.isEmpty ? indexes : indexes(having: preferred) {
      guard let cursor = try index.bind(conjuncts, keyOrder: keyOrder, in: reader) else { continue }
      if case let traits = cursor.traits,
        traits.order == .exact && traits.covered.count == conjuncts.count,
        traits.isNarrow || !ids.sortBeforeID.isEmpty
      {
        return [cursor]
      }
      cursors.append(cursor)
    }
    let orderOfKeys: CursorTraits.Order =
      ids.sortBeforeID.isEmpty && keyOrder == .ascending ? .exact : .unrelated
    for (position, plans) in unions {
      guard case .any(let branches) = conjuncts[position] else { continue }
      let parts = try zip(plans, branches.map(\.conjuncts)).map { plan, conjuncts in
        (
          cursor: try PathChoice.forPart(
            plan.bind(conjuncts, in: reader), conjuncts: conjuncts.count), count: conjuncts.count
        )
      }
      guard parts.allSatisfy(\.cursor.traits.isNarrow) else { continue }
      let isProof = parts.allSatisfy { $0.cursor.traits.covered.count == $0.count }
      cursors.append(
        UnionCursor(parts.map(\.cursor), covering: isProof ? [position] : [], order: orderOfKeys))
    }
    for position in conjuncts.indices {
      if case .subquery(let subquery) = conjuncts[position],
        let cursor = try subquery.cursor(covering: position, in: reader)
      {
        cursors.append(cursor)
      }
    }
    return [try ids.bind(conjuncts, keyOrder: keyOrder, in: reader)] + cursors
  }

  /// A cursor for one id in a link, if so few documents have it that comparing ways would cost more than reading them.
  private func fewCandidates(
    for conjuncts: [Condition], keyOrder: KeyOrder, in reader: DocumentReader
  ) throws -> (any CandidateCursor)? {
    guard let linkIndex, let cursor = try linkIndex.bind(conjuncts, keyOrder: keyOrder, in: reader),
      cursor.traits.isInKeyOrder,
      try cursor.size(upTo: FewResults.mostCount + 1) <= FewResults.mostCount
    else { return nil }
    return cursor
  }

  /// All the indexes' plans, with first those that have these fields.
  private func indexes(having fields: [Field]) -> [any IndexPlan] {
    func hasFields(_ plan: any IndexPlan) -> Bool {
      (plan as? OrderedPlan)?.index.has(fields) == true
    }
    return indexes.filter(hasFields) + indexes.filter { !hasFields($0) }
  }
}
