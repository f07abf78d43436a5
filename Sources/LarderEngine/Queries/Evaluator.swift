import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Tests and orders one document at a time, on its JSON bytes.
struct Evaluator: ~Copyable {
  private var fields: FieldReader = FieldReader()
  private var key: ByteBuffer = ByteBuffer()
  private var document: StoredDocument = StoredDocument(
    key: UUID(high: 0, low: 0), json: .empty, revision: 0)

  mutating func read(_ document: StoredDocument) {
    self.document = document
    fields.read(document.json)
  }

  mutating func matches(_ condition: Condition, fallback: ((StoredDocument) throws -> Bool)?) throws
    -> Bool
  {
    do {
      return try evaluate(condition)
    } catch is UnexpectedValue {
      return try fallback?(document) ?? false
    }
  }

  /// Appends bytes that sort as the document does, and returns whether every value was expected.
  mutating func appendRow(sortedBy sort: [SortField], to row: inout ByteBuffer) -> Bool {
    var isExpected = true
    for step in sort {
      let start = row.count
      row.appendKey(of: fields.value(of: step.field.field), as: step.field.field.kind)
      if step.field.expected?.contains(row.view.slice(start, row.count)) == false {
        isExpected = false
      }
      if step.isDescending { for index in start..<row.count { row[index] = ~row[index] } }
    }
    row.append(document.key)
    return isExpected
  }

  private mutating func evaluate(_ condition: Condition) throws -> Bool {
    switch condition {
    case .all(let parts):
      for part in parts where try !evaluate(part) { return false }
      return true
    case .any(let parts):
      for part in parts where try evaluate(part) { return true }
      return false
    case .not(let inner): return try !evaluate(inner)
    case .document(let test): return try test(document)
    case .test(let field, let test): return try evaluate(test, on: field)
    }
  }

  private mutating func evaluate(_ test: FieldTest, on field: QueryField) throws -> Bool {
    let json = fields.value(of: field.field)
    let kind = field.field.kind
    key.truncate()
    key.appendKey(of: json, as: kind)
    if field.expected?.contains(key.view) == false { throw UnexpectedValue() }
    switch test {
    case .within(let set): return set.contains(key.view)
    case .satisfies(let test), .hasFewValues(let test): return try test(json)
    case .hasElement(let wanted):
      var isFound = false
      try json.forEachElement { element in
        key.truncate()
        key.appendKey(of: element, as: kind)
        if field.unexpectedElements?.contains(key.view) == true { throw UnexpectedValue() }
        isFound = wanted.withView { key.view.equals($0) }
        return !isFound
      }
      return isFound
    }
  }
}
