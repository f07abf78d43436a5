/// A test of a model, built from key paths: `\.year >= 1990 && .contains(\.tags, "sf")`.
///
/// It means what the same expression means in Swift. A nil is neither less nor greater than a value.
/// A query throws `limitExceeded` for a filter with more than 1,000 tests or 64 levels.
public struct Filter<M: Model>: Sendable {
  let node: FilterNode

  init(node: FilterNode) {
    self.node = node
  }

  init<Value>(
    _ keyPath: KeyPath<M, Value>, _ operation: Comparison.Operation,
    _ matches: @escaping (Value) -> Bool
  ) {
    node = .comparison(Comparison(keyPath, operation, matches))
  }

  /// The property equals one of `values`.
  public static func `in`<Value: Equatable & Sendable>(
    _ keyPath: KeyPath<M, Value>, _ values: some Collection<Value>
  ) -> Filter {
    let values = Array(values)
    return Filter(keyPath, .oneOf(values), values.contains)
  }

  /// The property is in a range, such as `1990..<2000` or `5...`.
  public static func `in`<Value: Comparable & Sendable>(
    _ keyPath: KeyPath<M, Value>, range: some RangeExpression<Value> & Sendable
  ) -> Filter {
    Filter(node: FilterNode(keyPath, in: range))
  }

  /// The optional property has a value in a range.
  public static func `in`<Value: Comparable & Sendable>(
    _ keyPath: KeyPath<M, Value?>, range: some RangeExpression<Value> & Sendable
  ) -> Filter {
    Filter(node: FilterNode(keyPath, in: range))
  }

  /// The array or set has this element.
  public static func contains<List: Sequence>(_ keyPath: KeyPath<M, List>, _ element: List.Element)
    -> Filter
  where List.Element: Equatable & Sendable {
    Filter(keyPath, .hasElement(element)) { $0.contains(element) }
  }

  /// The optional array or set has this element.
  public static func contains<List: Sequence>(_ keyPath: KeyPath<M, List?>, _ element: List.Element)
    -> Filter
  where List.Element: Equatable & Sendable {
    Filter(keyPath, .hasElement(element)) { $0?.contains(element) == true }
  }

  /// The to-many relationship holds this model.
  public static func contains<Target: ClassModel>(_ keyPath: KeyPath<M, [Target]>, _ model: Target)
    -> Filter
  {
    let id = model.id
    return Filter(keyPath, .related(model.documentID)) { $0.contains { $0.id == id } }
  }

  /// The optional to-many relationship holds this model.
  public static func contains<Target: ClassModel>(_ keyPath: KeyPath<M, [Target]?>, _ model: Target)
    -> Filter
  {
    let id = model.id
    return Filter(keyPath, .related(model.documentID)) { $0?.contains { $0.id == id } == true }
  }

  /// The string contains `text`, with case.
  public static func contains(_ keyPath: KeyPath<M, String>, _ text: String) -> Filter {
    Filter(node: .comparison(.text(keyPath, contains: text)))
  }

  /// The optional string contains `text`, with case.
  public static func contains(_ keyPath: KeyPath<M, String?>, _ text: String) -> Filter {
    Filter(node: .comparison(.text(keyPath, contains: text)))
  }

  /// The string starts with `prefix`, with case.
  public static func hasPrefix(_ keyPath: KeyPath<M, String>, _ prefix: String) -> Filter {
    Filter(node: .comparison(.text(keyPath, startsWith: prefix)))
  }

  /// The optional string starts with `prefix`, with case.
  public static func hasPrefix(_ keyPath: KeyPath<M, String?>, _ prefix: String) -> Filter {
    Filter(node: .comparison(.text(keyPath, startsWith: prefix)))
  }

  /// The property is nil. For an `Equatable` type, `== nil` says the same.
  public static func isNil<Value>(_ keyPath: KeyPath<M, Value?>) -> Filter {
    Filter(node: .comparison(.isNil(keyPath)))
  }

  /// Any other test. It decodes the model, and no index helps it.
  public static func satisfies(_ test: @escaping @Sendable (M) throws -> Bool) -> Filter {
    Filter(node: .custom { try ($0 as? M).map(test) ?? false })
  }

  /// Both pass.
  public static func && (left: Filter, right: Filter) -> Filter {
    Filter(node: left.node.and(right.node))
  }

  /// Either passes.
  public static func || (left: Filter, right: Filter) -> Filter {
    Filter(node: left.node.or(right.node))
  }

  /// The filter does not pass.
  public static prefix func ! (filter: Filter) -> Filter {
    Filter(node: FilterNode.not(filter.node).limited)
  }
}
