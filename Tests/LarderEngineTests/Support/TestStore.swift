import Foundation
import LarderEngine
import LarderJSON
import LarderTransfer
import TestSupport
import Testing

/// Each implementation of `Storage`.
enum StorageKind: CaseIterable {
  case memory, lmdb

  func make(in directory: TemporaryDirectory) throws -> any Storage {
    switch self {
    case .memory: MemoryStorage()
    case .lmdb: try LMDBStorage(path: directory.path("store"), mode: .unsynced)
    }
  }
}

/// An engine on watched storage, with a clock of its own. If it can write, it must verify when it goes.
final class TestStore {
  let storage: WatchedStorage
  let engine: Engine
  let clock: TestClock
  private let directory: TemporaryDirectory

  convenience init(
    on kind: StorageKind = .lmdb, format: StoreFormat = .newest, kinds: [any IndexKind.Type] = [],
    clock: TestClock = TestClock()
  ) throws {
    let directory = try TemporaryDirectory()
    try self.init(
      WatchedStorage(kind.make(in: directory)), in: directory, kinds: kinds, clock: clock)
    if format != .newest { try changeRules { $0 = $0.converted(to: format) } }
  }

  init(
    _ storage: WatchedStorage, in directory: TemporaryDirectory, kinds: [any IndexKind.Type] = [],
    clock: TestClock = TestClock(), forcesUpgrade: Bool = false, isReadOnly: Bool = false
  ) throws {
    var configuration = Engine.Configuration()
    configuration.kinds = IndexKinds(adding: kinds)
    configuration.clock = clock.storeClock
    configuration.forcesUpgrade = forcesUpgrade
    self.storage = storage
    self.directory = directory
    self.clock = clock
    engine = try Engine(
      storage, path: directory.path("store"), isReadOnly: isReadOnly, configuration: configuration)
  }

  deinit {
    guard !engine.isReadOnly else { return }
    #expect((try? engine.verify().problems) == [])
  }

  /// The same store, as another program has it.
  func reopened(kinds: [any IndexKind.Type] = [], forcesUpgrade: Bool = false) throws -> TestStore {
    try TestStore(storage, in: directory, kinds: kinds, clock: clock, forcesUpgrade: forcesUpgrade)
  }

  var catalog: Catalog {
    get throws { try engine.read(\.layout.catalog) }
  }

  func changeRules(_ change: (inout Catalog) throws -> Void) throws {
    try engine.write { try $0.changeRules(change) }
  }

  func declare(_ rules: CollectionRules) throws { try changeRules { $0.declare(rules) } }

  /// Inserts or replaces documents in one write.
  func put(_ documents: [String], into name: String = "c") throws {
    try engine.write { for json in documents { try $0.put(json, into: name) } }
  }

  /// Runs `body` with a query in the tool's language. A minus before a sort field means descending.
  func ask<Result>(
    _ filter: String = "", sort: [String] = [], limit: Int? = nil, of name: String = "c",
    _ body: (DocumentTransaction, DocumentQuery, DocumentCollection) throws -> Result
  ) throws -> Result {
    try engine.read { transaction in
      let collection = try transaction.collection(named: name)
      var query = try DocumentQuery(filter, sort: sort, in: collection, of: transaction)
      query.limit = limit
      return try body(transaction, query, collection)
    }
  }

  /// The results' ids, which must be integers.
  func ids(_ filter: String = "", sort: [String] = [], limit: Int? = nil, of name: String = "c")
    throws -> [Int]
  {
    try ask(filter, sort: sort, limit: limit, of: name) { try $0.ids(matching: $1, in: $2) }
      .compactMap { Int($0.text) }
  }

  func explain(_ filter: String = "", sort: [String] = [], limit: Int? = nil) throws -> String {
    try ask(filter, sort: sort, limit: limit) { try $0.explain($1, in: $2) }
  }

  /// The whole store, as `larder dump` writes it.
  func dump() throws -> String {
    let path = directory.path("dump.json")
    try engine.read {
      let output = try OutputFile(replacing: path, for: engine.path)
      try Dumper(from: $0, to: output, format: .json, pretty: false).dump(nil)
    }
    return try String(contentsOfFile: path, encoding: .utf8)
  }

  /// Every key and value of some tables, exactly as they are stored.
  func contents(of tables: [Table] = Table.allCases) throws -> [[UInt8]] {
    var contents: [[UInt8]] = []
    try engine.read { transaction in
      for table in tables {
        try transaction.storage.scan(table, prefix: .empty) { key, value in
          contents += [key.array, value.array]
          return true
        }
      }
    }
    return contents
  }
}
