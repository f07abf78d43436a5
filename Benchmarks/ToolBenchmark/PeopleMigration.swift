import Foundation
import Larder

/// A migration that rewrites every document twice. It runs in a process of its own, to be measured.
enum PeopleMigration {
  private static var flag: String { "--migrate" }

  static func command(for store: String) -> [String] {
    [URL(filePath: CommandLine.arguments[0]).standardizedFileURL.path, flag, store]
  }

  /// Migrates and exits, if this process was started by `command(for:)`.
  static func runIfAsked() throws {
    guard CommandLine.arguments.count == 3, CommandLine.arguments[1] == flag else { return }
    let migration = Migration("Call notes remarks") { store in
      try store.renameField("notes", to: "remarks", in: "people")
      try store.transform("people") { $0["visits"] = 0 }
    }
    _ = try DocumentStore(path: CommandLine.arguments[2], for: [], migrations: [migration])
    exit(0)
  }
}
