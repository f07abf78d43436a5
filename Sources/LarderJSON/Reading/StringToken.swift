/// A validated JSON string, still in the reader's input.
///
/// Invariant: a string never grows when it is unescaped, so `text.count` bytes always hold it.
package struct StringToken {
  /// What is between the quotes.
  package let text: ByteView
  package let hasEscapes: Bool
  /// Whether the string is ASCII once unescaped.
  package let isASCII: Bool

  @inline(__always) package var string: String {
    // The scan has validated it, and only this initializer does not do so again.
    if #available(macOS 26, *), !hasEscapes {
      let bytes = UnsafeBufferPointer(start: text.base, count: text.count)
      return String(copying: UTF8Span(unchecked: bytes.span, isKnownASCII: isASCII))
    }
    return String(unsafeUninitializedCapacity: text.count) { buffer in
      guard let start = buffer.baseAddress else { return 0 }
      if hasEscapes { return unescape(to: start) }
      start.initialize(from: text.base, count: text.count)
      return text.count
    }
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

  @inline(never)
  private func unescape(to output: UnsafeMutablePointer<UInt8>) -> Int {
    let reader = JSONReader(text)
    var index = 0
    var written = 0
    while index < text.count {
      if text[index] == .backslash, let escape = try? reader.readEscape(at: index) {
        UTF8.encode(escape.scalar) { byte in
          output[written] = byte
          written &+= 1
        }
        index = escape.end
      } else {
        output[written] = text[index]
        written &+= 1
        index &+= 1
      }
    }
    return written
  }
}
