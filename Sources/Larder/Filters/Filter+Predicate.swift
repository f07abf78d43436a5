import LarderPlatform

extension Filter {
  /// The filter that means the same as a `#Predicate`.
  ///
  /// Comparisons of a property with a value can use indexes, through relationships too. Any other part is
  /// evaluated by Foundation on the decoded model.
  public init(_ predicate: Predicate<M>) {
    let variable = predicate.variable
    let translator = PredicateTranslator(variable: variable.key) { model in
      (model as? M).map { PredicateBindings((variable, $0)) } ?? PredicateBindings()
    }
    self.init(node: translator.node(for: predicate.expression) ?? .tooLarge)
  }
}

/// Turns a predicate's tree into a filter. Each kind of expression says how, in an extension.
struct PredicateTranslator {
  /// A property that a predicate compares with a value.
  struct Operand {
    /// The optionals on the way, each from the value of the one before: `film` in `$0.film?.year`.
    var optionals: [AnyKeyPath] = []
    var keyPath: AnyKeyPath
    /// What `??` puts in the place of nil.
    var fallback: Any?

    /// Applies a test, which is made for the operand's last key path.
    func node(_ makeTest: (AnyKeyPath) -> FilterNode) -> FilterNode? {
      let test = makeTest(keyPath)
      guard fallback != nil || !optionals.isEmpty else { return test }
      guard let acceptsNil = test.accepts(fallback ?? Int?.none as Any) else { return nil }
      let own = acceptsNil && fallback != nil ? .any([test, .comparison(.isNil(keyPath))]) : test
      return own.through(optionals, acceptingNil: acceptsNil)
    }
  }

  let variable: PredicateExpressions.VariableID
  /// Set if the variable is an optional property's value, unwrapped, and not a model.
  var property: AnyKeyPath?
  /// Nil inside a closure of the predicate, whose parts Foundation cannot evaluate by themselves.
  var bindings: ((Any) -> PredicateBindings)?

  /// Nil if a part inside a closure has no translation, which leaves all of that closure to Foundation.
  func node(for expression: some PredicateExpression<Bool>) -> FilterNode? {
    if let node = (expression as? any TranslatableExpression)?.node(using: self) { return node }
    if let node = operand(expression)?.node({
      .comparison(Comparison($0, .oneOf([true])) { (value: Bool) in value })
    }) {
      return node
    }
    return bindings.map { bindings in .custom { try expression.evaluate(bindings($0)) } }
  }

  func operand(_ expression: some PredicateExpression) -> Operand? {
    (expression as? any OperandExpression)?.operand(using: self)
  }

  /// The key path from the variable, if the expression is only that.
  func keyPath(of expression: some PredicateExpression) -> AnyKeyPath? {
    operand(expression).flatMap { $0.optionals.isEmpty && $0.fallback == nil ? $0.keyPath : nil }
  }

  /// The expression's value, if it does not depend on the model.
  func constant<Expression: PredicateExpression>(_ expression: Expression) -> Expression.Output? {
    try? .some(expression.evaluate(PredicateBindings()))
  }

  /// Finds a property on one side and a value on the other.
  func sides<Left: PredicateExpression, Right: PredicateExpression>(
    _ left: Left, _ right: Right
  ) -> (operand: Operand, value: Left.Output, isSwapped: Bool)?
  where Left.Output == Right.Output {
    if let operand = operand(left), let value = constant(right) { return (operand, value, false) }
    if let operand = operand(right), let value = constant(left) { return (operand, value, true) }
    return nil
  }

  func equality<Left: PredicateExpression, Right: PredicateExpression>(_ left: Left, _ right: Right)
    -> FilterNode?
  where Left.Output == Right.Output, Left.Output: Equatable {
    if let (operand, value, _) = sides(left, right) { return equality(operand, [value]) }
    // A test through an optional is itself optional: `$0.film?.cast.contains { … } == true`.
    guard let test = left as? any OptionalExpression,
      let wanted = constant(right).flatMap(unwrapped) as? Bool
    else { return nil }
    return test.node(using: self, ifNil: !wanted).map { wanted ? $0 : .not($0) }
  }

  func equality<Value: Equatable>(_ operand: Operand, _ values: [Value]) -> FilterNode? {
    let model = values.count == 1 ? unwrapped(values[0]) as? any ClassModel : nil
    let operation: Comparison.Operation = model.map { .related($0.documentID) } ?? .oneOf(values)
    return operand.node { .comparison(Comparison($0, operation, values.contains)) }
  }
}

extension FilterNode {
  /// What a test of one property says of this value of it; nil for any other filter.
  fileprivate func accepts(_ value: Any) -> Bool? {
    switch self {
    case .comparison(let comparison): return comparison.matches(value)
    case .all(let parts):
      let verdicts = parts.map { $0.accepts(value) }
      return verdicts.contains(nil) ? nil : !verdicts.contains(false)
    default: return nil
    }
  }
}
