import LarderPlatform

// What each kind of expression in a `#Predicate` means as a filter.

/// An expression that may be a property of the translator's variable.
protocol OperandExpression {
  func operand(using translator: PredicateTranslator) -> PredicateTranslator.Operand?
}

/// A test that may have a filter.
protocol TranslatableExpression {
  func node(using translator: PredicateTranslator) -> FilterNode?
}

/// A test of an optional's value, which is nil if that is.
protocol OptionalExpression {
  func node(using translator: PredicateTranslator, ifNil: Bool) -> FilterNode?
}

private protocol VariableExpression {
  var key: PredicateExpressions.VariableID { get }
}

extension PredicateExpressions.Variable: VariableExpression, OperandExpression {
  func operand(using translator: PredicateTranslator) -> PredicateTranslator.Operand? {
    key == translator.variable ? translator.property.map { .init(keyPath: $0) } : nil
  }
}

extension PredicateExpressions.KeyPath: OperandExpression {
  func operand(using translator: PredicateTranslator) -> PredicateTranslator.Operand? {
    if let start = root as? any VariableExpression {
      return start.key == translator.variable && translator.property == nil
        ? .init(keyPath: keyPath) : nil
    }
    return translator.keyPath(of: root)?.appending(path: keyPath).map { .init(keyPath: $0) }
  }
}

extension PredicateExpressions.OptionalFlatMap: OperandExpression, OptionalExpression {
  func operand(using translator: PredicateTranslator) -> PredicateTranslator.Operand? {
    guard let outer = translator.operand(wrapped), outer.fallback == nil,
      var inner = PredicateTranslator(variable: variable.key).operand(transform),
      inner.fallback == nil
    else { return nil }
    inner.optionals = outer.optionals + [outer.keyPath] + inner.optionals
    return inner
  }

  func node(using translator: PredicateTranslator, ifNil: Bool) -> FilterNode? {
    guard let outer = translator.operand(wrapped), outer.fallback == nil else { return nil }
    func test(_ inner: PredicateTranslator) -> FilterNode? {
      (transform as? any OptionalExpression)?.node(using: inner, ifNil: ifNil)
        ?? (transform as? any PredicateExpression<Bool>).flatMap { inner.node(for: $0) }
    }
    if let ofProperties = test(PredicateTranslator(variable: variable.key)) {
      return ofProperties.through(outer.optionals + [outer.keyPath], acceptingNil: ifNil)
    }
    guard let ofValue = test(PredicateTranslator(variable: variable.key, property: outer.keyPath))
    else { return nil }
    // An optional to-many relationship is never nil.
    let isNil = FilterNode.comparison(.isNil(outer.keyPath))
    let own: FilterNode =
      Wrapped.self is any ModelList.Type
      ? ofValue : ifNil ? .any([isNil, ofValue]) : .all([.not(isNil), ofValue])
    return own.through(outer.optionals, acceptingNil: ifNil)
  }
}

private protocol ModelList {}
extension Array: ModelList where Element: ClassModel {}

extension PredicateExpressions.NilCoalesce: OperandExpression, TranslatableExpression {
  func operand(using translator: PredicateTranslator) -> PredicateTranslator.Operand? {
    guard var operand = translator.operand(lhs), operand.fallback == nil,
      let fallback = translator.constant(rhs).flatMap(unwrapped)
    else { return nil }
    operand.fallback = fallback
    return operand
  }

  func node(using translator: PredicateTranslator) -> FilterNode? {
    guard let ifNil = translator.constant(rhs) as? Bool else { return nil }
    return (lhs as? any OptionalExpression)?.node(using: translator, ifNil: ifNil)
  }
}

extension PredicateExpressions.Conjunction: TranslatableExpression {
  func node(using translator: PredicateTranslator) -> FilterNode? {
    guard let left = translator.node(for: lhs), let right = translator.node(for: rhs) else {
      return nil
    }
    return .all([left, right])
  }
}

extension PredicateExpressions.Disjunction: TranslatableExpression {
  func node(using translator: PredicateTranslator) -> FilterNode? {
    guard let left = translator.node(for: lhs), let right = translator.node(for: rhs) else {
      return nil
    }
    return .any([left, right])
  }
}

extension PredicateExpressions.Negation: TranslatableExpression {
  func node(using translator: PredicateTranslator) -> FilterNode? {
    translator.node(for: wrapped).map(FilterNode.not)
  }
}

extension PredicateExpressions.Equal: TranslatableExpression {
  func node(using translator: PredicateTranslator) -> FilterNode? { translator.equality(lhs, rhs) }
}

extension PredicateExpressions.NotEqual: TranslatableExpression {
  func node(using translator: PredicateTranslator) -> FilterNode? {
    translator.equality(lhs, rhs).map(FilterNode.not)
  }
}

extension PredicateExpressions.Comparison: TranslatableExpression {
  func node(using translator: PredicateTranslator) -> FilterNode? {
    guard let (operand, value, isSwapped) = translator.sides(lhs, rhs) else { return nil }
    let isBelow = (op == .lessThan || op == .lessThanOrEqual) != isSwapped
    let inclusive = op == .lessThanOrEqual || op == .greaterThanOrEqual
    return operand.node {
      .comparison(
        isBelow ? .below($0, value, inclusive: inclusive) : .above($0, value, inclusive: inclusive))
    }
  }
}

extension PredicateExpressions.RangeExpressionContains: TranslatableExpression {
  func node(using translator: PredicateTranslator) -> FilterNode? {
    guard let range = translator.constant(range) else { return nil }
    return translator.operand(element)?.node { FilterNode($0, in: range) }
  }
}

extension PredicateExpressions.SequenceContains: TranslatableExpression {
  func node(using translator: PredicateTranslator) -> FilterNode? {
    if let operand = translator.operand(element), let values = translator.constant(sequence) {
      return translator.equality(operand, Array(values))
    }
    guard let wanted = translator.constant(element) else { return nil }
    let operation: Comparison.Operation =
      (wanted as? any ClassModel).map { .related($0.documentID) } ?? .hasElement(wanted)
    return translator.operand(sequence)?.node {
      .comparison(Comparison($0, operation) { (list: LHS.Output) in list.contains(wanted) })
    }
  }
}

extension PredicateExpressions.SequenceStartsWith: TranslatableExpression {
  func node(using translator: PredicateTranslator) -> FilterNode? {
    guard Base.Output.self == String.self, let text = translator.constant(prefix) as? String else {
      return nil
    }
    return translator.operand(base)?.node { .comparison(.text($0, startsWith: text)) }
  }
}

extension PredicateExpressions.SequenceContainsWhere: TranslatableExpression {
  func node(using translator: PredicateTranslator) -> FilterNode? {
    guard let keyPath = translator.keyPath(of: sequence),
      let inner = PredicateTranslator(variable: variable.key).node(for: test)
    else { return nil }
    return .members(at: keyPath, isToMany: true, passing: inner)
  }
}

extension PredicateExpressions.SequenceAllSatisfy: TranslatableExpression {
  func node(using translator: PredicateTranslator) -> FilterNode? {
    guard let keyPath = translator.keyPath(of: sequence),
      let inner = PredicateTranslator(variable: variable.key).node(for: test)
    else { return nil }
    return .not(.members(at: keyPath, isToMany: true, passing: .not(inner)))
  }
}
