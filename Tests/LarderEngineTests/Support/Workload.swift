import LarderEngine
import LarderJSON
import TestSupport

/// Seeded changes of every sort to a store of authors, books, shelves and loans.
///
/// A book goes with its author, a shelf loses its books, and a loan expires or goes with its book.
struct Workload {
  enum Step: CaseIterable {
    case put, delete, passTime, sweep, changeRules, transform, renameField, renameCollection
  }

  private let store: TestStore
  private var random: SeededGenerator
  private var migrationCount: Int = 0
  /// Migrations change these two names.
  private var shelves: String = "shelves"
  private var year: String = "year"

  init(on store: TestStore, seed: UInt64) throws {
    self.store = store
    random = SeededGenerator(seed: seed)
    try store.changeRules {
      $0.declare(try CollectionRules("authors", unique: ["name"]))
      $0.declare(
        try CollectionRules("books", indexes: ["year", "tags,year"])
          .linking("author", to: "authors", onDelete: .cascade)
          .linking("sequel", to: "books", onDelete: .nullify))
      $0.declare(try CollectionRules("shelves").linking("books", to: "books", onDelete: .nullify))
      $0.declare(
        try CollectionRules("loans", unique: ["ticket"]).expiring(at: "due")
          .linking("book", to: "books", onDelete: .cascade))
      $0.declare(CollectionRules(name: "ratings", id: try FieldPath.list("reader,book")))
    }
    for _ in 0..<3 { try run(.put) }
  }

  /// Mostly puts and deletes, which the change log can follow.
  mutating func runAnyStep() throws {
    try run(random.pick(Step.allCases + [.put, .put, .put, .put, .delete, .delete, .changeRules]))
  }

  mutating func run(_ step: Step) throws {
    switch step {
    case .put: try store.engine.write { for _ in 0..<random.int(1...25) { try put(with: $0) } }
    case .delete: try store.engine.write { for _ in 0..<random.int(1...4) { try delete(with: $0) } }
    case .passTime: store.clock.advance(by: random.int(1...60))
    case .sweep: try store.engine.write { try $0.sweep($0.collection(named: "loans")) }
    case .changeRules: try changeRules()
    case .transform:
      try migrate { [year] in
        try $0.transform("books") { $0[year] = JSONValue(($0[year]?.int ?? 0) + 1) }
      }
    case .renameField:
      try migrate { [year] in
        try $0.renameField(FieldPath(name: year), to: FieldPath(name: year + "_"), in: "books")
      }
      year += "_"
    case .renameCollection:
      try migrate { [shelves] in try $0.renameCollection(shelves, to: shelves + "_") }
      shelves += "_"
    }
  }

  private mutating func put(with writer: DocumentWriter) throws {
    func existing(in name: String) throws -> String {
      let ids = try writer.ids(matching: DocumentQuery(), in: writer.collection(named: name))
      return ids.isEmpty ? "null" : random.pick(ids).text
    }
    let id = random.int(1...20)
    let name = random.pick(["authors", "books", "books", shelves, "loans", "ratings"])
    let members: String =
      switch name {
      case "authors": #""name":"author \#(random.int(1...30))""#
      case "books":
        #""author":\#(try existing(in: "authors")),"sequel":\#(try existing(in: "books")),"#
          + #""\#(year)":\#(random.int(1990...1995)),"tags":[\#(random.int(1...3)),\#(id % 4)]"#
      case "loans":
        #""book":\#(try existing(in: "books")),"ticket":\#(random.int(1...30)),"#
          + #""due":\#(store.clock.json(in: random.int(-5...90)))"#
      case "ratings": #""reader":"r\#(id % 3)","book":\#(id % 5)"#
      default: #""books":[\#(try existing(in: "books")),\#(try existing(in: "books"))]"#
      }
    do {
      try writer.put(#"{"id":\#(id),\#(members)}"#, into: name)
    } catch StoreError.Code.uniqueViolation {
      // A refused put changes nothing, and the write goes on.
    }
  }

  private mutating func delete(with writer: DocumentWriter) throws {
    let collection = random.pick(writer.layout.collections)
    let keys = try writer.keys(matching: DocumentQuery(), in: collection)
    if !keys.isEmpty { try writer.delete([random.pick(keys)], from: collection) }
  }

  /// Each change undoes itself when it comes again.
  private mutating func changeRules() throws {
    try store.changeRules { catalog in
      switch random.int(1...5) {
      case 1:
        let fields = try FieldPath.list("author,\(year)")
        guard !catalog.dropIndex(on: fields, of: "books") else { return }
        catalog["books"]?.indexes.append(IndexRule(fields: fields, isUnique: false))
      case 2:
        var field = FieldRule(path: FieldPath(name: year))
        if catalog["books"]?.fields.isEmpty == true { field.default = RawJSON(string: "unknown") }
        var rules = try CollectionRules("books")
        rules.fields = [field]
        catalog.declare(rules)
      case 3:
        guard !catalog.dropLink(FieldPath(name: "writer"), of: "ratings") else { return }
        let ratings = catalog["ratings"]?.linking("writer", to: "authors", onDelete: .deny)
        catalog["ratings"] = ratings
      case 4:
        guard catalog["notes"] == nil else { return try catalog.dropCollection("notes") }
        catalog.declare(try CollectionRules("notes"))
      default: catalog.seeds = catalog.seeds.isEmpty ? ["authors/first"] : []
      }
    }
  }

  private mutating func migrate(_ body: (MigrationSteps) throws -> Void) throws {
    migrationCount += 1
    let name = "migration \(migrationCount)"
    try store.engine.write { try MigrationSteps.run(named: name, with: $0, body) }
  }
}
