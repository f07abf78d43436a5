import LarderJSON

/// A partial index's condition, as the keys that its fields must have.
indirect enum IndexCondition: Sendable {
  case all([IndexCondition])
  case any([IndexCondition])
  case within(Field, KeySet)

  /// `field` says how each path is read.
  init(_ expression: FilterExpression, isNegated: Bool = false, field: (FieldPath) -> Field) {
    func joining(_ parts: [FilterExpression], needingAll: Bool) -> IndexCondition {
      Self.join(
        parts.map { IndexCondition($0, isNegated: isNegated, field: field) },
        needingAll: needingAll != isNegated)
    }
    switch expression {
    case .all(let parts): self = joining(parts, needingAll: true)
    case .any(let parts): self = joining(parts, needingAll: false)
    case .not(let inner): self = IndexCondition(inner, isNegated: !isNegated, field: field)
    // A catalog with such a condition is refused.
    case .related: self = .any([])
    case .test(let test):
      let read = field(test.path.field)
      let keys = test.keys(in: read)
      self = .within(read, isNegated ? keys.complement : keys)
    }
  }

  /// Tests of one field become one, so that `a = 1 or a = 2` is seen to be `a in [1, 2]`.
  private static func join(_ parts: [IndexCondition], needingAll: Bool) -> IndexCondition {
    var joined: [IndexCondition] = []
    for part in parts {
      guard case .within(let field, let keys) = part,
        let position = joined.firstIndex(where: { $0.keys(of: field) != nil }),
        let earlier = joined[position].keys(of: field)
      else {
        joined.append(part)
        continue
      }
      joined[position] = .within(
        field, needingAll ? earlier.intersection(keys) : KeySet(unionOf: [earlier, keys]))
    }
    return joined.count == 1 ? joined[0] : needingAll ? .all(joined) : .any(joined)
  }

  private func keys(of field: Field) -> KeySet? {
    if case .within(let own, let keys) = self, own.readsLike(field) { keys } else { nil }
  }
}

extension FilterExpression.Test {
  /// The keys that pass a comparison. Arrays all have one key, so they are left out of an equality.
  func keys(in field: Field) -> KeySet {
    let keys = values.filter { $0.bytes[0] != .openBracket }.flatMap(field.keys)
    return switch comparison {
    case .less, .atMost:
      KeySet(unionOf: keys.map { KeySet(below: $0, inclusive: comparison == .atMost) })
    case .greater, .atLeast:
      KeySet(unionOf: keys.map { KeySet(above: $0, inclusive: comparison == .atLeast) })
    case .equal, .among, .contains, .startsWith: KeySet(points: keys)
    }
  }
}

extension Field {
  /// A field of no kind can hold MongoDB's dates, so a string that is a date stands for that too.
  fileprivate func keys(of literal: RawJSON) -> [[UInt8]] {
    literal.bytes.withView { json in
      let own = ValueKey.make(json, as: encoding)
      guard encoding.kind == .plain, encoding.format >= .two, json[0] == .quote,
        case let date = ValueKey.make(json, as: KeyEncoding(.date(nil), format: .two)),
        date[0] == ValueKey.Tag.date.rawValue
      else { return [own] }
      return [own, date]
    }
  }
}
