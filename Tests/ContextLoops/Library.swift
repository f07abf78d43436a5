import Foundation
import LarderSearch

@Model struct Row {
  var id: Int
  @Attribute(.indexed) var tenant: Int = 1
  @Attribute(.unique) var email: String
  @Attribute(.indexed) var priority: Int = 0
  @Attribute(.link(to: Row.self, onDelete: .nullify)) var bossID: Int?

  static func numbered(_ number: Int) -> Row {
    Row(id: number, email: "e\(number)", priority: number * 7919 % 100_003)
  }
}

@Model struct Note {
  var id: Int
  @Attribute(.searchable) var text: String
  @Attribute(.vector(dimensions: 2)) var place: [Float]?
  @Attribute(.indexed) var shelf: Int = 0
  var marks: [Int]?
  var flags: [Int]?

  static let schema: Schema<Note> = [.index(\.marks, \.flags)]
}

@Model struct Ticket {
  var id: Int
  @Attribute(.expiry) var until: Date
}

@Model final class Author {
  var id: Int
  @Attribute(.unique) var name: String
  @Relationship(deleteRule: .cascade, inverse: \Book.author) var books: [Book] = []
  @Relationship(.oneWay) var favourites: [Book] = []

  init(_ id: Int) {
    (self.id, name) = (id, "author \(id)")
  }
}

// Unless it is stated, Swift 6.3 does not see `Decodable` from a file that it compiles by itself.
@Model final class Book: Codable {
  var id: Int
  let edition: Int
  @Attribute(.indexed) var state: Int = 0
  var author: Author?
  @Relationship(inverse: \Tag.books) var tags: [Tag] = []

  init(_ id: Int, edition: Int = 1) {
    self.id = id
    self.edition = edition
  }
}

@Model final class Tag {
  var id: Int
  var uses: Int = 0
  var books: [Book] = []

  init(_ id: Int) {
    self.id = id
  }
}

/// A context that has read a store in which one author and one tag each have every book, and one book every other tag.
struct Library {
  static var models: [any Model.Type] { [Row.self, Note.self, Ticket.self, Author.self, Tag.self] }

  let count: Int
  let context: ModelContext
  /// Another, which has read nothing.
  let bareContext: ModelContext
  /// The same files through another engine, whose commits are as another process's.
  let otherStore: DocumentStore
  let author: Author
  let newcomer: Author
  let books: [Book]
  let fullTag: Tag
  let emptyTag: Tag
  let smallTags: [Tag]

  init(filling store: DocumentStore, otherStore: DocumentStore, count: Int) throws {
    try store.perform { context in
      let (author, tag, books) = (Author(0), Tag(0), (0..<count).map { Book($0) })
      for model in [author, Author(1), tag, Tag(1)] as [any Model] { context.insert(model) }
      (author.books, tag.books) = (books, books)
      for number in 0..<count {
        context.insert(Row.numbered(number))
        let small = Tag(number + 2)
        small.books = [books[0]]
        context.insert(small)
      }
    }
    (self.count, self.otherStore) = (count, otherStore)
    (context, bareContext) = (ModelContext(store), ModelContext(store))
    let (authors, tags) = (try context.fetch(Author.self), try context.fetch(Tag.self))
    (author, newcomer, books) = (authors[0], authors[1], try context.fetch(Book.self))
    (fullTag, emptyTag, smallTags) = (tags[0], tags[1], Array(tags[2...]))
  }

  func storeTickets(until end: Date) throws {
    try context.store.write { for id in 0..<count { try $0.insert(Ticket(id: id, until: end)) } }
  }

  /// A book that the store does not have.
  func newBook(_ number: Int) -> Book { Book(count + number) }

  func newRow(_ number: Int) -> Row { Row.numbered(count + number) }
}
