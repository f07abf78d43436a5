import Foundation
import Larder
import TestSupport
import Testing

/// Joins, groups and selections about a music shop, each against SQLite's answer from the same file.
@Suite(
  .enabled(if: SampleData.isPresent, "needs the sample data"),
  .enabled(if: Subprocess.isInstalled("sqlite3"), "needs sqlite3"))
struct ChinookQuestionTests {
  @Test func swiftAndTheToolAnswerAsSQLiteDoes() throws {
    try TestStore.with { empty, test in
      func run(_ command: [String]) throws -> [String] {
        let result = try Subprocess(command, in: test.directory)
        try #require(result.status == 0 && result.errors == "", "\(command): \(result.errors)")
        return result.lines
      }
      let path = SampleData.path("chinook.json")
      try empty.load(from: URL(filePath: path))
      let store = try test.open(ChinookShop.InvoiceLine.self)
      let tables = ChinookShop.tables.map { table, columns in
        let list = columns.split(separator: " ").map { "value->>'\($0)' AS \($0)" }.joined(
          separator: ",")
        return
          "CREATE TABLE \(table) AS SELECT \(list) FROM json_each(readfile('\(path)'), '$.\(table)');"
      }
      _ = try run(["sqlite3", "chinook.db", tables.joined()])

      for question in ChinookShop.joins + ChinookShop.totals {
        let expected = try run(["sqlite3", "chinook.db", question.sql]).map {
          try AnyJSON($0).elements.map(cell)
        }
        #expect(expected.count > 1, "\(question.sql)")
        #expect(try question.ask(store) == expected, "\(question.sql)")
        let printed = try run([Subprocess.toolPath, "query", store.path] + question.arguments).map {
          line in
          let row = try AnyJSON(line)
          return try question.members.map { try cell(#require(row[$0], "\($0) is not in \(line)")) }
        }
        #expect(printed == expected, "\(question.arguments)")
      }
    }
  }

  private func cell(_ json: AnyJSON) -> AnswerCell {
    switch json {
    case .null: .null
    case .number(let number): AnswerCell(number)
    case .string(let text): .text(text)
    default: .text("\(json)")
    }
  }
}
