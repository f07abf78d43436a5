// Invariant: every store lands in space that `reserve` has just promised, and every load lies
// inside `text`.
extension ByteBuffer {
  package mutating func appendJSON(_ value: String) {
    if let short = ShortText(value), short.isPlain { return appendJSON(plain: short) }
    value.withView { appendJSON(utf8: $0) }
  }

  @inline(__always)
  mutating func appendJSON(plain text: ShortText) {
    let output = reserve(18)
    output[0] = .quote
    UnsafeMutableRawPointer(output + 1).storeBytes(of: text.block.bytes, as: SIMD16<UInt8>.self)
    output[text.count &+ 1] = .quote
    commit(text.count &+ 2)
  }

  /// Appends valid UTF-8 as a JSON string, escaping only what RFC 8259 requires.
  @inline(__always)
  package mutating func appendJSON(utf8 text: ByteView) {
    let output = reserve(text.count &+ 2)
    output[0] = .quote
    let plain = Self.copyPlainRun(of: text, to: output + 1)
    guard plain == text.count else {
      commit(plain &+ 1)
      return appendEscaping(text.slice(plain, text.count))
    }
    output[plain &+ 1] = .quote
    commit(plain &+ 2)
  }

  /// Copies `text` up to its first byte that needs an escape, and returns that byte's index.
  @inline(__always)
  private static func copyPlainRun(of text: ByteView, to output: UnsafeMutablePointer<UInt8>) -> Int
  {
    var index = 0
    guard text.count >= 16 else {
      while index < text.count {
        let byte = text.base[index]
        if byte < .space || byte == .quote || byte == .backslash { break }
        output[index] = byte
        index &+= 1
      }
      return index
    }
    while true {
      let block = ByteBlock(text, at: index)
      UnsafeMutableRawPointer(output + index).storeBytes(of: block.bytes, as: SIMD16<UInt8>.self)
      let lane = (block.control | block.equals(.quote) | block.equals(.backslash)).first
      if lane < 16 || index == text.count &- 16 { return index &+ lane }
      // The last block overlaps the one before it, so as not to pass the end.
      index = min(index &+ 16, text.count &- 16)
    }
  }

  /// Finishes a string whose first remaining byte needs an escape.
  @inline(never)
  private mutating func appendEscaping(_ text: ByteView) {
    var rest = text
    while let byte = rest.first {
      switch byte {
      case .quote: append(literal: "\\\"")
      case .backslash: append(literal: "\\\\")
      case .newline: append(literal: "\\n")
      case .carriageReturn: append(literal: "\\r")
      case .tab: append(literal: "\\t")
      case 0x08: append(literal: "\\b")
      case 0x0C: append(literal: "\\f")
      default:
        append(literal: "\\u00")
        append(.digitZero + byte >> 4)
        append(ByteView("0123456789abcdef")[Int(byte & 15)])
      }
      rest = rest.slice(1, rest.count)
      let plain = Self.copyPlainRun(of: rest, to: reserve(rest.count))
      commit(plain)
      rest = rest.slice(plain, rest.count)
    }
    append(.quote)
  }
}
