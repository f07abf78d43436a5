import Foundation
import Larder
import TestSupport
import Testing

/// Indexes that ignore case, and partial ones.
@Suite struct QualifiedIndexTests {
  enum Status: String, Codable { case open, held, closed }

  @Model struct User {
    static let schema: Schema<User> = [.unique(\.email).ignoringCase().where(\.deletedAt == nil)]
    var id: Int
    var email: String
    var deletedAt: Date?
  }

  @Model struct EarlierUser {
    static let collection = "User"
    var id: Int
    @Attribute(.unique) var email: String
    var deletedAt: Date?
  }

  @Model struct RenamedUser {
    static let collection = "User"
    var id: Int
    var address: String
    var goneAt: Date?
  }

  @Model struct Ticket {
    static let schema: Schema<Ticket> = [
      .unique(\.seat).where(\.status != .closed), .index(\.row).where(\.price >= 10),
    ]
    var id: Int
    var seat: Int
    var status: Status = .open
    var row: Int = 0
    var price: Int = 0
  }

  private let past: Date = Date(timeIntervalSince1970: 1_000_000_000)

  @Test func anAddressIsTakenInAnyCaseUntilItsUserIsDeleted() throws {
    try TestStore.with(User.self) { store, _ in
      try store.insert(User(id: 1, email: "Straße@É"), User(id: 2, email: "strasse@e"))
      for email in ["STRASSE@é", "straẞe@e\u{301}"] {
        expectError(.uniqueViolation, mentioning: "email") {
          try store.insert(User(id: 3, email: email))
        }
      }
      try store.insert(User(id: 3, email: "STRASSE@é", deletedAt: past))
      expectError(.uniqueViolation) {
        try store.write { try $0.update(User.all, .set(\.deletedAt, nil)) }
      }
      try store.perform { context in
        try context.update(User.self, id: 3) { $0.deletedAt = nil }
        try context.update(User.self, id: 1) { $0.deletedAt = past }
      }
      let matches = User.where(.equals(\.email, "strasse@é", .ignoringCase))
      #expect(try store.ids(matches) == [1, 3])
      #expect(try store.ids(matches.where(\.deletedAt == nil)) == [3])
    }
  }

  @Test func aFoldedIndexServesTestsThatIgnoreCaseAndChangesNoOther() throws {
    try TestStore.with(User.self) { store, _ in
      try store.insert(
        contentsOf: ["b", "C", "Aß", "AST"].enumerated().map { User(id: $0, email: $1) })
      let live = User.where(\.deletedAt == nil)
      let folded = [
        live.where(.equals(\.email, "ASS", .ignoringCase)),
        live.where(.hasPrefix(\.email, "as", .ignoringCase)),
        live.sorted(by: \.email, .ignoringCase).limit(4),
      ]
      #expect(try folded.map(store.ids) == [[2], [2, 3], [2, 3, 0, 1]])
      for query in folded {
        #expect(try store.explain(query).hasPrefix("index email ignoring case where"))
      }
      #expect(try store.ids(live.where(\.email == "c")) == [])
      #expect(try store.ids(live.sorted(by: \.email)) == [3, 2, 1, 0])
      #expect(try store.rows(folded[1].select(\.email)) == ["Aß", "AST"])
      #expect(
        try store.rows(live.grouped(by: \.email).select(.count)).map(\.0) == [
          "AST", "Aß", "C", "b",
        ])
    }
  }

  @Test func aConditionOnAnEnumCountsItsDefault() throws {
    try TestStore.with(Ticket.self) { store, test in
      try test.load(
        #"[{"id":1,"seat":1},{"id":2,"seat":1,"status":"closed"},{"id":3,"seat":2,"status":"held"}]"#,
        into: "Ticket")
      try store.insert(Ticket(id: 4, seat: 1, status: .closed))
      expectError(.uniqueViolation) { try store.insert(Ticket(id: 5, seat: 1, status: .held)) }
      expectError(.uniqueViolation) { try store.insert(Ticket(id: 5, seat: 2)) }
      #expect(try store.ids(Ticket.where(\.seat == 1 && \.status == .open)) == [1])
    }
  }

  @Test func aPartialIndexIsUsedOnlyWhereTheFilterImpliesItsCondition() throws {
    try TestStore.with(Ticket.self) { store, _ in
      let statuses: [Status] = [.open, .held, .closed]
      let tickets = (0..<60).map {
        Ticket(id: $0, seat: $0, status: statuses[$0 % 3], row: $0 % 10, price: $0)
      }
      try store.insert(contentsOf: tickets)
      func check(
        _ filter: Filter<Ticket>, uses plan: String, gives ids: [Int],
        sourceLocation: SourceLocation = #_sourceLocation
      ) throws {
        #expect(
          try store.explain(Ticket.where(filter)).hasPrefix(plan), sourceLocation: sourceLocation)
        #expect(try store.ids(Ticket.where(filter)) == ids, sourceLocation: sourceLocation)
      }
      try check(\.row == 9 && \.price >= 10, uses: "index row where", gives: [19, 29, 39, 49, 59])
      try check(\.row == 9 && \.price > 40, uses: "index row where", gives: [49, 59])
      try check(\.row == 9 && .in(\.price, [19, 20]), uses: "index row where", gives: [19])
      try check(\.row == 9 && \.price >= 9, uses: "scan", gives: [9, 19, 29, 39, 49, 59])
      try check(\.row == 9 && (\.price > 50 || \.price < 10), uses: "scan", gives: [9, 59])
      try check(\.seat == 1 && \.status != .closed, uses: "index seat where", gives: [1])
      try check(\.seat == 1 && \.status == .held, uses: "index seat where", gives: [1])
      try check(\.seat == 2 && \.status != .open, uses: "scan", gives: [2])
      try check(\.seat == 2, uses: "scan", gives: [2])
    }
  }

  @Test func aDeclarationReplacesTheProgramsEarlierIndex() throws {
    try TestStore.with(EarlierUser.self) { earlier, test in
      try earlier.insert(EarlierUser(id: 1, email: "a", deletedAt: past))
      let store = try test.open(User.self)
      try store.insert(User(id: 2, email: "a"))
      expectError(.uniqueViolation) { try store.insert(User(id: 3, email: "A")) }
      expectError(.uniqueViolation) { try test.open(EarlierUser.self) }
    }
  }

  @Test func aDeclarationLeavesAnIndexThatTheToolMade() throws {
    try TestStore.with { _, test in
      try test.load(#"[{"id":1,"email":"a","deletedAt":"2001-01-01T00:00:00Z"}]"#, into: "User")
      try #require(try test.larder("index", "User", "email", "--unique").status == 0)
      let store = try test.open(User.self)
      expectError(.uniqueViolation) { try store.insert(User(id: 2, email: "a")) }
      try store.insert(User(id: 2, email: "b"))
      expectError(.uniqueViolation) { try store.insert(User(id: 3, email: "B")) }
    }
  }

  @Test func aStoreInFormat1IsUpgradedUnlessTheRuleFails() throws {
    try TestStore.with(EarlierUser.self, format: .one) { earlier, test in
      func format() throws -> StoreFormat {
        try Engine(path: earlier.path).read { try $0.collection(named: "User").format }
      }
      try earlier.insert(EarlierUser(id: 1, email: "a"), EarlierUser(id: 2, email: "A"))
      expectError(.uniqueViolation) { try test.open(User.self) }
      #expect(try format() == .one)
      try earlier.write { _ = try $0.update(EarlierUser.self, id: 2) { $0.deletedAt = past } }
      let store = try test.open(User.self)
      #expect(try format() == .two)
      expectError(.uniqueViolation) { try store.insert(User(id: 3, email: "A")) }
    }
  }

  @Test func aRuleFollowsItsFieldAndItsConditionsWhenTheyAreRenamed() throws {
    try TestStore.with(User.self) { store, test in
      try store.insert(User(id: 1, email: "a"), User(id: 2, email: "a", deletedAt: past))
      let migration = Migration("names") {
        try $0.renameField("email", to: "address", in: "User")
        try $0.renameField("deletedAt", to: "goneAt", in: "User")
      }
      let renamed = try test.open(RenamedUser.self, migrations: [migration])
      try renamed.insert(RenamedUser(id: 3, address: "A", goneAt: past))
      expectError(.uniqueViolation, mentioning: "address") {
        try renamed.insert(RenamedUser(id: 4, address: "A"))
      }
    }
  }

  @Test func aDumpCarriesTheRulesToAnotherStore() throws {
    try TestStore.with(User.self, Ticket.self) { store, test in
      try store.insert(User(id: 1, email: "a"), User(id: 2, email: "a", deletedAt: past))
      try store.insert(Ticket(id: 1, seat: 1), Ticket(id: 2, seat: 1, status: .closed))
      let url = test.directory.url.appending(path: "dump.json")
      try store.dump(to: url)
      try TestStore.with { empty, copy in
        try empty.load(from: url)
        expectError(.uniqueViolation) { try copy.load(#"[{"id":3,"email":"A"}]"#, into: "User") }
        expectError(.uniqueViolation) { try copy.load(#"[{"id":3,"seat":1}]"#, into: "Ticket") }
        try copy.load(#"[{"id":3,"seat":1,"status":"closed"}]"#, into: "Ticket")
        #expect(try copy.open(User.self, Ticket.self).ids(Ticket.all) == [1, 2, 3])
      }
    }
  }

  @Model struct Unstorable {
    static let schema: Schema<Unstorable> = [.index(\.seat).where(.satisfies { $0.seat > 0 })]
    var id: Int
    var seat: Int
  }

  @Test func aConditionThatCannotBeStoredIsRefused() throws {
    expectError(.invalidSchema, mentioning: "seat") {
      try DocumentStore.temporary(for: Unstorable.self)
    }
  }
}
