import LarderEngine
import LarderJSON
import LarderTransfer

/// How `larder query` prints its results.
enum ResultFormat: String, CaseIterable {
  case jsonl, json, table, csv

  func print(_ answer: Answer) throws {
    let output = Console.output()
    switch self {
    case .jsonl: try answer.forEachResult(output.writeLine)
    case .json:
      var isFirst = true
      try answer.forEachResult { result in
        output.buffer.append(literal: isFirst ? "[\n" : ",\n")
        output.buffer.append(result)
        try output.flushIfFull()
        isFirst = false
      }
      output.buffer.append(literal: isFirst ? "[]\n" : "\n]\n")
    case .csv:
      let columns = try ResultColumns(of: answer)
      guard !columns.names.isEmpty else { return }
      try output.writeCSVRow(columns.names.map(ResultColumns.Cell.text))
      try answer.forEachResult { try output.writeCSVRow(columns.cells(of: $0)) }
    case .table:
      let columns = try ResultColumns(of: answer)
      guard !columns.names.isEmpty else { return }
      var (rows, numeric) = ([columns.names], Set(columns.names.indices))
      try answer.forEachResult { result in
        let cells = try columns.cells(of: result)
        for case (let column, .text) in cells.enumerated() { numeric.remove(column) }
        rows.append(cells.map(\.content))
      }
      output.buffer.append(text: Table(rows, rightAligned: numeric).description + "\n")
    }
    try output.finish()
  }
}

/// The columns that results make in a table: one for each member that any of them has.
private struct ResultColumns {
  enum Cell {
    case empty
    case number(String)
    /// A string's own text, or the JSON of anything else.
    case text(String)

    var content: String {
      switch self {
      case .empty: ""
      case .number(let text), .text(let text): text
      }
    }
  }

  private(set) var names: [String] = []
  private var positions: [[UInt8]: Int] = [:]

  /// Whole documents can differ, so they are all read once to learn their members.
  init(of answer: Answer) throws {
    guard let known = answer.names else {
      try answer.forEachResult { try Self.forEachMember(of: $0) { name, _ in add(name) } }
      return
    }
    for name in known { add(Array(name.utf8)) }
  }

  func cells(of result: ByteView) throws -> [Cell] {
    var cells = [Cell?](repeating: nil, count: names.count)
    try Self.forEachMember(of: result) { name, value in
      guard let column = positions[name], cells[column] == nil else { return }
      var reader = JSONReader(value)
      cells[column] =
        switch reader.kind {
        case .null: .empty
        case .number: .number(value.string)
        default: .text((try? reader.readString()) ?? value.string)
        }
    }
    return cells.map { $0 ?? .empty }
  }

  private mutating func add(_ name: [UInt8]) {
    guard positions[name] == nil else { return }
    positions[name] = names.count
    names.append(String(decoding: name, as: UTF8.self))
  }

  private static func forEachMember(of object: ByteView, _ body: ([UInt8], ByteView) throws -> Void)
    throws
  {
    var reader = JSONReader(object)
    var hasMember = try reader.beginObject()
    while hasMember {
      try body(reader.readKey().withBytes(\.array), reader.readRawValue())
      hasMember = try reader.nextMember()
    }
  }
}

extension OutputFile {
  /// Writes a row as RFC 4180 does. Text that a spreadsheet would run as a formula gets an apostrophe.
  fileprivate func writeCSVRow(_ cells: [ResultColumns.Cell]) throws {
    let written = cells.map { cell in
      // A line with nothing on it would be no row at all.
      guard case .text(var text) = cell else {
        return cells.count == 1 && cell.content.isEmpty ? "\"\"" : cell.content
      }
      if let first = text.utf8.first(where: { $0 != .space }), "=+-@\t\r".utf8.contains(first) {
        text = "'" + text
      }
      guard text.isEmpty || text.utf8.contains(where: ",;\"\t\r\n".utf8.contains) else {
        return text
      }
      return "\"" + text.unicodeScalars.map { $0 == "\"" ? "\"\"" : String($0) }.joined() + "\""
    }
    buffer.append(text: written.joined(separator: ",") + "\r\n")
    try flushIfFull()
  }
}
