import LarderJSON

/// What a query asks of a document.
///
/// Its shape is the tree, with the field and the form of each test. The values and closures at its
/// leaves are its parameters, which a plan finds by their position.
package enum Condition {
  case all([Condition])
  case any([Condition])
  indirect case not(Condition)
  indirect case test(QueryField, FieldTest)
  /// A test of related documents.
  case subquery(any Subquery)
  /// Anything else. No index helps, and it is tried after the tests beside it.
  case document((StoredDocument) throws -> Bool)

  /// Joins with `and`, flattening and putting the cheap tests first.
  package static func and(_ parts: [Condition]) -> Condition {
    guard parts.count != 1 else { return parts[0] }
    var flat: [Condition] = []
    flat.reserveCapacity(parts.count)
    for part in Condition.all(parts).conjuncts {
      // The two ends of a range become one test.
      if case .test(let field, .within(let second)) = part,
        case .test(let other, .within(let first)) = flat.last, field.field === other.field,
        field.expectation === other.expectation
      {
        flat[flat.count - 1] = .test(field, .within(first.intersection(second)))
      } else {
        flat.append(part)
      }
    }
    guard flat.count != 1 else { return flat[0] }
    guard !flat.drop(while: \.readsOnlyFields).allSatisfy({ !$0.readsOnlyFields }) else {
      return .all(flat)
    }
    return .all(flat.filter(\.readsOnlyFields) + flat.filter { !$0.readsOnlyFields })
  }

  /// Joins with `or`. Ranges of one field become one set of ranges, which one index scan answers.
  package static func or(_ parts: [Condition]) -> Condition {
    var sets: [(field: QueryField, sets: [KeySet])] = []
    var others: [Condition] = []
    for part in parts.flatMap({ if case .any(let inner) = $0 { inner } else { [$0] } }) {
      guard case .test(let field, .within(let set)) = part else {
        others.append(part)
        continue
      }
      if let position = sets.firstIndex(where: { $0.field.field.readsLike(field.field) }) {
        sets[position].sets.append(set)
      } else {
        sets.append((field, [set]))
      }
    }
    let flat = sets.map { Condition.test($0.field, .within(KeySet(unionOf: $0.sets))) } + others
    return flat.count == 1 ? flat[0] : .any(flat)
  }

  package var negated: Condition {
    switch self {
    case .not(let inner): inner
    case .test(let field, .within(let set)): .test(field, .within(set.complement))
    case .test(let field, .hasFewValues(let test)): .test(field, .hasFewValues { try !test($0) })
    default: .not(self)
    }
  }

  /// The link field holds `id`, alone or in an array.
  package static func link(_ field: Field, holds id: DocumentID) -> Condition {
    let key = ValueKey.make(id)
    return .any([
      .test(QueryField(field), .within(KeySet(point: key))),
      .test(QueryField(field), .hasElement(key)),
    ])
  }

  /// The field is a string that starts with `prefix`, character by character as in Swift.
  package static func text(_ field: QueryField, startsWith prefix: String) -> Condition {
    let prefix = field.field.encoding.foldsCase ? CaseFolding.fold(prefix) : prefix
    return .all([
      .test(field, .within(KeySet(stringsStartingWith: prefix))),
      text(
        field, matching: prefix, asBytes: { $0.hasPrefix($1) },
        asString: { $0.starts(with: prefix) }),
    ])
  }

  /// The field is a string that contains `part`, character by character as in Swift.
  package static func text(_ field: QueryField, contains part: String) -> Condition {
    let part = field.field.encoding.foldsCase ? CaseFolding.fold(part) : part
    return .all([
      .test(field, .within(KeySet(from: .string, through: .string))),
      text(
        field, matching: part,
        asBytes: { text, part in
          (0...text.count).contains { text.slice($0, text.count).hasPrefix(part) }
        },
        asString: { $0.containsCharacters(of: part) }),
    ])
  }

  private static func text(
    _ field: QueryField, matching pattern: String, asBytes: @escaping (ByteView, ByteView) -> Bool,
    asString: @escaping (String) -> Bool
  ) -> Condition {
    let bytes = Array(pattern.utf8)
    let isASCII = bytes.allSatisfy { $0 < 0x80 }
    let foldsCase = field.field.encoding.foldsCase
    return .test(
      field,
      .satisfies { json in
        var reader = JSONReader(json)
        // The test beside this one has found a string's key, which a wrapped string has too.
        guard
          let token = try reader.kind == .string
            ? reader.readStringToken() : reader.readUnwrapping({ try $0.readStringToken() })
        else { return false }
        guard !foldsCase else { return asString(CaseFolding.fold(token.string)) }
        // In ASCII with no escapes, and so no CRLF, each byte is a character.
        guard isASCII && token.isASCII && !token.hasEscapes else { return asString(token.string) }
        return bytes.withView { asBytes(token.text, $0) }
      })
  }

  /// The parts that must all hold.
  package var conjuncts: [Condition] {
    guard case .all(let parts) = self else { return [self] }
    guard parts.contains(where: { if case .all = $0 { true } else { false } }) else { return parts }
    var flat: [Condition] = []
    flat.reserveCapacity(parts.count + 2)
    for part in parts { if case .all = part { flat += part.conjuncts } else { flat.append(part) } }
    return flat
  }

  var readsOnlyFields: Bool {
    switch self {
    case .all(let parts), .any(let parts): parts.allSatisfy(\.readsOnlyFields)
    case .not(let inner): inner.readsOnlyFields
    case .test: true
    case .subquery, .document: false
    }
  }
}

/// A test that looks beyond the document, and can also find the documents that pass it.
package protocol Subquery: AnyObject {
  func matches(_ document: StoredDocument) throws -> Bool

  /// A cursor that proves the conjunct at this position, over the reader's documents; nil if they can only be tested.
  func cursor(covering conjunct: Int, in reader: DocumentReader) throws -> (any CandidateCursor)?
}

/// What a condition asks of one field.
package enum FieldTest {
  case within(KeySet)
  /// The field is an array with an element that has this key.
  case hasElement([UInt8])
  /// A test of the field's JSON.
  case satisfies((ByteView) throws -> Bool)
  /// The same, for a field with so few values that an index can try each of them.
  case hasFewValues((ByteView) throws -> Bool)
}

extension String {
  /// Whether `part`'s characters appear in a row. The empty string appears everywhere.
  package func containsCharacters(of part: String) -> Bool {
    part.isEmpty || indices.contains { self[$0...].starts(with: part) }
  }
}
