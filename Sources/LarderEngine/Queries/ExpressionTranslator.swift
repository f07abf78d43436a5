import LarderJSON

/// Gives the tool's filters and paths their meaning in one collection, and notes what they name.
package final class ExpressionTranslator {
  /// A field that has been named, and the constants that it was compared with.
  package typealias Use = (collection: DocumentCollection, path: FieldPath, literals: [RawJSON])

  package let collection: DocumentCollection
  package private(set) var uses: [Use] = []
  let transaction: DocumentTransaction

  package init(for collection: DocumentCollection, in transaction: DocumentTransaction) {
    self.collection = collection
    self.transaction = transaction
  }

  package func condition(_ expression: FilterExpression) throws -> Condition {
    try condition(expression, in: collection)
  }

  /// The values at a path. With `spreading`, an array's elements are each a value.
  func column(_ path: LinkedPath, spreading: Bool = false) throws -> any QueryColumn {
    let hops = try hops(path.steps, from: collection)
    let field = field(path.field, of: hops.last?.target ?? collection)
    let own = FieldColumn(
      .field(field), encoding: field.encoding, spread: spreading ? .elementsOrValue : .oneValue)
    return hops.reversed().reduce(own as any QueryColumn) { RelatedColumn($0, through: $1) }
  }

  func field(_ path: FieldPath, of collection: DocumentCollection) -> Field {
    uses.append((collection, path, []))
    return collection.field(path)
  }

  private func condition(_ expression: FilterExpression, in collection: DocumentCollection) throws
    -> Condition
  {
    switch expression {
    case .all(let parts): return .and(try parts.map { try condition($0, in: collection) })
    case .any(let parts): return .or(try parts.map { try condition($0, in: collection) })
    case .not(let inner): return try condition(inner, in: collection).negated
    case .related(let steps, let inner):
      let hops = try hops(steps, from: collection)
      return try hops.reversed().reduce(condition(inner, in: hops.last?.target ?? collection)) {
        .subquery(Join($1, where: $0))
      }
    case .test(let test):
      let hops = try hops(test.path.steps, from: collection)
      // A link that leads nowhere gives null, as a missing field does.
      let acceptsNull = [.equal, .among].contains(test.comparison) && test.values.contains(.null)
      return hops.reversed().reduce(condition(test, in: hops.last?.target ?? collection)) {
        let some = Condition.subquery(Join($1, where: $0))
        return acceptsNull ? .any([some, .not(.subquery(Join($1)))]) : some
      }
    }
  }

  private func condition(_ test: FilterExpression.Test, in collection: DocumentCollection)
    -> Condition
  {
    uses.append((collection, test.path.field, test.values))
    let field = collection.field(test.path.field, foldingCase: test.ignoresCase)
    let keys = test.keys(in: field)
    guard test.comparison == .contains || test.comparison == .startsWith else {
      // All arrays share one key, so they are told apart by their contents.
      let arrays = Set(
        test.values.filter { $0.bytes[0] == .openBracket }.map {
          $0.bytes.withView(ValueKey.canonicalForm)
        })
      let byKey = Condition.test(QueryField(field), .within(keys))
      let byContents = FieldTest.satisfies { arrays.contains(ValueKey.canonicalForm(of: $0)) }
      return arrays.isEmpty ? byKey : .or([byKey, .test(QueryField(field), byContents)])
    }
    // Tests of text see the string as it is written, even in a date or an id.
    var plainRule = field.rule
    plainRule.kind = .plain
    let text = QueryField(
      plainRule == field.rule
        ? field : Field(plainRule, format: collection.format, foldsCase: test.ignoresCase))
    let string = test.literal.bytes.withView { bytes in
      var reader = JSONReader(bytes)
      return try? reader.readString()
    }
    guard test.comparison == .contains else { return .text(text, startsWith: string ?? "") }
    let element = Condition.or(keys.ranges.map { .test(QueryField(field), .hasElement($0.lower)) })
    return string.map { .or([element, .text(text, contains: $0)]) } ?? element
  }

  private func hops(_ steps: [LinkStep], from start: DocumentCollection) throws -> [Hop] {
    var source = start
    return try steps.map { step in
      let holder = try step.holder.map(transaction.collection(named:)) ?? source
      let links = holder.links.filter { step.holder == nil || $0.target == source.position }
      guard let link = links.first(where: { $0.rule.field == step.field }) else {
        let name = step.field.description
        let destination = step.holder == nil ? "" : " to \(source.name)"
        let suggestion = name.suggestion(from: links.map(\.rule.field.description))
        throw StoreError(
          .invalidQuery,
          "\(name.quoted) of \(holder.name) is not a link\(destination)\(suggestion)",
          advice: "`larder stats` lists the links, and `larder link` makes one.",
          collection: holder.name, field: name)
      }
      let target = step.holder == nil ? transaction.layout.collections[link.target] : holder
      defer { source = target }
      return try Hop(
        step.holder == nil ? .forward : .backward, through: Hop.Holding(link.field), from: source,
        to: target, isToMany: step.holder == nil ? nil : true, in: transaction)
    }
  }
}
