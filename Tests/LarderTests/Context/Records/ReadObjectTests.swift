import Foundation
import Larder
import TestSupport
import Testing

/// An object that a context has only read has no record yet, which nothing may show.
@Suite struct ReadObjectTests {
  protocol Counter: ClassModel {
    var count: Int { get set }
    init(id: ID)
  }

  @Model final class ByInteger: Counter {
    let id: Int
    var count: Int = 0

    init(id: Int) { self.id = id }
  }

  @Model final class ByUUID: Counter {
    let id: UUID
    var count: Int = 0

    init(id: UUID) { self.id = id }
  }

  @Model final class ByName: Counter {
    let id: String
    var count: Int = 0

    init(id: String) { self.id = id }
  }

  @Test func itIsTheOneObjectForItsIDAndItsEditIsSaved() throws {
    func check<M: Counter>(_ type: M.Type, id: M.ID) throws {
      try TestStore.with(type) { store, _ in
        try store.write { try $0.insert(M(id: id)) }
        let context = ModelContext(store)
        let object = try #require(try context.fetch(type).first)
        #expect(try context.get(type, id: id) === object)
        object.count = 1
        try context.save()
        #expect(try store.read { try $0.fetch(type).map(\.count) } == [1])
      }
    }
    for id in [0, 7, -7, .max, .min] { try check(ByInteger.self, id: id) }
    try check(ByUUID.self, id: UUID())
    try check(ByName.self, id: "seven")
  }

  @Test func theRevisionThatWasReadStillCountsAfterItIsFreed() throws {
    func check<M: Counter>(_ type: M.Type, id: M.ID) throws {
      try TestStore.with(type) { store, _ in
        try store.write { try $0.insert(M(id: id)) }
        let context = ModelContext(store)
        weak let freed = try context.fetch(type).first
        #expect(freed == nil)
        let read = try ModelContext(store).revision(of: type, id: id)
        try store.perform { try $0.get(type, id: id)?.count = 1 }
        #expect(try context.revision(of: type, id: id) == read)
        #expect(try ModelContext(store).revision(of: type, id: id) != read)
      }
    }
    try check(ByInteger.self, id: 7)
    try check(ByUUID.self, id: UUID())
    try check(ByName.self, id: "seven")
  }

  @Test func forgettingFreedObjectsKeepsThoseThatAreHeld() throws {
    try TestStore.with(ByInteger.self) { store, _ in
      try store.write { for id in 1...2000 { try $0.insert(ByInteger(id: id)) } }
      let context = ModelContext(store)
      var held: [ByInteger] = []
      try context.forEach(ByInteger.self) { if $0.id % 100 == 0 { held.append($0) } }
      for object in held { object.count = 1 }
      #expect(try context.fetch(ByInteger.where(\.count == 1)).elementsEqual(held, by: ===))
    }
  }

  @Test func itOutlivesItsContext() throws {
    try TestStore.with(ByInteger.self) { store, _ in
      try store.write { try $0.insert(ByInteger(id: 1)) }
      let object = try #require(try ModelContext(store).fetch(ByInteger.self).first)
      object.count = 1
      let later = ModelContext(store)
      later.update(object)
      try later.save()
      #expect(try store.read { try $0.fetch(ByInteger.self).map(\.count) } == [1])
    }
  }
}
