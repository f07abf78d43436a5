import LarderJSON

/// Whether an object would load as `tables`, and has something that `collections` lacks.
struct TableSurvey {
  private var fits: Bool = true
  private var hasObjectTable: Bool = false
  private var hasArrayTable: Bool = false
  /// Whether a document has a name, or is in an array that has a hole.
  private var hasKeyedDocument: Bool = false

  /// Reads as much of the object as there is, and stops at the first thing that no table has.
  init(_ start: JSONReader) {
    var reader = start
    do {
      guard reader.pass("{") else { return }
      while try reader.hasItem(before: "}") {
        _ = try reader.readLenientKey()
        try readTable(&reader)
      }
    } catch {
      fits = error.cause == .unexpectedEnd
    }
  }

  /// Nothing but empty objects counts too, since that is a database whose tables have no rows.
  var mayBeTables: Bool { fits && (hasKeyedDocument || (hasObjectTable && !hasArrayTable)) }

  private mutating func readTable(_ reader: inout JSONReader) throws(JSONReadError) {
    let isArray = reader.pass("[")
    guard isArray || reader.pass("{") else { throw reader.failure(.expectedValue) }
    if isArray { hasArrayTable = true } else { hasObjectTable = true }
    var scratch = ByteBuffer()
    var (hasHole, hasDocument) = (false, false)
    while try reader.hasItem(before: isArray ? "]" : "}") {
      if !isArray { _ = try reader.readLenientKey() }
      if reader.kind == .object {
        hasDocument = true
      } else if isArray && reader.kind == .null {
        hasHole = true
      } else {
        throw reader.failure(.expectedValue)
      }
      if hasDocument && (hasHole || !isArray) { hasKeyedDocument = true }
      scratch.truncate()
      try reader.copyCompactValue(to: &scratch, lenient: true)
    }
  }
}

extension JSONReader {
  /// Moves to the next item of a container, or past its end and then returns false.
  fileprivate mutating func hasItem(before closing: StaticString) throws(JSONReadError) -> Bool {
    try skipWhiteSpaceAndComments()
    if pass(",") { try skipWhiteSpaceAndComments() }
    return !pass(closing)
  }
}
