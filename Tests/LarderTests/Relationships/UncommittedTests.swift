import Foundation
import Larder
import Synchronization
import TestSupport
import Testing

/// Objects outside a context, and the writes and expiries that pass them by.
@Suite struct UncommittedTests {
  @Model final class Author {
    var id: Int = 1
    var name: String = "stored"
    @Relationship(inverse: \Book.author) var books: [Book] = []
    var passes: [Pass] = []
    var best: Pass?
  }

  @Model final class Book {
    var id: Int = 1
    @Attribute(.link(to: Pass.self)) var missing: Int?
    var author: Author?
  }

  @Model final class Pass {
    var id: Int = 1
  }

  @Model final class Owner {
    var id: Int = 0
    var tokens: [Token] = []
    var best: Token?
  }

  @Model final class Token {
    var id: Int = 0
    @Attribute(.expiry) var ends: Date = .distantFuture
  }

  struct Wrapper: Codable { var pass: Pass }
  @Model struct Wrapping { var wrapper: Wrapper }
  @Model final class Keyed { var passes: [String: Pass] = [:] }
  @Model final class Nested { var passes: [[Pass]] = [] }

  private func warnings(_ models: any Model.Type..., in body: (DocumentStore) throws -> Void) throws
    -> [String]
  {
    let heard = Mutex<[String]>([])
    var options = DocumentStore.Options()
    options.onError = { error in heard.withLock { $0.append("\(error)") } }
    try body(DocumentStore.temporary(for: models, options: options))
    return heard.withLock { $0 }
  }

  @Test(arguments: [false, true]) func aRelationshipForgetsAFailedWrite(failsAtItsEnd: Bool) throws
  {
    try TestStore.with(Author.self) { store, _ in
      try store.perform { context in
        let author = Author()
        author.books = [Book()]
        context.insert(author)
      }
      let (author, book) = try (
        #require(try store.get(Author.self, 1)), #require(try store.get(Book.self, 1))
      )
      #expect(throws: (any Error).self) {
        try store.write { tx in
          let (renamed, added) = (Author(), Book())
          renamed.name = "failed"
          (added.id, added.author, added.missing) = (2, renamed, 9)
          try tx.update(renamed)
          try tx.insert(added)
          #expect(author.books.count == 2 && book.author?.name == "failed")
          if !failsAtItsEnd { throw CancellationError() }
        }
      }
      #expect(author.books.map(\.id) == [1])
      #expect(book.author?.name == "stored")
    }
  }

  @Test func aFilterAgreesWithTheGetterWhileATargetWaitsForItsSweep() throws {
    var options = DocumentStore.Options()
    options.sweepInterval = nil
    try TestStore.with(Owner.self, options: options) { store, _ in
      let tokens = [Token(), Token()]
      try store.perform { context in
        for id in 0..<3 {
          let owner = Owner()
          owner.id = id
          if id < 2 { (tokens[id].id, owner.best, owner.tokens) = (id, tokens[id], [tokens[id]]) }
          context.insert(owner)
        }
      }
      tokens[0].ends = .distantPast
      try store.write { try $0.update(tokens[0]) }
      #expect(try store.fetch(Owner.all).map { $0.best == nil } == [true, false, true])
      #expect(try store.ids(Owner.where(\.best == nil)) == [0, 2])
      #expect(try store.ids(Owner.where(\.best != nil)) == [1])
      #expect(try tokens.map { try store.ids(Owner.where(\.best == $0)) } == [[], [1]])
      #expect(try tokens.map { try store.ids(Owner.where(.contains(\.tokens, $0))) } == [[], [1]])
    }
  }

  @Test func anEditThatAWriteDoesNotStoreIsReported() throws {
    let heard = try warnings(Author.self) { store in
      try store.insert(Author())
      try store.write { try $0.get(Author.self, id: 1)?.name = "never stored" }
      try store.write { tx in
        let pass = Pass()
        try tx.insert(pass)
        try tx.get(Author.self, id: 1)?.passes.append(pass)
      }
    }
    #expect(heard.map { $0.hasPrefix("Author 1 was changed inside a write") } == [true, true])
  }

  @Test func anEditThatIsStoredDeletedOrRolledBackIsNotReported() throws {
    let heard = try warnings(Author.self) { store in
      try store.insert(Author())
      for ending in ["update", "throw", "delete"] {
        try? store.write { tx in
          let author = try #require(try tx.get(Author.self, id: 1))
          author.name = ending
          if ending == "throw" { throw CancellationError() }
          if ending == "update" { try tx.update(author) } else { try tx.delete(Author.all) }
        }
      }
    }
    #expect(heard == [])
  }

  @Test func aModelThatIsStoredAsACopyIsReportedOnce() throws {
    let heard = try warnings(Keyed.self, Nested.self, Wrapping.self, Author.self) { store in
      for _ in 0..<2 { try store.insert(Wrapping(wrapper: Wrapper(pass: Pass()))) }
      try store.insert(Author())
    }
    #expect(heard.map { $0.prefix { $0 != " " } } == ["Keyed.passes", "Nested.passes", "Wrapping"])
  }
}
