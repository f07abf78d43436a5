/// The plans that one transaction at a time has made, by their queries' shapes.
///
/// A new catalog has new collections, so a plan for an old one is never found again.
final class PlanCache {
  private struct Entry {
    let shape: [Int]
    let plan: QueryPlan
    /// A shape names objects by their addresses, which must not be reused while it is here.
    let named: [AnyObject]
  }

  private static var capacity: Int { 64 }

  private let kinds: IndexKinds
  /// The latest is last.
  private var entries: [Entry] = []
  @exclusivity(unchecked) private var shape: [Int] = []
  private(set) var plansMade: Int = 0

  init(kinds: IndexKinds) {
    self.kinds = kinds
  }

  func plan(
    for conjuncts: some Collection<Condition>, sort: [SortField], in collection: DocumentCollection
  )
    -> QueryPlan
  {
    shape.removeAll(keepingCapacity: true)
    Self.walkShape(of: conjuncts, sort: sort, in: collection) {
      shape.append($0)
    } object: {
      shape.append(Int(bitPattern: ObjectIdentifier($0)))
    }
    if let known = entries.lastIndex(where: { $0.shape == shape }) { return entries[known].plan }
    var named: [AnyObject] = []
    Self.walkShape(
      of: conjuncts, sort: sort, in: collection, number: { _ in }, object: { named.append($0) })
    let plan = QueryPlan(Array(conjuncts), sort: sort, in: collection, kinds: kinds)
    if entries.count == Self.capacity { entries.removeFirst() }
    entries.append(Entry(shape: shape.map(\.self), plan: plan, named: named))
    plansMade += 1
    return plan
  }

  /// Gives everything about a query that a plan may depend on, and none of its values.
  private static func walkShape(
    of conjuncts: some Collection<Condition>, sort: [SortField], in collection: DocumentCollection,
    number: (Int) -> Void,
    object: (AnyObject) -> Void
  ) {
    object(collection)
    number(conjuncts.count)
    for conjunct in conjuncts { walkShape(of: conjunct, number: number, object: object) }
    for step in sort {
      number(step.isDescending ? 1 : 0)
      if let field = step.field { walkShape(of: field, object: object) } else { number(2) }
    }
  }

  private static func walkShape(
    of condition: Condition, number: (Int) -> Void, object: (AnyObject) -> Void
  ) {
    func list(_ form: Int, _ parts: [Condition]) {
      number(form)
      number(parts.count)
      for part in parts { walkShape(of: part, number: number, object: object) }
    }
    switch condition {
    case .all(let parts): list(1, parts)
    case .any(let parts): list(2, parts)
    // No plan is made for these.
    case .not, .subquery, .document, .test(_, .satisfies): number(3)
    case .test(let field, let test):
      switch test {
      case .within: number(4)
      case .hasElement: number(5)
      case .hasFewValues, .satisfies: number(6)
      }
      walkShape(of: field, object: object)
    }
  }

  private static func walkShape(of field: QueryField, object: (AnyObject) -> Void) {
    object(field.field)
    object(field.expectation ?? field.field)
  }
}
