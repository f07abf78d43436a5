import Foundation
import Larder
import TestSupport
import Testing

@Suite struct UpsertByKeyTests {
  @Model struct Vote: Equatable {
    static let schema: Schema<Vote> = [.unique(\.user, \.film)]
    var id: Int
    var user: Int = 1
    var film: Int? = 1
    var stars: Int = 0
  }

  @Model final class Topic {
    static let schema: Schema<Topic> = [.unique(\.name).ignoringCase().where(\.isClosed == false)]
    var name: String
    var uses: Int = 0
    var isClosed: Bool = false

    init(_ name: String, uses: Int = 0, isClosed: Bool = false) {
      self.name = name
      self.uses = uses
      self.isClosed = isClosed
    }
  }

  /// Has no unique rule to fall back on.
  @Model final class Counter {
    var name: String
    var value: Int = 0

    init(_ name: String) { self.name = name }
  }

  @Test(arguments: [false, true]) func theStoredIDAndUnknownFieldsStay(inContext: Bool) throws {
    try TestStore.with(Vote.self) { store, test in
      try test.load(#"[{"id":1,"user":1,"film":1,"stars":1,"seen":1.50}]"#, into: "Vote")
      let votes = [Vote(id: 2, stars: 5), Vote(id: 3, user: 2), Vote(id: 4, user: 2, stars: 4)]
      let stored =
        inContext
        ? try store.perform { context in
          try votes.map { try context.upsert($0, on: \.film, \.user) }
        }
        : try store.write { tx in try votes.map { try tx.upsert($0, on: \.film, \.user) } }
      #expect(stored.map(\.id) == [1, 3, 3])
      #expect(try store.fetch(Vote.all) == [Vote(id: 1, stars: 5), Vote(id: 3, user: 2, stars: 4)])
      #expect(try test.documents(in: "Vote")[0].contains(#""seen":1.50"#))
    }
  }

  @Test func aKeyWithANilMatchesNothing() throws {
    try TestStore.with(Vote.self) { store, _ in
      try store.write { tx in
        for id in 1...2 { try tx.upsert(Vote(id: id, film: nil), on: \.user, \.film) }
      }
      try store.perform { context in
        for id in 3...4 { try context.upsert(Vote(id: id, film: nil), on: \.user, \.film) }
      }
      #expect(try store.ids(Vote.all) == [1, 2, 3, 4])
    }
  }

  @Test func itNeedsAUniqueIndexAndAFreeID() throws {
    try TestStore.with(Vote.self) { store, _ in
      try store.insert(Vote(id: 1))
      expectError(.invalidQuery, mentioning: "user") {
        try store.write { try $0.upsert(Vote(id: 2), on: \.user) }
      }
      expectError(.invalidQuery, mentioning: "stars") {
        try ModelContext(store).upsert(Vote(id: 2), on: \.stars)
      }
      expectError(.alreadyExists) {
        try store.write { try $0.upsert(Vote(id: 1, user: 2), on: \.user, \.film) }
      }
      expectError(.alreadyExists) {
        try store.perform { try $0.upsert(Vote(id: 1, user: 2), on: \.user, \.film) }
      }
      #expect(try store.fetch(Vote.all) == [Vote(id: 1)])
    }
  }

  @Test(arguments: [false, true]) func theKeyIsMatchedAsItsIndexMatchesIt(inContext: Bool) throws {
    try TestStore.with(Topic.self) { store, _ in
      let open = Topic("Maße")
      try store.insert(Topic("masse", uses: 1, isClosed: true), open)
      let topics = [Topic("MASSE", uses: 2), Topic("MASSE", uses: 3, isClosed: true)]
      if inContext {
        try store.perform { for topic in topics { try $0.upsert(topic, on: \.name) } }
      } else {
        try store.write { for topic in topics { try $0.upsert(topic, on: \.name) } }
      }
      #expect(try store.rows(Topic.all.sorted(by: \.uses).select(\.uses)) == [1, 2, 3])
      #expect(try store.get(Topic.self, open.id)?.uses == 2)
    }
  }

  @Test func aContextGivesTheValuesToTheObjectThatItHolds() throws {
    try TestStore.with(Topic.self) { store, _ in
      try store.insert(Topic("swift"))
      let context = ModelContext(store)
      let held = try #require(try context.first(Topic.all))
      #expect(try context.upsert(Topic("Swift", uses: 4), on: \.name) === held)
      #expect(held.uses == 4)
      context.rollback()
      #expect(held.name == "swift")
      #expect(!context.hasChanges)
    }
  }

  @Test func getOrInsertMakesAModelOnlyIfThereIsNone() throws {
    try TestStore.with(Counter.self) { store, _ in
      var made: [String] = []
      func make(_ name: String) -> Counter {
        made.append(name)
        return Counter(name)
      }
      let context = ModelContext(store)
      for name in ["a", "a"] {
        try store.write { _ = try $0.first(Counter.where(\.name == name), orInsert: make(name)) }
      }
      for name in ["a", "b", "b"] {
        try context.first(Counter.where(\.name == name), orInsert: make(name)).value += 1
      }
      try context.save()
      #expect(made == ["a", "b"])
      #expect(try store.rows(Counter.all.sorted(by: \.name).select(\.value)) == [1, 2])
    }
  }

  @Test func aSaveConflictsIfAnotherWriterInsertedFirst() throws {
    try TestStore.with(Counter.self, Vote.self) { store, _ in
      let (getting, upserting) = (ModelContext(store), ModelContext(store))
      try getting.first(Counter.where(\.name == "a"), orInsert: Counter("a"))
      try upserting.upsert(Vote(id: 1), on: \.user, \.film)
      try store.insert(Counter("a"))
      try store.insert(Vote(id: 2))
      expectError(.conflict) { try getting.save() }
      expectError(.conflict) { try upserting.save() }

      getting.rollback()
      getting.insert(Counter("b"))
      try getting.save()
      #expect(try store.rows(Counter.all.sorted(by: \.name).select(\.name)) == ["a", "b"])
    }
  }

  @Test func whatWasAbsentIsForgottenOnceItIsSaved() throws {
    try TestStore.with(Counter.self) { store, _ in
      let context = ModelContext(store)
      let counter = try context.first(Counter.where(\.name == "a"), orInsert: Counter("a"))
      try context.save()
      counter.value = 1
      try context.save()
      #expect(try store.rows(Counter.all.select(\.value)) == [1])
    }
  }

  @Test func aDeletedOrRenamedMatchIsNoConflict() throws {
    try TestStore.with(Counter.self) { store, _ in
      try store.insert(Counter("a"), Counter("b"))
      let context = ModelContext(store)
      try context.delete(Counter.where(\.name == "a"))
      try context.update(Counter.where(\.name == "b"), .set(\.name, "c"))
      for name in ["a", "b"] {
        try context.first(Counter.where(\.name == name), orInsert: Counter(name))
      }
      try context.save()
      #expect(try store.rows(Counter.all.sorted(by: \.name).select(\.name)) == ["a", "b", "c"])
    }
  }

  @Test func racingWritersMakeOneModelAndLoseNoChange() async throws {
    try await TestStore.withAsync(Counter.self, Vote.self) { store, _ in
      try await withThrowingTaskGroup { group in
        for task in 0..<8 {
          group.addTask {
            for round in 0..<4 {
              try await store.perform(attempts: 500) { context in
                let name = "counter \(round)"
                try context.first(Counter.where(\.name == name), orInsert: Counter(name)).value += 1
                await Task.yield()
              }
              try await store.perform(attempts: 500) { context in
                try context.upsert(Vote(id: task * 10 + round, user: round), on: \.user, \.film)
                await Task.yield()
              }
            }
          }
        }
        try await group.waitForAll()
      }
      #expect(try store.rows(Counter.all.select(\.value)) == [8, 8, 8, 8])
      #expect(try store.rows(Vote.all.sorted(by: \.user).select(\.user)) == [0, 1, 2, 3])
    }
  }
}
