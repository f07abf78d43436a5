import LarderPlatform

/// Which models to read, and in what order. Start one with `Novel.where(…)` or `Novel.all`.
///
/// Results that the sort does not tell apart, and all results if there is no sort, come in the
/// order of their keys. An index changes what a query costs and never what it answers.
public struct Query<M: Model>: Sendable {
  var filter: FilterNode = .all([])
  var sort: [SortStep] = []
  var limit: Int?
  var offset: Int = 0
  var prefetched: [Declaration.Name] = []

  /// Keeps only the models that also pass `filter`.
  public func `where`(_ filter: Filter<M>) -> Query {
    changing { $0.filter = $0.filter.and(filter.node) }
  }

  /// Keeps only the models that also satisfy a `#Predicate`.
  public func `where`(_ predicate: Predicate<M>) -> Query { self.where(Filter(predicate)) }

  /// Keeps only the models for which the closure is true. It decodes every model that the other
  /// filters let through.
  public func filter(_ isIncluded: @escaping @Sendable (M) throws -> Bool) -> Query {
    self.where(.satisfies(isIncluded))
  }

  /// Sorts by a property. A further call orders the models that this one leaves tied.
  public func sorted<Value: Comparable>(
    by keyPath: KeyPath<M, Value>, _ direction: SortDirection = .ascending
  ) -> Query {
    changing { $0.sort.append(SortStep(keyPath, of: Value.self, direction)) }
  }

  /// Sorts by an optional property. Nil is less than any value.
  public func sorted<Value: Comparable>(
    by keyPath: KeyPath<M, Value?>, _ direction: SortDirection = .ascending
  ) -> Query {
    changing { $0.sort.append(SortStep(keyPath, of: Value.self, direction)) }
  }

  /// Sorts by a Boolean property. False is less than true.
  public func sorted(by keyPath: KeyPath<M, Bool>, _ direction: SortDirection = .ascending) -> Query
  {
    changing {
      $0.sort.append(SortStep(keyPath, direction) { $0 as? Bool == false && $1 as? Bool == true })
    }
  }

  /// Gives at most `count` results. A negative count makes the query throw.
  public func limit(_ count: Int) -> Query { changing { $0.limit = count } }

  /// Skips the first `count` results, at the cost of finding them. Paging does not have that cost.
  public func offset(_ count: Int) -> Query { changing { $0.offset = count } }

  /// Loads these relationships of every result, from the same snapshot.
  public func prefetching(_ relationships: PartialKeyPath<M>...) -> Query {
    changing { $0.prefetched += relationships.map { Declaration.Name($0, nil) } }
  }

  private func changing(_ change: (inout Query) -> Void) -> Query {
    var query = self
    change(&query)
    return query
  }
}

extension Model {
  /// The query for every model of this type.
  public static var all: Query<Self> { Query() }

  /// The query for the models that pass `filter`: `Novel.where(\.year >= 1990)`.
  public static func `where`(_ filter: Filter<Self>) -> Query<Self> { all.where(filter) }

  /// The query for the models that satisfy a `#Predicate`.
  public static func `where`(_ predicate: Predicate<Self>) -> Query<Self> { all.where(predicate) }
}

/// Which way a sort runs.
public enum SortDirection: Sendable {
  /// Least first.
  case ascending
  /// Greatest first.
  case descending
}

/// Key paths are immutable, and the closure captures nothing.
struct SortStep: @unchecked Sendable {
  let keyPath: AnyKeyPath
  let direction: SortDirection
  private let isLess: (Any, Any) -> Bool

  init(_ keyPath: AnyKeyPath, _ direction: SortDirection, isLess: @escaping (Any, Any) -> Bool) {
    self.keyPath = keyPath
    self.direction = direction
    self.isLess = isLess
  }

  init<Value: Comparable>(_ keyPath: AnyKeyPath, of type: Value.Type, _ direction: SortDirection) {
    self.init(keyPath, direction) { left, right in
      guard let right = right as? Value else { return false }
      return (left as? Value).map { $0 < right } ?? true
    }
  }

  /// Whether `left` comes first; nil if they tie.
  func precedes(_ left: Any, _ right: Any) -> Bool? {
    isLess(left, right)
      ? direction == .ascending : isLess(right, left) ? direction == .descending : nil
  }
}
