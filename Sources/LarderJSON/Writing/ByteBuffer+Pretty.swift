extension ByteBuffer {
  /// Appends valid, compact JSON with one member or element a line, indented by two spaces.
  package mutating func appendPretty(_ compact: ByteView, level outerLevel: Int = 0) {
    var reader = JSONReader(compact)
    var level = outerLevel
    while reader.offset < compact.count {
      let byte = reader.current
      if byte == .quote, let string = try? reader.readRawValue() {
        append(string)
        continue
      }
      reader.offset += 1
      switch byte {
      case .openBrace where reader.pass("}"): append(literal: "{}")
      case .openBracket where reader.pass("]"): append(literal: "[]")
      case .openBrace, .openBracket, .comma:
        if byte != .comma { level += 1 }
        append(byte)
        appendLineBreak(level: level)
      case .closeBrace, .closeBracket:
        level -= 1
        appendLineBreak(level: level)
        append(byte)
      case .colon: append(literal: ": ")
      default: append(byte)
      }
    }
  }

  package mutating func appendLineBreak(level: Int) {
    append(.newline)
    for _ in 0..<level { append(literal: "  ") }
  }
}
