extension JSONReader {
  /// Validates the value at the cursor and passes it, without recursion.
  @inline(__always)
  package mutating func skipValue() throws(JSONReadError) {
    if current == .openBrace || current == .openBracket {
      try skipContainer()
    } else {
      try skipScalar()
    }
  }

  /// Passes the value at the cursor and returns its text.
  @inline(__always)
  package mutating func readRawValue() throws(JSONReadError) -> ByteView {
    let start = offset
    try skipValue()
    return input.slice(start, offset)
  }

  /// Validates the value at the cursor and appends it to `output` with no white space.
  ///
  /// With `lenient`, comments and trailing commas are dropped as well.
  package mutating func copyCompactValue(
    to output: inout ByteBuffer, lenient: Bool = false
  ) throws(JSONReadError) {
    var copied = offset
    try walk(lenient: lenient) { input, start, end in
      if start > copied { output.append(input.slice(copied, start)) }
      copied = end
    }
    output.append(input.slice(copied, offset))
  }

  /// Passes white space and `//` and `/* */` comments, which only imports allow.
  ///
  /// A line comment that reaches the end of the input is passed.
  package mutating func skipWhiteSpaceAndComments() throws(JSONReadError) {
    skipWhiteSpace()
    while current == .slash {
      if pass("//") {
        while offset < input.count && current != .newline && current != .carriageReturn {
          offset += 1
        }
      } else if pass("/*") {
        while !pass("*/") {
          guard offset < input.count else { throw failure(.unexpectedEnd) }
          offset += 1
        }
      } else if offset + 1 == input.count {
        throw failure(.unexpectedEnd, at: input.count)
      } else {
        return
      }
      skipWhiteSpace()
    }
  }

  @inline(__always)
  private mutating func skipScalar() throws(JSONReadError) {
    let first = current
    if first == .quote {
      _ = try scanString()
    } else if first.isDigit || first == .minus {
      _ = try scanNumber()
    } else if !(pass("null") || pass("true") || pass("false")) {
      throw invalidValue()
    }
  }

  private mutating func skipContainer() throws(JSONReadError) {
    try walk(lenient: false) { _, _, _ in }
  }

  /// Passes one value, telling `drop` about each stretch that is not part of its compact form.
  @inline(__always)
  private mutating func walk(
    lenient: Bool, drop: (_ input: ByteView, _ start: Int, _ end: Int) -> Void
  ) throws(JSONReadError) {
    // One bit for each open container: set for an object.
    var objects = SIMD8<UInt64>.zero
    var open = 0
    var isInObject = false

    while true {
      if isInObject {
        guard current == .quote else { throw failure(.expectedKey) }
        _ = try scanString()
        try passGap(lenient: lenient, drop: drop)
        guard current == .colon else { throw failure(.expectedColon) }
        offset &+= 1
        try passGap(lenient: lenient, drop: drop)
      }

      let first = current
      if first == .openBrace || first == .openBracket {
        guard depth &+ open < Self.maximumDepth else { throw failure(.tooDeep) }
        offset &+= 1
        try passGap(lenient: lenient, drop: drop)
        // In ASCII each closing bracket is two after its opening one.
        if current != first &+ 2 {
          isInObject = first == .openBrace
          let bit: UInt64 = 1 &<< UInt64(open)
          objects[open &>> 6] = isInObject ? objects[open &>> 6] | bit : objects[open &>> 6] & ~bit
          open &+= 1
          continue
        }
        offset &+= 1
      } else {
        try skipScalar()
      }

      while true {
        if open == 0 { return }
        try passGap(lenient: lenient, drop: drop)
        let closing: UInt8 = isInObject ? .closeBrace : .closeBracket
        if current == .comma {
          offset &+= 1
          let gapStart = offset
          try passGap(lenient: lenient) { _, _, _ in }
          if current != closing {
            if offset > gapStart { drop(input, gapStart, offset) }
            break
          }
          guard lenient else { throw failure(.trailingComma) }
          drop(input, gapStart &- 1, offset)
        }
        guard current == closing else {
          throw failure(isInObject ? .expectedCommaOrBrace : .expectedCommaOrBracket)
        }
        offset &+= 1
        open &-= 1
        isInObject = open > 0 && objects[(open &- 1) &>> 6] & (1 &<< UInt64(open &- 1)) != 0
      }
    }
  }

  @inline(__always)
  private mutating func passGap(
    lenient: Bool, drop: (ByteView, Int, Int) -> Void
  ) throws(JSONReadError) {
    guard current <= .space || (lenient && current == .slash) else { return }
    let start = offset
    skipWhiteSpace()
    if lenient && current == .slash { try skipWhiteSpaceAndComments() }
    drop(input, start, offset)
  }
}
