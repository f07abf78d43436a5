import Foundation
import Larder

// The code in the manual, with a check after each part.

func transactions(_ store: DocumentStore) throws {
  let novel = Novel(title: "Tehanu", isbn: "0689315953", year: 1990, tags: ["fantasy"])
  try store.write { tx in try tx.insert(novel) }
  let one = try store.read { tx in try tx.get(Novel.self, id: novel.id) }
  precondition(one?.title == "Tehanu")

  var isRefused = false
  do {
    try store.write { tx in try tx.insert(Novel(title: "Copy", isbn: novel.isbn, year: 2001)) }
  } catch StoreError.Code.uniqueViolation {
    isRefused = true
  }
  precondition(isRefused)
}

func queries(_ store: DocumentStore) throws {
  let nineties = Novel.where(\.year >= 1990 && \.year < 2000 && .contains(\.tags, "fantasy"))
    .sorted(by: \.year, .descending).sorted(by: \.title)
  let novels = try store.read { tx in try tx.fetch(nineties.limit(20)) }
  precondition(novels.count == 1)

  let page = try search(store, tag: "fantasy", since: 1990, token: nil)
  precondition(page.items.count == 1 && page.next == nil)
}

func search(_ store: DocumentStore, tag: String?, since: Int?, token: String?) throws -> Page<Novel>
{
  var query: Query<Novel> = Novel.all.sorted(by: \.year)
  if let tag { query = query.where(.contains(\.tags, tag)) }
  if let since { query = query.where(\.year >= since) }
  return try store.read { tx in try tx.page(query, size: 20, after: token) }
}

func unitOfWork(_ store: DocumentStore) throws {
  let context = ModelContext(store)
  let author = Author(name: "Le Guin")
  context.insert(author)
  author.books.append(Book(title: "Lavinia"))  // the book's author follows at once
  try context.save()

  author.name = "oops"
  context.delete(author.books[0])
  context.rollback()  // the same objects hold their saved values again
  precondition(author.name == "Le Guin" && author.books[0].author === author)

  try store.perform { context in
    try context.first(Author.where(\.name == "Le Guin"))?.name = "Ursula K. Le Guin"
  }
  let renamed = try context.refresh(author)
  precondition(renamed?.name == "Ursula K. Le Guin")
}

func coders() throws {
  var encoder = LarderJSONEncoder()
  encoder.dateEncodingStrategy = .rfc3339
  let data = try encoder.encode(Shelf(id: 7))
  let shelf = try LarderJSONDecoder().decode(Shelf.self, from: data)
  precondition(shelf.id == 7)
}

let store = try DocumentStore(path: "library.larder", for: Novel.self, Ticket.self, Author.self)
try transactions(store)
try queries(store)
try unitOfWork(store)
try coders()
let logged = try DocumentStore.temporary(for: Novel.self, options: .init(keptChanges: 100_000))
try await groupCommit(logged)
try await observing(logged)
try await following(logged)
try migrating()
try expiring()
try seeding()
try watching()
try testing()
logged.close()
print(try store.verify().problems.isEmpty ? "The tour is done." : "The store has problems.")
