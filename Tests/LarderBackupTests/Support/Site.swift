@_exported import Expectations
import Foundation
import LarderBackup
import LarderPlatform
import LarderS3
import TestSupport
import Testing

@testable import LarderBackupEngine

@Model struct Note {
  var id: Int
  @Attribute(.indexed) var text: String = ""
  var made: Date = Date()
}

/// A store with a clock of its own, and a destination for it.
final class Site {
  let directory: TemporaryDirectory
  let destination: any Destination
  var options: ReplicationOptions = ReplicationOptions()
  private(set) var store: DocumentStore
  private let time: Locked<Date> = Locked(Date(timeIntervalSince1970: 1_800_000_000))
  private var restores: Int = 0

  /// With no destination, it has a directory called `backup`.
  init(
    destination: (any Destination)? = nil, keptChanges: Int? = nil, format: StoreFormat = .newest
  )
    throws
  {
    directory = try TemporaryDirectory()
    self.destination =
      try destination ?? LarderS3.destination(named: directory.path("backup"))
    let engine = try Engine(path: directory.path("store"), mode: .unsynced)
    if format != .newest {
      try engine.write { try $0.changeRules { $0 = $0.converted(to: format) } }
    }
    var options = DocumentStore.Options(keptChanges: keptChanges)
    options.clock = StoreClock { [time] in time.withLock { $0 } }
    store = try DocumentStore(path: engine.path, for: Note.self, options: options)
    withExtendedLifetime(engine) {}
  }

  var now: Date { time.withLock { $0 } }

  func wait(_ seconds: Double) { time.withLock { $0 += seconds } }

  /// Goes on with another store, or with the same one as another program has it.
  func open(
    _ name: String = "store", for models: [any Model.Type] = [Note.self],
    migrations: [Migration] = []
  ) throws {
    store = try DocumentStore(
      path: directory.path(name), for: models, migrations: migrations, options: store.options)
  }

  /// Writes notes a second after whatever came before.
  func write(_ text: String, to ids: some Sequence<Int> = [1]) throws {
    wait(1)
    try store.write { tx in for id in ids { try tx.upsert(Note(id: id, text: text, made: now)) } }
  }

  func replication() throws -> Replication {
    try Replication(of: store.engine, to: destination, options: options)
  }

  /// As a new process would.
  @discardableResult
  func ship() throws -> RestorePoint { try replication().runOnce().point }

  /// Returns the new store's name.
  func restore(_ target: Restore.Target = .newest) throws -> String {
    restores += 1
    _ = try Restore(from: destination, configuration: Engine.Configuration())
      .run(to: directory.path("restored-\(restores)"), at: target)
    return "restored-\(restores)"
  }

  func standby() throws -> Standby {
    try Standby(
      at: directory.path("standby"), following: destination, configuration: Engine.Configuration())
  }

  /// A store's rules and the bytes of its documents, expired ones included.
  func contents(of name: String? = nil) throws -> [String] {
    try Engine(path: name.map(directory.path) ?? store.path).read { transaction in
      var lines = ["\(transaction.layout.catalog)"]
      for collection in transaction.layout.collections {
        try transaction.scan(collection) { document in
          lines.append("\(collection.name) \(document.json.string)")
          return true
        }
      }
      return lines
    }
  }

  func restoredContents(_ target: Restore.Target = .newest) throws -> [String] {
    let name = try restore(target)
    defer { try? FileManager.default.removeItem(atPath: directory.path(name)) }
    return try contents(of: name)
  }
}

/// Text that does not compress.
func noise(_ count: Int, seed: UInt64) -> String {
  var random = SeededGenerator(seed: seed)
  return (0..<count / 12).map { _ in String(random.next() | 1 << 63, radix: 36) }.joined()
}
