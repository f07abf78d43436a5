import Expectations
import Foundation
import Larder
import LarderLMDB
import TestSupport
import Testing

@Model private struct Row {
  var id: Int
  @Attribute(.indexed) var text: String
}

@Model private struct Neighbour {
  var id: Int
}

@Suite struct DamageTests {
  private let directory: TemporaryDirectory
  private let sound: [UInt8]
  private let header: Int = PageLayout.current.headerSize
  private var pageSize: Int { Int(sound[header + 25]) << 8 }

  init() throws {
    directory = try TemporaryDirectory()
    try DocumentStore(path: directory.path("sound"), for: Row.self).write { tx in
      for id in 0..<300 { try tx.insert(Row(id: id, text: "row \(id);")) }
    }
    sound = Array(try Data(contentsOf: directory.url.appending(path: "sound/data.mdb")))
  }

  private func makeStore(_ bytes: [UInt8]) throws {
    try FileManager.default.createDirectory(
      atPath: directory.path("s"), withIntermediateDirectories: true)
    try directory.write(bytes, to: "s/data.mdb")
  }

  private func offset(ofRow id: Int) throws -> Int {
    try #require(sound.firstRange(of: #"{"id":\#(id),"#.utf8)).lowerBound
  }

  private func salvage() throws -> Subprocess {
    try Subprocess.larder("dump", "s", "Row", "--salvage", "--format", "jsonl", in: directory)
  }

  @Test(arguments: [
    "empty", "half", "foreign", "first meta", "second meta", "page size", "commit number",
    "catalog", "missing",
  ])
  func openingRefusesAnUnusableFileAndLeavesItAlone(damage: String) throws {
    var bytes = sound
    switch damage {
    case "empty": bytes = []
    case "half": bytes.removeLast(bytes.count / 2)
    case "foreign": bytes = Array(String(repeating: "SQLite format 3\0", count: 2000).utf8)
    case "first meta": bytes[header] ^= 1
    case "second meta": bytes[pageSize + header] ^= 1
    case "page size": bytes[header + 25] = 0
    case "commit number": bytes[header + 129] ^= 1
    case "catalog":
      for range in sound.ranges(of: "nextPrefix".utf8) { bytes[range.lowerBound] ^= 1 }
    default: break
    }
    try makeStore(bytes)
    if damage == "missing" {
      try FileManager.default.moveItem(
        atPath: directory.path("s/data.mdb"), toPath: directory.path("s/lock.mdb"))
    }
    let error = #expect(throws: StoreError.self) {
      try DocumentStore(path: directory.path("s"), for: Row.self)
    }
    #expect(error?.code == (damage == "foreign" ? .unsupportedFormat : .damaged))
    #expect(
      FileManager.default.contents(atPath: directory.path("s/data.mdb")).map(Array.init)
        == (damage == "missing" ? nil : bytes))
  }

  @Test func aFileOfTheOtherLMDBIsNotCalledDamaged() throws {
    var bytes = sound
    for page in [0, pageSize] {
      let meta = sound[page + header..<page + header + 136]
      let start = [UInt8](repeating: 0, count: 40 - header - 6) + [8, 0, 0, 0, 0, 0]
      bytes.replaceSubrange(
        page..<page + 160, with: (start + meta + repeatElement(0, count: 8)).prefix(160))
    }
    try makeStore(bytes)
    for result in try [salvage(), Subprocess.larder("verify", "s", in: directory)] {
      #expect(result.status == 1 && result.errors.contains("another LMDB"), "\(result.errors)")
    }
  }

  @Test func noFlippedBitOfADocumentOrItsKeyIsReturned() throws {
    let start = try offset(ofRow: 150)
    for position in start - 20..<start + #"{"id":150,"text":"row 150;"}"#.count + 8 {
      var bytes = sound
      bytes[position] ^= 1 << (position % 8)
      try makeStore(bytes)
      let store = try DocumentStore(path: directory.path("s"), for: Row.self)
      defer { store.close() }
      #expect((try? store.read { try $0.get(Row.self, id: 150) }) == nil)
      let error = #expect(throws: StoreError.self) { try store.read { try $0.fetch(Row.self) } }
      #expect(try error?.code == .damaged && !store.verify().problems.isEmpty)
    }
  }

  @Test func aPageThatListsOneDocumentInPlaceOfAnotherFailsAScan() throws {
    let places = try offset(ofRow: 150) / pageSize * pageSize + header
    var bytes = sound
    // After its header, a page has two bytes for the place of each entry.
    bytes.replaceSubrange(places + 8..<places + 10, with: sound[places + 2..<places + 4])
    try makeStore(bytes)
    let store = try DocumentStore(path: directory.path("s"), for: Row.self)
    for query in [Row.all, Row.where(\.id >= 0), Row.all.sorted(by: \.id, .descending)] {
      let error = #expect(throws: StoreError.self) { try store.read { try $0.fetch(query) } }
      #expect(error?.code == .damaged)
    }
    #expect(try Subprocess.larder("dump", "s", in: directory).status == 1)
  }

  @Test func aDamagedKeyStopsNoScanOfTheCollectionBeforeItInThePage() throws {
    try DocumentStore(path: directory.path("pair"), for: Row.self, Neighbour.self).write { tx in
      for id in 1...9 {
        try tx.insert(Row(id: id, text: ""))
        try tx.insert(Neighbour(id: id))
      }
    }
    var bytes = Array(try Data(contentsOf: directory.url.appending(path: "pair/data.mdb")))
    // This is the last byte of the collection's prefix, in the page's last key.
    bytes[try #require(bytes.firstRange(of: #"{"id":9}"#.utf8)).lowerBound - 17] = 0
    try makeStore(bytes)
    let store = try DocumentStore(path: directory.path("s"), for: Row.self, Neighbour.self)
    #expect(try store.read { try $0.fetch(Row.self).map(\.id) } == Array(1...9))
  }

  @Test func aScanGivesTheDocumentsBeforeADamagedKeyAndThenNamesItsCollection() throws {
    for id in 20..<60 {
      var bytes = sound
      bytes[try offset(ofRow: id) - 2] ^= 0x10
      try makeStore(bytes)
      var seen: [Int] = []
      let store = try DocumentStore(path: directory.path("s"), for: Row.self)
      defer { store.close() }
      expectError(.damaged, mentioning: "Row", "checksum") {
        try store.read { try $0.forEach(Row.self) { seen.append($0.id) } }
      }
      #expect(seen == Array(0..<id))
    }
  }

  @Test func salvageNamesADamagedDocumentAndRescuesTheRest() throws {
    try makeStore(sound)
    #expect(try salvage().status == 0 && salvage().lines.count == 300)
    var bytes = sound
    bytes[try offset(ofRow: 150) + 12] ^= 4
    try makeStore(bytes)
    let result = try salvage()
    #expect(result.status == 1 && result.lines.count == 299 && !result.output.contains("150"))
    #expect(
      result.errors.contains("1 of the 300 documents of Row could not be rescued")
        && result.errors.contains("at key"))
  }

  @Test(arguments: ["branches", "metas", "leaf"]) func salvageFindsDocumentsThatNoTreeLeadsTo(
    lost: String
  ) throws {
    var bytes = sound
    let leaf = try offset(ofRow: 150) / pageSize
    for page in 0..<sound.count / pageSize
    where lost == "metas"
      ? page < 2
      : lost == "leaf" ? page == leaf : sound[page * pageSize + PageLayout.current.flags] == 1
    {
      bytes.replaceSubrange(
        page * pageSize..<(page + 1) * pageSize, with: repeatElement(0xFF, count: pageSize))
    }
    try makeStore(bytes)
    let result = try salvage()
    let gone = try (0..<300).count { try lost == "leaf" && offset(ofRow: $0) / pageSize == leaf }
    #expect(result.status == 1 && result.lines.count == 300 - gone, "\(result.errors)")
    #expect(
      result.errors.contains("\(gone) of the 300") == (lost == "leaf")
        && result.errors.contains("old versions") == (lost == "metas"))
    for command in ["verify", "dump", "stats", "compact"] {
      #expect(try Subprocess.larder(command, "s", in: directory).status == 1)
    }
  }
}
