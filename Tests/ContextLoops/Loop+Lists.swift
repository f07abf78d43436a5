import LarderSearch

extension Loop {
  /// Each changes a model that has a long stored list, and then asks about something else.
  static var listsAndQueries: [Loop] {
    func asking(_ name: String, _ ask: @escaping (ModelContext, Query<Tag>) throws -> Any?) -> Loop
    {
      Loop("change a list's owner and \(name)") { library, number in
        library.fullTag.books.append(library.newBook(number))
        library.fullTag.uses += 1
        _ = try ask(library.context, Tag.where(\.id == 0))
      }
    }
    return [
      asking("fetch") { try $0.fetch($1) },
      asking("select") { try $0.fetch($1.select(\.id, \.uses)) },
      asking("group") { try $0.fetch($1.grouped(by: \.uses).select(.count)) },
      asking("update") { try $0.update($1, .increment(\.uses)) },
      asking("filter in Swift") { try $0.fetch($1.filter { $0.uses > 0 }) },
      Loop("change a list and join its owner") { library, number in
        library.author.favourites.append(library.books[number])
        _ = try library.context.fetch(Book.where(\.id == number && \.author?.name == "author 0"))
      },
      asking("sum") { try $0.sum(\.uses, of: $1) },
      asking("take the greatest") { try $0.max(\.uses, of: $1) },
    ]
  }

  /// Exchanges two members by assigning each in turn.
  private static func exchanging<Owner: AnyObject>(
    _ name: String, _ owner: KeyPath<Library, Owner>, _ swap: @escaping (Owner, Int, Int) -> Void
  ) -> Loop {
    Loop("swap \(name) by two assignments") { library, number in
      if number == 0 { for book in library.books { book.state = 1 } }
      swap(library[keyPath: owner], number, (number * 7 + 3) % library.count)
    }
  }

  /// Moves three members round by assigning each in turn.
  private static func rotating(
    _ name: String, _ books: KeyPath<Library, [Book]>,
    _ assign: @escaping (Library, Int, Book) -> Void
  ) -> Loop {
    Loop("move three \(name) round") { library, number in
      let third = library.count / 3
      let places = (0..<3).map { number % third + $0 * third }
      let moved = places.map { library[keyPath: books][$0] }
      for index in 0..<3 { assign(library, places[index], moved[(index + 1) % 3]) }
    }
  }

  /// Inserts at the position that `place` gives for a list's length.
  private static func crowding(_ name: String, _ place: @escaping (Int) -> Int) -> Loop {
    Loop("insert a child \(name)") { library, number in
      // Ranks come from the clock, and so does how many children need new ones. This has all be saved.
      if number == 0 { for book in library.books { book.state = 1 } }
      library.author.books.insert(library.newBook(number), at: place(library.author.books.count))
    }
  }

  static var lists: [Loop] {
    [
      Loop("append a child") { $0.author.books.append($0.newBook($1)) },
      Loop("insert a child first") { $0.author.books.insert($0.newBook($1), at: 0) },
      crowding("second") { _ in 1 },
      crowding("in the middle") { $0 / 2 },
      crowding("before the last") { $0 - 1 },
      Loop("replace a child") { $0.author.books[$1] = $0.newBook($1) },
      Loop("replace in a stored list") { $0.fullTag.books[$1] = $0.newBook($1) },
      Loop("remove the last child") { library, _ in library.author.books.removeLast() },
      Loop("remove the first child") { library, _ in library.author.books.removeFirst() },
      Loop("move a child") { library, number in
        _ = (library.author.books.count, library.newcomer.books.count)
        library.books[number].author = library.newcomer
      },
      Loop("append to a stored list") { $0.emptyTag.books.append($0.books[$1]) },
      Loop("append through the inverse") { $0.books[$1].tags.append($0.emptyTag) },
      Loop("append to a long inverse") { $0.books[1].tags.append($0.smallTags[$0.count - 1 - $1]) },
      Loop("remove from a stored list") { library, _ in library.fullTag.books.removeLast() },
      Loop("remove through the inverse") { $0.books[$1].tags.removeFirst() },
      Loop("remove from a long inverse") { library, _ in library.books[0].tags.removeLast() },
      Loop("swap children") { $0.author.books.swapAt($1, $1 * 7 % $0.count) },
      Loop("swap in a stored list") { $0.fullTag.books.swapAt($1, $1 * 7 % $0.count) },
      Loop("append to a stored list and query") { library, number in
        library.emptyTag.books.append(library.books[number])
        _ = try library.context.first(Tag.where(\.id == 1))
      },
      exchanging("children", \.author) {
        ($0.books[$1], $0.books[$2]) = ($0.books[$2], $0.books[$1])
      },
      exchanging("stored members", \.fullTag) {
        ($0.books[$1], $0.books[$2]) = ($0.books[$2], $0.books[$1])
      },
      rotating("children", \.author.books) { $0.author.books[$1] = $2 },
      rotating("stored members", \.fullTag.books) { $0.fullTag.books[$1] = $2 },
      Loop("reverse children from a copy") { $0.author.books[$1] = $0.books[$0.count - 1 - $1] },
      Loop("reverse stored members from a copy") {
        $0.fullTag.books[$1] = $0.books[$0.count - 1 - $1]
      },
      Loop("remove and insert halfway through a swap") { library, number in
        let (author, first) = (library.author, library.author.books[0])
        author.books[0] = author.books[5]
        author.books.remove(at: 10 + number % (library.count - 20))
        author.books.insert(library.newBook(number), at: 10 + number % (library.count - 20))
        author.books[5] = first
      },
      Loop("shift children along") { $0.author.books[$1] = $0.books[($1 + 1) % $0.count] },
      Loop("insert a member again") { $0.fullTag.books.insert($0.books[$1], at: $0.count / 2) },
      Loop("insert and swap in a list with repeats") { library, number in
        library.author.favourites.insert(library.books[number / 2], at: 0)
        library.author.favourites.swapAt(0, number / 2)
      },
      Loop("swap in a list of two members, repeated") { library, number in
        if number == 0 {
          library.author.favourites = (0..<library.count).map { library.books[$0 % 2] }
        }
        library.author.favourites.swapAt(number, (number + 1) % library.count)
      },
      Loop("append a child and upsert its parent") { library, number in
        library.author.books.append(library.newBook(number))
        library.context.upsert(library.author)
      },
      Loop("swap with one place") { $0.author.books.swapAt(1, $1) },
      Loop("append by id") { library, number in
        try library.context.update(Tag.self, id: 1) { $0.books.append(library.books[number]) }
      },
      Loop("append again") { $0.author.favourites.append($0.books[$1 % 3]) },
    ]
  }
}
