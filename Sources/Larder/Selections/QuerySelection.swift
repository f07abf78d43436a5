/// A query whose results are some values of each model, or of each group, and not models.
///
/// ```swift
/// let list: [(String, Int)] = try tx.fetch(Film.all.sorted(by: \.title).select(\.title, \.year))
/// ```
///
/// Stored properties are read from the JSON, or from an index that has them all. Any other key path
/// decodes the model.
public struct QuerySelection<M: Model, Row>: @unchecked Sendable {
  // Invariant: nothing changes it once it is made, and a key path never changes.
  let query: Query<M>
  let form: SelectionForm
  /// It captures nothing but types.
  @usableFromInline let makeRow: (RowReader) throws -> Row
}

/// What a selection gives, without the types.
enum SelectionForm {
  case models([ValueNode])
  /// A nil value is the count.
  case groups(GroupPlan, values: [ValueNode?])
}

/// A `ValueNode` that inlined code can pass on.
@usableFromInline
struct SelectedValue {
  let node: ValueNode?
}

// With one parameter pack for every length, Swift could not infer `fetch(…).map(\.1)`.
extension Query {
  /// One property of each result.
  @inlinable public func select<A: Codable>(_ a: KeyPath<M, A>) -> QuerySelection<M, A> {
    select(.field(a))
  }

  /// Two properties of each result.
  @inlinable public func select<A: Codable, B: Codable>(_ a: KeyPath<M, A>, _ b: KeyPath<M, B>)
    -> QuerySelection<M, (A, B)>
  {
    select(.field(a), .field(b))
  }

  /// Three properties of each result.
  @inlinable public func select<A: Codable, B: Codable, C: Codable>(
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
  @inlinable public func select<A: Codable>(_ a: QueryValue<M, A>) -> QuerySelection<M, A> {
    selection([a.selected]) { try $0.next() }
  }

  /// Two values of each result: `select(.field(\.stars), .via(\.filmID, \Film.title))`.
  @inlinable public func select<A: Codable, B: Codable>(
    _ a: QueryValue<M, A>, _ b: QueryValue<M, B>
  )
    -> QuerySelection<M, (A, B)>
  {
    selection([a.selected, b.selected]) { try ($0.next(), $0.next()) }
  }

  /// Three values of each result.
  @inlinable public func select<A: Codable, B: Codable, C: Codable>(
    _ a: QueryValue<M, A>, _ b: QueryValue<M, B>, _ c: QueryValue<M, C>
  )
    -> QuerySelection<M, (A, B, C)>
  {
    selection([a.selected, b.selected, c.selected]) {
      try ($0.next(), $0.next(), $0.next())
    }
  }

  /// Four values of each result, or more.
  public func select<A: Codable, B: Codable, C: Codable, D: Codable, each More: Codable>(
    _ a: QueryValue<M, A>, _ b: QueryValue<M, B>, _ c: QueryValue<M, C>, _ d: QueryValue<M, D>,
    _ more: repeat QueryValue<M, each More>
  ) -> QuerySelection<M, (A, B, C, D, repeat each More)> {
    var values = [a.selected, b.selected, c.selected, d.selected]
    for value in repeat each more { values.append(value.selected) }
    return selection(values) { row in
      try (row.next(), row.next(), row.next(), row.next(), repeat row.next() as each More)
    }
  }

  @usableFromInline
  func selection<Row>(_ values: [SelectedValue], _ makeRow: @escaping (RowReader) throws -> Row)
    -> QuerySelection<M, Row>
  {
    QuerySelection(query: self, form: .models(values.compactMap(\.node)), makeRow: makeRow)
  }
}
