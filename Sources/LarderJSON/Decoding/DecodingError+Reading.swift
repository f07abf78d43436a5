extension DecodingError {
  /// The error that Foundation's decoder gives for the same fault.
  @inline(never)
  package init(
    _ error: JSONReadError, in input: ByteView, decoding type: Any.Type,
    at path: @autoclosure () -> [any CodingKey]
  ) {
    var message = error.message(in: input)
    if error.isSyntaxError {
      let position = TextPosition().advanced(over: input.slice(0, error.offset))
      message = "invalid JSON at line \(position.line), column \(position.column): \(message)"
      self = .dataCorrupted(Context(codingPath: [], debugDescription: message))
      return
    }
    var reader = JSONReader(input, at: error.offset)
    if error.cause == .numberDoesNotFit, let text = try? reader.readRawValue() {
      message = "\(text.count <= 40 ? text.string : "the number") does not fit in \(type)"
    }
    let context = Context(codingPath: path(), debugDescription: message)
    switch error.cause {
    // For a null, Foundation gives a type mismatch only where it wants a Boolean.
    case .mismatch(let expected, found: .null) where expected != .boolean:
      self = .valueNotFound(type, context)
    case .mismatch, .dateWithoutEpoch: self = .typeMismatch(type, context)
    default: self = .dataCorrupted(context)
    }
  }
}
