import Foundation
import Larder
import TestSupport
import Testing

/// An index entry has no checksum. These point one at the wrong document, as a flipped bit would.
@Suite struct DamagedIndexTests {
  @Model struct Team { var id: Int }

  @Model struct Member {
    var id: Int
    @Attribute(.indexed) var age: Int
    @Attribute(.link(to: Team.self, onDelete: .cascade)) var team: Int?
    @Attribute(.link(to: Team.self, onDelete: .nullify)) var visited: Int?
    @Attribute(.expiry) var ends: Date?
  }

  private let directory: TemporaryDirectory
  private let store: DocumentStore

  /// Member 1 is the one that each action is meant for, and member 2 gets copies of its entries.
  init() throws {
    directory = try TemporaryDirectory()
    var options = DocumentStore.Options()
    options.sweepInterval = nil
    store = try DocumentStore(path: directory.path("store"), for: Member.self, options: options)
    try store.insert(Team(id: 1), Team(id: 2), Team(id: 3))
    try store.insert(
      Member(id: 1, age: 10, team: 1, visited: 3),
      Member(id: 2, age: 20, team: 2, visited: 2, ends: .distantFuture))
  }

  private func giveMember2TheEntries(of id: Int) throws {
    let keys = [id, 2].map {
      withUnsafeBytes(of: DocumentID.integer(Int128($0)).key.uuid, Array.init)
    }
    try LMDBStorage(path: store.path, mode: .existing).write { transaction in
      var entries: [[UInt8]] = []
      try transaction.scan(.entries, prefix: .empty) { key, _ in
        if key.array.suffix(16) == keys[0][...] { entries.append(key.array.dropLast(16) + keys[1]) }
        return true
      }
      for entry in entries {
        try entry.withView {
          _ = try transaction.put(.empty, for: $0, in: .entries, overwriting: true)
        }
      }
    }
  }

  @Test(arguments: ["cascade", "nullify", "query", "sorted query"], [false, true])
  func aDeleteIsRefused(kind: String, inContext: Bool) throws {
    try giveMember2TheEntries(of: 1)
    let members =
      kind == "query" ? Member.where(\.age == 10) : Member.all.sorted(by: \.age).limit(2)
    let teams = Team.where(\.id == (kind == "cascade" ? 1 : 3))
    let isQuery = kind.hasSuffix("query")
    expectError(.damaged, mentioning: "verify --repair") {
      try inContext
        ? store.perform { try isQuery ? $0.delete(members) : $0.delete(teams) }
        : store.write { try isQuery ? $0.delete(members) : $0.delete(teams) }
    }
    #expect(try store.get(Member.self, 2)?.visited == 2)
  }

  @Test func theToolsDeleteIsRefusedUntilTheIndexIsRepaired() throws {
    try giveMember2TheEntries(of: 1)
    let delete = "larder delete store Member --where 'age = 10'"
    #expect(try Subprocess.shell(delete, in: directory).status == 1)
    #expect(
      try Subprocess.shell("larder verify store --repair && " + delete, in: directory).status == 0)
    #expect(try store.ids(Member.all) == [2])
  }

  @Test func aSweepTakesWhatHasExpiredAndReportsTheRest() throws {
    try store.insert(Member(id: 3, age: 30, ends: .distantPast))
    try giveMember2TheEntries(of: 3)
    expectError(.damaged, mentioning: "verify --repair") { try store.sweep() }
    #expect(store.metrics.sweptDocuments == 1)
    #expect(try store.ids(Member.all) == [1, 2])
  }
}
