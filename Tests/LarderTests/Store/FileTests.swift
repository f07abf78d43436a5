import Foundation
import Larder
import TestSupport
import Testing

@Suite struct FileTests {
  @Model struct Event: Equatable {
    var id: String
    var at: Date
    var token = UUID()
  }

  @Test func aTypedLoadDecodesEveryDocumentOrNone() throws {
    try TestStore.with(Event.self) { store, test in
      let broken = try test.file("{\"id\":\"a\",\"at\":5}\n{\"id\":\"b\"}")
      expectError(.decodingFailed, mentioning: "input.json:2:1", "\"at\"") {
        try store.load(Event.self, from: broken, epoch: .secondsSince1970)
      }
      #expect(try store.fetch(Event.all).isEmpty)

      var seen: [Int] = []
      let keyed = try test.file(
        #"{"data": {"a": {"at": 5}, "b": {"at": "1970-01-01T00:00:06Z"},}}"#)
      #expect(
        try store.load(Event.self, from: keyed, path: "data", epoch: .secondsSince1970) {
          seen.append($0.documentCount)
        }.inserted == 2)
      #expect(seen == [1, 2])
      #expect(
        try store.fetch(Event.all.sorted(by: \.id)).map(\.at.timeIntervalSince1970) == [5, 6])
    }
  }

  @Test func anUntypedLoadKeepsDocumentsAsTheyAreAndFillsGeneratedDefaults() throws {
    try TestStore.with(Event.self) { store, test in
      var last: TransferProgress?
      let file = try test.file(#"[{"id":"a","at":"2020-01-01","n":1.50}]"#, named: "Event.json")
      #expect(try store.load(from: file) { last = $0 }.map(\.inserted) == [1])
      #expect(last?.fractionCompleted == 1)
      let token = try #require(try store.get(Event.self, "a")?.token)
      #expect(
        try test.documents(in: "Event") == [
          #"{"id":"a","at":"2020-01-01","n":1.50,"token":"\#(token)"}"#
        ])
    }
  }

  @Test func aSeedIsKnownByItsFileAndPathOrByItsName() throws {
    try TestStore.with(Event.self) { store, test in
      let file = try test.file(
        #"{"a":[{"id":"a","at":"2020-01-01"}],"b":[{"id":"b","at":"2020-01-01"}],"c":[]}"#)
      #expect(
        try ["a", "b", "a"].map { try store.seed(Event.self, from: file, path: $0) } == [
          true, true, false,
        ])
      #expect(try store.seed(Event.self, from: file, path: "c", name: "first"))
      #expect(
        try !store.seed(Event.self, from: test.file("[]", named: "renamed.json"), name: "first"))
      #expect(try store.fetch(Event.all).count == 2)
    }
  }

  @Model struct Hook: Equatable {
    var id: Int
    var payload: JSONValue
  }

  @Test func aFreeFormPropertyKeepsItsDigitsAndOrder() throws {
    try TestStore.with(Hook.self) { store, test in
      let text = #"{"id":1,"payload":{"z":1.50,"a":[null,123456789012345678901234567890]}}"#
      try store.load(Hook.self, from: test.file("[\(text)]"))
      #expect(try test.documents(in: "Hook") == [text])
      let hook = try #require(try store.get(Hook.self, 1))
      #expect(try store.fetch(Hook.where(\.payload == hook.payload)) == [hook])
    }
  }

  @Test func aDumpAndABackupCarryDocumentsRulesAndSeeds() throws {
    try TestStore.with(Event.self) { store, test in
      let seed = try test.file(#"[{"id":"a","at":"2020-01-01"}]"#)
      try store.seed(Event.self, from: seed)
      let dump = test.directory.url.appending(path: "all.json")
      var fractions: [Double?] = []
      try store.dump(to: dump) { fractions.append($0.fractionCompleted) }
      #expect(fractions == [1])
      try DocumentStore(path: test.directory.path("loaded")).load(from: dump)
      try store.backUp(to: test.directory.path("copied"))
      for name in ["loaded", "copied"] {
        let other = try DocumentStore(path: test.directory.path(name), for: Event.self)
        #expect(try !other.seed(Event.self, from: seed))
        #expect(try other.fetch(Event.all) == store.fetch(Event.all))
      }
      expectError(.misuse, mentioning: "own files") {
        try store.dump(Event.self, to: URL(filePath: store.path + "/lock.mdb"))
      }
    }
  }
}
