import Foundation
import Larder

@Model final class Author {
  @Attribute(.unique) var name: String
  @Relationship(deleteRule: .cascade, inverse: \Book.author) var books: [Book] = []
}

@Model final class Book {
  var title: String
  var author: Author?

  init(title: String) { self.title = title }
}

let encoder = JSONEncoder()
encoder.outputFormatting = .sortedKeys
let file = URL(filePath: CommandLine.arguments[1])
let author = try JSONDecoder().decode(Author.self, from: Data(contentsOf: file))

let store = try DocumentStore(path: "authors.larder", for: Author.self)
let context = ModelContext(store)
context.insert(author)  // and the books that it reaches
try context.save()
let saved = try encoder.encode(author)
print("saved:      ", author.name, author.books.map(\.title))

author.name = "oops"
author.books.append(Book(title: "Unwritten"))
context.delete(author.books[0])
print("edited:     ", author.name, author.books.map(\.title))

context.rollback()  // the same objects hold their saved values again
print("rolled back:", author.name, author.books.map(\.title))

let reopened = try ModelContext(store).first(Author.where(\.name == author.name))
guard try encoder.encode(author) == saved, try encoder.encode(reopened) == saved else {
  fatalError("The author does not encode as it did when it was saved.")
}
print("It encodes to the same JSON as when it was saved.")
