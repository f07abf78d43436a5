import Foundation
import Larder
import Synchronization
import TestSupport
import Testing

@Model private struct Watched { var id: Int }
@Model private struct Unrelated { var id: Int }

@Model private struct Ticket {
  var id: Int
  @Attribute(.expiry) var ends: Date?
}

/// Follows a query in a task of its own, and keeps what it was given.
private final class Observer: Sendable {
  private let results: Mutex<[[Int]]> = Mutex([])
  private let failure: Mutex<StoreError.Code?> = Mutex(nil)

  init<M: Model & SendableMetatype>(of query: Query<M>, in store: DocumentStore) where M.ID == Int {
    _ = Task {
      do {
        for try await models in store.observe(query) {
          let ids = models.map(\.id)
          results.withLock { $0.append(ids) }
        }
      } catch let error as StoreError {
        failure.withLock { $0 = error.code }
      }
    }
  }

  var latest: [Int]? { results.withLock { $0.last } }
  var error: StoreError.Code? { failure.withLock { $0 } }
}

extension DocumentStore {
  /// Returns when this many observers and followers have nothing left to do.
  fileprivate func settle(waiting count: Int) async throws {
    try await eventually { engine.commitWaiterCount == count }
  }
}

@Suite struct ObservationTests {
  @Test func aCommitRunsOnlyTheQueriesThatReadItsCollections() async throws {
    try await TestStore.withAsync(Watched.self, Unrelated.self) { store, _ in
      defer { store.close() }
      try store.insert(Watched(id: 1))
      let runs = Atomic(0)
      let query = Watched.all.filter { model in
        if model.id == 1 { runs.add(1, ordering: .relaxed) }
        return false
      }
      for _ in 0..<500 { _ = Observer(of: query, in: store) }
      let witness = Observer(of: Unrelated.all, in: store)
      try await store.settle(waiting: 501)
      let first = runs.load(ordering: .relaxed)
      for id in 1...4 {
        if id % 2 == 0 {
          try store.insert(Unrelated(id: id))
        } else {
          try await store.write { try $0.insert(Unrelated(id: id)) }
        }
        try await eventually { witness.latest?.count == id }
      }
      try await store.settle(waiting: 501)
      #expect(runs.load(ordering: .relaxed) == first)

      try store.insert(Watched(id: 2))
      try await eventually { runs.load(ordering: .relaxed) >= first + 500 }
      try await store.settle(waiting: 501)
      #expect(runs.load(ordering: .relaxed) == first + 500)
    }
  }

  @Test(arguments: ["join", "count", "closure", "nested read"])
  func aChangeToARelatedCollectionIsNoticed(through way: String) async throws {
    try await TestStore.withAsync(Author.self) { store, _ in
      defer { store.close() }
      try store.saveAuthor(books: 1)
      let query: Query<Author> =
        switch way {
        case "join": Author.where(.any(\.books, \.price == 0))
        case "count": Author.where(\.books.count >= 1)
        case "closure": Author.all.filter { !$0.books.isEmpty }
        default: Author.all.filter { _ in (try? store.ids(Book.all)) == [1] }
        }
      let observer = Observer(of: query, in: store)
      try await store.settle(waiting: 1)
      #expect(observer.latest == [1])
      try await store.write { try $0.delete(Book.self, id: 1) }
      try await eventually { observer.latest == [] }
    }
  }

  @Test func aCascadeIsNoticed() async throws {
    try await TestStore.withAsync(Author.self) { store, _ in
      defer { store.close() }
      try store.saveAuthor(books: 1)
      let observer = Observer(of: Book.all, in: store)
      try await store.settle(waiting: 1)
      try await store.write { try $0.delete(Author.self, id: 1) }
      try await eventually { observer.latest == [] }
    }
  }

  @Test func aSweepAndAChangeOfRulesAreNoticed() async throws {
    let now = Mutex(Date(timeIntervalSince1970: 0))
    var options = DocumentStore.Options()
    (options.sweepInterval, options.clock) = (nil, StoreClock { now.withLock { $0 } })
    try await TestStore.withAsync(Ticket.self, options: options) { store, _ in
      defer { store.close() }
      try store.insert(Ticket(id: 1, ends: Date(timeIntervalSince1970: 10)))
      let observer = Observer(of: Ticket.all, in: store)
      try await eventually { observer.latest == [1] }
      now.withLock { $0 += 20 }
      try store.sweep()
      try await eventually { observer.latest == [] }

      try store.insert(Ticket(id: 2, ends: Date(timeIntervalSince1970: 10)))
      try await store.settle(waiting: 1)
      try store.engine.write { try $0.changeRules { $0["Ticket"]?.expiry = nil } }
      try await eventually { observer.latest == [2] }
    }
  }

  @Test func aMigrationEndsAnObservationWithAnError() async throws {
    try await TestStore.withAsync(Watched.self) { store, test in
      let observer = Observer(of: Watched.all, in: store)
      try await store.settle(waiting: 1)
      try test.open(Watched.self, migrations: [Migration("next") { _ in }])
      try await eventually { observer.error != nil }
    }
  }

  @Test(arguments: ["changes nothing", "is unrelated", "fails"])
  func anotherWritersCommitIsNotTakenForOneOfOursThat(outcome: String) async throws {
    try await TestStore.withAsync(Watched.self, Unrelated.self) { store, test in
      defer { store.close() }
      let (observer, other) = (Observer(of: Watched.all, in: store), try test.open(Watched.self))
      func writeOurs(_ id: Int) throws {
        switch outcome {
        case "changes nothing": try store.write { _ in }
        case "is unrelated": try store.insert(Unrelated(id: id))
        default:
          expectError(.alreadyExists) { try store.insert(Unrelated(id: 0), Unrelated(id: 0)) }
        }
      }
      for id in 1...3 {
        try await store.settle(waiting: 1)
        try writeOurs(id)
        try other.insert(Watched(id: id))
        try writeOurs(-id)
        try await eventually { observer.latest?.count == id }
      }
    }
  }

  @Test func theNumberOfACommitThatFailedAtItsEndIsLeftToAnotherWriter() async throws {
    let directory = try TemporaryDirectory()
    let path = directory.path("store")
    let storage = WatchedStorage(try LMDBStorage(path: path, mode: .unsynced))
    let store = try DocumentStore(
      Engine(storage, path: path), for: [Watched.self, Unrelated.self], migrations: [],
      options: .init())
    defer { store.close() }
    var results = store.observe(Watched.all).makeAsyncIterator()
    try store.insert(Unrelated(id: 0))
    #expect(try await results.next()?.count == 0)
    let calls = try storage.watch { try store.insert(Unrelated(id: 1)) }.calls
    let failed = storage.watch(failing: calls) { try? store.insert(Unrelated(id: 2)) }
    try #require(failed.failure?.step == .commit)
    try DocumentStore(path: path, for: Watched.self).insert(Watched(id: 1))
    #expect(try await results.next()?.count == 1)
    withExtendedLifetime(directory) {}
  }

  @Test func everyFollowerHearsOfACommitWithOneReadEach() async throws {
    try await TestStore.withAsync(Watched.self, options: .init(keptChanges: 10)) { store, _ in
      let followers = (0..<2000).map { _ in
        Task { try await store.changes(since: 0).first { _ in true }?.id(of: Watched.self) }
      }
      try await store.settle(waiting: 2000)
      let before = store.metrics.reads
      try store.insert(Watched(id: 7))
      var ids: Set<Int?> = []
      for follower in followers { ids.insert(try await follower.value) }
      #expect(ids == [7])
      #expect(store.metrics.reads - before < 3000)
    }
  }
}
