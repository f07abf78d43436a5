import Foundation
import Larder
import Synchronization
import TestSupport
import Testing

@Model private struct Counter {
  var id = 1
  var count = 0
}

extension ModelContext {
  fileprivate func increment(_ id: Int = 1) throws {
    update(Counter(id: id, count: try require(Counter.self, id).count + 1))
  }
}

extension DocumentStore {
  fileprivate var count: Int? { get throws { try get(Counter.self, 1)?.count } }

  fileprivate func increment() throws {
    try write { try $0.update(Counter(count: ($0.get(Counter.self, id: 1)?.count ?? 0) + 1)) }
  }
}

/// Runs tasks on a thread of its own. On the shared ones, other tests can keep a task waiting until its lease is over.
private final class OwnExecutor: TaskExecutor {
  private let queue: DispatchQueue = DispatchQueue(label: "hot document")

  func enqueue(_ job: consuming ExecutorJob) {
    queue.async { [job = UnownedJob(job)] in job.runSynchronously(on: self.asUnownedTaskExecutor())
    }
  }
}

@Suite struct HotDocumentTests {
  private func withCounter(_ body: (DocumentStore, TestStore) async throws -> Void) async throws {
    try await TestStore.withAsync(Counter.self) { store, test in
      try store.insert(Counter(), Counter(id: 2))
      try await body(store, test)
    }
  }

  @Test(arguments: [false, true]) func everyUnitOfWorkGetsThroughInAFewAttempts(blocks: Bool)
    async throws
  {
    try await withCounter { store, _ in
      let executor = OwnExecutor()
      try await withThrowingTaskGroup { group in
        for _ in 0..<32 {
          group.addTask(executorPreference: executor) {
            for _ in 0..<5 {
              if blocks {
                try await onThread { try store.perform(attempts: 8) { try $0.increment() } }
              } else {
                try await store.perform(attempts: 8) { try $0.increment() }
              }
            }
          }
        }
        try await group.waitForAll()
      }
      #expect(try store.count == 160)
    }
  }

  @Test func itGetsPastAWriterThatDoesNotPerformAndWinsEveryRace() async throws {
    try await withCounter { store, test in
      let rival = try test.open(Counter.self)
      let isDone = Atomic(false)
      async let written = onThread {
        var written = 0
        while !isDone.load(ordering: .relaxed) {
          try rival.increment()
          written += 1
        }
        return written
      }
      let failure = try await onThread { () -> String? in
        do {
          try store.perform(attempts: 8) { context in
            let seen = try context.require(Counter.self, 1).count
            // The rival gets in first, unless it is locked out.
            for _ in 0..<200 where try store.count == seen { usleep(100) }
            context.update(Counter(count: seen + 1))
          }
          return nil
        } catch {
          return "\(error)"
        }
      }
      isDone.store(true, ordering: .relaxed)
      #expect(failure == nil)
      let total = try await written + 1
      #expect(try store.count == total)
    }
  }

  @Test(arguments: ["write", "perform", "detached write", "other store"])
  func aBodyThatHasTheLockCanStillWaitFor(other: String) async throws {
    try await withCounter { store, test in
      let second = try test.open(Counter.self)
      var runs = 0
      try await store.perform(attempts: 2) { context in
        runs += 1
        try context.increment()
        guard runs > 1 else { return try store.increment() }
        let change: @Sendable (borrowing WriteTransaction) throws -> Void = {
          try $0.update(Counter(id: 2, count: 1))
        }
        switch other {
        case "write": try await store.write(change)
        case "perform": try await store.perform { try $0.increment(2) }
        case "detached write": try await Task.detached { try await store.write(change) }.value
        default: try await second.write(change)
        }
      }
      #expect(try store.fetch(Counter.all).map(\.count) == [2, 1])
    }
  }

  @Test func aBodyThatThrowsGivesUpTheLockAndStoresNothing() async throws {
    struct Refusal: Error {}
    try await withCounter { store, _ in
      var (runs, reservation): (Int, Reservation?) = (0, nil)
      await #expect(throws: Refusal.self) {
        try await store.perform(attempts: 2) { context in
          runs += 1
          try context.increment()
          guard runs > 1 else { return try store.increment() }
          reservation = Reservation.current.get()
          throw Refusal()
        }
      }
      #expect(reservation != nil)
      let isReleased = Reservation.current.withValue(reservation) { store.engine.canReserveLock }
      #expect(isReleased)
      try store.increment()
      #expect(try store.count == 2)
    }
  }

  @Test(arguments: [false, true]) func theWaitForATurnEndsByCancellationOrTimeout(timesOut: Bool)
    async throws
  {
    try await withCounter { other, test in
      var options = DocumentStore.Options()
      options.writeLockTimeout = timesOut ? .milliseconds(50) : nil
      let store = try test.open(Counter.self, options: options)
      let jam = await Jam(other)
      defer { jam.release() }
      let runs = Atomic(0)
      let task = Task {
        try await store.perform(attempts: 2) { _ -> Void in
          runs.add(1, ordering: .relaxed)
          throw StoreError(.conflict, "it has lost")
        }
      }
      if timesOut {
        #expect(await errorCode { try await task.value } == .busy)
      } else {
        try await eventually { runs.load(ordering: .relaxed) == 1 }
        try await Task.sleep(for: .milliseconds(20))
        task.cancel()
        await #expect(throws: CancellationError.self) { try await task.value }
      }
      #expect(runs.load(ordering: .relaxed) == 1)
    }
  }
}
