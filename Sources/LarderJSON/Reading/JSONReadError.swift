/// Why a reader stopped, and where. It holds no text, so that making one costs nothing.
@usableFromInline
package struct JSONReadError: Error, Equatable {
  package enum Cause: Equatable, Sendable {
    case unexpectedEnd
    case expectedValue, expectedKey, expectedColon
    case expectedCommaOrBrace, expectedCommaOrBracket
    case trailingComma, trailingContent
    case invalidNumber, notANumber
    case controlCharacter, invalidEscape, loneSurrogate, invalidUTF8
    case tooDeep

    // The text is JSON, but not what was asked for.
    case mismatch(expected: JSONKind, found: JSONKind)
    case numberDoesNotFit, invalidUUID, invalidDate, dateWithoutEpoch, invalidBase64, invalidURL
  }

  package let cause: Cause
  package let offset: Int

  package init(_ cause: Cause, at offset: Int) {
    self.cause = cause
    self.offset = offset
  }

  /// Whether the text breaks JSON's grammar, as opposed to holding an unwanted value.
  package var isSyntaxError: Bool {
    switch cause {
    case .mismatch, .numberDoesNotFit, .invalidUUID, .invalidDate, .dateWithoutEpoch,
      .invalidBase64, .invalidURL:
      false
    default: true
    }
  }

  /// The cause as a phrase, quoting the offending byte of `input` where that helps.
  package func message(in input: ByteView) -> String {
    var found: String {
      guard offset < input.count else { return "the end of the text" }
      let byte = input[offset]
      if byte > .space && byte < 0x7F { return "'\(Unicode.Scalar(byte))'" }
      return "byte 0x" + (byte < 16 ? "0" : "") + String(byte, radix: 16, uppercase: true)
    }
    return switch cause {
    case .unexpectedEnd: "the text ends in the middle of a value; it may have been cut off"
    case .expectedValue: "expected a JSON value, found \(found)"
    case .expectedKey: "expected a key in double quotes, found \(found)"
    case .expectedColon: "expected ':' after the key, found \(found)"
    case .expectedCommaOrBrace: "expected ',' or '}', found \(found)"
    case .expectedCommaOrBracket: "expected ',' or ']', found \(found)"
    case .trailingComma: "a comma may not come before \(found)"
    case .trailingContent: "expected nothing after the value, found \(found)"
    case .invalidNumber: "a number is malformed at \(found)"
    case .notANumber: "NaN and Infinity are not JSON; write null or a string"
    case .controlCharacter: "a string holds a control character (\(found)) that is not escaped"
    case .invalidEscape: "a string holds an invalid escape; a backslash is written \\\\"
    case .loneSurrogate: "a \\u escape is half of a surrogate pair"
    case .invalidUTF8: "the text is not valid UTF-8 (\(found)); convert it to UTF-8"
    case .tooDeep: Nesting.refusal
    case .mismatch(let expected, let found): "expected \(expected.phrase), found \(found.phrase)"
    case .numberDoesNotFit: "the number does not fit the type"
    case .invalidUUID: "the string is not a UUID"
    case .invalidDate: "the value is not an RFC 3339 date such as 2024-05-17T09:30:00Z"
    case .dateWithoutEpoch:
      "a date is a bare number, so declare its epoch: .secondsSince1970, "
        + ".millisecondsSince1970 or .secondsSince2001 (Foundation's default)"
    case .invalidBase64: "the string is not base64"
    case .invalidURL: "the string is not a URL"
    }
  }
}
