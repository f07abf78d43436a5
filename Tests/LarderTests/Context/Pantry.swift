import Larder
import TestSupport
import Testing

/// The models and the store of the tests of upserted graphs.
enum Pantry {
  @Model final class Shelf {
    var id: Int
    @Relationship(inverse: \Jar.shelf) var jars: [Jar] = []
    var maker: Maker?
    var suppliers: [Maker] = []

    init(_ id: Int, jars: [Jar] = [], maker: Maker? = nil) {
      self.id = id
      self.jars = jars
      self.maker = maker
    }
  }

  @Model final class Jar {
    var id: Int
    var shelf: Shelf?
    var lid: Lid?

    init(_ id: Int, shelf: Shelf? = nil, lid: Lid? = nil) {
      self.id = id
      self.shelf = shelf
      self.lid = lid
    }
  }

  @Model final class Lid {
    var id: Int
    @Relationship(inverse: \Jar.lid) var jar: Jar?

    init(_ id: Int) {
      self.id = id
    }
  }

  @Model final class Maker {
    var id: Int
    let born: Int
    var count: Int = 0
    var tags: [String] = []

    init(_ id: Int, born: Int = 0, count: Int = 0) {
      self.id = id
      self.born = born
      self.count = count
    }
  }

  /// Shelf 1 has jars 1 to 3 and maker 1, and jar 1 has lid 1. With `holding`, so has the context.
  static func with(holding: Bool = true, _ body: (DocumentStore, ModelContext) throws -> Void)
    throws
  {
    try TestStore.with(Shelf.self) { store, _ in
      try store.perform {
        $0.insert(Shelf(1, jars: [Jar(1, lid: Lid(1)), Jar(2), Jar(3)], maker: Maker(1)))
      }
      let context = ModelContext(store)
      let shelf = holding ? try context.get(Shelf.self, id: 1) : nil
      _ = (shelf?.jars.map { $0.lid?.jar }, shelf?.maker)
      try body(store, context)
      withExtendedLifetime(shelf) {}
    }
  }

  static func setCount(to count: Int, in store: DocumentStore) throws {
    try store.perform { try $0.get(Maker.self, id: 1)?.count = count }
  }
}
