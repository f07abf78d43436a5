import LarderJSON

/// Reads the tool's query language: `year >= 1990 and genres contains "Drama"`.
package struct ExpressionParser {

  private var reader: JSONReader
  private let collection: DocumentCollection
  private var depth: Int = 0
  private var paths: [FieldPath] = []

  /// The condition, and the fields that it names.
  package static func parse(_ text: String, for collection: DocumentCollection) throws -> (
    condition: Condition, fields: [FieldPath]
  ) {
    try Array(text.utf8).withView { bytes in
      var parser = ExpressionParser(reader: JSONReader(bytes), collection: collection)
      let condition = try parser.parseAlternatives()
      guard parser.reader.offset == bytes.count else {
        throw parser.failure("expected `and`, `or` or the end")
      }
      return (condition, parser.paths)
    }
  }

  private mutating func parseAlternatives() throws -> Condition {
    var alternatives: [Condition] = []
    repeat {
      var parts: [Condition] = []
      repeat { parts.append(try parseTerm()) } while pass(word: "and")
      alternatives.append(.and(parts))
    } while pass(word: "or")
    return .or(alternatives)
  }

  private mutating func parseTerm() throws -> Condition {
    depth += 1
    defer { depth -= 1 }
    guard depth <= QueryLimits.levels else {
      throw failure("the expression is nested more than \(QueryLimits.levels) levels deep")
    }
    if pass(word: "not") { return try parseTerm().negated }
    guard pass(symbol: "(") else { return try parseTest() }
    let inner = try parseAlternatives()
    guard pass(symbol: ")") else { throw failure("expected `and`, `or` or `)`") }
    return inner
  }

  private mutating func parseTest() throws -> Condition {
    guard paths.count < QueryLimits.tests else {
      throw failure(
        "the expression has more than \(QueryLimits.tests) tests; use `in` to match many values")
    }
    let field = collection.field(try parsePath())
    if pass(symbol: "!=") { return equality(field, [try parseLiteral()]).negated }
    if pass(symbol: "==") || pass(symbol: "=") { return equality(field, [try parseLiteral()]) }
    let comparisons: [(StaticString, ([UInt8]) -> KeySet)] = [
      ("<=", { KeySet(below: $0, inclusive: true) }),
      ("<", { KeySet(below: $0, inclusive: false) }),
      (">=", { KeySet(above: $0, inclusive: true) }),
      (">", { KeySet(above: $0, inclusive: false) }),
    ]
    for (symbol, values) in comparisons where pass(symbol: symbol) {
      let literal = try parseLiteral(
        "a number, a string or a Boolean", [.number, .string, .boolean])
      return .test(
        QueryField(field), .within(KeySet(unionOf: keys(literal, for: field).map(values))))
    }
    if pass(word: "in") {
      var elements: [RawJSON] = []
      try parseLiteral("an array such as [1, 2]", [.array]).bytes.withView {
        try $0.forEachElement { element in
          elements.append(RawJSON(compact: element.array))
          return true
        }
      }
      return equality(field, elements)
    }

    // Tests of text see the string as it is written, even in a date or an id.
    var plainRule = field.rule
    plainRule.kind = .plain
    let text = QueryField(Field(plainRule, format: collection.format))
    if pass(word: "contains") {
      let literal = try parseLiteral(
        "a value that is not an array", [.null, .boolean, .number, .string, .object])
      let element = Condition.or(
        keys(literal, for: field).map { .test(QueryField(field), .hasElement($0)) })
      return string(literal).map { .or([element, .text(text, contains: $0)]) } ?? element
    }
    guard pass(word: "starts") else {
      throw failure("expected =, !=, <, <=, >, >=, in, contains or starts with")
    }
    guard pass(word: "with") else { throw failure("expected `with`") }
    return .text(text, startsWith: string(try parseLiteral("a string", [.string])) ?? "")
  }

  private func equality(_ field: Field, _ literals: [RawJSON]) -> Condition {
    // All arrays share one key, so they are told apart by their contents.
    let arrays = Set(
      literals.filter { $0.bytes[0] == .openBracket }.map {
        $0.bytes.withView(ValueKey.canonicalForm)
      })
    let others = literals.filter { $0.bytes[0] != .openBracket }.flatMap { keys($0, for: field) }
    let byKey = Condition.test(QueryField(field), .within(KeySet(points: others)))
    return arrays.isEmpty
      ? byKey
      : .or([
        byKey,
        .test(QueryField(field), .satisfies { arrays.contains(ValueKey.canonicalForm(of: $0)) }),
      ])
  }

  /// A field of no kind can hold MongoDB's dates, so a string that is a date stands for that too.
  private func keys(_ literal: RawJSON, for field: Field) -> [[UInt8]] {
    literal.bytes.withView { json in
      let own = ValueKey.make(json, as: field.encoding)
      guard field.encoding == KeyEncoding(.plain, format: .two), json[0] == .quote,
        case let date = ValueKey.make(json, as: KeyEncoding(.date(nil), format: .two)), date != own
      else { return [own] }
      return [own, date]
    }
  }

  private func string(_ literal: RawJSON) -> String? {
    literal.bytes.withView { bytes in
      var reader = JSONReader(bytes)
      return try? reader.readString()
    }
  }

  private mutating func parsePath() throws -> FieldPath {
    reader.skipWhiteSpace()
    let start = reader.offset
    var isQuoted = false
    while reader.offset < reader.input.count,
      isQuoted || reader.current.isNameByte || [.point, 0x60].contains(reader.current)
    {
      if reader.current == 0x60 { isQuoted.toggle() }
      reader.offset += 1
    }
    guard let path = try? FieldPath(parsing: reader.input.slice(start, reader.offset).string) else {
      reader.offset = start
      throw failure(
        isQuoted
          ? "a backtick is not closed" : "expected a field such as address.city or `Body Mass (g)`")
    }
    paths.append(path)
    return path
  }

  private mutating func parseLiteral(_ wanted: String = "a JSON value", _ kinds: [JSONKind]? = nil)
    throws -> RawJSON
  {
    reader.skipWhiteSpace()
    let start = reader
    let notAValue = "expected \(wanted); a string takes double quotes"
    guard let kind = reader.kind else { throw failure(notAValue) }
    do throws(JSONReadError) {
      let literal = try RawJSON(reading: &reader)
      if !reader.current.isNameByte && kinds?.contains(kind) != false { return literal }
    } catch {
      if error.cause != .expectedValue || error.offset != start.offset {
        reader.offset = error.offset
        throw failure(
          error.cause == .unexpectedEnd
            ? "the value is not finished" : error.message(in: reader.input))
      }
    }
    reader = start
    throw failure(notAValue)
  }

  private mutating func pass(symbol: StaticString) -> Bool {
    reader.skipWhiteSpace()
    defer { reader.skipWhiteSpace() }
    return reader.pass(symbol)
  }

  /// Passes a keyword in any letter case.
  private mutating func pass(word: String) -> Bool {
    reader.skipWhiteSpace()
    let found = reader.input.dropFirst(reader.offset).prefix { $0.isNameByte || $0 == .point }
    guard String(decoding: found, as: UTF8.self).lowercased() == word else { return false }
    reader.offset += found.count
    return true
  }

  /// An error that shows the expression with a mark under the cursor.
  private func failure(_ message: String) -> StoreError {
    let before = reader.input.slice(0, reader.offset).string
    let after = reader.input.slice(reader.offset, reader.input.count).string
    let shown = (before.suffix(60) + after.prefix(40)).map { $0.isWhitespace ? " " : String($0) }
      .joined()
    let mark = String(repeating: " ", count: before.suffix(60).count) + "^"
    var error = StoreError(.invalidQuery, "column \(before.count + 1): \(message)")
    error.excerpt = [shown, mark]
    return error
  }
}

extension UInt8 {
  fileprivate var isNameByte: Bool {
    isDigit || (self | 0x20) &- UInt8(ascii: "a") < 26 || self >= 0x80 || "_$@-".utf8.contains(self)
  }
}
