import Foundation
import Larder

/// A program that was written for release 1.0: its models, and the values that it stored.
///
/// The fixture's writer was compiled from the files in this folder, so what they declare must not
/// change. A change that they need in order to compile or pass breaks a promise to users.
enum Release1 {
  /// What release 1.0 made up or handed out while it wrote the fixture.
  struct Receipts: Codable {
    /// The token after the first two of `novelsByYear`.
    var pageToken: String
    /// The change log's position before its last changes.
    var changePosition: Int
    /// The revision of the first novel.
    var revision: String
    /// The generated default that was written into ticket 2.
    var filledReference: UUID
    /// The id that the macro gave the only memo.
    var memoID: UUID
  }

  static let models: [any Model.Type] = [
    Novel.self, Sample.self, Customer.self, Country.self, Sensor.self, Post.self, Memo.self,
    Ticket.self, Session.self, Visit.self, Coupon.self, Target.self, Holder.self, Author.self,
    Route.self, Atlas.self, Depot.self,
  ]

  static let migrations: [Migration] = [
    Migration("Call people customers") { store in
      try store.renameCollection("Person", to: "Customer")
      try store.renameField("name", to: "fullName", in: "Customer")
    },
    // A second run would show in the number.
    Migration("Count a visit") { store in
      try store.transform("Customer") { $0["visits"] = JSONValue(($0["visits"]?.int ?? 0) + 1) }
    },
  ]

  /// Opens the store with no background sweeps, so that only a caller changes it.
  static func open(_ path: String, keptChanges: Int? = nil) throws -> DocumentStore {
    var options = DocumentStore.Options(keptChanges: keptChanges)
    options.sweepInterval = nil
    return try DocumentStore(path: path, for: models, migrations: migrations, options: options)
  }

  static func uuid(_ digit: Int) -> UUID {
    UUID(uuidString: "0A1B2C3D-0000-4000-8000-00000000000\(digit)")!
  }

  static func date(_ secondsSince1970: Double) -> Date {
    Date(timeIntervalSince1970: secondsSince1970)
  }
}
