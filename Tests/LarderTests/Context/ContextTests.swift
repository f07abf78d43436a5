import Foundation
import Larder
import Synchronization
import TestSupport
import Testing

@Suite struct ContextTests {
  @Test func pendingChangesCanBeListedAndTouchNothingUntilSaved() throws {
    try TestStore.with(Author.self) { store, test in
      try store.saveAuthor(books: 2)
      let before = try test.documents(in: "Book")
      let context = ModelContext(store)
      let author = try context.require(Author.self, 1)
      #expect(!context.hasChanges)
      author.name = "new"
      author.books.append(Book(3))
      context.delete(author.books[0])
      func ids(_ models: [any Model]) -> [String] { models.map { "\(type(of: $0)) \($0.id)" } }
      #expect(
        ids(context.changedModels) == ["Author 1"] && ids(context.insertedModels) == ["Book 3"]
          && ids(context.deletedModels) == ["Book 1"])
      #expect(try test.documents(in: "Book") == before)
      try context.save()
      #expect(try test.documents(in: "Book").first == before[1])
    }
  }

  @Test func rollbackRestoresTheSameObjectsAndTellsObservers() throws {
    try TestStore.with(Author.self) { store, _ in
      try store.saveAuthor(books: 3)
      let context = ModelContext(store)
      let author = try context.require(Author.self, 1)
      let books = author.books
      author.name = "oops"
      author.books.reverse()
      context.delete(author)
      #expect(try context.count(Book.self) == 0 && books[0].author == nil)

      let changes = Atomic(0)
      withObservationTracking {
        _ = author.name
      } onChange: {
        changes.add(1, ordering: .relaxed)
      }
      withObservationTracking {
        _ = author.books
      } onChange: {
        changes.add(1, ordering: .relaxed)
      }
      context.rollback()
      #expect(changes.load(ordering: .relaxed) == 2)
      #expect(
        author.name == "author 1" && author.books.elementsEqual(books, by: ===)
          && books[0].author === author)
    }
  }

  @Test func aFailedSaveKeepsItsChangesToBeCorrected() throws {
    try TestStore.with(Author.self) { store, _ in
      let context = ModelContext(store)
      let (first, second, book) = (Author(1, name: "a"), Author(2, name: "a"), Book(1))
      (first.books, book.price) = ([book], .nan)
      for author in [first, second] { context.insert(author) }
      expectError(.encodingFailed, mentioning: "price") { try context.save() }
      book.price = 1
      expectError(.uniqueViolation) { try context.save() }
      #expect(try store.fetch(Book.all).isEmpty && context.hasChanges)
      second.name = "b"
      try context.save()
      (first.name, second.name) = ("b", "a")
      try context.save()
      #expect(try store.fetch(Author.all).map(\.name) == ["b", "a"])
    }
  }

  @Test func aFullStoreFailsTheSaveAndKeepsTheChanges() throws {
    var options = DocumentStore.Options()
    options.maximumSize = 1 << 20
    try TestStore.with(Author.self, options: options) { store, _ in
      let context = ModelContext(store)
      let author = Author(1, name: String(repeating: "x", count: 2 << 20))
      context.insert(author)
      expectError(.full) { try context.save() }
      author.name = "short"
      try context.save()
      #expect(try store.fetch(Author.all).map(\.name) == ["short"])
    }
  }

  @Model struct Loan: Equatable {
    var id: Int
    @Attribute(.link(to: Book.self)) var book: Int?
    @Attribute(.link(to: Tag.self, onDelete: .nullify)) var tags: [Int] = []
  }

  @Model final class Review {
    var id: Int = 1
    @Attribute(.link(to: Tag.self, onDelete: .nullify)) var tag: Int? = 1
  }

  @Test func deleteRulesReachValuesAndUnknownCollections() throws {
    try TestStore.with(Loan.self, Review.self) { store, test in
      try store.saveAuthor(books: 1)
      try store.insert(Tag(1), Tag(2))
      try store.insert(Loan(id: 1, book: 1, tags: [1, 2]))
      try store.insert(Review())
      try test.load(#"{"id":1,"tag":1}"#, into: "notes")
      try test.larder("link", "notes", "tag", "Tag", "--on-delete", "cascade")

      let context = ModelContext(store)
      let review = try context.require(Review.self, 1)
      context.delete(try context.require(Tag.self, 1))
      #expect(try review.tag == nil && context.require(Loan.self, 1).tags == [2])
      context.rollback()
      #expect(try review.tag == 1 && context.require(Loan.self, 1).tags == [1, 2])

      context.delete(try context.require(Tag.self, 1))
      context.delete(try context.require(Book.self, 1))
      expectError(.deleteDenied, mentioning: "Loan 1") { try context.save() }
      var loan = try context.require(Loan.self, 1)
      loan.book = nil
      context.update(loan)
      try context.save()
      #expect(
        try store.fetch(Loan.all) == [Loan(id: 1, tags: [2])] && test.documents(in: "notes") == [])
    }
  }

  @Test func linkingToADeletedModelFailsTheSave() throws {
    try TestStore.with(Author.self) { store, _ in
      try store.saveAuthor(books: 1)
      let context = ModelContext(store)
      let (author, book) = (try context.require(Author.self, 1), Book(2))
      context.insert(book)
      context.delete(author)
      book.author = author
      #expect(book.author == nil)
      expectError(.danglingLink, mentioning: "Book 2") { try context.save() }
    }
  }

  @Test func unheldObjectsAreFreedAndCyclesGoWithTheContext() throws {
    try TestStore.with(Author.self) { store, _ in
      try store.saveAuthor(books: 2)
      var context: ModelContext? = ModelContext(store)
      weak var unchanged = try context?.require(Book.self, 1)
      #expect(unchanged == nil)
      try context?.require(Book.self, 2).price = 5
      #expect(try context?.require(Book.self, 2).price == 5)

      var author = try context?.require(Author.self, 1)
      #expect(author?.books.allSatisfy { $0.author === author } == true)
      author?.books.append(Book(3))
      weak let (inCycle, unsaved) = (author, author?.books.last)
      unchanged = author?.books[0]
      let kept = author?.books[1]
      (author, context) = (nil, nil)
      #expect(inCycle == nil && unchanged == nil && unsaved == nil)
      #expect(kept?.author?.name == "author 1")
    }
  }

  @Test(arguments: [false, true])
  func aListThatHeldADeletedMemberLoadsAgainOnceItsContextHasGone(leavesAChange: Bool) throws {
    try TestStore.with(Author.self) { store, _ in
      try store.saveAuthor(books: 2)
      func authorOfAContextThatHasGone() throws -> Author {
        let context = ModelContext(store)
        let author = try context.require(Author.self, 1)
        context.delete(author.books[1])
        try context.save()
        if leavesAChange { context.insert(Book(9)) }
        return author
      }
      let author = try authorOfAContextThatHasGone()
      try store.perform { try $0.require(Author.self, 1).books.append(Book(3)) }
      #expect(author.books.map(\.id) == [1, 3])
    }
  }

  @Test func aModelBelongsToOneContextAtATime() throws {
    try TestStore.with(Author.self) { store, _ in
      try store.saveAuthor(books: 1)
      var first: ModelContext? = ModelContext(store)
      let author = try #require(try first?.require(Author.self, 1))
      let second = ModelContext(store)
      second.insert(author)
      for _ in 0..<2 { expectError(.misuse, mentioning: "another context") { try second.save() } }
      second.rollback()
      try second.require(Book.self, 1).author = author
      expectError(.misuse, mentioning: "another context") { try second.save() }
      second.rollback()

      first = nil
      author.name = "moved"
      try store.perform { $0.update(author) }
      #expect(try store.get(Author.self, 1)?.name == "moved")
      second.insert(Author(1))
      expectError(.alreadyExists) { try second.save() }
    }
  }

  @Test func aPlainClassHasOneInstanceAndIsUpdatedByHand() throws {
    final class Plain: Model {
      var id = 1
      var count = 0
    }
    try TestStore.with(Plain.self) { store, _ in
      try store.insert(Plain())
      let context = ModelContext(store)
      let plain = try context.require(Plain.self, 1)
      #expect(try context.fetch(Plain.self).first === plain)
      plain.count = 1
      context.update(plain)
      context.rollback()
      #expect(try context.require(Plain.self, 1).count == 0)
    }
  }

  @Test func aContextUpsertsAndDeletesByIDAsATransactionDoes() throws {
    struct Counter: Model { var id: Int, count: Int }
    try TestStore.with(Counter.self, Account.self) { store, _ in
      try store.insert(Counter(id: 1, count: 0), Counter(id: 2, count: 0))
      try store.insert(Account(1, balance: 0))
      let context = ModelContext(store)
      #expect(try context.delete(Counter.self, id: 2) && !context.delete(Counter.self, id: 2))
      for count in [1, 2] { for id in 1...3 { context.upsert(Counter(id: id, count: count)) } }
      for id in 1...2 { context.upsert(Account(id, balance: 5)) }
      try context.save()
      #expect(try store.fetch(Counter.all).map(\.count) == [2, 2, 2])
      #expect(try store.fetch(Account.all).map(\.balance) == [5, 5])
    }
  }
}
