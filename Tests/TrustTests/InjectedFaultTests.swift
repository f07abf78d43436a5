import Foundation
import Larder
import TestSupport
import Testing

@Model private struct Owner {
  var id: Int
  @Attribute(.expiry) var ends: Date?
}

@Model private struct Thing {
  var id: Int
  @Attribute(.unique) var name: String
  @Attribute(.link(to: Owner.self, onDelete: .cascade)) var owner: Int?
  @Attribute(.link(to: Owner.self, onDelete: .nullify)) var lender: Int?
}

@Suite struct InjectedFaultTests {
  private let directory: TemporaryDirectory
  private let storage: WatchedStorage
  private let engine: Engine

  init() throws {
    directory = try TemporaryDirectory()
    storage = WatchedStorage(try LMDBStorage(path: directory.path("store"), mode: .unsynced))
    engine = try Engine(storage, path: directory.path("store"))
  }

  private func open(migrations: [Migration] = []) throws -> DocumentStore {
    var options = DocumentStore.Options(keptChanges: 4)
    options.sweepInterval = nil
    return try DocumentStore(engine, for: [Thing.self], migrations: migrations, options: options)
  }

  /// The newest commit's number, which only a commit changes.
  private func commit() throws -> Int {
    try Engine(path: engine.path).read(\.storage.snapshotID)
  }

  private func run(_ work: String, in store: DocumentStore) async throws {
    @Sendable func change(_ tx: borrowing WriteTransaction) throws {
      try tx.insert(Thing(id: 9, name: "new", owner: 2))
      try tx.update(Thing(id: 1, name: "renamed", owner: 2))
      try tx.delete(Owner.self, id: 1)
    }
    func blocking() throws {
      switch work {
      case "write": try store.write(change)
      case "save":
        try store.perform(attempts: 1) { context in
          context.insert(Thing(id: 9, name: "new", owner: 2))
          try context.delete(Owner.where(\.id == 1))
        }
      case "query":
        _ = try store.read { try $0.fetch(Thing.where(\.name > "a").sorted(by: \.owner)) }
      case "load":
        try store.load(
          from: URL(
            filePath: directory.write(#"{"id":8,"name":"x"}{"id":9,"owner":1}"#, to: "Thing.json")))
      case "dump": try store.dump(to: directory.url.appending(path: "dump"))
      case "index":
        try engine.write {
          try $0.changeRules {
            $0["Thing"]?.indexes.append(IndexRule(fields: [FieldPath(name: "id")], isUnique: true))
          }
        }
      case "sweep": _ = try engine.sweepOnce()
      default:
        _ = try open(migrations: [
          Migration("m") { try $0.renameField("lender", to: "giver", in: "Thing") }
        ])
      }
    }
    guard work == "group" else { return try blocking() }
    try await store.write(change)
  }

  @Test(arguments: [
    "write", "group", "save", "query", "load", "dump", "index", "sweep", "migration",
  ])
  func aFailureAtEachStorageCallIsReportedAndLeavesNothing(work: String) async throws {
    let store = try open()
    try await store.write { tx in
      for id in 1...3 { try tx.insert(Owner(id: id)) }
      for id in 1...4 {
        try tx.insert(Thing(id: id, name: "n\(id)", owner: id % 3 + 1, lender: id % 2 * 2 + 1))
      }
      try tx.update(Owner(id: 3, ends: .distantPast))
    }
    let before = try commit()
    for call in 1... {
      storage.fail(call: call)
      do {
        try await run(work, in: store)
        // It must not have met the failure and hidden it.
        #expect(call > 10 && storage.fail(call: nil).calls < call)
        break
      } catch let error as StoreError {
        try #require(
          error.code == .system && error.description.contains("injected"), "call \(call): \(error)")
        try #require(try commit() == before, "call \(call)")
      }
    }
    #expect(try Engine(path: engine.path).verify().problems == [])
  }
}
