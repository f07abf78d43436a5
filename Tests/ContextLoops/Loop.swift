import LarderSearch

/// Something that a program does to a context again and again.
struct Loop {
  private struct Failure: Error {}

  let name: String
  /// Whether it ends with a save, and not a rollback.
  let saves: Bool
  /// Nil if its store has no change log.
  let keptChanges: Int?
  let step: (Library, _ number: Int) throws -> Void

  init(
    _ name: String, saves: Bool = true, keptChanges: Int? = nil,
    _ step: @escaping (Library, Int) throws -> Void
  ) {
    (self.name, self.saves, self.keptChanges, self.step) = (name, saves, keptChanges, step)
  }

  static var all: [Loop] {
    changes + reads + joins + searches + lists + listsAndQueries + undoing + failures
  }

  private static var changes: [Loop] {
    [
      Loop("insert") { $0.context.insert($0.newRow($1)) },
      Loop("insert a child") { library, number in
        let book = library.newBook(number)
        book.author = library.author
        _ = library.author.books
        library.context.insert(book)
      },
      Loop("update") { $0.context.update(Row(id: $1, email: "new\($1)")) },
      Loop("update by id") { try $0.context.update(Row.self, id: $1) { $0.priority += 1 } },
      Loop("update by query") {
        try $0.context.update(Row.where(\.email == "e\($1)"), .increment(\.priority))
      },
      Loop("upsert") { $0.context.upsert(Row.numbered(2 * $1)) },
      Loop("upsert on a key") { try $0.context.upsert(Row.numbered(2 * $1), on: \.email) },
      Loop("upsert with another constant") { library, number in
        _ = (library.author.books, library.fullTag.books)
        let book = Book(number, edition: 2)
        book.author = library.author
        library.context.upsert(book)
      },
      Loop("upsert a parent with one child") { library, number in
        let author = Author(0)
        author.books = [Book(2 * number)]
        library.context.upsert(author)
      },
      Loop("upsert an id that comes later") { library, number in
        let json = #"{"id": \#(library.count + number), "edition": 1, "author": 7}"#
        library.context.upsert(try LarderJSONDecoder().decode(Book.self, from: Array(json.utf8)))
        if number == library.count - 1 { library.context.insert(Author(7)) }
      },
      Loop("first or insert") {
        let row = $0.newRow($1)
        try $0.context.first(Row.where(\.tenant == 1 && \.email == row.email), orInsert: row)
      },
      Loop("delete a member") { $0.context.delete($0.books[$1]) },
      Loop("delete the last member") { library, _ in
        library.author.books.last.map { library.context.delete($0) }
      },
      Loop("delete by id") { try $0.context.delete(Row.self, id: $1) },
      Loop("delete by query") { library, _ in
        try library.context.delete(Row.where(\.tenant == 1).limit(1))
      },
      Loop("delete what a pending model links to") { library, number in
        library.context.insert(
          Row(id: library.count + number, email: "new\(number)", bossID: number))
        try library.context.delete(Row.self, id: number)
      },
      Loop("cascade") { if $1 == 0 { $0.context.delete($0.author) } },
      Loop("save") { library, number in
        library.author.books.append(library.newBook(number))
        try library.context.save()
      },
      Loop("refresh a parent") { library, number in
        _ = library.books[number].author
        try library.context.refresh(library.author)
      },
      Loop("upsert a parent on a key, with one child") { library, number in
        let author = Author(9)
        (author.name, author.books) = (library.author.name, [library.newBook(number)])
        try library.context.upsert(author, on: \.name)
      },
      Loop("refresh through a list") { try $0.context.refresh($0.author.books[$1]) },
      Loop("refresh") { library, number in
        if number == 0 { for book in library.books { book.state = 1 } }
        try library.context.refresh(library.books[number])
        _ = try library.context.first(Book.where(\.state == 1))
      },
    ]
  }

  private static var undoing: [Loop] {
    [
      Loop("savepoint", saves: false) { library, number in
        library.context.savepoint { library.author.books.append(library.newBook(number)) }
      },
      Loop("failed savepoint") { library, number in
        library.emptyTag.books.append(library.books[number])
        try? library.context.savepoint {
          library.author.books.append(library.newBook(number))
          library.context.delete(library.books[number])
          throw Failure()
        }
      },
      Loop("failed savepoint that reads a list") { library, number in
        try? library.context.savepoint {
          library.context.delete(library.books[number])
          _ = library.author.books.count
          throw Failure()
        }
      },
      Loop("failed append and query") { library, number in
        library.emptyTag.books.append(library.books[number])
        try? library.context.savepoint {
          library.emptyTag.books.removeLast()
          throw Failure()
        }
        _ = try library.context.first(Tag.where(\.id == 2))
      },
      Loop("delete and roll back, holding no list's owner") { library, number in
        try library.bareContext.delete(Book.self, id: 1 + number % (library.count - 1))
        library.bareContext.rollback()
      },
      Loop("delete and roll back") { library, number in
        library.context.delete(library.books[number])
        library.context.rollback()
      },
      Loop("failed upsert of a parent") { library, number in
        _ = library.author.books
        try? library.context.savepoint {
          library.author.books.append(library.newBook(number))
          library.context.upsert(library.author)
          throw Failure()
        }
      },
      Loop("failed job") { library, _ in
        func takeJob() throws { try library.context.first(Book.where(\.state == 0))?.state = 1 }
        try? library.context.savepoint {
          try takeJob()
          throw Failure()
        }
        try takeJob()
      },
      Loop("rollback") { library, number in
        library.author.books.append(library.newBook(number))
        library.context.rollback()
      },
    ]
  }

  private static var failures: [Loop] {
    [
      Loop("refused insert", saves: false) { $0.context.insert(Book($1)) },
      Loop("withdrawn refusal", saves: false) { library, number in
        let double = Book(number)
        library.context.insert(Book(number))
        library.context.insert(double)
        library.context.delete(double)
      },
      Loop("refused save", saves: false) { library, number in
        library.context.insert(Book(number))
        try? library.context.save()
      },
      Loop("failed save and delete") { library, number in
        library.books[0].state = 1
        var clash = library.newRow(number)
        clash.email = "e0"
        library.context.insert(clash)
        precondition((try? library.context.save()) == nil)
        library.context.delete(clash)
        precondition(library.context.insertedModels.isEmpty)
      },
      Loop("failed update") { library, number in
        library.context.insert(library.newRow(number))
        _ = try? library.context.update(Row.self, id: number) { _ in throw Failure() }
      },
    ]
  }
}
