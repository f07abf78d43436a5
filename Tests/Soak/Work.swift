import Foundation
import Larder
import TestSupport

/// One kind of change to a ledger. Each step reports `WHAT NUMBER` only after its call has returned.
enum Work: String, CaseIterable {
  case write, group, context, load, index, migration, backup, compaction

  typealias Acknowledge = @Sendable (String) -> Void

  /// Migration and compaction need the store closed, and open it themselves.
  var sharesOpenStore: Bool { self != .migration && self != .compaction }

  func step(at path: String, in store: DocumentStore?, _ acknowledge: @escaping Acknowledge)
    async throws
  {
    guard let store, sharesOpenStore else {
      if self == .compaction {
        try Work.write.blockingStep(in: Ledger.open(path), acknowledge)
        return try Engine.compact(path: path)
      }
      _ = try Ledger.open(path, migrating: true)
      return acknowledge("migration \(try Ledger.catalog(at: path).migrations.count)")
    }
    guard self == .group else { return try blockingStep(in: store, acknowledge) }
    try await withThrowingTaskGroup { group in
      for clerk in 0..<12 {
        group.addTask {
          do {
            let number = try await store.write { tx in
              let number = try Ledger.transfer(by: clerk, in: tx)
              guard clerk % 5 == 4 else { return number }
              // A member of the group that fails must leave nothing.
              try tx.update(Account(id: 0, balance: .min))
              throw CancellationError()
            }
            acknowledge("clerk\(clerk) \(number)")
          } catch is CancellationError {}
        }
      }
      try await group.waitForAll()
    }
  }

  private func blockingStep(in store: DocumentStore, _ acknowledge: Acknowledge) throws {
    switch self {
    case .context:
      acknowledge("clerk13 \(try store.perform { try Ledger.transfer(by: 13, in: $0) })")
    case .load:
      let batch = try store.read { try $0.get(Item.self, id: 0)?.batch ?? 0 } + 1
      let file = URL(filePath: store.path + ".jsonl")
      try (0..<Ledger.items).map { #"{"id":\#($0),"batch":\#(batch)}"# }.joined().write(
        to: file, atomically: false, encoding: .utf8)
      try store.load(from: file, options: LoadOptions(collection: "Item", onConflict: .replace))
      acknowledge("load \(batch)")
    case .index:
      var number = 0
      try Engine(path: store.path).write { writer in
        try writer.changeRules { catalog in
          number =
            (catalog["Item"]?.indexes.first?.fields.last.flatMap { Int($0.description) } ?? 0) + 1
          catalog["Item"]?.indexes = [
            IndexRule(fields: try FieldPath.list("batch,\(number)"), isUnique: false)
          ]
        }
      }
      acknowledge("index \(number)")
    case .backup:
      try Work.write.blockingStep(in: store, acknowledge)
      let name = "backup-\(UUID())"
      try store.backUp(
        to: URL(filePath: store.path).deletingLastPathComponent().appending(path: name).path)
      acknowledge(name)
    default: acknowledge("clerk12 \(try store.write { try Ledger.transfer(by: 12, in: $0) })")
    }
  }
}
