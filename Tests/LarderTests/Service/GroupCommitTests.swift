import Foundation
import Larder
import Synchronization
import TestSupport
import Testing

@Model private struct Row {
  var id: Int
  @Attribute(.unique) var name: String
  @Attribute(.link(to: Row.self)) var parent: Int?
  var text = ""

  init(_ id: Int, name: String? = nil, parent: Int? = nil, text: String = "") {
    (self.id, self.name, self.parent, self.text) = (id, name ?? "row \(id)", parent, text)
  }
}

private struct Refusal: Error {}

@Suite struct GroupCommitTests {
  /// Queues the writes in order behind a jam, and returns their tasks.
  private func queue(
    _ bodies: [@Sendable (borrowing WriteTransaction) throws -> Void], on store: DocumentStore
  ) async throws -> [Task<Void, any Error>] {
    var tasks: [Task<Void, any Error>] = []
    for body in bodies {
      let before = store.metrics.queuedWrites
      tasks.append(Task { try await store.write(body) })
      try await eventually { store.metrics.queuedWrites == before + 1 }
    }
    return tasks
  }

  @Test func writesThatWaitTogetherShareCommitsAndAreStoredWhenTheyReturn() async throws {
    try await TestStore.withAsync(Row.self) { store, _ in
      let jam = await Jam(store)
      let before = store.metrics
      let tasks = (1...200).map { id in
        Task {
          try await store.write { try $0.insert(Row(id)) }
          return try await store.read { try $0.get(Row.self, id: id) != nil }
        }
      }
      try await eventually { store.metrics.queuedWrites == 200 }
      jam.release()
      for task in tasks { #expect(try await task.value) }
      try await eventually { store.metrics.writes - before.writes == 201 }
      #expect(store.metrics.commits - before.commits < 100)
    }
  }

  @Test(arguments: [false, true]) func eachWriteRunsOnceAndFailsAlone(firstFails: Bool) async throws
  {
    try await TestStore.withAsync(Row.self, options: .init(keptChanges: 100)) { store, _ in
      let jam = await Jam(store)
      let runs = Mutex<[Int]>([])
      let steps: [@Sendable (borrowing WriteTransaction) throws -> Void] = [
        { tx in
          try tx.insert(Row(1))
          if firstFails { throw Refusal() }
        },
        { try $0.insert(Row(2)) },
        { tx in
          try tx.insert(Row(3))
          try tx.delete(Row.self, id: 2)
          throw Refusal()
        },
        { try $0.insert(Row(4, name: "row 2")) },
        { try $0.insert(Row(5, parent: 3)) },
        { try $0.insert(Row(6, name: "row 3", parent: 2)) },
      ]
      let tasks = try await queue(
        steps.indices.map { position in
          { tx in
            runs.withLock { $0.append(position) }
            try steps[position](tx)
          }
        }, on: store)
      jam.release()
      var outcomes: [String] = []
      for task in tasks {
        guard case .failure(let error) = await task.result else {
          outcomes.append("ok")
          continue
        }
        outcomes.append((error as? StoreError)?.code.description ?? "refused")
      }
      #expect(
        outcomes == [
          firstFails ? "refused" : "ok", "ok", "refused", "uniqueViolation", "danglingLink", "ok",
        ])
      #expect(runs.withLock { $0 } == [0, 1, 2, 3, 4, 5])
      let kept = firstFails ? [2, 6] : [1, 2, 6]
      #expect(try store.ids(Row.all) == kept)
      #expect(try store.loggedChanges() == kept.map { "insert Row \($0)" })
    }
  }

  /// Writes share a child transaction, which a failure abandons. Some are too large to be repeated.
  @Test(arguments: SeededGenerator.seeds(4))
  func aGroupLeavesWhatItsWritesDoOneByOne(seed: UInt64) async throws {
    var random = SeededGenerator(seed: seed)
    let writes: [@Sendable (borrowing WriteTransaction) throws -> Void] = (0..<60).map { _ in
      let changes = random.array(1...3) { random in
        let size = random.oneIn(30) ? 700_000 : random.int(0...50)
        let row = Row(
          random.int(1...12), name: "\(random.int(1...30))",
          parent: random.oneIn(5) ? random.int(1...12) : nil,
          text: String(repeating: "x", count: size))
        return (row: row, kind: random.int(0...3))
      }
      return { [refuses = random.oneIn(5)] tx in
        for (row, kind) in changes {
          if kind == 0 { try tx.delete(Row.self, id: row.id) } else { try tx.upsert(row) }
        }
        if refuses { throw Refusal() }
      }
    }
    func results(together: Bool) async throws -> [String] {
      var results: [String] = []
      try await TestStore.withAsync(Row.self, options: .init(keptChanges: 1000)) { store, test in
        let jam = await Jam(store)
        let tasks = together ? try await queue(writes, on: store) : []
        jam.release()
        for (position, write) in writes.enumerated() {
          let task = together ? tasks[position] : Task { try await store.write(write) }
          results.append((try? await task.value) == nil ? "failed" : "stored")
        }
        #expect(!together || store.metrics.commits < writes.count)
        #expect(try test.larder("verify").status == 0)
        results += try store.fetch(Row.all).map {
          "\($0.id) \($0.name) \($0.parent ?? 0) \($0.text.count)"
        }
        results += try store.loggedChanges()
      }
      return results
    }
    let expected = try await results(together: false)
    #expect(expected.contains("failed") && expected.contains("stored"))
    #expect(try await results(together: true) == expected)
  }

  @Test func aCancelledWriteThatHasNotStartedNeverRuns() async throws {
    try await TestStore.withAsync(Row.self) { store, _ in
      let jam = await Jam(store)
      let tasks = try await queue(
        [{ try $0.insert(Row(1)) }, { try $0.insert(Row(2)) }], on: store)
      tasks[0].cancel()
      // It returns while the lock is still held.
      await #expect(throws: CancellationError.self) { try await tasks[0].value }
      jam.release()
      try await tasks[1].value
      let early = Task {
        withUnsafeCurrentTask { $0?.cancel() }
        try await store.write { try $0.insert(Row(3)) }
      }
      await #expect(throws: CancellationError.self) { try await early.value }
      #expect(try store.ids(Row.all) == [2])
    }
  }

  @Test func aWriteThatIsCancelledWhileItRunsStillReportsItsCommit() async throws {
    try await TestStore.withAsync(Row.self) { store, _ in
      let (started, gate) = (AsyncStream.makeStream(of: Void.self), DispatchSemaphore(value: 0))
      let task = Task {
        try await store.write { tx in
          started.continuation.finish()
          gate.wait()
          try tx.insert(Row(1))
        }
      }
      for await _ in started.stream {}
      task.cancel()
      gate.signal()
      try await task.value
      #expect(try store.ids(Row.all) == [1])
    }
  }

  @Test func theQueueIsBounded() async throws {
    var options = DocumentStore.Options()
    options.maximumQueuedWrites = 2
    try await TestStore.withAsync(Row.self, options: options) { store, _ in
      let jam = await Jam(store)
      let tasks = try await queue(
        [{ try $0.insert(Row(1)) }, { try $0.insert(Row(2)) }], on: store)
      #expect(await errorCode { try await store.write { try $0.insert(Row(3)) } } == .busy)
      jam.release()
      for task in tasks { try await task.value }
      try await store.write { try $0.insert(Row(4)) }
      #expect(try store.ids(Row.all) == [1, 2, 4])
    }
  }

  @Test func closingDrainsTheQueue() async throws {
    try await TestStore.withAsync(Row.self) { store, test in
      let jam = await Jam(store)
      let tasks = try await queue(
        [{ try $0.insert(Row(1)) }, { try $0.insert(Row(2)) }], on: store)
      await withCheckedContinuation { closed in
        Thread.detachNewThread {
          DispatchQueue.global().asyncAfter(deadline: .now() + .milliseconds(20)) { jam.release() }
          store.close()
          closed.resume()
        }
      }
      #expect(try test.open(Row.self).ids(Row.all) == [1, 2])
      for task in tasks { try await task.value }
      #expect(await errorCode { try await store.write { try $0.insert(Row(3)) } } == .closed)
    }
  }

  @Test func closingFromInsideAWriteDoesNotDeadlock() async throws {
    try await TestStore.withAsync(Row.self) { store, test in
      try await store.write { tx in
        store.close()
        try tx.insert(Row(1))
      }
      #expect(try test.open(Row.self).ids(Row.all) == [1])
    }
  }

  @Test func aStoreCanBeClosedByWhatAWritesClosureHeld() async throws {
    final class Service: Sendable {
      let store: DocumentStore
      init(_ store: DocumentStore) { self.store = store }
      deinit { store.close() }
    }
    for _ in 0..<20 {
      let store = try DocumentStore.temporary(for: Row.self)
      try await store.write { [service = Service(store)] _ in _ = service.store }
      try await eventually { (try? store.ids(Row.all)) == nil }
    }
  }

  @Test func contextSavesJoinAGroupAndConflictWithinIt() async throws {
    try await TestStore.withAsync(Row.self) { store, _ in
      try store.insert(Row(1))
      let jam = await Jam(store)
      let tasks = ["a", "b"].map { text in
        Task {
          let context = ModelContext(store)
          var row = try #require(try context.get(Row.self, id: 1))
          row.text = text
          context.update(row)
          try await context.save()
        }
      }
      try await eventually { store.metrics.queuedWrites == 2 }
      jam.release()
      let codes = await [
        errorCode { try await tasks[0].value }, errorCode { try await tasks[1].value },
      ]
      #expect(Set(codes) == [nil, .conflict])
      #expect(try store.get(Row.self, 1)?.text == (codes[0] == nil ? "a" : "b"))
    }
  }

  /// The failure comes when the writes before it in the same child have to be repeated.
  @Test func writesThatFitAreKeptWhenTheNextFillsTheMap() async throws {
    try await TestStore.withAsync(Row.self, options: .init(maximumSize: 1 << 20)) { store, _ in
      let jam = await Jam(store)
      let sizes = [10, 100_000, 100_000, 100_000, 900_000, 10]
      let tasks = try await queue(
        sizes.enumerated().map { id, size in
          { try $0.insert(Row(id, text: String(repeating: "x", count: size))) }
        }, on: store)
      jam.release()
      #expect(await errorCode { try await tasks[4].value } == .full)
      for id in [0, 1, 2, 3, 5] { try await tasks[id].value }
      #expect(try store.ids(Row.all) == [0, 1, 2, 3, 5])
    }
  }

  @Test func aFullMapFailsOnlyTheWriteThatFillsIt() async throws {
    try await TestStore.withAsync(Row.self, options: .init(maximumSize: 1 << 20)) { store, _ in
      let jam = await Jam(store)
      let huge = String(repeating: "x", count: 2 << 20)
      let tasks = try await queue(
        [
          { try $0.insert(Row(1)) }, { try $0.insert(Row(2, text: huge)) },
          { try $0.insert(Row(3)) },
        ], on: store)
      jam.release()
      #expect(await errorCode { try await tasks[1].value } == .full)
      for task in [tasks[0], tasks[2]] { try await task.value }
      #expect(try store.ids(Row.all) == [1, 3])
    }
  }
}
