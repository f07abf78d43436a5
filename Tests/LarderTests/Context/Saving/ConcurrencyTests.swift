import Foundation
import Larder
import TestSupport
import Testing

@Model final class Account {
  let id: Int
  var balance: Int

  init(_ id: Int, balance: Int) {
    self.id = id
    self.balance = balance
  }
}

/// Sixteen tasks move money at random, and check the total as they go.
private func moveMoney(inStoreAt path: String, seed: UInt64) async throws {
  let store = try DocumentStore(path: path, for: Account.self)
  // Each process opens an account of its own, and waits for the other's, so that the two overlap.
  try await store.write { try $0.insert(Account(100 + Int(seed), balance: 0)) }
  for _ in 0..<6000 where try await store.read({ try $0.count(Account.self) }) < 10 {
    try await Task.sleep(for: .milliseconds(10))
  }
  try await withThrowingTaskGroup { group in
    for task in 0..<UInt64(16) {
      group.addTask {
        var random = SeededGenerator(seed: seed * 100 + task)
        for _ in 0..<10 {
          let (from, to, amount) = (random.int(0...7), random.int(0...7), random.int(1...30))
          let total = try await store.perform(attempts: 200) { context in
            let (source, target) = try (
              context.require(Account.self, from), context.require(Account.self, to)
            )
            await Task.yield()
            source.balance -= amount
            target.balance += amount
            return amount % 5 == 0
              ? try context.fetch(Account.self).map(\.balance).reduce(0, +) : 800
          }
          precondition(total == 800, "A unit of work saw a total of \(total).")
        }
      }
    }
    try await group.waitForAll()
  }
}

@Suite struct ConcurrencyTests {
  @Test(WithoutUpstream()) func moneyIsConservedAcrossTasksAndProcesses() async throws {
    try await TestStore.withAsync(Account.self) { store, _ in
      try store.insert(contentsOf: (0..<8).map { Account($0, balance: 100) })
      try await withThrowingTaskGroup { group in
        group.addTask { try await moveMoney(inStoreAt: store.path, seed: 1) }
        await #expect(processExitsWith: .success) { [path = store.path as String] in
          try await moveMoney(inStoreAt: path, seed: 2)
        }
        try await group.waitForAll()
      }
      var expected = Array(repeating: 100, count: 8)
      for seed in [100..<116, 200..<216].joined() {
        var random = SeededGenerator(seed: UInt64(seed))
        for _ in 0..<10 {
          let (from, to, amount) = (random.int(0...7), random.int(0...7), random.int(1...30))
          expected[from] -= amount
          expected[to] += amount
        }
      }
      #expect(try store.fetch(Account.all).map(\.balance) == expected + [0, 0])
    }
  }

  @Test func twoUnitsOfWorkCannotOverdrawAPair() throws {
    try TestStore.with(Account.self) { store, _ in
      try store.insert(Account(1, balance: 50), Account(2, balance: 50))
      var runs = 0
      func debit(_ id: Int, meanwhile: () throws -> Void = {}) throws -> Bool {
        try store.perform { context in
          runs += 1
          let pair = try context.get(Account.self, ids: [1, 2])
          if runs == 1 { try meanwhile() }
          guard pair[0].balance + pair[1].balance >= 80 else { return false }
          pair[id - 1].balance -= 80
          return true
        }
      }
      #expect(try debit(1) { try #require(try debit(2)) } == false)
      #expect(try runs == 3 && store.fetch(Account.all).map(\.balance) == [50, -30])
    }
  }

  @Test func performGivesUpAndNoticesWhatItFoundMissing() throws {
    try TestStore.with(Account.self) { store, _ in
      var runs = 0
      expectError(.conflict, mentioning: "Account 3", "inserted") {
        try store.perform(attempts: 3) { context -> Void in
          runs += 1
          _ = try context.get(Account.self, id: runs)
          try store.insert(Account(runs, balance: 0))
        }
      }
      #expect(runs == 3)
    }
  }

  @Test func aConflictIsRefreshedOrOverwritten() throws {
    try TestStore.with(Account.self) { store, _ in
      try store.insert(Account(1, balance: 1))
      let context = ModelContext(store)
      let account = try context.require(Account.self, 1)
      #expect(
        try context.revision(of: Account.self, id: 1)
          == store.read { try $0.revision(of: Account.self, id: 1) }
      )
      #expect(
        try ModelContext(store).revision(of: Account.self, id: 1)
          == context.revision(of: Account.self, id: 1))
      #expect(try context.revision(of: Account.self, id: 2) == nil)

      try store.write { try $0.update(Account(1, balance: 2)) }
      account.balance += 10
      #expect(expectError(.conflict, mentioning: "changed") { try context.save() }?.id == "1")
      #expect(
        try context.refresh(account) === account && account.balance == 2 && !context.hasChanges)
      account.balance += 10
      try context.save()

      try store.write { try $0.delete(Account.self, id: 1) }
      account.balance += 100
      expectError(.conflict, mentioning: "deleted") { try context.save() }
      try context.save(onConflict: .replace)
      #expect(try store.get(Account.self, 1)?.balance == 112)
      try store.write { try $0.delete(Account.self, id: 1) }
      #expect(try context.refresh(account) == nil)
    }
  }

  @Test func aValueIsCheckedAgainstItsFirstRead() throws {
    struct Counter: Model { var id = 1, count: Int }
    try TestStore.with(Counter.self) { store, _ in
      try store.insert(Counter(count: 0))
      let context = ModelContext(store)
      let stale = try context.require(Counter.self, 1)
      try store.write { try $0.update(Counter(count: 5)) }
      _ = try context.fetch(Counter.self)
      context.update(Counter(count: stale.count + 1))
      expectError(.conflict) { try context.save() }
      context.update(Counter(count: try #require(try context.refresh(stale)).count + 1))
      try context.save()
      #expect(try store.get(Counter.self, 1)?.count == 6)
    }
  }

  @Test func refreshMovesAModelBetweenLoadedLists() throws {
    try TestStore.with(Author.self) { store, _ in
      try store.saveAuthor(books: 2)
      let context = ModelContext(store)
      let author = try context.require(Author.self, 1)
      let book = author.books[0]
      try store.perform { try $0.require(Book.self, 1).author = Author(2) }
      try context.refresh(book)
      #expect(author.books.map(\.id) == [2] && book.author?.id == 2)
    }
  }

  @MainActor @Test func anEditDuringAnAsyncSaveStaysPending() async throws {
    let directory = try TemporaryDirectory()
    let store = try DocumentStore(path: directory.path("store"), for: Account.self)
    let context = ModelContext(store)
    let account = Account(1, balance: 1)
    context.insert(account)
    let (holding, gate) = (AsyncStream.makeStream(of: Void.self), DispatchSemaphore(value: 0))
    async let blocker: Void = store.write { _ in
      holding.continuation.finish()
      gate.wait()
    }
    for await _ in holding.stream {}
    Task {
      account.balance = 2
      gate.signal()
    }
    try await context.save()
    try await blocker
    #expect(try store.get(Account.self, 1)?.balance == 1 && context.hasChanges)
    context.rollback()
    #expect(account.balance == 1 && !context.hasChanges)
    #expect(try store.verify().problems == [] && directory.names == ["store"])
  }
}
