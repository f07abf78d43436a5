/// A query whose results are some values of each model, or of each group, and not models.
///
/// ```swift
/// let list: [(String, Int)] = try tx.fetch(Film.all.sorted(by: \.title).select(\.title, \.year))
/// ```
///
/// Stored properties are read from the JSON, or from an index that has them all. Any other key path
/// decodes the model.
public struct QuerySelection<M: Model, Row>: @unchecked Sendable {
  enum Form {
    case models([ValueNode])
    /// A nil value is the count.
    case groups(GroupPlan, values: [ValueNode?])
  }

  let query: Query<M>
  let form: Form
  /// It captures nothing but types.
  let makeRow: (RowReader) throws -> Row
}

// With one parameter pack for every length, Swift could not infer `fetch(…).map(\.1)`.
extension Query {
  /// One property of each result.
  public func select<A: Codable>(_ a: KeyPath<M, A>) -> QuerySelection<M, A> { select(.field(a)) }

  /// Two properties of each result.
  public func select<A: Codable, B: Codable>(_ a: KeyPath<M, A>, _ b: KeyPath<M, B>)
    -> QuerySelection<M, (A, B)>
  {
    select(.field(a), .field(b))
  }

  /// Three properties of each result.
  public func select<A: Codable, B: Codable, C: Codable>(
    _ a: KeyPath<M, A>, _ b: KeyPath<M, B>, _ c: KeyPath<M, C>
  )
    -> QuerySelection<M, (A, B, C)>
  {
    select(.field(a), .field(b), .field(c))
  }

  /// Four properties of each result, or more.
  public func select<A: Codable, B: Codable, C: Codable, D: Codable, each More: Codable>(
    _ a: KeyPath<M, A>, _ b: KeyPath<M, B>, _ c: KeyPath<M, C>, _ d: KeyPath<M, D>,
    _ more: repeat KeyPath<M, each More>
  ) -> QuerySelection<M, (A, B, C, D, repeat each More)> {
    select(
      .field(a), .field(b), .field(c), .field(d), repeat QueryValue<M, each More>.field(each more))
  }

  /// One value of each result.
  public func select<A: Codable>(_ a: QueryValue<M, A>) -> QuerySelection<M, A> {
    QuerySelection(query: self, form: .models([a.node])) { try $0.next() }
  }

  /// Two values of each result: `select(.field(\.stars), .via(\.filmID, \Film.title))`.
  public func select<A: Codable, B: Codable>(_ a: QueryValue<M, A>, _ b: QueryValue<M, B>)
    -> QuerySelection<M, (A, B)>
  {
    QuerySelection(query: self, form: .models([a.node, b.node])) { try ($0.next(), $0.next()) }
  }

  /// Three values of each result.
  public func select<A: Codable, B: Codable, C: Codable>(
    _ a: QueryValue<M, A>, _ b: QueryValue<M, B>, _ c: QueryValue<M, C>
  )
    -> QuerySelection<M, (A, B, C)>
  {
    QuerySelection(query: self, form: .models([a.node, b.node, c.node])) {
      try ($0.next(), $0.next(), $0.next())
    }
  }

  /// Four values of each result, or more.
  public func select<A: Codable, B: Codable, C: Codable, D: Codable, each More: Codable>(
    _ a: QueryValue<M, A>, _ b: QueryValue<M, B>, _ c: QueryValue<M, C>, _ d: QueryValue<M, D>,
    _ more: repeat QueryValue<M, each More>
  ) -> QuerySelection<M, (A, B, C, D, repeat each More)> {
    var nodes = [a.node, b.node, c.node, d.node]
    for value in repeat each more { nodes.append(value.node) }
    return QuerySelection(query: self, form: .models(nodes)) { row in
      try (row.next(), row.next(), row.next(), row.next(), repeat row.next() as each More)
    }
  }
}
