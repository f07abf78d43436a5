import Foundation
import Larder
import TestSupport
import Testing

@Suite struct UpsertTests {
  @Model final class Shelf {
    var id: Int
    @Relationship(inverse: \Jar.shelf) var jars: [Jar] = []
    var labels: [Label] = []

    init(_ id: Int, jars: [Jar] = [], labels: [Label] = []) {
      self.id = id
      self.jars = jars
      self.labels = labels
    }
  }

  @Model final class Jar {
    var id: Int
    var text: String
    var shelf: Shelf?

    init(_ id: Int, _ text: String, shelf: Shelf? = nil) {
      self.id = id
      self.text = text
      self.shelf = shelf
    }
  }

  @Model final class Label {
    var id: Int
    let text: String
    @Relationship(inverse: \Shelf.labels) var shelves: [Shelf] = []

    init(_ id: Int, _ text: String) {
      self.id = id
      self.text = text
    }
  }

  @Model struct Note {
    var id: Int
    var text: String = ""
    @Attribute(.expiry) var ends: Date?
  }

  @Model final class Token {
    var id: Int = 1
    var uses: Int = 0
    @Attribute(.expiry) var ends: Date = .distantFuture
  }

  private func describe(_ context: ModelContext) throws -> [String] {
    try context.fetch(Shelf.self).map { shelf in
      "\(shelf.id): \(shelf.jars.map(\.text) + shelf.labels.map(\.text))"
    }
  }

  private func withShelf(_ body: (DocumentStore, ModelContext) throws -> Void) throws {
    try TestStore.with(Shelf.self) { store, _ in
      try store.perform {
        $0.insert(Shelf(1, jars: [Jar(1, "a"), Jar(2, "b")], labels: [Label(1, "x")]))
      }
      try body(store, ModelContext(store))
    }
  }

  @Test(arguments: [false, true]) func itReachesStoredAndNewModels(whileHeld: Bool) throws {
    try withShelf { store, context in
      let held = whileHeld ? try context.fetch(Shelf.all.prefetching(\.jars, \.labels)) : []
      context.upsert(
        Shelf(1, jars: [Jar(2, "B"), Jar(3, "C")], labels: [Label(2, "Y"), Label(1, "X")]))
      let expected = [#"1: ["a", "B", "C", "Y", "X"]"#]
      #expect(try describe(context) == expected)
      try context.save()
      #expect(try describe(ModelContext(store)) == expected)
      withExtendedLifetime(held) {}
    }
  }

  @Test func aHeldObjectTakesTheValuesAndARollbackTakesThemBack() throws {
    try withShelf { _, context in
      let jar = try #require(try context.get(Jar.self, id: 1))
      let before = try describe(context)
      context.upsert(Shelf(2, jars: [Jar(1, "moved")], labels: [Label(1, "other")]))
      #expect(jar.text == "moved" && jar.shelf?.id == 2)
      #expect(try describe(context) == [#"1: ["b", "other"]"#, #"2: ["moved", "other"]"#])
      context.rollback()
      #expect(jar.text == "a" && !context.hasChanges)
      #expect(try describe(context) == before)
    }
  }

  @Test func aCopyCanBeEditedAndRelatedAfterwards() throws {
    try withShelf { store, context in
      let original = try context.get(Jar.self, id: 1)
      let copy = Jar(1, "copy")
      context.upsert(copy)
      copy.text = "edited"
      context.insert(Shelf(2, jars: [copy]))
      #expect(original?.text == "edited" && copy.shelf?.id == 2)
      try context.save()
      #expect(try describe(ModelContext(store)) == [#"1: ["b", "x"]"#, #"2: ["edited"]"#])
    }
  }

  @Test func aRelatedModelThatWasOnlyReadOverwritesNothing() throws {
    try withShelf { store, context in
      let read = try #require(try store.get(Jar.self, 1))
      try context.get(Jar.self, id: 1)?.text = "pending"
      context.upsert(Shelf(2, jars: [read]))
      try context.save()
      #expect(try describe(ModelContext(store)).last == #"2: ["pending"]"#)
    }
  }

  /// The oracle is a table of each jar's text and shelf, and each shelf's labels.
  @Test(arguments: SeededGenerator.seeds(10)) func repeatedUpsertsEndAsTheLastOnesSay(seed: UInt64)
    throws
  {
    var random = SeededGenerator(seed: seed)
    try TestStore.with(Shelf.self) { store, _ in
      var (jars, labels, shelves) = ([Int: String](), [Int: String](), [Int: [Int]]())
      var (places, held) = ([Int: Int](), [Any]())
      var context = ModelContext(store)
      for step in 0..<30 {
        let (id, text) = (random.int(1...3), "t\(step)")
        let jarIDs = Set(random.array(0...3) { $0.int(1...5) }).sorted()
        let labelIDs = Set(random.array(0...2) { $0.int(1...3) }).sorted()
        let shelf = Shelf(id, labels: labelIDs.map { Label($0, text) })
        if random.oneIn(2), let jar = jarIDs.first, jarIDs.count == 1 {
          context.upsert(Jar(jar, text, shelf: shelf))
        } else {
          shelf.jars = jarIDs.map { Jar($0, text) }
          context.upsert(shelf)
        }
        for jar in jarIDs { (jars[jar], places[jar]) = (text, id) }
        for label in labelIDs { labels[label] = text }
        shelves[id] = labelIDs
        if random.oneIn(3) {
          held.append(try context.fetch(Shelf.all.prefetching(\.jars, \.labels)))
        }
        if random.oneIn(3) { try context.save() }
        if random.oneIn(6) {
          try context.save()
          context = ModelContext(store)
        }
        for shelf in try context.fetch(Shelf.self) {
          let own = places.filter { $0.value == shelf.id }
          #expect(shelf.jars.map(\.id).sorted() == own.keys.sorted(), "step \(step)")
          #expect(shelf.jars.allSatisfy { $0.text == jars[$0.id] && $0.shelf === shelf })
          #expect(shelf.labels.map(\.id) == shelves[shelf.id])
          #expect(
            shelf.labels.allSatisfy { $0.text == labels[$0.id] && $0.shelves.contains(shelf) })
        }
      }
      let last = try describe(context)
      try context.save()
      #expect(try describe(ModelContext(store)) == last)
    }
  }

  @Test(arguments: [1, 2]) func performStartsAgainWhenTheIDComesOrGoes(id: Int) throws {
    try TestStore.with(Note.self) { store, _ in
      try store.insert(Note(id: 2))
      var runs = 0
      try store.perform { context in
        runs += 1
        context.upsert(Note(id: id, text: "mine"))
        guard runs == 1 else { return }
        try store.write {
          if id == 1 { try $0.insert(Note(id: 1)) } else { try $0.delete(Note.self, id: 2) }
        }
      }
      #expect(runs == 2)
      #expect(try store.get(Note.self, id)?.text == "mine")
    }
  }

  @Test func aPlainSaveDoesNotMindWhetherTheIDHasComeOrGone() throws {
    try TestStore.with(Note.self) { store, _ in
      try store.insert(Note(id: 2))
      let context = ModelContext(store)
      for id in 1...2 { context.upsert(Note(id: id, text: "mine")) }
      try store.insert(Note(id: 1))
      try store.write { try $0.delete(Note.self, id: 2) }
      try context.save()
      #expect(try store.fetch(Note.all).map(\.text) == ["mine", "mine"])
    }
  }

  @Test(arguments: [false, true]) func anEditAfterAMissedGetMeetsAConflict(afterInsert: Bool) throws
  {
    try TestStore.with(Token.self) { store, _ in
      try store.insert(Token())
      let context = ModelContext(store)
      let token = try #require(try context.get(Token.self, id: 1))
      try store.write { try $0.delete(Token.self, id: 1) }
      #expect(try context.get(Token.self, id: 1) == nil)
      if afterInsert {
        context.insert(Token())
        try context.save()
        try context.get(Token.self, id: 1)?.uses = 1
        try context.save()
      }
      token.uses = 5
      expectError(.conflict) { try context.save() }
    }
  }

  @Test func aStructsFirstReadStillCountsAfterAMissedGet() throws {
    try TestStore.with(Note.self) { store, _ in
      try store.insert(Note(id: 1))
      let context = ModelContext(store)
      let note = try #require(try context.get(Note.self, id: 1))
      try store.write { try $0.delete(note) }
      #expect(try context.get(Note.self, id: 1) == nil)
      try store.insert(Note(id: 1, text: "theirs"))
      context.update(note)
      expectError(.conflict) { try context.save() }
    }
  }
}
