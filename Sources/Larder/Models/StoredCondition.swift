import LarderPlatform

/// Writes a filter as a partial index's condition, which any program and the tool can keep up.
///
/// Where the JSON does not say what a model would read, the condition takes the document in. A query
/// tests such a document again, so the index cannot change its answer.
struct StoredCondition {
  private let type: ModelType

  init(for type: ModelType) {
    self.type = type
  }

  /// Nil unless the filter only compares stored properties with constants.
  func expression(for node: FilterNode, isNegated: Bool = false) -> FilterExpression? {
    func joining(_ parts: [FilterNode], needingAll: Bool) -> FilterExpression? {
      let all = parts.compactMap { expression(for: $0, isNegated: isNegated) }
      guard all.count == parts.count && !all.isEmpty else { return nil }
      return needingAll != isNegated ? .and(all) : .or(all)
    }
    switch node {
    case .all(let parts): return joining(parts, needingAll: true)
    case .any(let parts): return joining(parts, needingAll: false)
    case .not(let inner): return expression(for: inner, isNegated: !isNegated)
    case .comparison(let comparison): return expression(for: comparison, isNegated: isNegated)
    case .members, .subquery, .custom, .tooLarge: return nil
    }
  }

  /// A condition that every match of a conjunct passes, if the conjunct tests an enum.
  func boundOnEnums(in node: FilterNode) -> FilterExpression? {
    hasEnum(node) ? expression(for: node) : nil
  }

  private func hasEnum(_ node: FilterNode) -> Bool {
    switch node {
    case .all(let parts), .any(let parts): parts.contains(where: hasEnum)
    case .not(let inner): hasEnum(inner)
    case .comparison(let comparison):
      type.field(for: comparison.keyPath)?.traits.equality == .fewValues
    case .members, .subquery, .custom, .tooLarge: false
    }
  }

  private func expression(for comparison: Comparison, isNegated: Bool) -> FilterExpression? {
    guard let named = type.field(for: comparison.keyPath) else {
      guard comparison.asksForNothing,
        let side = type.shape?.properties.first(where: { $0.keyPath == comparison.keyPath }),
        side.target != nil, !side.isToMany, side.inverse == nil
      else { return nil }
      let isNull = Self.test(FieldPath(name: side.key), isAmong: [.null])
      return isNegated ? .not(isNull) : isNull
    }
    let plain = plainTest(comparison, of: named).map { isNegated ? .not($0) : $0 }
    guard !comparison.ignoresCase,
      let test = plain ?? enumTest(of: named, accepting: { comparison.matches($0) != isNegated })
    else { return nil }
    // Only the defaults of a `@Model`'s own properties are in the catalog.
    let isNullKnown =
      named.traits.isOptional
      ? named.nullReadings == nil : named.property != nil && named.rule.path.names.count == 1
    return isNullKnown ? test : .or([test, Self.test(named.rule.path, isAmong: [.null])])
  }

  private func plainTest(_ comparison: Comparison, of named: NamedField) -> FilterExpression? {
    let path = named.rule.path
    guard !comparison.asksForNothing else { return Self.test(path, isAmong: [.null]) }
    let isDecimal = named.traits.kind == .decimal && named.traits.elementEquality == nil
    func ordered(_ operation: FilterExpression.Operator, _ bound: Any) -> FilterExpression? {
      guard named.traits.order == .exact || isDecimal, let literal = Self.literal(bound),
        literal != .null
      else { return nil }
      return .test(.init(LinkedPath(path), operation, literal))
    }
    switch comparison.operation {
    case .oneOf(let values) where named.traits.equality == .exact || isDecimal:
      let literals = values.compactMap(Self.literal)
      return literals.count == values.count ? Self.test(path, isAmong: literals) : nil
    case .below(let bound, let inclusive): return ordered(inclusive ? .atMost : .less, bound)
    case .above(let bound, let inclusive): return ordered(inclusive ? .atLeast : .greater, bound)
    default: return nil
    }
  }

  /// The test as a list of cases: those that pass or, if some other stored name could, those that do not.
  private func enumTest(of named: NamedField, accepting passes: (Any) -> Bool) -> FilterExpression?
  {
    func cases<Enum>(of type: Enum.Type) -> [Any]? { plainCases(of: type)?.map(\.value) }
    guard named.traits.equality == .fewValues,
      var all = _openExistential(named.traits.baseType, do: cases)
    else { return nil }
    if let optional = Swift.type(of: named.keyPath).valueType as? any AnyOptional.Type {
      all.append(optional.absent)
    }
    // A `Codable` of the type's own may read any name as any case.
    let othersMayPass =
      (named.traits.baseType as? any _EmbeddedEnum.Type).map {
        $0.init(_name: "\0").map { passes($0) } ?? false
      } ?? true
    let listed = all.filter { passes($0) != othersMayPass }
    let literals = listed.compactMap(Self.literal)
    guard literals.count == listed.count else { return nil }
    let test = Self.test(named.rule.path, isAmong: literals)
    return othersMayPass ? .not(test) : test
  }

  /// The values are sorted, since those of a set come in another order in each run of a program.
  private static func test(_ path: FieldPath, isAmong values: [RawJSON]) -> FilterExpression {
    guard values.count != 1 else { return .test(.init(LinkedPath(path), .equal, values[0])) }
    let sorted = values.map(\.bytes).sorted { $0.lexicographicallyPrecedes($1) }
    let list = [.openBracket] + sorted.joined(separator: [.comma]) + [.closeBracket]
    return .test(.init(LinkedPath(path), .among, RawJSON(compact: list)))
  }

  private static func literal(_ value: Any) -> RawJSON? {
    (try? storedJSON(of: value)).flatMap { $0[0] == .openBracket ? nil : RawJSON(compact: $0) }
  }
}
