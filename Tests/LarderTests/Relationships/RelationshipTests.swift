import Foundation
import Larder
import Synchronization
import TestSupport
import Testing

@Suite struct RelationshipTests {
  @Test(arguments: SeededGenerator.seeds(2))
  func aShuffledRelationshipComesBackInThatOrder(seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    try TestStore.with(Author.self) { store, test in
      try store.saveAuthor(books: 30)
      for round in 0..<25 {
        let order = try store.perform { context in
          let author = try context.require(Author.self, 1)
          // Moving one book to the same gap again and again uses up the room between ranks.
          if round % 24 == 0 {
            author.books.shuffle(using: &random)
          } else {
            author.books = [author.books[0], author.books[29]] + author.books[1..<29]
          }
          return author.books.map(\.id)
        }
        #expect(try test.open(Author.self).get(Author.self, 1)?.books.map(\.id) == order)
      }
    }
  }

  @Test func anAppendRewritesNoOtherDocumentAndConflictsWithNoOtherAppend() throws {
    try TestStore.with(Author.self) { store, test in
      try test.load(#"{"id":1,"name":"n"}"#, into: "Author")
      try test.load(#"{"id":5,"author":1} {"id":4,"author":1}"#, into: "Book")
      let contexts = [ModelContext(store), ModelContext(store)]
      for (context, id) in zip(contexts, [3, 2]) {
        try context.require(Author.self, 1).books.append(Book(id))
      }
      for context in contexts {
        #expect(context.changedModels.isEmpty)
        try context.save()
      }
      #expect(try store.get(Author.self, 1)?.books.map(\.id) == [4, 5, 3, 2])
    }
  }

  @Test func reorderingTheInverseOfAManyToManyFailsTheSave() throws {
    try TestStore.with(Tag.self) { store, _ in
      let (context, tag) = (ModelContext(store), Tag(1))
      tag.books = [Book(2), Book(1)]
      context.insert(tag)
      #expect(tag.books.map(\.id) == [1, 2])
      try context.save()
      tag.books.reverse()
      expectError(.misuse, mentioning: "key order") { try context.save() }
      context.rollback()
      try context.save()
    }
  }

  @Test func aDeletedTargetIsNilAtOnceAndAfterReopening() throws {
    try TestStore.with(Book.self) { store, test in
      let (context, book) = (ModelContext(store), Book(1))
      book.sequel = Book(2)
      context.insert(book)
      try context.save()
      context.delete(try #require(book.sequel))
      #expect(book.sequel == nil)
      try context.save()
      #expect(try book.sequel == nil && test.open(Book.self).fetch(Book.all).map(\.sequel) == [nil])
    }
  }

  @Test func aModelFromAPlainTransactionLoadsAndKeepsItsRelationships() throws {
    try TestStore.with(Author.self) { store, test in
      try store.saveAuthor(books: 2)
      try store.perform { try $0.require(Book.self, 1).tags = [Tag(9), Tag(8)] }
      try store.write { tx in
        let book = try #require(try tx.get(Book.self, id: 1))
        book.price = 3
        try tx.update(book)
        let added = Book(0)
        added.author = book.author
        try tx.insert(added)
        #expect(book.author?.books.map(\.id) == [1, 2, 0])
      }
      let book = try #require(try store.get(Book.self, 1))
      #expect(try book.load(\.tags).map(\.id) == [9, 8])
      #expect(try store.explain(Book.where(\.author == book.author)) == "index author")
      #expect(try store.ids(Book.where(.contains(\.tags, book.tags[0]))) == [1])
      #expect(try store.ids(Book.where(\.author?.name == "author 1")) == [0, 1, 2])

      let (stranger, author) = (Author(2), try #require(book.author))
      (stranger.books, author.books) = ([book], [])
      expectError(.misuse, mentioning: "ModelContext") { try store.insert(stranger) }
      expectError(.misuse, mentioning: "ModelContext") { try store.write { try $0.update(author) } }
    }
  }

  @Test func prefetchedRelationshipsNeedNoStore() throws {
    try TestStore.with(Author.self) { store, _ in
      try store.saveAuthor(books: 2)
      let (eager, lazy) = try (
        store.fetch(Author.all.prefetching(\.books))[0], store.fetch(Author.all)[0]
      )
      expectError(.invalidQuery) { try store.fetch(Author.all.prefetching(\.name)) }
      store.close()
      #expect(try eager.load(\.books).count == 2)
      expectError(.closed) { try lazy.load(\.books) }
    }
  }

  @Test func aFailedLoadIsNeverQuietAndLosesNothing() throws {
    final class Log: Sendable { let errors = Mutex<[String]>([]) }
    let log = Log()
    var options = DocumentStore.Options()
    options.onError = { error in log.errors.withLock { $0.append("\(error)") } }
    try TestStore.with(Author.self, options: options) { store, test in
      try test.load(#"{"id":1}"#, into: "Author")
      try test.load(#"{"id":1,"author":1}"#, into: "Book")
      let context = ModelContext(store)
      let book = try context.require(Book.self, 1)
      #expect(
        book.author == nil
          && log.errors.withLock { $0.count == 1 && $0[0].contains("\"name\" of Author 1") })
      #expect(throws: StoreError.self) { try JSONEncoder().encode(book) }
      book.price = 2
      expectError(.decodingFailed) { try context.save() }
      try context.save()
      #expect(try test.documents(in: "Book") == [#"{"id":1,"price":2,"author":1,"tags":[]}"#])
    }
  }

  @Test func codableNestsRelatedModelsAndEndsACycleAtAnID() throws {
    try TestStore.with(Author.self) { store, _ in
      let json = try AnyJSON(
        """
        {"id":1,"name":"n","books":[
          {"id":3,"price":0,"author":1,"tags":[{"id":7,"books":[2,3]}],"sequel":3},
          {"id":2,"price":0,"author":1,"tags":[{"id":7,"books":[2,3]}]}]}
        """)
      let author = try JSONDecoder().decode(Author.self, from: JSONEncoder().encode(json))
      #expect(
        author.books[0].author === author && author.books[0].tags[0] === author.books[1].tags[0])
      #expect(try AnyJSON(JSONEncoder().encode(author)) == json)
      try store.perform { $0.insert(author) }
      #expect(try AnyJSON(JSONEncoder().encode(store.get(Author.self, 1))) == json)
    }
  }

  @Model final class Team { var players: [Player] = [] }
  @Model final class Player { var team: Team? }
  @Model final class Playlist { @Relationship(deleteRule: .cascade) var songs: [Song] = [] }
  @Model final class Song { @Relationship(inverse: \Playlist.songs) var playlist: Playlist? }

  @Model struct Fixed { @Attribute(.unique) let kind = "a" }
  @Model final class Dated { @Attribute(.expiry) var next: Dated? }
  @Model final class Tree {
    var parent: Tree?
    @Attribute(.unique) @Relationship(inverse: \Tree.parent) var children: [Tree] = []
  }

  @Test func anOptionThatCouldDoNothingIsAnErrorAtOpen() throws {
    try TestStore.with { _, test in
      expectError(.invalidSchema, mentioning: "Fixed.kind", "'let'") { try test.open(Fixed.self) }
      expectError(.invalidSchema, mentioning: "Dated.next") { try test.open(Dated.self) }
      expectError(.invalidSchema, mentioning: "Tree.children", "inverse") {
        try test.open(Tree.self)
      }
    }
  }

  @Test func twoUnmarkedSidesAreAnErrorAtOpen() throws {
    try TestStore.with { _, test in
      expectError(
        .invalidSchema, mentioning: #"Team.players with @Relationship(inverse: \Player.team)"#,
        ".oneWay"
      ) { try test.open(Player.self) }
    }
  }

  @Test func theParentCanBeTheSideThatStoresTheIDs() throws {
    try TestStore.with(Playlist.self) { store, _ in
      let (context, old, new) = (ModelContext(store), Playlist(), Playlist())
      old.songs = [Song(), Song()]
      for playlist in [old, new] { context.insert(playlist) }
      try context.save()
      let song = old.songs[0]
      song.playlist = new
      #expect(old.songs.count == 1 && new.songs == [song])
      context.delete(old)
      try context.save()
      #expect(try store.fetch(Song.all).map(\.playlist) == [new])
    }
  }

  @Test(arguments: [false, true]) func appendsMixWithOtherChangesInAndOutOfAContext(
    joinsFirst: Bool
  ) throws {
    try TestStore.with(Author.self) { store, _ in
      let (context, author) = (ModelContext(store), Author(1))
      if joinsFirst { context.insert(author) }
      for id in 1...3 { author.books.append(Book(id)) }
      let earlier = author.books
      func swapEnds(_ books: inout [Book]) {
        books.swapAt(0, 2)
        books.append(Book(4))
      }
      swapEnds(&author.books)
      author.books.append(Book(5))
      author.books.removeFirst()
      author.books += [Book(6)]
      context.insert(author)
      try context.save()
      #expect(earlier.map(\.id) == [1, 2, 3])
      #expect(try store.get(Author.self, 1)?.books.map(\.id) == [2, 1, 4, 5, 6])
    }
  }
}
