/// A filter without its model's type. Its values are `Sendable`, as the public makers require.
enum FilterNode: @unchecked Sendable {
  case all([FilterNode])
  case any([FilterNode])
  indirect case not(FilterNode)
  indirect case comparison(Comparison)
  /// Some model or element at a key path passes.
  indirect case members(at: AnyKeyPath, isToMany: Bool, passing: FilterNode)
  case subquery(SubqueryFilter)
  case custom((_ model: Any) throws -> Bool)
  /// Takes the place of a filter that has passed a limit, since an operator cannot throw.
  case tooLarge

  init<Value: Comparable>(_ keyPath: AnyKeyPath, in range: some RangeExpression<Value>) {
    func from(_ bound: Value) -> FilterNode { .comparison(.above(keyPath, bound, inclusive: true)) }
    func to(_ bound: Value, inclusive: Bool) -> FilterNode {
      .comparison(.below(keyPath, bound, inclusive: inclusive))
    }
    switch range {
    case let range as Range<Value>:
      self = .all([from(range.lowerBound), to(range.upperBound, inclusive: false)])
    case let range as ClosedRange<Value>:
      self = .all([from(range.lowerBound), to(range.upperBound, inclusive: true)])
    case let range as PartialRangeFrom<Value>: self = from(range.lowerBound)
    case let range as PartialRangeUpTo<Value>: self = to(range.upperBound, inclusive: false)
    case let range as PartialRangeThrough<Value>: self = to(range.upperBound, inclusive: true)
    default: self = .comparison(Comparison(keyPath, .other, range.contains))
    }
  }

  func and(_ other: FilterNode) -> FilterNode {
    if case .all(let parts) = self, parts.isEmpty { return other }
    switch (self, other) {
    case (.all(let left), .all(let right)): return FilterNode.all(left + right).limited
    case (.all(let left), _): return FilterNode.all(left + [other]).limited
    case (_, .all(let right)): return FilterNode.all([self] + right).limited
    default: return FilterNode.all([self, other]).limited
    }
  }

  func or(_ other: FilterNode) -> FilterNode {
    FilterNode.any([self, other].flatMap { if case .any(let parts) = $0 { parts } else { [$0] } })
      .limited
  }

  /// Checking as a filter is built keeps every walk of it, and its release, shallow and short.
  var limited: FilterNode {
    var tests = 0
    return fits(levels: QueryLimits.levels, tests: &tests) ? self : .tooLarge
  }

  private func fits(levels: Int, tests: inout Int) -> Bool {
    switch self {
    case .all(let parts), .any(let parts):
      return levels > 1 && parts.allSatisfy { $0.fits(levels: levels - 1, tests: &tests) }
    case .not(let inner), .members(_, _, let inner):
      return levels > 1 && inner.fits(levels: levels - 1, tests: &tests)
    case .subquery(let subquery):
      return levels > 1 && subquery.query.filter.fits(levels: levels - 1, tests: &tests)
    case .tooLarge: return false
    case .comparison, .custom:
      tests += 1
      return tests <= QueryLimits.tests
    }
  }

  /// The parts that must all hold.
  var conjuncts: [FilterNode] {
    if case .all(let parts) = self { parts.flatMap(\.conjuncts) } else { [self] }
  }

  /// The model's own properties that it compares.
  var keyPaths: [AnyKeyPath] {
    switch self {
    case .all(let parts), .any(let parts): parts.flatMap(\.keyPaths)
    case .not(let inner): inner.keyPaths
    case .comparison(let comparison): [comparison.keyPath]
    case .members, .subquery, .custom, .tooLarge: []
    }
  }

  /// This test of what some optionals lead to, each from the one before, as a test of where they start.
  func through(_ optionals: [AnyKeyPath], acceptingNil: Bool) -> FilterNode {
    optionals.reversed().reduce(self) { inner, keyPath in
      let passes = FilterNode.members(at: keyPath, isToMany: false, passing: inner)
      return acceptingNil ? .any([passes, .comparison(.isNil(keyPath))]) : passes
    }
  }
}

/// A test of one property.
struct Comparison {
  /// What the test does, for the engine to do the same on JSON.
  enum Operation {
    case oneOf([Any])
    case below(Any, inclusive: Bool)
    case above(Any, inclusive: Bool)
    case hasElement(Any)
    case hasPrefix(String)
    case hasSubstring(String)
    /// The relationship holds this id, or with nil holds nothing.
    case related(DocumentID?)
    case other
  }

  var keyPath: AnyKeyPath
  let operation: Operation
  /// Whether `operation` is meant without regard to case. `matches` sees to that itself.
  var ignoresCase: Bool = false
  /// Takes the property's value.
  let matches: (Any) -> Bool

  /// A value that is not a `Value`, such as a nil, does not match.
  init<Value>(_ keyPath: AnyKeyPath, _ operation: Operation, _ matches: @escaping (Value) -> Bool) {
    self.keyPath = keyPath
    self.operation = operation
    self.matches = { ($0 as? Value).map(matches) ?? false }
  }

  /// The commonest test of all, made with no generic array and only one closure.
  init<Value: Equatable>(_ keyPath: AnyKeyPath, equalTo value: Value) {
    self.keyPath = keyPath
    operation = .oneOf([value as Any])
    matches = { ($0 as? Value).map { $0 == value } ?? false }
  }

  /// Whether it is the test for nil.
  var asksForNothing: Bool {
    switch operation {
    case .related(nil): true
    case .oneOf(let values): values.count == 1 && unwrapped(values[0]) == nil
    default: false
    }
  }

  static func isNil(_ keyPath: AnyKeyPath) -> Comparison {
    Comparison(keyPath, .oneOf([Int?.none as Any])) { (value: Any) in unwrapped(value) == nil }
  }

  static func below<Value: Comparable>(_ keyPath: AnyKeyPath, _ bound: Value, inclusive: Bool)
    -> Comparison
  {
    Comparison(keyPath, .below(bound, inclusive: inclusive)) { (value: Value) in
      inclusive ? value <= bound : value < bound
    }
  }

  static func above<Value: Comparable>(_ keyPath: AnyKeyPath, _ bound: Value, inclusive: Bool)
    -> Comparison
  {
    Comparison(keyPath, .above(bound, inclusive: inclusive)) { (value: Value) in
      inclusive ? value >= bound : value > bound
    }
  }

  static func text(_ keyPath: AnyKeyPath, startsWith prefix: String) -> Comparison {
    Comparison(keyPath, .hasPrefix(prefix)) { (value: String) in value.starts(with: prefix) }
  }

  static func text(_ keyPath: AnyKeyPath, contains part: String) -> Comparison {
    Comparison(keyPath, .hasSubstring(part)) { (value: String) in value.containsCharacters(of: part)
    }
  }
}
