import Foundation
import Larder
import TestSupport
import Testing

@Suite struct FailedStepTests {
  @Model struct Before {
    static let collection: String = "users"
    var id: Int
    @Attribute(.unique) var mail: String
    var email: String?
  }

  @Model struct After {
    static let collection: String = "users"
    var id: Int
    var email: String
  }

  @Test func aRefusedRenameChangesNothingAndCanBeTriedAgain() throws {
    try TestStore.with(Before.self) { store, test in
      try store.insert(Before(id: 1, mail: "a"), Before(id: 2, mail: "b", email: "c"))
      let migration = Migration("rename") { store in
        do { try store.renameField("mail", to: "email", in: "users") } catch {
          #expect(try store.get(from: "users", id: 1)?["mail"] == "a")
          try store.transform("users") { if $0["id"] == 2 { $0["email"] = nil } }
          try store.renameField("mail", to: "email", in: "users")
        }
      }
      let migrated = try test.open(After.self, migrations: [migration])
      #expect(try migrated.fetch(After.all).map(\.email) == ["a", "b"])
      expectError(.uniqueViolation) { try migrated.insert(After(id: 3, email: "a")) }
    }
  }

  @Test(arguments: [1, 2]) func aCaughtTransformFailsTheOpenOnlyIfItWasHalfDone(failingAt id: Int)
    throws
  {
    try TestStore.with(Before.self) { store, test in
      try store.insert(Before(id: 1, mail: "a"), Before(id: 2, mail: "b"))
      let migration = Migration("half") { store in
        try? store.transform("users") { user in
          guard user["id"]?.int != id else { throw CancellationError() }
          user["email"] = "changed"
        }
      }
      #expect(((try? test.open(Before.self, migrations: [migration])) != nil) == (id == 1))
      #expect(try !test.larder("dump", "users").output.contains("changed"))
    }
  }
}
