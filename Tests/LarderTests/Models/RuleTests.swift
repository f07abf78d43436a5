import Foundation
import Larder
import TestSupport
import Testing

@Suite struct RuleTests {
  struct Loose: Model {
    static let collection = "people"
    var id: Int
    var email: String?
    var aliases: [String] = []
  }

  struct Strict: Model {
    static let collection = "people"
    static let schema: Schema<Strict> = [.unique(\.email, "email"), .unique(\.aliases, "aliases")]
    var id: Int
    var email: String?
    var aliases: [String] = []
  }

  struct Shelf: Model { var id: Int }

  struct Novel: Model, Equatable {
    static let schema: Schema<Novel> = [
      .link(\.shelf, "shelf", to: Shelf.self, onDelete: .nullify),
      .link(\.lists, "lists", to: Shelf.self, onDelete: .nullify),
      .link(\.keeper, "keeper", to: Shelf.self),
      .link(\.prequel, "prequel", to: Novel.self, onDelete: .cascade),
    ]
    var id: Int
    var shelf: Int?
    var keeper: Int?
    var prequel: Int?
    var lists: [Int] = []
  }

  @Test func uniqueRefusesRepeatsButNotNils() throws {
    try TestStore.with(Strict.self) { store, _ in
      let long = String(repeating: "x", count: 900)
      try store.write { tx in
        for person in [
          Strict(id: 1, email: "é", aliases: ["a", "a"]), Strict(id: 2), Strict(id: 3),
          Strict(id: 4, email: long + "a"),
        ] {
          try tx.insert(person)
        }
        expectError(.uniqueViolation, mentioning: "people 5", "people 1") {
          try tx.insert(Strict(id: 5, email: "e\u{301}"))
        }
        expectError(.uniqueViolation, mentioning: "aliases") {
          try tx.update(Strict(id: 2, email: "new", aliases: ["b", "a"]))
        }
        try tx.insert(Strict(id: 6, email: long + "b"))
        expectError(.uniqueViolation) { try tx.update(Strict(id: 6, email: long + "a")) }
        try tx.update(Strict(id: 1, email: "é", aliases: ["b"]))
        try tx.insert(Strict(id: 7, email: "new", aliases: ["a"]))
      }
      #expect(try store.ids(Strict.all) == [1, 2, 3, 4, 6, 7])
    }
  }

  @Test func aNewUniqueIndexThatTheDataBreaksChangesNothing() throws {
    try TestStore.with(Loose.self) { store, test in
      try store.insert(Loose(id: 1, email: "a"), Loose(id: 2, email: "a"))
      expectError(.uniqueViolation, mentioning: "people 1", "people 2") {
        try test.open(Strict.self)
      }
      try store.insert(Loose(id: 3, email: "a"))
      #expect(
        try test.larder("query", "people", "--where", #"email = "a""#, "--explain").lines == [
          "scan"
        ])
    }
  }

  @Test func aRunningProgramKeepsUpRulesThatOthersAddUntilTheyAreDropped() throws {
    try TestStore.with(Loose.self) { store, test in
      try store.insert(Loose(id: 1, email: "a"))
      #expect(try test.larder("index", "people", "email", "--unique").status == 0)
      try store.insert(Loose(id: 2, email: "b"))
      expectError(.uniqueViolation) { try test.open(Loose.self).insert(Loose(id: 3, email: "b")) }
      try test.open(Loose.self, rules: [.dropIndex("email", of: "people")])
      try store.insert(Loose(id: 3, email: "b"))
    }
  }

  @Test func aForgottenCascadeMustBeDroppedOrKept() throws {
    struct Bare: Model {
      static let collection = "Novel"
      var id: Int, prequel: Int?
    }
    for (change, survivors) in [
      (RuleChange.dropLink("prequel", of: "Novel"), [2]), (.keepLink("prequel", of: "Novel"), []),
    ] {
      try TestStore.with(Novel.self) { store, test in
        try store.insert(Novel(id: 1), Novel(id: 2, prequel: 1))
        expectError(.invalidSchema, mentioning: #".dropLink("prequel", of: "Novel")"#, ".keepLink")
        { try test.open(Bare.self) }
        try test.open(Bare.self, rules: [change])
        let bare = try test.open(Bare.self)
        try bare.write { try $0.delete(Bare.self, id: 1) }
        #expect(try bare.ids(Bare.all) == survivors)
      }
    }
  }

  @Test func linksAreJudgedWhenTheWriteEnds() throws {
    try TestStore.with(Novel.self) { store, _ in
      try store.write { tx in
        try tx.insert(Novel(id: 1, keeper: 9, prequel: 2))
        try tx.insert(Novel(id: 2, prequel: 1))
        try tx.insert(Shelf(id: 9))
      }
      expectError(.danglingLink, mentioning: "Novel 3", "Shelf 8") {
        try store.insert(Novel(id: 3, lists: [9, 8]))
      }
      expectError(.deleteDenied, mentioning: "Shelf 9", "Novel 1") {
        try store.write { try $0.delete(Shelf.self, id: 9) }
      }
      try store.write { tx in
        try tx.delete(Shelf.self, id: 9)
        try tx.delete(Novel.self, id: 2)
      }
      #expect(try store.ids(Novel.all) == [])
    }
  }

  @Test func nullifyClearsAnIDAndRemovesItFromArrays() throws {
    try TestStore.with(Novel.self) { store, _ in
      try store.insert(Shelf(id: 1), Shelf(id: 2))
      try store.insert(
        Novel(id: 1, shelf: 1, lists: [1, 2, 1]), Novel(id: 2, shelf: 2, lists: [1]))
      #expect(try store.explain(Novel.where(.contains(\.lists, 1))) == "index lists")
      #expect(try store.read { try $0.get(Shelf.self, ids: [2, 5, 1]).map(\.id) } == [2, 1])
      try store.write { try $0.delete(Shelf.self, id: 1) }
      #expect(try store.fetch(Novel.all) == [Novel(id: 1, lists: [2]), Novel(id: 2, shelf: 2)])
    }
  }

  @Test func aDeepCascadeNeedsNoStack() async throws {
    try await TestStore.withAsync(Novel.self) { store, test in
      try test.load(
        (0..<5000).map { #"{"id":\#($0),"prequel":\#(max(0, $0 - 1)),"lists":[]}"# }.joined(),
        into: "Novel")
      try await store.write { try $0.delete(Novel.self, id: 1) }
      #expect(try store.ids(Novel.all) == [0])
    }
  }

  @Test func schemasThatCannotWorkAreRefusedAtOpen() throws {
    struct Required: Model {
      static let schema: Schema<Required> = [
        .link(\.shelf, "shelf", to: Shelf.self, onDelete: .nullify)
      ]
      var id: Int, shelf: Int
    }
    struct WrongType: Model {
      static let schema: Schema<WrongType> = [.link(\.shelf, "shelf", to: Shelf.self)]
      var id: Int, shelf: UUID
    }
    try TestStore.with { _, test in
      expectError(.invalidSchema, mentioning: "not optional") { try test.open(Required.self) }
      expectError(.invalidSchema, mentioning: "UUID", "Int") { try test.open(WrongType.self) }
      expectError(.invalidSchema, mentioning: "both use") { try test.open(Loose.self, Strict.self) }
      try test.load(#"{"ShelfId":1}"#, into: "Shelf")
      expectError(.invalidSchema, mentioning: #".id("ShelfId")"#) { try test.open(Shelf.self) }
    }
  }
}
