import LarderPlatform

extension Filter {
  /// The filter that means the same as a `#Predicate`.
  ///
  /// Comparisons of a property with a value can use indexes. Any other part is evaluated by
  /// Foundation on the decoded model.
  public init(_ predicate: Predicate<M>) {
    let variable = predicate.variable
    let translator = PredicateTranslator(variable: variable.key) { model in
      (model as? M).map { PredicateBindings((variable, $0)) } ?? PredicateBindings()
    }
    self.init(node: translator.node(for: predicate.expression))
  }
}

private struct PredicateTranslator {
  let variable: PredicateExpressions.VariableID
  let bindings: (Any) -> PredicateBindings

  func node(for expression: some PredicateExpression<Bool>) -> FilterNode {
    if let node = (expression as? any TranslatableExpression)?.node(using: self) { return node }
    if let keyPath = keyPath(of: expression) {
      return .comparison(Comparison(keyPath, .oneOf([true])) { (value: Bool) in value })
    }
    return .custom { [bindings] in try expression.evaluate(bindings($0)) }
  }

  /// The key path from the model, if the expression is only that.
  func keyPath(of expression: some PredicateExpression) -> AnyKeyPath? {
    (expression as? any PathExpression)?.path(from: variable)
  }

  /// The expression's value, if it does not depend on the model.
  func constant<Expression: PredicateExpression>(_ expression: Expression) -> Expression.Output? {
    try? .some(expression.evaluate(PredicateBindings()))
  }

  /// Finds a property on one side and a value on the other.
  func sides<Left: PredicateExpression, Right: PredicateExpression>(
    _ left: Left, _ right: Right
  ) -> (keyPath: AnyKeyPath, value: Left.Output, isSwapped: Bool)?
  where Left.Output == Right.Output {
    if let keyPath = keyPath(of: left), let value = constant(right) {
      return (keyPath, value, false)
    }
    if let keyPath = keyPath(of: right), let value = constant(left) {
      return (keyPath, value, true)
    }
    return nil
  }

  func equality<Value: Equatable>(_ keyPath: AnyKeyPath, _ values: [Value]) -> FilterNode {
    if values.count == 1, let model = unwrapped(values[0]) as? any ClassModel {
      return .comparison(Comparison(keyPath, .related(model.documentID), values.contains))
    }
    return .comparison(Comparison(keyPath, .oneOf(values), values.contains))
  }
}

private protocol PathExpression {
  func path(from variable: PredicateExpressions.VariableID) -> AnyKeyPath?
}

private protocol TranslatableExpression {
  func node(using translator: PredicateTranslator) -> FilterNode?
}

private protocol VariableExpression {
  var key: PredicateExpressions.VariableID { get }
}

extension PredicateExpressions.Variable: VariableExpression {}

extension PredicateExpressions.KeyPath: PathExpression {
  fileprivate func path(from variable: PredicateExpressions.VariableID) -> AnyKeyPath? {
    if let start = root as? any VariableExpression { return start.key == variable ? keyPath : nil }
    return (root as? any PathExpression)?.path(from: variable)?.appending(path: keyPath)
  }
}

extension PredicateExpressions.Conjunction: TranslatableExpression {
  fileprivate func node(using translator: PredicateTranslator) -> FilterNode? {
    .all([translator.node(for: lhs), translator.node(for: rhs)])
  }
}

extension PredicateExpressions.Disjunction: TranslatableExpression {
  fileprivate func node(using translator: PredicateTranslator) -> FilterNode? {
    .any([translator.node(for: lhs), translator.node(for: rhs)])
  }
}

extension PredicateExpressions.Negation: TranslatableExpression {
  fileprivate func node(using translator: PredicateTranslator) -> FilterNode? {
    .not(translator.node(for: wrapped))
  }
}

extension PredicateExpressions.Equal: TranslatableExpression {
  fileprivate func node(using translator: PredicateTranslator) -> FilterNode? {
    translator.sides(lhs, rhs).map { translator.equality($0.keyPath, [$0.value]) }
  }
}

extension PredicateExpressions.NotEqual: TranslatableExpression {
  fileprivate func node(using translator: PredicateTranslator) -> FilterNode? {
    translator.sides(lhs, rhs).map { .not(translator.equality($0.keyPath, [$0.value])) }
  }
}

extension PredicateExpressions.Comparison: TranslatableExpression {
  fileprivate func node(using translator: PredicateTranslator) -> FilterNode? {
    guard let (keyPath, value, isSwapped) = translator.sides(lhs, rhs) else { return nil }
    let isBelow = (op == .lessThan || op == .lessThanOrEqual) != isSwapped
    let inclusive = op == .lessThanOrEqual || op == .greaterThanOrEqual
    return .comparison(
      isBelow
        ? .below(keyPath, value, inclusive: inclusive)
        : .above(keyPath, value, inclusive: inclusive))
  }
}

extension PredicateExpressions.RangeExpressionContains: TranslatableExpression {
  fileprivate func node(using translator: PredicateTranslator) -> FilterNode? {
    guard let keyPath = translator.keyPath(of: element), let range = translator.constant(range)
    else { return nil }
    return FilterNode(keyPath, in: range)
  }
}

extension PredicateExpressions.SequenceContains: TranslatableExpression {
  fileprivate func node(using translator: PredicateTranslator) -> FilterNode? {
    if let keyPath = translator.keyPath(of: element), let values = translator.constant(sequence) {
      return translator.equality(keyPath, Array(values))
    }
    guard let keyPath = translator.keyPath(of: sequence), let wanted = translator.constant(element)
    else { return nil }
    let operation: Comparison.Operation =
      (wanted as? any ClassModel).map { .related($0.documentID) } ?? .hasElement(wanted)
    return .comparison(
      Comparison(keyPath, operation) { (list: LHS.Output) in list.contains(wanted) })
  }
}

extension PredicateExpressions.SequenceStartsWith: TranslatableExpression {
  fileprivate func node(using translator: PredicateTranslator) -> FilterNode? {
    guard Base.Output.self == String.self, let keyPath = translator.keyPath(of: base),
      let text = translator.constant(prefix) as? String
    else { return nil }
    return .comparison(.text(keyPath, startsWith: text))
  }
}
