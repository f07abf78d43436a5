import Larder
import Testing

// One relationship of every kind.

@Model final class Author {
  var id: Int
  @Attribute(.unique) var name: String
  @Relationship(deleteRule: .cascade, inverse: \Book.author) var books: [Book] = []
  @Relationship(inverse: \Portrait.subject) var portrait: Portrait?

  init(_ id: Int, name: String? = nil) {
    self.id = id
    self.name = name ?? "author \(id)"
  }
}

@Model final class Book {
  var id: Int
  @Attribute(.indexed) var price: Double = 0
  var author: Author?
  var tags: [Tag] = []
  var sequel: Book?

  init(_ id: Int) { self.id = id }
}

@Model final class Tag {
  var id: Int
  @Relationship(inverse: \Book.tags) var books: [Book] = []

  init(_ id: Int) { self.id = id }
}

@Model final class Portrait {
  var id: Int
  var subject: Author?

  init(_ id: Int) { self.id = id }
}

extension DocumentStore {
  /// Saves author 1 with books 1 to `count`.
  func saveAuthor(books count: Int) throws {
    try perform { context in
      let author = Author(1)
      author.books = (1...count).map(Book.init)
      context.insert(author)
    }
  }
}

extension ModelContext {
  func require<M: Model>(_ type: M.Type, _ id: M.ID) throws -> M {
    try #require(try get(type, id: id))
  }
}
