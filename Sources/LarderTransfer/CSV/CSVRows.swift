import LarderEngine
import LarderJSON

/// Splits UTF-8 text into rows of cells as RFC 4180 says, with any delimiter and any line ending.
final class CSVRows {
  /// As many as a spreadsheet has.
  static var mostColumns: Int { 16_384 }

  /// The bytes that end a cell. With several, `delimitersSeen` tells which of them a row has.
  var delimiters: [UInt8] = [.comma]
  /// Whether spaces after a delimiter belong to it, as in `a, b, c`.
  var passesSpaces: Bool = false
  /// The line on which the current row starts.
  private(set) var line: Int = 0
  private(set) var delimitersSeen: Set<UInt8> = []

  private let name: String
  private let source: any ByteSource
  private let wording: LoadWording
  @exclusivity(unchecked) private var window: ByteBuffer = ByteBuffer()
  private var offset: Int = 0
  private var nextLine: Int = 1
  /// The current row's cells, without their quotes, one after another.
  @exclusivity(unchecked) private var text: ByteBuffer = ByteBuffer()
  @exclusivity(unchecked) private var ends: [Int] = []
  /// With one column, `""` is how a row with an empty cell is written.
  var keepsQuotedEmptyRows: Bool = false

  init(_ source: any ByteSource, name: String, wording: LoadWording) {
    (self.source, self.name, self.wording) = (source, name, wording)
  }

  var count: Int { ends.count }

  /// A cell of the current row, which is valid until the next is read.
  subscript(column: Int) -> ByteView {
    text.view.slice(column == 0 ? 0 : ends[column - 1], ends[column])
  }

  /// Moves to the next row that has anything in it, and returns false at the end.
  func next() throws -> Bool {
    while let first = try peek() {
      try readRow()
      guard
        text.view.contains(where: { !$0.isWhiteSpace }) || (keepsQuotedEmptyRows && first == .quote)
      else { continue }
      let isASCII = text.view.allSatisfy { $0 < 0x80 }
      guard
        isASCII || ends.indices.allSatisfy({ String(validating: self[$0], as: UTF8.self) != nil })
      else { throw failure("the text is not valid UTF-8; \(wording.toNameEncoding)") }
      return true
    }
    return false
  }

  /// Passes whole lines, whatever they hold, until this one is next.
  func pass(toLine wanted: Int) throws {
    while nextLine < wanted, let byte = try take() {
      if byte == .newline || byte == .carriageReturn { try endLine(after: byte) }
    }
  }

  func failure(_ message: String, onLine other: Int? = nil, code: StoreError.Code = .invalidInput)
    -> StoreError
  {
    StoreError(code, "\(name):\(other ?? line): \(message)")
  }

  private func readRow() throws {
    text.truncate()
    ends.removeAll(keepingCapacity: true)
    (line, delimitersSeen) = (nextLine, [])
    while true {
      while try passesSpaces && !ends.isEmpty && peek() == .space { offset += 1 }
      if try peek() == .quote { try readQuoted() } else { try readPlain() }
      ends.append(text.count)
      guard ends.count <= Self.mostColumns else {
        throw failure("a row has more than 16,384 cells, which is the limit", code: .limitExceeded)
      }
      guard let byte = try take() else { return }
      if byte == .newline || byte == .carriageReturn { return try endLine(after: byte) }
      guard delimiters.contains(byte) else {
        throw failure(
          "text follows the closing quote of cell \(count); a quote inside a quoted cell is written twice",
          onLine: nextLine)
      }
      if delimiters.count > 1 { delimitersSeen.insert(byte) }
    }
  }

  private func readPlain() throws {
    let (first, hasOthers) = (delimiters[0], delimiters.count > 1)
    try copy { $0 == first || (hasOthers && delimiters.contains($0)) }
  }

  private func readQuoted() throws {
    let opening = nextLine
    offset += 1
    while true {
      try copy { $0 == .quote }
      guard let byte = try take() else {
        throw failure("a quote opens here and is never closed", onLine: opening)
      }
      guard byte == .quote else {
        // A line break is the same text however the file ends its lines.
        try endLine(after: byte)
        text.append(.newline)
        continue
      }
      guard try peek() == .quote else { return }
      offset += 1
      text.append(.quote)
    }
  }

  /// Adds bytes to the cell, up to a line break, one that `isEnd` names, or the end.
  private func copy(until isEnd: (UInt8) -> Bool) throws {
    while try peek() != nil {
      let rest = window.view.slice(offset, window.count)
      let end = rest.firstIndex { $0 == .newline || $0 == .carriageReturn || isEnd($0) }
      text.append(rest.slice(0, end ?? rest.count))
      offset += end ?? rest.count
      guard text.count <= StoredDocument.largestSize else {
        throw failure(
          "a row is larger than 256 MiB, the limit for a document; a quote may not have been closed",
          code: .limitExceeded)
      }
      if end != nil { return }
    }
  }

  private func endLine(after byte: UInt8) throws {
    nextLine += 1
    if byte == .carriageReturn, try peek() == .newline { offset += 1 }
  }

  private func take() throws -> UInt8? {
    guard let byte = try peek() else { return nil }
    offset += 1
    return byte
  }

  private func peek() throws -> UInt8? {
    try offset < window.count || refill() ? window[offset] : nil
  }

  private func refill() throws -> Bool {
    window.truncate()
    offset = 0
    do {
      return try source.read(into: &window, upTo: 1 << 16) > 0
    } catch let fault as SourceFault {
      throw failure(fault.message, onLine: nextLine)
    }
  }
}
