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

  @Test func aPathPicksAMemberThatIsNotTheLast() throws {
    try TestStore.with(Event.self) { store, test in
      let members = ["a", "b", "c"].map {
        #""\#($0)":{"\#($0)1":{"at":"2020-01-01"},"\#($0)2":{"at":"2020-01-02"}},"#
      }
      let file = try test.file("{\(members.joined())\"z\":0}")
      try store.load(Event.self, from: file, path: "a")
      try store.seed(Event.self, from: file, path: "b")
      try store.load(from: file, options: LoadOptions(collection: "Event", path: "c"))
      #expect(try store.ids(Event.all.sorted(by: \.id)) == ["a1", "a2", "b1", "b2", "c1", "c2"])
    }
  }

  @Model struct Basket {
    var id = UUID()
    var owner: String
    var lines: [[String: Int]]
  }

  @Test func aMemberWhoseListsAreTheModelsPropertiesIsOneDocument() throws {
    try TestStore.with(Basket.self) { store, test in
      let basket = #"{"owner":"Ann","lines":[{"n":1},{"n":2}]}"#
      let file = try test.file(#"{"one":\#(basket),"many":{"total":1,"items":[\#(basket)]},"z":0}"#)
      #expect(try store.load(Basket.self, from: file, path: "one").inserted == 1)
      expectError(.invalidInput, mentioning: "many.items") {
        try store.load(Basket.self, from: file, path: "many")
      }
    }
  }

  @Test func anUntypedLoadTakesTables() throws {
    try TestStore.with(Event.self) { store, test in
      let file = try test.file(#"{"Event":{"a":{"at":"2020-01-01"}},"other":[null,{},{}]}"#)
      let summaries = try store.load(from: file, options: LoadOptions(shape: .tables))
      #expect(summaries.map(\.inserted) == [1, 2])
      #expect(try store.ids(Event.all) == ["a"])
    }
  }

  @Test func aDumpGoesThroughADescriptorAndLeavesItOpen() throws {
    try TestStore.with(Hook.self) { store, test in
      let log = try test.file("before\n", named: "log")
      let handle = try FileHandle(forWritingTo: log)
      try handle.seekToEnd()
      try store.dump(Hook.self, to: URL(filePath: "/dev/fd/\(handle.fileDescriptor)"))
      try handle.write(contentsOf: Data("after\n".utf8))
      try handle.close()
      #expect(try String(contentsOf: log, encoding: .utf8) == "before\n[]\nafter\n")
    }
  }

  @Test func aDumpRefusesAURLThatIsNotALocalFile() throws {
    try TestStore.with(Hook.self) { store, test in
      let path = test.directory.path("out.json")
      for start in ["other:", "other://localhost", "file://folder"] {
        let url = try #require(URL(string: start + path))
        expectError(.invalidInput, mentioning: "not a file") { try store.dump(to: url) }
      }
      #expect(try test.directory.names == ["store"])
      try store.dump(to: #require(URL(string: path)))
      #expect(try test.directory.names == ["out.json", "store"])
    }
  }
}
