/// A line and column, both from 1. Columns count Unicode scalars; LF, CRLF and CR each end a line.
package struct TextPosition: Equatable, Sendable {
  package private(set) var line: Int = 1
  package private(set) var column: Int = 1
  private var followsCarriageReturn: Bool = false

  package init(line: Int = 1, column: Int = 1) {
    self.line = line
    self.column = column
  }

  /// The position just after `bytes`, which start at this one.
  package func advanced(over bytes: ByteView) -> TextPosition {
    guard let last = bytes.last else { return self }
    var next = self

    var breaks =
      bytes[0] == .carriageReturn || (bytes[0] == .newline && !followsCarriageReturn) ? 1 : 0
    var offset = 1
    while offset + 16 <= bytes.count {
      let block = ByteBlock(bytes, at: offset)
      let afterReturn = ByteBlock(bytes, at: offset - 1).equals(.carriageReturn)
      breaks &+= (block.equals(.carriageReturn) | block.equals(.newline).except(afterReturn)).count
      offset += 16
    }
    for index in offset..<bytes.count
    where bytes[index] == .carriageReturn
      || (bytes[index] == .newline && bytes[index - 1] != .carriageReturn)
    {
      breaks += 1
    }
    let lastBreak = bytes.lastIndex { $0 == .newline || $0 == .carriageReturn }
    let lastLine = bytes.slice((lastBreak ?? -1) + 1, bytes.count)
    next.line += breaks
    next.column = (lastBreak == nil ? column : 1) + lastLine.count { $0 & 0xC0 != 0x80 }
    next.followsCarriageReturn = last == .carriageReturn
    return next
  }
}
