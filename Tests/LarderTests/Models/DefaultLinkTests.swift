import Foundation
import Larder
import TestSupport
import Testing

/// Links that a document has only because its field has a default.
@Suite struct DefaultLinkTests {
  @Model struct Team { var id: Int }

  @Model struct User {
    var id: Int
    @Attribute(.link(to: Team.self, onDelete: .nullify)) var team: Int? = 1
    @Attribute(.link(to: Team.self, onDelete: .nullify)) var clubs: [Int] = [1, 2]
  }

  @Model struct Guest {
    var id: Int
    var team: Int = 1
  }

  @Test(arguments: [false, true]) func theyAreNullified(inContext: Bool) throws {
    try TestStore.with(User.self) { store, test in
      try store.insert(Team(id: 1), Team(id: 2))
      try test.load(#"[{"id":1},{"id":2,"clubs":null}]"#, into: "User")
      if inContext {
        try store.perform { context in
          try context.delete(Team.self, id: 1)
          #expect(try context.count(User.where(\.team == nil)) == 2)
        }
      } else {
        try store.write { try $0.delete(Team.self, id: 1) }
      }
      #expect(try store.fetch(User.all).map(\.team) == [nil, nil])
      #expect(try store.fetch(User.all).map(\.clubs) == [[2], [2]])
    }
  }

  @Test func oneThatNullCannotTakeAwayDeniesTheDelete() throws {
    try TestStore.with(Guest.self, Team.self) { store, test in
      try store.insert(Team(id: 1))
      try test.load(#"{"id":1,"team":null}"#, into: "Guest")
      #expect(
        try test.larder("link", "Guest", "team", "Team", "--on-delete", "nullify").status == 0)
      expectError(.deleteDenied) { try store.write { try $0.delete(Team.self, id: 1) } }
    }
  }

  @Test func aRepairNullifiesThoseThatDangle() throws {
    try TestStore.with(User.self) { store, test in
      try store.insert(Team(id: 1), Team(id: 2))
      try test.load(#"{"id":1}"#, into: "User")
      try LMDBStorage(path: store.path, mode: .existing).write { transaction in
        var team: [UInt8] = []
        try transaction.scan(.documents, prefix: .empty) { key, value in
          if value.string.hasPrefix(#"{"id":1}"#) { team = key.array }
          return true
        }
        try team.withView { try transaction.delete($0, in: .documents) }
      }
      #expect(try test.problems().contains { $0.contains("which does not exist") })
      #expect(try test.larder("verify", "--repair").errors.contains("references of 1 document"))
      #expect(try test.documents(in: "User") == [#"{"id":1,"team":null,"clubs":[2]}"#])
    }
  }
}
