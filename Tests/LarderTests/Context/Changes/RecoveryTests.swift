import Foundation
import Larder
import TestSupport
import Testing

/// What is left after a retry, a refresh, a rollback or a delete.
@Suite struct RecoveryTests {
  @Test func aRetryDoesNotApplyAnEditTwice() throws {
    try TestStore.with(Account.self) { store, _ in
      try store.insert(Account(1, balance: 0), Account(2, balance: 0))
      let account = try #require(try store.get(Account.self, 1))
      try store.perform { context in
        context.update(account)
        account.balance += 10
        if try context.require(Account.self, 2).balance == 0 {
          try store.write { try $0.update(Account(2, balance: 1)) }
        }
      }
      #expect(try store.get(Account.self, 1)?.balance == 10)
    }
  }

  @Test func aRollbackMayFreeAnObjectThatCameFromOutside() throws {
    try TestStore.with(Account.self) { store, _ in
      try store.insert(Account(1, balance: 0))
      let context = ModelContext(store)
      var account = try store.get(Account.self, 1)
      weak let watched = account
      account?.balance = 5
      account.map(context.update)
      account = nil
      context.rollback()
      #expect(try watched == nil && context.require(Account.self, 1).balance == 0)
    }
  }

  @Test func aPendingDeleteCannotBeHalfTakenBack() throws {
    try TestStore.with(Author.self) { store, _ in
      try store.saveAuthor(books: 2)
      let context = ModelContext(store)
      let author = try context.require(Author.self, 1)
      context.delete(author)
      expectError(.misuse, mentioning: "Roll back") { try context.refresh(author) as Any }
    }
  }

  @Test func childrenCanBeSwappedBySubscriptButNotLeftRepeated() throws {
    try TestStore.with(Author.self) { store, _ in
      try store.saveAuthor(books: 3)
      let context = ModelContext(store)
      let author = try context.require(Author.self, 1)
      author.books.append(Book(4))
      context.delete(author.books[3])
      (author.books[0], author.books[2]) = (author.books[2], author.books[0])
      author.books.append(author.books[1])
      try context.save()
      #expect(
        try store.ids(Book.where(\.author == author)).count == 3
          && store.get(Author.self, 1)?.books.map(\.id) == [3, 2, 1])
      author.books[0] = author.books[1]
      expectError(.misuse, mentioning: "twice") { try context.save() }
      context.rollback()
      let book = author.books[0]
      context.delete(book)

      let other = Author(3)
      context.insert(other)
      other.books.append(book)
      expectError(.misuse, mentioning: "has been deleted") { try context.save() }
    }
  }

  @Test func anObjectFromOutsideStandsForTheStoredOneWithItsID() throws {
    try TestStore.with(Author.self) { store, _ in
      try store.saveAuthor(books: 2)
      try store.perform { $0.update(Author(1, name: "put")) }
      let author = try #require(try store.get(Author.self, 1))
      #expect(author.name == "put" && author.books.count == 2)
      author.books[0].price = 9
      try store.perform { $0.update(author) }
      #expect(try store.get(Book.self, 1)?.price == 9)
      let context = ModelContext(store)
      _ = try context.require(Author.self, 1)
      try store.write { try $0.update(Author(1, name: "meanwhile")) }
      context.update(Author(1, name: "stale"))
      expectError(.conflict) { try context.save() }
      context.rollback()

      let own = try context.require(Author.self, 1)
      context.delete(try #require(try store.get(Author.self, 1)))
      #expect(own.books.isEmpty)
      context.update(own)
      expectError(.notFound, mentioning: "has been deleted") { try context.save() }
      try store.perform { $0.delete(Author(1)) }
      #expect(try store.fetch(Book.all) == [])
    }
  }

  @Test func savesOnOneActorTakeTurns() async throws {
    actor Desk {
      let context: ModelContext
      init(_ store: DocumentStore) { context = ModelContext(store) }
      func add(_ id: Int) async throws {
        context.insert(Author(id))
        try await context.save()
      }
    }
    try await TestStore.withAsync(Author.self) { store, _ in
      let desk = Desk(store)
      try await withThrowingTaskGroup { group in
        for id in 1...8 { group.addTask { try await desk.add(id) } }
        try await group.waitForAll()
      }
      #expect(try store.ids(Author.all) == Array(1...8))
    }
  }

  @Test func aChainTooDeepToEncodeIsAnError() throws {
    let books = (0..<2000).map(Book.init)
    for (book, next) in zip(books, books.dropFirst()) { book.sequel = next }
    expectError(.limitExceeded) { try JSONEncoder().encode(books[0]) }
    for book in books { book.sequel = nil }
  }

  @Test func aDeletedGraphIsFreed() throws {
    try TestStore.with(Author.self) { store, _ in
      let context = ModelContext(store)
      var author: Author? = Author(1)
      author?.books = [Book(1)]
      author.map(context.insert)
      try context.save()
      weak let child = author?.books[0]
      author.map(context.delete)
      try context.save()
      weak let parent = author
      author = nil
      #expect(parent == nil && child == nil)
    }
  }

  @Test func idsMayNameModelsThatAreInsertedLater() throws {
    try TestStore.with(Author.self) { store, _ in
      let context = ModelContext(store)
      let author = try JSONDecoder().decode(
        Author.self, from: Data(#"{"id":1,"name":"n","books":[{"id":3,"author":1},2]}"#.utf8))
      context.insert(author)
      expectError(.danglingLink, mentioning: "Book 2") { try context.save() }
      context.rollback()
      context.insert(author)
      context.insert(Book(2))
      try context.save()
      #expect(try store.get(Author.self, 1)?.books.map(\.id) == [3, 2])
    }
  }

  @Model final class Stamp {
    let id: Int
    let value: Int
    var note = ""
    var next: Stamp?

    init(_ id: Int, value: Int) { (self.id, self.value) = (id, value) }
  }

  @Test func anObjectThatARefreshReplacesLeavesItsRelationships() throws {
    try TestStore.with(Stamp.self) { store, _ in
      let (context, first) = (ModelContext(store), Stamp(1, value: 0))
      first.next = Stamp(2, value: 0)
      context.insert(first)
      try context.save()
      try store.write { try $0.update(Stamp(2, value: 5)) }
      let replacement = try context.refresh(try #require(first.next))
      #expect(replacement?.value == 5 && first.next === replacement)
    }
  }

  @Test func aValueMayBeDeletedAndInsertedWhetherOrNotItIsStored() throws {
    struct Value: Model { var id: Int }
    try TestStore.with(Value.self) { store, _ in
      for _ in 0..<2 {
        try store.perform { context in
          context.delete(Value(id: 1))
          context.insert(Value(id: 1))
        }
        #expect(try store.ids(Value.all) == [1])
      }
    }
  }

  @Test func aPlainClassCannotOverwriteAChangeThatItNeverSaw() throws {
    final class Plain: Model { var id = 1, count = 0 }
    try TestStore.with(Plain.self) { store, test in
      try store.insert(Plain())
      let context = ModelContext(store)
      let stale = try context.require(Plain.self, 1)
      context.update(stale)
      context.rollback()
      try test.load(#"{"id":1,"count":5}"#, into: "Plain")
      _ = try context.fetch(Plain.self)
      context.update(stale)
      expectError(.conflict) { try context.save() }
    }
  }
}
