import Larder
import TestSupport
import Testing

/// Random work on a context and on plain dictionaries, which must agree at every step.
@Suite struct ContextModelTests {
  struct World: Equatable {
    struct BookState: Equatable {
      var price = 0.0
      var tags: [Int] = []
      var sequel: Int?
    }

    var names: [Int: String] = [:]
    /// Each author's books, in order.
    var shelves: [Int: [Int]] = [:]
    var books: [Int: BookState] = [:]
    var tags: Set<Int> = []
    var subjects: [Int: Int?] = [:]

    func author(of book: Int) -> Int? { shelves.first { $0.value.contains(book) }?.key }

    mutating func move(_ book: Int, to author: Int?) {
      guard self.author(of: book) != author else { return }
      shelves = shelves.mapValues { $0.filter { $0 != book } }
      if let author { shelves[author]?.append(book) }
    }

    mutating func portray(_ author: Int?, in portrait: Int?) {
      for (id, subject) in subjects where subject == author { subjects[id] = .some(nil) }
      if let portrait { subjects[portrait] = .some(author) }
    }

    mutating func delete(book: Int) {
      move(book, to: nil)
      books[book] = nil
      for (id, state) in books where state.sequel == book { books[id]?.sequel = nil }
    }
  }

  final class Run {
    struct Abandon: Error {}

    let store: DocumentStore
    var context: ModelContext
    var random: SeededGenerator
    var (world, saved, nextID) = (World(), World(), 1)
    /// Objects that the caller holds, which must stay the context's own.
    var held: [Book] = []

    init(store: DocumentStore, seed: UInt64) {
      self.store = store
      context = ModelContext(store)
      random = SeededGenerator(seed: seed)
    }

    func any<M: Model>(_ type: M.Type, of ids: some Sequence<Int>) throws -> M? where M.ID == Int {
      let ids = ids.sorted()
      return ids.isEmpty ? nil : try context.require(type, random.pick(ids))
    }

    func newID() -> Int {
      nextID += 1
      return nextID * 37 % 1009
    }

    func newBook() -> Book {
      let book = Book(newID())
      world.books[book.id] = .init()
      return book
    }

    func step(depth: Int = 0) throws {
      let (author, book, tag) = try (
        any(Author.self, of: world.names.keys), any(Book.self, of: world.books.keys),
        any(Tag.self, of: world.tags)
      )
      if let book, random.oneIn(3) { held = held.suffix(4) + [book] }
      switch (random.int(0...19), author, book, tag) {
      case (0, _, _, _):
        let new = Author(newID())
        new.books = random.array(0...2) { _ in () }.map { newBook() } + (book.map { [$0] } ?? [])
        if let book { world.move(book.id, to: nil) }
        (world.names[new.id], world.shelves[new.id]) = (new.name, new.books.map(\.id))
        context.insert(new)
      case (1, _, _, _):
        let (new, label) = (newBook(), Tag(newID()))
        (new.author, new.tags) = (author, [label])
        world.move(new.id, to: author?.id)
        world.books[new.id]?.tags = [label.id]
        world.tags.insert(label.id)
        context.insert(new)
      case (2, let author?, _, _):
        let new = newBook()
        let position = random.int(0...author.books.count)
        author.books.insert(new, at: position)
        world.shelves[author.id]?.insert(new.id, at: position)
      case (3, let author?, _, _):
        author.name = "renamed \(newID())"
        world.names[author.id] = author.name
      case (4, _, let book?, _):
        book.price = Double(random.int(0...5))
        world.books[book.id]?.price = book.price
      case (5, _, let book?, _), (6, _, let book?, _):
        let parent = random.oneIn(4) ? nil : author
        book.author = parent
        world.move(book.id, to: parent?.id)
      case (7, let author?, _, _):
        let order = Array(
          world.shelves[author.id, default: []].shuffled(using: &random).dropLast(random.int(0...1))
        )
        author.books = try context.get(Book.self, ids: order)
        world.shelves[author.id] = order
      case (8, _, let book?, let tag?), (9, _, let book?, let tag?):
        let isTagged = world.books[book.id]?.tags.contains(tag.id) == true
        switch (isTagged, random.oneIn(2)) {
        case (true, true): book.tags.removeAll { $0 == tag }
        case (true, false): tag.books.removeAll { $0 == book }
        case (false, true): book.tags.append(tag)
        case (false, false): tag.books.append(book)
        }
        if isTagged {
          world.books[book.id]?.tags.removeAll { $0 == tag.id }
        } else {
          world.books[book.id]?.tags.append(tag.id)
        }
      case (10, _, let book?, _):
        book.sequel = try any(Book.self, of: world.books.keys)
        world.books[book.id]?.sequel = book.sequel?.id
      case (11, let author?, _, _):
        let portrait =
          try random.oneIn(2) ? any(Portrait.self, of: world.subjects.keys) : Portrait(newID())
        if let portrait, world.subjects[portrait.id] != nil, random.oneIn(2) {
          portrait.subject = author
        } else {
          author.portrait = portrait
        }
        world.portray(author.id, in: portrait?.id)
      case (12, _, let book?, _):
        context.delete(book)
        world.delete(book: book.id)
      case (13, let author?, _, _) where random.oneIn(2):
        context.delete(author)
        for book in world.shelves[author.id] ?? [] { world.delete(book: book) }
        world.portray(author.id, in: nil)
        (world.names[author.id], world.shelves[author.id]) = (nil, nil)
      case (14, _, _, let tag?) where random.oneIn(2):
        context.delete(tag)
        world.tags.remove(tag.id)
        for id in world.books.keys { world.books[id]?.tags.removeAll { $0 == tag.id } }
      case (15, _, _, _) where depth < 3:
        let before = world
        do {
          try context.savepoint {
            for _ in 0..<random.int(1...4) { try step(depth: depth + 1) }
            if random.oneIn(2) { throw Abandon() }
          }
        } catch is Abandon {
          world = before
        }
      case (16...17, _, _, _) where depth == 0:
        try context.save()
        saved = world
        #expect(!context.hasChanges)
        #expect(try Self.read(ModelContext(store)) == saved)
        if random.oneIn(2) { (context, held) = (ModelContext(store), []) }
      case (18, _, _, _) where depth == 0:
        context.rollback()
        world = saved
        #expect(!context.hasChanges)
        #expect(try Self.read(ModelContext(store)) == saved)
      default: break
      }
    }

    func checkQueries() throws {
      let floor = Double(random.int(0...4))
      let query = Book.where(\.price >= floor).sorted(by: \.price, .descending)
      let expected = world.books.filter { $1.price >= floor }.sorted {
        ($1.value.price, $0.key) < ($0.value.price, $1.key)
      }.map(\.key)
      try #require(try context.count(query) == expected.count)
      try #require(try context.fetch(query.limit(3)).map(\.id) == Array(expected.prefix(3)))
      try #require(
        try context.count(Book.where(\.author == nil))
          == world.books.keys.count { world.author(of: $0) == nil })
      for book in held {
        try #require(
          try context.get(Book.self, id: book.id) === (world.books[book.id] == nil ? nil : book))
      }
    }

    /// The world as a context's objects show it, checking that each pair of sides agrees.
    static func read(_ context: ModelContext) throws -> World {
      var world = World()
      let (books, portraits) = try (context.fetch(Book.self), context.fetch(Portrait.self))
      for author in try context.fetch(Author.self) {
        (world.names[author.id], world.shelves[author.id]) = (author.name, author.books.map(\.id))
        #expect(author.portrait === portraits.first { $0.subject === author })
      }
      for book in books {
        world.books[book.id] = .init(
          price: book.price, tags: book.tags.map(\.id), sequel: book.sequel?.id)
        #expect(book.author?.id == world.author(of: book.id))
      }
      for tag in try context.fetch(Tag.self) {
        world.tags.insert(tag.id)
        #expect(tag.books.map(\.id) == books.filter { $0.tags.contains(tag) }.map(\.id))
      }
      for portrait in portraits { world.subjects[portrait.id] = .some(portrait.subject?.id) }
      return world
    }
  }

  /// Reading everything loads every relationship, so half of the runs mostly leave them lazy.
  @Test(arguments: SeededGenerator.seeds(6))
  func objectsQueriesAndStoreAgreeWithAPlainModel(seed: UInt64) throws {
    try TestStore.with(Author.self) { store, _ in
      let run = Run(store: store, seed: seed)
      for step in 0..<200 {
        try run.step()
        try run.checkQueries()
        if seed.isMultiple(of: 2) || step % 15 == 14 {
          try #require(try Run.read(run.context) == run.world, "at step \(step)")
        }
      }
      #expect(run.saved != World())
    }
  }
}
