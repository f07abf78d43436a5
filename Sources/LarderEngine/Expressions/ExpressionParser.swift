import LarderJSON

/// Reads the tool's query language: `year >= 1990 and genres contains "Drama"`.
package struct ExpressionParser {

  private var reader: JSONReader
  private var depth: Int = 0
  private var testCount: Int = 0

  package static func parse(_ text: String) throws -> FilterExpression {
    try Array(text.utf8).withView { bytes in
      var parser = ExpressionParser(reader: JSONReader(bytes))
      let expression = try parser.parseAlternatives()
      guard parser.reader.offset == bytes.count else {
        throw parser.failure("expected `and`, `or` or the end")
      }
      return expression
    }
  }

  private mutating func parseAlternatives() throws -> FilterExpression {
    var alternatives: [FilterExpression] = []
    repeat {
      var parts: [FilterExpression] = []
      repeat { parts.append(try parseTerm()) } while pass(word: "and")
      alternatives.append(.and(parts))
    } while pass(word: "or")
    return .or(alternatives)
  }

  private mutating func parseTerm() throws -> FilterExpression {
    let outerDepth = depth
    defer { depth = outerDepth }
    try descend(1)
    if pass(word: "not") { return .not(try parseTerm()) }
    if pass(symbol: "(") { return try parseRestOfParentheses() }
    let start = reader.offset
    let text = scanPath()
    if text.hasSuffix("->"), let steps = try? LinkedPath.steps(parsing: String(text.dropLast(2))),
      pass(symbol: "(")
    {
      try descend(steps.count)
      return .related(steps, try parseRestOfParentheses())
    }
    guard let path = try? LinkedPath(parsing: text) else {
      reader.offset = start
      throw failure(
        text.utf8.count { $0 == 0x60 } % 2 == 1
          ? "a backtick is not closed" : "expected a field such as address.city or `Body Mass (g)`")
    }
    try descend(path.steps.count)
    guard testCount < QueryLimits.tests else {
      reader.offset = start
      throw failure(
        "the expression has more than \(QueryLimits.tests) tests; use `in` to match many values")
    }
    testCount += 1
    let isNegated = pass(symbol: "!=")
    var test = isNegated ? .init(path, .equal, try parseLiteral()) : try parseTest(of: path)
    test.ignoresCase = pass(word: "ignoring")
    guard !test.ignoresCase || pass(word: "case") else { throw failure("expected `case`") }
    return isNegated ? .not(.test(test)) : .test(test)
  }

  private mutating func descend(_ levels: Int) throws {
    depth += levels
    guard depth > QueryLimits.levels else { return }
    throw failure("the expression is nested more than \(QueryLimits.levels) levels deep")
  }

  private mutating func parseRestOfParentheses() throws -> FilterExpression {
    let inner = try parseAlternatives()
    guard pass(symbol: ")") else { throw failure("expected `and`, `or` or `)`") }
    return inner
  }

  private mutating func parseTest(of path: LinkedPath) throws -> FilterExpression.Test {
    if pass(symbol: "==") || pass(symbol: "=") { return .init(path, .equal, try parseLiteral()) }
    let orders: [(StaticString, FilterExpression.Operator)] = [
      ("<=", .atMost), ("<", .less), (">=", .atLeast), (">", .greater),
    ]
    for (symbol, order) in orders where pass(symbol: symbol) {
      return .init(
        path, order,
        try parseLiteral("a number, a string or a Boolean", [.number, .string, .boolean]))
    }
    if pass(word: "in") {
      return .init(path, .among, try parseLiteral("an array such as [1, 2]", [.array]))
    }
    if pass(word: "contains") {
      let kinds: [JSONKind] = [.null, .boolean, .number, .string, .object]
      return .init(path, .contains, try parseLiteral("a value that is not an array", kinds))
    }
    guard pass(word: "starts") else {
      throw failure("expected =, !=, <, <=, >, >=, in, contains or starts with")
    }
    guard pass(word: "with") else { throw failure("expected `with`") }
    return .init(path, .startsWith, try parseLiteral("a string", [.string]))
  }

  /// Passes a path with its links, and stops before a parenthesis that follows the last `->`.
  private mutating func scanPath() -> String {
    let start = reader.offset
    while true {
      var end = endOfName(from: reader.offset)
      if byte(at: end) == UInt8(ascii: "("), case let close = endOfName(from: end + 1),
        byte(at: close) == UInt8(ascii: ")"), isArrow(at: close + 1)
      {
        end = close + 1
      }
      reader.offset = isArrow(at: end) ? end + 2 : end
      if reader.offset == end || reader.current == UInt8(ascii: "(") {
        return reader.input.slice(start, reader.offset).string
      }
    }
  }

  private func endOfName(from start: Int) -> Int {
    var (end, isQuoted) = (start, false)
    while end < reader.input.count,
      isQuoted || (byte(at: end).isNameByte && !isArrow(at: end))
        || [.point, 0x60].contains(byte(at: end))
    {
      if byte(at: end) == 0x60 { isQuoted.toggle() }
      end += 1
    }
    return end
  }

  /// A name can end in a hyphen, so `->` before a value, as in `a->5`, compares the field `a-`.
  private func isArrow(at offset: Int) -> Bool {
    guard byte(at: offset) == .minus && byte(at: offset + 1) == UInt8(ascii: ">") else {
      return false
    }
    let next = byte(at: offset + 2)
    guard next.isNameByte else { return next == 0x60 || next == UInt8(ascii: "(") }
    let word = reader.input.dropFirst(offset + 2).prefix { $0.isNameByte }
    return !next.isDigit && next != .minus
      && !["true", "false"].contains { word.elementsEqual($0.utf8) }
  }

  private func byte(at offset: Int) -> UInt8 {
    offset < reader.input.count ? reader.input[offset] : 0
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
  var isNameByte: Bool {
    isDigit || (self | 0x20) &- UInt8(ascii: "a") < 26 || self >= 0x80 || "_$@-".utf8.contains(self)
  }
}
