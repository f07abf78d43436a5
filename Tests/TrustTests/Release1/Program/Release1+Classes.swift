import Foundation
import Larder

// `@Model` classes, with every kind of relationship.
extension Release1 {
  @Model final class Author {
    var id: Int
    @Attribute(.unique) var name: String
    @Relationship(deleteRule: .cascade, inverse: \Book.author) var books: [Book] = []
    @Relationship(deleteRule: .cascade, inverse: \Passport.holder) var passport: Passport?
    @Relationship(.oneWay) var favorite: Book?
    @Relationship(.oneWay) var readingList: [Book] = []

    init(id: Int, name: String) {
      self.id = id
      self.name = name
    }
  }

  @Model final class Book {
    var id: Int
    var author: Author?
    var genres: [Genre] = []

    init(id: Int) { self.id = id }
  }

  @Model final class Passport {
    var id: UUID
    var holder: Author?

    init(id: UUID) { self.id = id }
  }

  @Model final class Genre {
    var id: String
    @Relationship(deleteRule: .deny, inverse: \Book.genres) var books: [Book] = []

    init(id: String) { self.id = id }
  }

  /// The lists are in neither the order of their keys nor that of their insertion.
  static func insertAuthors(into context: ModelContext) throws {
    let (ursula, italo) = (Author(id: 1, name: "Ursula"), Author(id: 2, name: "Italo"))
    let books = (1...4).map { Book(id: $0) }
    let (myth, fable) = (Genre(id: "myth"), Genre(id: "fable"))
    context.insert(ursula)
    context.insert(italo)
    ursula.books = [books[2], books[0]]
    italo.books = [books[3]]
    ursula.passport = Passport(id: uuid(5))
    books[0].genres = [myth, fable]
    books[3].genres = [fable, myth]
    try context.save()
    ursula.books.insert(books[1], at: 1)
    italo.favorite = books[0]
    italo.readingList = [books[3], books[1]]
    try context.save()
  }
}
