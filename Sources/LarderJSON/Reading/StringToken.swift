/// A validated JSON string, still in the reader's input.
package struct StringToken {
  /// What is between the quotes.
  package let text: ByteView
  package let hasEscapes: Bool
  /// Whether the string is ASCII once unescaped.
  package let isASCII: Bool

  @inline(__always) package var string: String {
    hasEscapes
      ? unescapedString : String(validUTF8: text, from: 0, count: text.count, isASCII: isASCII)
  }

  /// Lends the unescaped UTF-8 to `body`.
  @inline(__always)
  package func withBytes<Result>(_ body: (ByteView) throws -> Result) rethrows -> Result {
    hasEscapes ? try string.withView(body) : try body(text)
  }

  /// Whether the unescaped string has exactly these bytes.
  @inline(__always)
  package func equals(_ bytes: ByteView) -> Bool {
    withBytes { $0.equals(bytes) }
  }

  private var unescapedString: String {
    @inline(never) get {
      var scan = TextScan(text, at: 0)
      scan.passText()
      guard let string = scan.unescaped(from: 0) else { preconditionFailure("A token is valid.") }
      return string
    }
  }
}
