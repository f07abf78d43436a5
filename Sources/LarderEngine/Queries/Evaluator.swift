import LarderJSON
import LarderPlatform

/// Tests and orders one document at a time, on its JSON bytes.
package final class Evaluator {
  private let fields: FieldReader = FieldReader()
  @exclusivity(unchecked) private var key: ByteBuffer = ByteBuffer()
  @exclusivity(unchecked) private var document: StoredDocument = StoredDocument(
    key: .first, json: .empty, revision: 0)

  package init() {}

  package func read(_ document: StoredDocument) {
    self.document = document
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
        bytes.appendKey(of: fields.value(of: sorted.field), as: sorted.field.encoding)
        if sorted.expectation?.keys.contains(bytes.view.slice(start, bytes.count)) == false {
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
    let json = fields.value(of: field.field)
    let encoding = field.field.encoding
    key.truncate()
    key.appendKey(of: json, as: encoding)
    if field.expectation?.keys.contains(key.view) == false { throw UnexpectedValue() }
    switch test {
    case .within(let set): return set.contains(key.view)
    case .satisfies(let test), .hasFewValues(let test): return try test(json)
    case .hasElement(let wanted):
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
