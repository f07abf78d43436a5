@_exported import Expectations
import Foundation
import LarderSearch
import TestSupport
import Testing

@Model struct Film: Equatable {
  var id: Int
  @Attribute(.searchable(weight: 10)) var title: String
  @Attribute(.searchable) var plot: String?
  @Attribute(.vector(dimensions: 2)) var embedding: [Float]?
  @Attribute(.indexed) var year: Int = 2000

  static let schema: Schema<Film> = [.language(.english)]
}

/// A store in a temporary directory, which is verified when the test is done.
final class SearchedStore: Sendable {
  let directory: TemporaryDirectory
  var path: String { directory.path("store") }

  init() throws {
    directory = try TemporaryDirectory()
  }

  deinit {
    guard FileManager.default.fileExists(atPath: path) else { return }
    #expect((try? verify())?.problems == [])
  }

  @discardableResult
  func open(
    _ models: any Model.Type..., migrations: [Migration] = [], rules: [RuleChange] = [],
    options: DocumentStore.Options = .init()
  ) throws -> DocumentStore {
    try DocumentStore(
      path: path, for: models, migrations: migrations, rules: rules, options: options)
  }

  func engine() throws -> Engine { try Engine(path: path, configuration: .searching()) }

  func verify() throws -> Verification { try engine().verify() }

  func indexes(of collection: String) throws -> [String] {
    try engine().read { try $0.collection(named: collection).rules.indexes }
      .map { "\($0.kind ?? "ordered") \($0.fields.label)" }.sorted()
  }
}

extension Engine.Configuration {
  static func searching(_ kinds: [any IndexKind.Type] = IndexKinds.search) -> Self {
    var configuration = Self()
    configuration.kinds = IndexKinds(adding: kinds)
    return configuration
  }
}

extension DocumentStore {
  func find<M>(_ query: Query<M>, _ text: String, _ matching: TextMatching = .all) throws -> [M.ID]
  {
    try read { try $0.search(query, text: text, matching: matching).map(\.id) }
  }

  func find<M>(_ query: Query<M>, near vector: [Float]) throws -> [M.ID] {
    try read { try $0.search(query, near: vector).map(\.id) }
  }
}

extension Int {
  var key: DocumentKey { DocumentID.integer(Int128(self)).key }
}
