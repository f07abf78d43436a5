import Foundation
import Larder

struct Shelf: Model {
  var id: Int
}

struct Novel: Model {
  var id = UUID.ordered()
  var title: String
  var isbn: String
  var year: Int
  var tags: [String] = []
  var shelfID: Int?

  static let schema: Schema<Novel> = [
    .unique(\.isbn, "isbn"), .index(\.year, "year"), .index(\.tags, "tags"),
    .link(\.shelfID, "shelfID", to: Shelf.self, onDelete: .nullify),
  ]
}

@Model struct Ticket {
  @Embeddable(fallback: "other") enum Kind { case bug, feature, other }

  @Attribute(.key("summary"), .unique) var title: String
  var kind: Kind = .bug
  var priority = 3
  @Transient var isSelected = false

  static let schema: Schema<Ticket> = [.index(\.kind, \.priority)]
}

@Model final class Author {
  @Attribute(.unique) var name: String
  @Relationship(deleteRule: .cascade, inverse: \Book.author) var books: [Book] = []

  init(name: String) { self.name = name }
}

@Model final class Book {
  var title: String
  var author: Author?

  init(title: String) { self.title = title }
}
