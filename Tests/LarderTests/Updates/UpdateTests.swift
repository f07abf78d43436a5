import Foundation
import Larder
import TestSupport
import Testing

@Suite struct UpdateTests {
  @Model struct Shelf { var id: Int }

  @Model struct Item: Equatable {
    var id: Int
    @Attribute(.unique) var place: Int
    var views: Int = 0
    var note: String?
    @Attribute(.link(to: Shelf.self)) var shelf: Int?
  }

  struct PlainItem: Model {
    static let collection = "Item"
    var id: Int
    var place: Int
    var views: Int
    var note: String?
  }

  @Model final class ItemObject {
    static let collection = "Item"
    var id: Int
    var place: Int
    var views: Int = 0
    var note: String?
  }

  @Model struct Stock {
    var id: Int
    var copies: Int = 10
  }

  private struct Refusal: Error {}

  /// Has spellings that no coder would write again.
  private func document(views: Int) -> String {
    #"{"big":123456789012345678901234567890,"id":1,"n":1.50,"views":\#(views),"o":{"z":1e2,"a":"\u00e9"},"place":1,"note":"\u0041"}"#
  }

  private func withItems(_ body: (DocumentStore, TestStore) throws -> Void) throws {
    try TestStore.with(Item.self, options: .init(keptChanges: 100)) { store, test in
      try store.insert(Shelf(id: 1), Shelf(id: 2))
      try store.insert(contentsOf: (1...3).map { Item(id: $0, place: $0, views: $0) })
      try body(store, test)
    }
  }

  @Test func theToolIncrementsAMissingFieldFromItsDefault() throws {
    try TestStore.with(Stock.self) { _, test in
      try test.load(#"[{"id":1}]"#, into: "Stock")
      try test.larder("update", "Stock", "1", "--increment", "copies=1")
      #expect(try test.documents(in: "Stock") == [#"{"id":1,"copies":11}"#])
    }
  }

  private func checkThatTheRestStays<M: Model>(
    _ views: WritableKeyPath<M, Int>, sourceLocation: SourceLocation = #_sourceLocation
  ) throws where M.ID == Int {
    try TestStore.with(M.self) { store, test in
      try test.load("[\(document(views: 0))]", into: "Item")
      let updates: [() throws -> Any] = [
        { try store.write { try $0.update(M.all, .set(views, 1)) } },
        { try store.write { try $0.update(M.all, .increment(views)) } },
        { try store.write { try $0.update(M.self, id: 1) { $0[keyPath: views] += 1 } } },
        { try store.perform { try $0.update(M.all, .increment(views)) } },
        { try store.perform { try $0.update(M.self, id: 1) { $0[keyPath: views] += 1 }.id } },
      ]
      // A context saves an object whole, as it does after a setter.
      for (position, update) in updates.prefix(M.self is any ClassModel.Type ? 3 : 5).enumerated() {
        _ = try update()
        #expect(
          try test.documents(in: "Item") == [document(views: position + 1)],
          sourceLocation: sourceLocation)
      }
    }
  }

  @Test func otherFieldsStayByteForByte() throws {
    try checkThatTheRestStays(\Item.views)
    try checkThatTheRestStays(\PlainItem.views)
    try checkThatTheRestStays(\ItemObject.views)
  }

  @Test func anObjectInAContextKeepsTheFieldsThatItDoesNotKnow() throws {
    try TestStore.with(ItemObject.self) { store, test in
      try test.load("[\(document(views: 0))]", into: "Item")
      try store.perform { _ = try $0.update(ItemObject.all, .increment(\.views)) }
      let stored = try test.documents(in: "Item")[0]
      for member in [
        #""views":1"#, #""big":123456789012345678901234567890"#, #""n":1.50"#,
        #""o":{"z":1e2,"a":"\u00e9"}"#,
      ] {
        #expect(stored.contains(member))
      }
    }
  }

  @Test func onlyDocumentsThatDifferAreCountedAndLogged() throws {
    try withItems { store, _ in
      let start = try store.position()
      #expect(try store.write { try $0.update(Item.all, .set(\.views, 2)) } == 2)
      #expect(
        try store.write { try $0.update(Item.all, .set(\.note, nil), .increment(\.views, by: 0)) }
          == 0)
      try store.write { _ = try $0.update(Item.self, id: 2) { $0.views = 2 } }
      #expect(try store.perform { try $0.update(Item.where(\.place < 3), .set(\.views, 2)) } == 0)
      #expect(try store.loggedChanges(since: start) == ["update Item 1", "update Item 3"])
    }
  }

  @Test func changesApplyInTheirOrder() throws {
    try withItems { store, _ in
      try store.write {
        _ = try $0.update(
          Item.where(\.id == 1), .increment(\.views), .set(\.views, 10), .increment(\.views, by: -3)
        )
      }
      #expect(try store.fetch(Item.all).map(\.views) == [7, 2, 3])
    }
  }

  @Test func uniqueValuesAreJudgedOnceAllHaveChanged() throws {
    try withItems { store, _ throws in
      #expect(try store.write { try $0.update(Item.where(\.place > 0), .increment(\.place)) } == 3)
      #expect(try store.perform { try $0.update(Item.all, .increment(\.place)) } == 3)
      #expect(try store.rows(Item.all.sorted(by: \.place).select(\.place)) == [3, 4, 5])
    }
  }

  @Test func aFailedUpdateChangesNothingAndItsTransactionGoesOn() throws {
    try withItems { store, test in
      let (before, start) = try (test.documents(in: "Item"), store.position())
      try store.write { tx in
        expectError(.uniqueViolation, mentioning: "place", "3") {
          try tx.update(Item.where(\.id < 3), .increment(\.place))
        }
        expectError(.limitExceeded) { try tx.update(Item.all, .increment(\.views, by: .max - 2)) }
        expectError(.invalidID) { try tx.update(Item.all, .set(\.id, 1), .set(\.views, 9)) }
        expectError(.uniqueViolation) { try tx.update(Item.self, id: 1) { $0.place = 2 } }
        expectError(.invalidID) { try tx.update(Item.self, id: 1) { $0.id = 9 } }
        expectError(.notFound) { try tx.update(Item.self, id: 9) { $0.views = 1 } }
        #expect(throws: Refusal.self) {
          try tx.update(Item.self, id: 1) {
            $0.views = 9
            throw Refusal()
          }
        }
        try tx.insert(Shelf(id: 3))
      }
      #expect(try test.documents(in: "Item") == before)
      #expect(try store.loggedChanges(since: start) == ["insert Shelf 3"])
    }
  }

  @Test func aFailedUpdateLeavesAContextAsItWas() throws {
    try withItems { store, test in
      let context = ModelContext(store)
      expectError(.limitExceeded) {
        try context.update(Item.all, .increment(\.views, by: .max - 2))
      }
      expectError(.invalidID) { try context.update(Item.self, id: 1) { $0.id = 9 } }
      expectError(.notFound) { try context.update(Item.self, id: 9) { $0.views = 1 } }
      #expect(!context.hasChanges)

      let objects = ModelContext(try test.open(ItemObject.self))
      let held = try objects.fetch(ItemObject.all)
      expectError(.limitExceeded) {
        try objects.update(ItemObject.all, .increment(\.views, by: .max - 2))
      }
      #expect(held.map(\.views) == [1, 2, 3])
      #expect(!objects.hasChanges)
    }
  }

  @Test func anUpdatedLinkIsIndexedAndMustLeadSomewhere() throws {
    try withItems { store, _ in
      try store.write { _ = try $0.update(Item.where(\.id > 1), .set(\.shelf, 2)) }
      expectError(.danglingLink) { try store.write { try $0.update(Item.all, .set(\.shelf, 9)) } }
      expectError(.danglingLink) { try store.perform { try $0.update(Item.all, .set(\.shelf, 9)) } }
      expectError(.deleteDenied) { try store.write { try $0.delete(Shelf.self, id: 2) } }
      #expect(try store.ids(Item.where(\.shelf == 2)) == [2, 3])
      try store.write { _ = try $0.update(Item.all, .set(\.shelf, nil)) }
      #expect(try store.write { try $0.delete(Shelf.self, id: 2) })
    }
  }

  @Test func settingARelationshipMovesTheModelBetweenParents() throws {
    try TestStore.with(Author.self) { store, _ in
      try store.saveAuthor(books: 4)
      try store.insert(Author(2))
      try store.write { tx in
        let second = try tx.get(Author.self, id: 2)
        #expect(try tx.update(Book.where(\.id == 1), .set(\.author, second)) == 1)
      }
      try store.perform { context in
        let second = try context.require(Author.self, 2)
        try context.update(Book.where(\.id == 3), .set(\.author, second))
        #expect(second.books.map(\.id) == [1, 3])
      }
      #expect(try store.fetch(Author.all).map { $0.books.map(\.id) } == [[2, 4], [1, 3]])
    }
  }

  @Test func aContextsUpdateConflictsWithAWriteSinceItsRead() throws {
    try withItems { store, _ in
      let context = ModelContext(store)
      try context.update(Item.where(\.id == 1), .increment(\.views))
      try store.write { _ = try $0.update(Item.where(\.id == 1), .increment(\.views, by: 10)) }
      expectError(.conflict) { try context.save() }
      #expect(try store.get(Item.self, 1)?.views == 11)
    }
  }
}
