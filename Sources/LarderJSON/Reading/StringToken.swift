/// A validated JSON string, still in the reader's input.
///
/// Invariant: a string never grows when it is unescaped, so `text.count` bytes always hold it,
/// and 16 more hold the end of a block that is copied whole.
package struct StringToken {
  /// What is between the quotes.
  package let text: ByteView
  package let hasEscapes: Bool
  /// Whether the string is ASCII once unescaped.
  package let isASCII: Bool

  @inline(__always) package var string: String { hasEscapes ? unescapedString : string(of: text) }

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

  @inline(__always)
  private func string(of bytes: ByteView) -> String {
    // The scan has validated it, and only this initializer does not do so again.
    guard #available(macOS 26, *) else { return bytes.string }
    let buffer = UnsafeBufferPointer(start: bytes.base, count: bytes.count)
    return String(copying: UTF8Span(unchecked: buffer.span, isKnownASCII: isASCII))
  }

  private var unescapedString: String {
    @inline(never) get {
      withUnsafeTemporaryAllocation(byteCount: text.count + 16, alignment: 1) { buffer in
        let count = unescape(to: buffer.baseAddress.unsafelyUnwrapped)
        return string(of: ByteView(UnsafeRawBufferPointer(rebasing: buffer[..<count])))
      }
    }
  }

  private func unescape(to output: UnsafeMutableRawPointer) -> Int {
    let reader = JSONReader(text)
    var index = 0
    var written = 0
    while index < text.count {
      if text[index] == .backslash, let escape = try? reader.readEscape(at: index) {
        UTF8.encode(escape.scalar) { byte in
          output.storeBytes(of: byte, toByteOffset: written, as: UInt8.self)
          written &+= 1
        }
        index = escape.end
      } else {
        let block = ByteBlock(text, paddedAt: index)
        output.storeBytes(of: block.bytes, toByteOffset: written, as: SIMD16<UInt8>.self)
        let length = min(max(1, block.equals(.backslash).first), text.count &- index)
        written &+= length
        index &+= length
      }
    }
    return written
  }
}
