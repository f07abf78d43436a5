@_exported import Expectations
import Foundation
import LarderPostgres
import TestSupport
import Testing

/// A store in a temporary directory. `with` verifies it when the test is done.
///
/// Under `make postgres-test` it has an upstream, unless the test has a clock of its own, which writes would not use.
final class TestStore: Sendable {
  let directory: TemporaryDirectory
  let store: DocumentStore
  private let upstream: Upstream?

  private init(
    _ models: [any Model.Type], options: DocumentStore.Options, format: StoreFormat = .newest
  ) throws {
    directory = try TemporaryDirectory()
    if format != .newest {
      try Engine(path: directory.path("store"), mode: .creating).write {
        try $0.changeRules { $0 = $0.converted(to: format) }
      }
    }
    let isOnTime = abs(options.clock.now().timeIntervalSinceNow) < 60
    var options = options
    options.upstream = TestPostgres.url.flatMap {
      isOnTime && !WithoutUpstream.applies ? .postgres($0, schema: TestPostgres.newSchema()) : nil
    }
    upstream = options.upstream
    store = try DocumentStore(path: directory.path("store"), for: models, options: options)
  }

  static func with(
    _ models: any Model.Type..., options: DocumentStore.Options = .init(),
    format: StoreFormat = .newest,
    sourceLocation: SourceLocation = #_sourceLocation,
    body: (DocumentStore, TestStore) throws -> Void
  ) throws {
    let test = try TestStore(models, options: options, format: format)
    try body(test.store, test)
    #expect(try test.problems() == [], sourceLocation: sourceLocation)
  }

  static func withAsync(
    _ models: any Model.Type..., options: DocumentStore.Options = .init(),
    sourceLocation: SourceLocation = #_sourceLocation,
    body: (DocumentStore, TestStore) async throws -> Void
  ) async throws {
    let test = try TestStore(models, options: options)
    try await body(test.store, test)
    #expect(try test.problems() == [], sourceLocation: sourceLocation)
  }

  /// Opens the same path as another program would.
  @discardableResult
  func open(
    _ models: any Model.Type..., migrations: [Migration] = [], rules: [RuleChange] = [],
    options: DocumentStore.Options = .init()
  ) throws -> DocumentStore {
    var options = options
    options.upstream = upstream
    return try DocumentStore(
      path: store.path, for: models, migrations: migrations, rules: rules, options: options)
  }

  func problems() throws -> [String] { try Engine(path: store.path).verify().problems }

  func file(_ text: String, named name: String = "input.json") throws -> URL {
    URL(filePath: try directory.write(text, to: name))
  }

  /// Loads JSON as the tool does, with no Swift type involved.
  func load(_ json: String, into collection: String) throws {
    try open().load(
      from: file(json), options: LoadOptions(collection: collection, onConflict: .replace))
  }

  /// A collection's documents as they are stored.
  func documents(in collection: String) throws -> [String] {
    let url = directory.url.appending(path: "dump.jsonl")
    try store.dump(collection: collection, to: url, format: .jsonl)
    return try String(contentsOf: url, encoding: .utf8).split(separator: "\n").map(String.init)
  }

  /// Runs the tool, in another process, on this store.
  @discardableResult
  func larder(_ command: String, _ arguments: String...) throws -> Subprocess {
    try larder(command, arguments)
  }

  func larder(_ command: String, _ arguments: [String]) throws -> Subprocess {
    let address = upstream == nil ? [] : ["LARDER_POSTGRES=\(TestPostgres.url ?? "")"]
    return try Subprocess(
      address + [Subprocess.toolPath, command, store.path] + arguments, in: directory)
  }
}

extension DocumentStore {
  func fetch<M>(_ query: Query<M>) throws -> [M] { try read { try $0.fetch(query) } }
  func ids<M>(_ query: Query<M>) throws -> [M.ID] { try fetch(query).map(\.id) }
  func get<M: Model>(_ type: M.Type, _ id: M.ID) throws -> M? {
    try read { try $0.get(type, id: id) }
  }
  func explain<M>(_ query: Query<M>) throws -> String { try read { try $0.explain(query) } }
}
