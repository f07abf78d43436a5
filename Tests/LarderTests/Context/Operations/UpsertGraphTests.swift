import Foundation
import Larder
import TestSupport
import Testing

/// An upsert ends the same way whether or not the context holds the models that it reaches.
@Suite struct UpsertGraphTests {
  private typealias Shelf = Pantry.Shelf
  private typealias Jar = Pantry.Jar
  private typealias Lid = Pantry.Lid
  private typealias Maker = Pantry.Maker
  private struct Stop: Error {}

  private func decode<M: Model>(_ type: M.Type, _ json: String) throws -> M {
    try JSONDecoder().decode(type, from: Data(json.utf8))
  }

  @Test(arguments: [false, true], [false, true])
  func anOutdatedObjectMeetsAConflict(holding: Bool, isEdited: Bool) throws {
    try Pantry.with(holding: false) { store, context in
      let read = try #require(try store.get(Maker.self, 1))
      try Pantry.setCount(to: 7, in: store)
      if isEdited { read.tags = ["edit"] }
      let held = holding ? try context.get(Maker.self, id: 1) : nil
      context.upsert(read)
      expectError(.conflict) { try context.save() }
      #expect(try store.get(Maker.self, 1)?.count == 7)
      try context.save(onConflict: .replace)
      #expect(try store.get(Maker.self, 1)?.count == 0)
      withExtendedLifetime(held) {}
    }
  }

  @Test func aRollbackTakesBackAnOutdatedRevision() throws {
    try Pantry.with { store, context in
      let read = try #require(try store.get(Maker.self, 1))
      try context.get(Maker.self, id: 1)?.count = 1
      try context.save()
      context.upsert(read)
      context.rollback()
      try context.get(Maker.self, id: 1)?.count += 1
      try context.save()
      #expect(try store.get(Maker.self, 1)?.count == 2)
    }
  }

  @Test(arguments: [false, true]) func anUpToDateObjectIsWritten(holding: Bool) throws {
    try Pantry.with(holding: holding) { store, context in
      let read = try #require(try store.get(Maker.self, 1))
      read.count = 2
      context.upsert(read)
      try context.save()
      #expect(try store.get(Maker.self, 1)?.count == 2)
    }
  }

  @Test func anOwnObjectWhoseDocumentHasGoneMeetsAConflict() throws {
    try Pantry.with { store, context in
      let own = try #require(try context.get(Maker.self, id: 1))
      try store.perform { try $0.delete(Maker.self, id: 1) }
      context.upsert(own)
      expectError(.conflict) { try context.save() }
    }
  }

  @Test func aSavedObjectRepeatsOnlyUntilAnotherWriterChangesIt() throws {
    try Pantry.with(holding: false) { store, _ in
      let maker = Maker(1, count: 1)
      for _ in 1...2 { try store.perform { $0.upsert(maker) } }
      try Pantry.setCount(to: 7, in: store)
      expectError(.conflict) { try store.perform(attempts: 2) { $0.upsert(maker) } }
      try store.perform { $0.upsert(Maker(1, count: 1)) }
      #expect(try store.get(Maker.self, 1)?.count == 1)
    }
  }

  @Test(arguments: [false, true]) func anEditBehindAReferenceIsReached(holding: Bool) throws {
    try Pantry.with(holding: holding) { store, context in
      let lid = try #require(try store.get(Lid.self, 1))
      lid.jar?.shelf?.maker?.count = 3
      context.upsert(lid)
      try context.save()
      #expect(try store.get(Maker.self, 1)?.count == 3)
    }
  }

  @Test func anOwnObjectsPendingInsertsAreUpsertedToo() throws {
    try Pantry.with(holding: false) { store, context in
      let shelf = try #require(try context.get(Shelf.self, id: 1))
      shelf.maker = Maker(1, count: 5)
      shelf.suppliers = [Maker(2)]
      context.upsert(shelf)
      try context.save()
      #expect(try store.fetch(Maker.all).map(\.count) == [5, 0])
    }
  }

  @Test(arguments: [false, true], [false, true])
  func aOneToOneIsRelinked(holding: Bool, fromInverse: Bool) throws {
    try Pantry.with(holding: holding) { store, context in
      let lid = Lid(1)
      if fromInverse {
        lid.jar = Jar(2)
        context.upsert(lid)
      } else {
        context.upsert(Jar(2, lid: lid))
      }
      try context.save()
      #expect(try store.fetch(Jar.all).map { $0.lid?.id } == [nil, 1, nil])
    }
  }

  @Test(arguments: [false, true], [1, 2])
  func anIDMayComeBeforeItsModel(holding: Bool, times: Int) throws {
    try Pantry.with(holding: holding) { store, context in
      for _ in 1...times { context.upsert(try decode(Jar.self, #"{"id":1,"shelf":7}"#)) }
      context.upsert(try decode(Shelf.self, #"{"id":1,"jars":[9]}"#))
      expectError(.danglingLink) { try context.save() }
      context.upsert(Shelf(7))
      context.upsert(Jar(9))
      try context.save()
      #expect(try context.fetch(Shelf.all).map { $0.jars.map(\.id) } == [[2, 3, 9], [1]])
      #expect(try store.fetch(Shelf.all).map { $0.jars.map(\.id) } == [[2, 3, 9], [1]])
    }
  }

  @Test(arguments: [false, true], [false, true])
  func aChildKeepsItsPlaceInTheSameParent(holding: Bool, parentIsGiven: Bool) throws {
    try Pantry.with(holding: holding) { store, context in
      context.upsert(Jar(1, shelf: parentIsGiven ? Shelf(1) : try context.get(Shelf.self, id: 1)))
      #expect(try context.get(Shelf.self, id: 1)?.jars.map(\.id) == [1, 2, 3])
      try context.save()
      #expect(try store.get(Shelf.self, 1)?.jars.map(\.id) == [1, 2, 3])
    }
  }

  @Test(arguments: [false, true]) func aSavepointRestoresALinkOfAReplacedObject(holding: Bool)
    throws
  {
    try Pantry.with(holding: holding) { store, context in
      context.upsert(Jar(1, lid: Lid(1)))
      try? context.savepoint {
        try context.delete(Jar.self, id: 1)
        let lid = Lid(1)
        lid.jar = Jar(1)
        context.upsert(lid)
        throw Stop()
      }
      try context.save()
      #expect(try store.get(Jar.self, 1)?.lid?.id == 1)
    }
  }

  @Test func aRollbackRestoresALinkOfAReplacedObject() throws {
    try Pantry.with { _, context in
      let jar = try #require(try context.get(Jar.self, id: 1))
      let lid = try #require(jar.lid)
      context.delete(jar)
      lid.jar = Jar(1)
      context.rollback()
      #expect(jar.lid === lid)
      #expect(lid.jar === jar)
    }
  }
}
