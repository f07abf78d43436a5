import LarderJSON

/// A filter in the tool's language, which names fields and links but knows no collection.
///
/// A partial index keeps its condition in this form, and the catalog has it as text.
package indirect enum FilterExpression: Hashable, Sendable {
  package enum Operator: String, Sendable {
    case atMost = "<="
    case less = "<"
    case atLeast = ">="
    case greater = ">"
    case equal = "="
    case among = "in"
    case contains
    case startsWith = "starts with"
  }

  /// A field, an operator and a constant.
  package struct Test: Hashable, Sendable {
    package var path: LinkedPath
    package let comparison: Operator
    package let literal: RawJSON
    package var ignoresCase: Bool = false

    package init(_ path: LinkedPath, _ comparison: Operator, _ literal: RawJSON) {
      (self.path, self.comparison, self.literal) = (path, comparison, literal)
    }

    /// The constants that the field is compared with.
    package var values: [RawJSON] {
      guard comparison == .among else { return [literal] }
      var elements: [RawJSON] = []
      try? literal.bytes.withView { list in
        try list.forEachElement { element in
          elements.append(RawJSON(compact: element.array))
          return true
        }
      }
      return elements
    }
  }

  case all([FilterExpression])
  case any([FilterExpression])
  case not(FilterExpression)
  case test(Test)
  /// One document at the end of these steps passes the whole of the inner filter.
  case related([LinkStep], FilterExpression)

  /// Joins parts with `and`, in the form that reading its text would give.
  package static func and(_ parts: [FilterExpression]) -> FilterExpression {
    parts.count == 1 ? parts[0] : .all(parts)
  }

  package static func or(_ parts: [FilterExpression]) -> FilterExpression {
    parts.count == 1 ? parts[0] : .any(parts)
  }

  /// Whether it only compares the document's own fields with constants, as an index's condition must.
  package var isComparison: Bool {
    switch self {
    case .all(let parts), .any(let parts): parts.allSatisfy(\.isComparison)
    case .not(let inner): inner.isComparison
    case .related: false
    case .test(let test):
      test.path.steps.isEmpty && !test.ignoresCase
        && ![.contains, .startsWith].contains(test.comparison)
        && !test.values.contains { $0.bytes[0] == .openBracket }
    }
  }

  /// The fields that an index's condition names, in order, with repeats.
  package var ownFields: [FieldPath] {
    switch self {
    case .all(let parts), .any(let parts): parts.flatMap(\.ownFields)
    case .not(let inner): inner.ownFields
    case .test(let test): [test.path.field]
    case .related: []
    }
  }

  /// An index's condition with its fields renamed.
  func mappingFields(_ map: (FieldPath) -> FieldPath) -> FilterExpression {
    switch self {
    case .all(let parts): return .all(parts.map { $0.mappingFields(map) })
    case .any(let parts): return .any(parts.map { $0.mappingFields(map) })
    case .not(let inner): return .not(inner.mappingFields(map))
    case .related: return self
    case .test(var test):
      test.path = LinkedPath(map(test.path.field))
      return .test(test)
    }
  }
}

extension FilterExpression: Codable, CustomStringConvertible {
  /// Text that reads back as the same expression.
  package var description: String {
    switch self {
    case .all(let parts): parts.map(\.term).joined(separator: " and ")
    case .any(let parts): parts.map(\.term).joined(separator: " or ")
    case .not(.test(let test)) where test.comparison == .equal: Self.text(of: test, as: "!=")
    case .not(let inner): "not \(inner.term)"
    case .test(let test): Self.text(of: test, as: test.comparison.rawValue)
    case .related(let steps, let inner): "\(Self.text(of: steps))(\(inner))"
    }
  }

  package init(from decoder: any Decoder) throws {
    self = try ExpressionParser.parse(String(from: decoder))
  }

  package func encode(to encoder: any Encoder) throws { try description.encode(to: encoder) }

  private var term: String {
    switch self {
    case .all, .any: "(\(self))"
    default: description
    }
  }

  private static func text(of test: Test, as symbol: String) -> String {
    "\(text(of: test.path.steps))\(text(of: test.path.field.names)) \(symbol) \(test.literal.text)"
      + (test.ignoresCase ? " ignoring case" : "")
  }

  private static func text(of steps: [LinkStep]) -> String {
    steps.map { step in
      let field = text(of: step.field.names)
      return (step.holder.map { "\(text(of: [$0]))(\(field))" } ?? field) + "->"
    }.joined()
  }

  private static func text(of names: [String]) -> String {
    names.map { name in
      let isPlain =
        !name.isEmpty && name.lowercased() != "not" && name.utf8.allSatisfy(\.isNameByte)
      return isPlain ? name : FieldPath.inBackticks(name)
    }.joined(separator: ".")
  }
}
