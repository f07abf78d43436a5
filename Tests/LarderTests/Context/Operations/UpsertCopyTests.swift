import Foundation
import Larder
import Observation
import Synchronization
import TestSupport
import Testing

@Suite struct UpsertCopyTests {
  private typealias Shelf = Pantry.Shelf
  private typealias Maker = Pantry.Maker

  @Test(arguments: [0, 1970]) func editsToACopyAndItsOriginalAddUp(born: Int) throws {
    try Pantry.with { store, context in
      let (held, copy) = (try #require(try context.get(Maker.self, id: 1)), Maker(1, born: born))
      context.upsert(copy)
      for (maker, tag) in [(held, "a"), (copy, "b")] {
        maker.count += 1
        maker.tags.append(tag)
      }
      try context.save()
      #expect(try store.get(Maker.self, 1)?.count == 2)
      #expect(try store.get(Maker.self, 1)?.tags == ["a", "b"])
      #expect(try store.get(Maker.self, 1)?.born == born)
    }
  }

  @Test func upsertingACopyAgainKeepsLaterEdits() throws {
    try Pantry.with { store, context in
      let (shelf, maker) = (Shelf(1), Maker(1))
      context.upsert(maker)
      context.upsert(shelf)
      shelf.suppliers.append(Maker(2))
      shelf.maker = Maker(3)
      try context.get(Maker.self, id: 1)?.count = 5
      try context.save()
      context.upsert(shelf)
      context.upsert(Shelf(2, maker: maker))
      try context.save()
      #expect(try store.get(Shelf.self, 1)?.suppliers.map(\.id) == [2])
      #expect(try store.get(Shelf.self, 1)?.maker?.id == 3)
      #expect(try store.get(Maker.self, 1)?.count == 5)
    }
  }

  @Test func aCopyFollowsARollbackAndARefresh() throws {
    try Pantry.with { store, context in
      let copy = Maker(1, count: 1)
      context.upsert(copy)
      try context.save()
      copy.count += 1
      context.rollback()
      #expect(copy.count == 1)
      try Pantry.setCount(to: 10, in: store)
      try context.refresh(copy)
      #expect(copy.count == 10)
    }
  }

  @Test(arguments: [0, 1970]) func undoingTheUpsertPartsThem(born: Int) throws {
    try Pantry.with { _, context in
      let copy = Shelf(1, maker: Maker(1, born: born, count: 4))
      context.upsert(copy)
      context.rollback()
      copy.maker?.count += 1
      #expect(copy.maker?.count == 5)
      let held = try context.get(Maker.self, id: 1)
      #expect(held?.count == 0)
      #expect(!context.hasChanges)
    }
  }

  @Test func aTransactionAndAnEncoderSeeTheOriginal() throws {
    try Pantry.with { store, context in
      let (shelf, maker) = (Shelf(1), Maker(1))
      context.upsert(maker)
      context.upsert(shelf)
      shelf.suppliers = [Maker(2)]
      maker.count = 3
      try context.save()
      try store.write { try $0.update(shelf) }
      #expect(try store.get(Shelf.self, 1)?.suppliers.map(\.id) == [2])
      #expect(try JSONDecoder().decode(Maker.self, from: JSONEncoder().encode(maker)).count == 3)
    }
  }

  @Test func aCopyKeepsTheLatestValuesOnceTheContextHasGone() throws {
    try Pantry.with(holding: false) { store, _ in
      let copy = Maker(1)
      try store.perform {
        let held = try $0.get(Maker.self, id: 1)
        $0.upsert(copy)
        held?.count = 3
      }
      copy.count += 1
      try store.perform { $0.update(copy) }
      #expect(try store.get(Maker.self, 1)?.count == 4)
    }
  }

  @Test func aReferenceShowsTheOriginalsPendingEdits() throws {
    try Pantry.with { store, context in
      try context.get(Maker.self, id: 1)?.tags = ["a"]
      let read = try #require(try store.get(Maker.self, 1))
      context.upsert(Shelf(2, maker: read))
      read.tags.append("b")
      try context.save()
      #expect(try store.get(Maker.self, 1)?.tags == ["a", "b"])
    }
  }

  @Test func anObserverOfACopyHearsOfAnEditToTheOriginal() throws {
    try Pantry.with { _, context in
      let copy = Maker(1)
      let isTold = Mutex(false)
      context.upsert(copy)
      withObservationTracking {
        _ = copy.count
      } onChange: {
        isTold.withLock { $0 = true }
      }
      try context.get(Maker.self, id: 1)?.count = 1
      #expect(isTold.withLock { $0 })
    }
  }
}
