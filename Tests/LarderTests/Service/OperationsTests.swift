import Foundation
import Larder
import Synchronization
import TestSupport
import Testing

@Model private struct Item {
  var id: Int
  @Attribute(.indexed) var size = 0
}

@Suite struct OperationsTests {
  @Test func metricsCountWhatWasDone() throws {
    try TestStore.with(Item.self) { store, _ in
      let before = store.metrics
      try store.insert(Item(id: 1))
      expectError(.alreadyExists) { try store.insert(Item(id: 1)) }
      _ = try store.get(Item.self, 1)
      let after = store.metrics
      for counter in [\StoreMetrics.reads, \.writes, \.failedWrites, \.commits] {
        #expect(after[keyPath: counter] == before[keyPath: counter] + 1)
      }
      #expect(after.commitTime > before.commitTime && after.writeTime > before.writeTime)
    }
  }

  @Test(arguments: [Duration.zero, .seconds(3600)]) func theHookHearsOfWhatPassesTheThreshold(
    threshold: Duration
  ) throws {
    let heard = Mutex<[SlowOperation]>([])
    var options = DocumentStore.Options()
    options.slowThreshold = threshold
    options.onSlowOperation = { operation in heard.withLock { $0.append(operation) } }
    try TestStore.with(Item.self, options: options) { store, _ in
      _ = try store.fetch(Item.where(\.size > 3))
      let expected: [[String?]] = threshold == .zero ? [["Item", "index size"], [nil, nil]] : []
      #expect(heard.withLock { $0.map { [$0.collection, $0.plan] } } == expected)
    }
  }

  @Test func aReadOnlyStoreReadsNewCommitsAndChangesNothing() async throws {
    @Sendable func open(_ test: TestStore, migrations: [Migration] = []) throws -> DocumentStore {
      try test.open(Item.self, migrations: migrations, options: .init(isReadOnly: true))
    }
    try await TestStore.withAsync { _, test in
      expectError(.notFound, mentioning: "Item") { try open(test) }
      try test.load(#"[{"id":1,"size":4},{"id":2}]"#, into: "Item")
      let reader = try open(test)
      #expect(
        try reader.ids(Item.where(\.size == 0)) == [2]
          && reader.explain(Item.where(\.size == 0)) == "scan")
      expectError(.readOnly) { try reader.insert(Item(id: 3)) }
      #expect(
        await errorCode { try await reader.write { try $0.insert(Item(id: 3)) } } == .readOnly)
      expectError(.readOnly, mentioning: "\"new\"") {
        try open(test, migrations: [Migration("new") { _ in }])
      }
      try test.open(Item.self).insert(Item(id: 3))
      #expect(try reader.ids(Item.all) == [1, 2, 3])
      expectError(.notFound) {
        try DocumentStore(
          path: test.directory.path("none"), for: Item.self, options: .init(isReadOnly: true))
      }
      #expect(try !test.directory.names.contains("none"))
    }
  }

  @Test func aThrowawayStoreIsSeparateAndLeavesNothing() throws {
    var first: DocumentStore? = try DocumentStore.temporary(for: Item.self)
    let second = try DocumentStore.temporary(for: Item.self)
    try first?.insert(Item(id: 1))
    #expect(try second.ids(Item.all) == [] && first?.verify().problems == [])
    let paths = [first?.path ?? "", second.path]
    #expect(paths.allSatisfy(FileManager.default.fileExists))
    first = nil
    second.close()
    #expect(!paths.contains(where: FileManager.default.fileExists))
  }
}
