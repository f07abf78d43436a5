import Foundation
import Larder
import TestSupport
import Testing

@Suite struct PrefetchTests {
  /// Author 1 has books 4, 3, 2, 1 and author 2 books 8, 7, 6, 5. A book costs its id, and has tags 3, 1, 2.
  private func withBooks(_ body: (DocumentStore, WatchedStore) throws -> Void) throws {
    try WatchedStore.with(Author.self) { store, watched in
      try store.perform { context in
        let tags = [3, 1, 2].map(Tag.init)
        for author in [Author(1), Author(2)] {
          author.books = (0..<4).map { Book(author.id * 4 - $0) }
          for book in author.books { (book.price, book.tags) = (Double(book.id), tags) }
          context.insert(author)
        }
      }
      try body(store, watched)
    }
  }

  private func books(in store: DocumentStore) throws -> [[Int]] {
    try store.fetch(Author.all).map { $0.books.map(\.id) }
  }

  private var cheap: Query<Author> {
    Author.where(\.id == 1).prefetching(\.books, where: \.price < 3)
  }

  @Test func aFilterShowsSomeMembersInTheirOrder() throws {
    try withBooks { store, _ in
      let authors = try store.fetch(
        Author.all.prefetching(\.books, where: \.price < 3 || \.price == 7))
      #expect(authors.map { $0.books.map(\.id) } == [[2, 1], [7]])
      let books = try store.fetch(Book.where(\.id == 1).prefetching(\.tags, where: \.id > 1))
      #expect(books.map { $0.tags.map(\.id) } == [[3, 2]])
      let tags = try store.fetch(
        Tag.where(\.id == 1).prefetching(\.books, where: \.author?.id == 2))
      #expect(tags.map { $0.books.map(\.id) } == [[5, 6, 7, 8]])
    }
  }

  @Test func aSortAndALimitAreForEachParent() throws {
    try withBooks { store, _ throws in
      let query = Author.all.prefetching(
        \.books, with: Book.all.sorted(by: \.price).offset(1).limit(2))
      #expect(try store.fetch(query).map { $0.books.map(\.id) } == [[2, 3], [6, 7]])
    }
  }

  @Test func nestedMembersComeFromTheQuerysSnapshot() throws {
    try withBooks { store, _ in
      let inner = Book.all.limit(1).prefetching(\.tags, where: \.id < 3)
      let authors = try store.fetch(Author.all.prefetching(\.books, with: inner))
      let books = try store.fetch(Book.where(\.id == 5).prefetching(\.author?.books))
      try store.write { try $0.delete(Author.all) + $0.delete(Tag.all) }
      #expect(authors.map { $0.books.map { $0.tags.map(\.id) } } == [[[1, 2]], [[1, 2]]])
      #expect(books.map { $0.author?.books.map(\.id) } == [[8, 7, 6, 5]])
    }
  }

  @Test func aMemberOfManyParentsIsReadOnce() throws {
    try withBooks { _, watched in
      let plain = try watched.read { try $0.fetch(Book.all) }
      let prefetched = try watched.read { try $0.fetch(Book.all.prefetching(\.tags)) }
      #expect(prefetched.tally.documentReads - plain.tally.documentReads == 3)
    }
  }

  @Test func savingAFilteredParentKeepsItsHiddenMembers() throws {
    try withBooks { store, _ in
      try store.perform { try $0.first(cheap)?.name = "renamed" }
      let author = try #require(try store.fetch(cheap).first)
      let book = try #require(try store.fetch(Book.all.prefetching(\.tags, where: \.id == 1)).first)
      book.price = 0.5
      try store.write { tx in
        try tx.update(author)
        try tx.update(book)
      }
      #expect(try books(in: store) == [[4, 3, 2, 1], [8, 7, 6, 5]])
      #expect(try store.get(Book.self, book.id)?.tags.map(\.id) == [3, 1, 2])
    }
  }

  @Test(arguments: 0..<4) func editingAFilteredInverseKeepsItsHiddenMembers(edit: Int) throws {
    try withBooks { store, _ in
      let expected = [[4, 3, 2, 1, 9], [4, 3, 1], [4, 3], [4, 3, 1, 2]][edit]
      try store.perform { context in
        let author = try #require(try context.first(cheap))
        switch edit {
        case 0: author.books.append(Book(9))
        case 1: author.books.removeFirst()
        case 2: author.books = []
        default: author.books.reverse()
        }
        #expect(author.books.map(\.id) == expected)
      }
      #expect(try books(in: store)[0] == expected)
    }
  }

  @Test(arguments: [false, true]) func editingAFilteredListKeepsItsHiddenMembers(inContext: Bool)
    throws
  {
    try withBooks { store, _ in
      let query = Book.where(\.id == 1).prefetching(\.tags, where: \.id < 3)
      if inContext {
        try store.perform { _ = try $0.first(query)?.tags.removeFirst() }
      } else {
        try store.write { tx in
          let book = try #require(try tx.first(query))
          book.tags.removeFirst()
          try tx.update(book)
        }
      }
      #expect(try store.get(Book.self, 1)?.tags.map(\.id) == [3, 2])
    }
  }

  @Test func deletingAFilteredParentCascadesToHiddenMembers() throws {
    try withBooks { store, _ in
      try store.perform { context in context.delete(try #require(try context.first(cheap))) }
      #expect(try store.ids(Book.all) == [5, 6, 7, 8])
    }
  }

  @Test func aFilterSeesPendingChangesAndLastsUntilTheNextCall() throws {
    try withBooks { store, _ in
      let context = ModelContext(store)
      try context.require(Book.self, 4).price = 0
      try context.delete(Book.self, id: 2)
      let author = try #require(try context.first(cheap))
      #expect(author.books.map(\.id) == [4, 1])
      #expect(try author.load(\.books).map(\.id) == [4, 3, 1])
      _ = try context.first(cheap)
      #expect(try context.require(Author.self, 1).books.map(\.id) == [4, 3, 1])
    }
  }

  @Test func onlyARelationshipCanBePrefetched() throws {
    try withBooks { store, _ in
      expectError(.invalidQuery, mentioning: "name") {
        try store.fetch(Author.all.prefetching(\.name))
      }
    }
  }
}
