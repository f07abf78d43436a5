import Foundation
import Larder
import TestSupport
import Testing

@Model private final class Shelf {
  var id: Int = 0
  @Attribute(.unique) var label: String?
  @Relationship(deleteRule: .cascade, inverse: \Volume.shelf) var volumes: [Volume] = []
  init() {}
}

@Model private final class Volume {
  var id: String = ""
  var shelf: Shelf?
  var copies: Int = 1
  init() {}
}

/// The fixture is `format-1.json` as `larder load` stored it. Neither file may ever change.
@Suite struct FormatTests {
  private let fixtures: URL = SampleData.packageRoot.appending(path: "Tests/TrustTests/Fixtures")
  private let directory: TemporaryDirectory
  private let source: Value

  init() throws {
    directory = try TemporaryDirectory()
    source = try Value(json: Data(contentsOf: fixtures.appending(path: "format-1.json")))
    try FileManager.default.copyItem(
      atPath: fixtures.path + "/format-1", toPath: directory.path("fixture"))
    try Subprocess.larder("load", "fresh", fixtures.path + "/format-1.json", in: directory)
  }

  @Test(arguments: ["fixture", "fresh"]) func aStoreIsAllThatThePageSaysAndNoMore(store: String)
    throws
  {
    let (catalog, documents, entries, changes) = (
      read("catalog", store), read("documents", store), read("entries", store),
      read("changes", store)
    )
    func sealed(_ key: [UInt8], in table: [[UInt8]: [UInt8]]) throws -> [UInt8] {
      try #require(FormatPage.unseal(table[key], key: key))
    }
    func prefix(_ place: Value) -> [UInt8] { bigEndian(UInt32(place["prefix"]?.text ?? "") ?? 0) }
    let record = try Value(json: sealed(Array("catalog".utf8), in: catalog))
    #expect(record["format"] == .number(1) && record["rules"] == source["$larder"])

    var (documentKeys, entryKeys): (Set<[UInt8]>, Set<[UInt8]>) = ([], [])
    for (rules, place) in zip(
      record.field("rules.collections")?.elements ?? [], record["places"]?.elements ?? [])
    {
      let expected = source[rules["name"]?.text ?? ""]?.elements ?? []
      #expect(try number(sealed("count".utf8 + prefix(place), in: catalog)) == expected.count)
      for document in expected {
        let uuid = FormatPage.uuid(
          forID: rules["id"]?.elements.compactMap { document.field($0.text) } ?? [])
        #expect(try Value(json: sealed(prefix(place) + uuid, in: documents)) == document)
        documentKeys.insert(prefix(place) + uuid)
        for index in place["indexes"]?.elements ?? [] {
          entryKeys.formUnion(
            FormatPage.entries(of: document, fields: index["fields"]?.elements ?? []).map {
              prefix(index) + $0 + uuid
            })
        }
      }
    }
    #expect(
      documentKeys.count == 9 && documentKeys == Set(documents.keys)
        && entryKeys == Set(entries.keys))

    let log = try sealed(Array("changes".utf8), in: catalog)
    let sequences = changes.keys.map(number).sorted()
    #expect(
      number(log[..<8]) < sequences[0] && number(log[8..<16]) == sequences.last
        && number(log[16..<24]) == 5 && log[24...] == [0])
    for key in changes.keys {
      let change = try sealed(key, in: changes)
      let id = try Value(json: change[5...])
      #expect(
        change[0] == UInt8(ascii: "i")
          && documentKeys.contains(
            change[1..<5] + FormatPage.uuid(forID: id.elements.isEmpty ? [id] : id.elements))
      )
    }
  }

  @Test func theFixtureOpensWholeAndCanBeWritten() throws {
    let dumps = try ["fixture", "fresh"].map {
      try Subprocess.larder("dump", $0, in: directory).output
    }
    #expect(dumps[0] == dumps[1] && dumps[0].contains("Le Guin"))
    let store = try DocumentStore(
      path: directory.path("fixture"), for: Shelf.self,
      migrations: [Migration("First") { _ in throw CancellationError() }])
    #expect(try store.verify().problems == [])
    try store.perform { context in
      let shelf = try #require(try context.first(Shelf.where(\.label == "Seven")))
      #expect(
        shelf.volumes.map(\.id) == ["café", "0a1b2c3d-0000-4000-8000-00000000000f"]
          && shelf.volumes[0].copies == 1)
      shelf.volumes[0].copies = 2
    }
    #expect(
      try store.read { try $0.count(Volume.where(\.copies == 2)) } == 1
        && store.verify().problems == [])
  }

  private func read(_ table: String, _ store: String) -> [[UInt8]: [UInt8]] {
    FormatPage.entries(of: "larder." + table, in: directory.path(store))
  }
}
