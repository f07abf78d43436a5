import LarderJSON
import LarderPlatform

/// Tests and orders one document at a time, on its JSON bytes.
package final class Evaluator {
  private let fields: FieldReader = FieldReader()
  @exclusivity(unchecked) private var key: ByteBuffer = ByteBuffer()
  private var document: StoredDocument = StoredDocument(
    key: .first, json: .empty, revision: 0)

  /// The field whose key `key` is, for a range's two tests and a sort by the same.
  private var keyedField: ObjectIdentifier?

  package init() {}

  package func read(_ document: StoredDocument) {
    (self.document, keyedField) = (document, nil)
    fields.read(document.json)
  }

  package func matches(_ condition: Condition, fallback: ((StoredDocument) throws -> Bool)?) throws
    -> Bool
  {
    do {
      return try evaluate(condition)
    } catch is UnexpectedValue {
      return try fallback?(document) ?? false
    }
  }

  /// Appends its position: bytes that sort as the document does, and returns whether every value was expected.
  func appendPosition(sortedBy sort: [SortField], to bytes: inout ByteBuffer) throws -> Bool {
    var isExpected = true
    for step in sort {
      let start = bytes.count
      if let sorted = step.field {
        bytes.append(key(of: sorted.field))
        if sorted.expectation?.allows(bytes.view.slice(start, bytes.count)) == false {
          isExpected = false
        }
      } else {
        try step.compute?(document, &bytes)
      }
      if step.isDescending { bytes.invert(from: start) }
    }
    bytes.append(document.key)
    return isExpected
  }

  /// It lasts until the next call.
  @inline(__always)
  private func key(of field: Field) -> ByteView {
    if keyedField != ObjectIdentifier(field) {
      key.truncate()
      key.appendKey(of: fields.value(of: field), as: field.encoding)
      keyedField = ObjectIdentifier(field)
    }
    return key.view
  }

  private func evaluate(_ condition: Condition) throws -> Bool {
    switch condition {
    case .all(let parts):
      for part in parts where try !evaluate(part) { return false }
      return true
    case .any(let parts):
      for part in parts where try evaluate(part) { return true }
      return false
    case .not(let inner): return try !evaluate(inner)
    case .subquery(let subquery): return try subquery.matches(document)
    case .document(let test): return try test(document)
    case .test(let field, let test): return try evaluate(test, on: field)
    }
  }

  private func evaluate(_ test: FieldTest, on field: QueryField) throws -> Bool {
    let ownKey = key(of: field.field)
    if field.expectation?.allows(ownKey) == false { throw UnexpectedValue() }
    switch test {
    case .within(let set): return set.contains(ownKey)
    case .satisfies(let test), .hasFewValues(let test):
      return try test(fields.value(of: field.field))
    case .hasElement(let wanted):
      let (json, encoding) = (fields.value(of: field.field), field.field.encoding)
      keyedField = nil
      var isFound = false
      try json.forEachElement { element in
        key.truncate()
        key.appendKey(of: element, as: encoding)
        if field.expectation?.unexpectedElementKeys?.contains(key.view) == true {
          throw UnexpectedValue()
        }
        isFound = wanted.withView { key.view.equals($0) }
        return !isFound
      }
      return isFound
    }
  }
}
