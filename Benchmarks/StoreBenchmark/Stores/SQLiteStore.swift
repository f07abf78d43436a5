import BenchmarkHarness
import Foundation
import SQLitePeer

/// Members in SQLite, as typed columns or as Foundation's JSON beside the two indexed columns.
final class SQLiteStore: MemberStore {
  enum Variant {
    case typed
    /// Builds its indexes after the rows are in, which suits only the first load of a table.
    case typedIndexedLast
    case json
  }

  private struct Writer {
    let connection: SQLiteConnection
    let insert: SQLiteStatement
    let update: SQLiteStatement
    let delete: SQLiteStatement
  }

  private static let indexes: String =
    "CREATE INDEX by_team ON members (team); CREATE INDEX by_joined ON members (joined);"

  let name: String
  let folder: Folder = Folder()
  private let variant: Variant
  private let hasLargeRows: Bool
  private let coder: FoundationCoder = FoundationCoder()
  private var path: String = ""
  private var opened: Writer?

  /// Small rows are clustered by id. Large ones get a rowid, as SQLite's manual advises.
  init(_ variant: Variant, hasLargeRows: Bool = false) {
    (self.variant, self.hasLargeRows) = (variant, hasLargeRows)
    name = variant == .json ? Name.json : variant == .typed ? Name.typed : Name.typedIndexedLast
  }

  private var writer: Writer {
    guard let opened else { preconditionFailure("A store is reset before it is used.") }
    return opened
  }

  func reset() throws {
    opened = nil
    path = try folder.emptied() + "/members.db"
    let connection = try SQLiteConnection(path: path)
    let columns =
      variant == .json
      ? ["document TEXT"]
      : ["score REAL", "active INTEGER"]
        + ["name", "email", "tags", "street", "city", "zip", "notes"].map { $0 + " TEXT" }
    try connection.execute(
      """
      CREATE TABLE members (id BLOB PRIMARY KEY NOT NULL, team INTEGER, joined REAL,
        \(columns.joined(separator: ", "))) \(hasLargeRows ? "" : "WITHOUT ROWID");
      \(variant == .typedIndexedLast ? "" : Self.indexes)
      """)
    let parameters = (1...columns.count + 3).map { "?\($0)" }.joined(separator: ", ")
    let change = variant == .json ? "document" : "score"
    opened = try Writer(
      connection: connection,
      insert: SQLiteStatement("INSERT INTO members VALUES (\(parameters))", on: connection),
      update: SQLiteStatement(
        "UPDATE members SET joined = ?2, \(change) = ?3 WHERE id = ?1", on: connection),
      delete: SQLiteStatement("DELETE FROM members WHERE id = ?1", on: connection))
  }

  func prepare(_ batch: Batch) {
    if variant == .json { _ = batch.plain }
  }

  func insert(_ batch: Batch, _ range: Range<Int>) throws {
    // One statement is a transaction by itself.
    if range.count == 1 && variant != .typedIndexedLast {
      return try insert(batch, at: range.lowerBound, with: writer.insert)
    }
    try writer.connection.transaction {
      let statement = writer.insert
      for position in range { try insert(batch, at: position, with: statement) }
      if variant == .typedIndexedLast { try writer.connection.execute(Self.indexes) }
    }
  }

  /// Sets only the columns that the benchmark changes.
  func update(_ batch: Batch, from old: Batch) throws {
    let statement = writer.update
    try writer.connection.transaction {
      for (position, member) in batch.members.enumerated() {
        statement.bind(1, member.id)
        statement.bind(2, member.joined.timeIntervalSinceReferenceDate)
        if variant == .json {
          statement.bind(3, text: try coder.encode(batch.plain[position]))
        } else {
          statement.bind(3, member.score)
        }
        try statement.run()
      }
    }
  }

  func delete(_ batch: Batch) throws {
    let statement = writer.delete
    try writer.connection.transaction {
      for member in batch.members {
        statement.bind(1, member.id)
        try statement.run()
      }
    }
  }

  func makeReader() throws -> any MemberReader {
    try SQLiteReader(SQLiteConnection(path: path), readsJSON: variant == .json)
  }

  func fileSize() throws -> Int {
    try writer.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return try folder.size()
  }

  private func insert(_ batch: Batch, at position: Int, with statement: SQLiteStatement) throws {
    let member = batch.members[position]
    statement.bind(1, member.id)
    statement.bind(2, member.team)
    statement.bind(3, member.joined.timeIntervalSinceReferenceDate)
    if variant == .json {
      statement.bind(4, text: try coder.encode(batch.plain[position]))
    } else {
      statement.bind(4, member.score)
      statement.bind(5, member.isActive ? 1 : 0)
      statement.bind(6, member.name)
      statement.bind(7, member.email)
      statement.bind(8, member.tags)
      statement.bind(9, member.address.street)
      statement.bind(10, member.address.city)
      statement.bind(11, member.address.zip)
      statement.bind(12, member.notes)
    }
    try statement.run()
  }
}

private final class SQLiteReader: MemberReader {
  private let byID: SQLiteStatement
  private let byTeam: SQLiteStatement
  private let all: SQLiteStatement
  private let coder: FoundationCoder?

  init(_ connection: SQLiteConnection, readsJSON: Bool) throws {
    let select = "SELECT \(readsJSON ? "document" : "*") FROM members"
    byID = try SQLiteStatement(select + " WHERE id = ?1", on: connection)
    byTeam = try SQLiteStatement(select + " WHERE team = ?1", on: connection)
    all = try SQLiteStatement(select, on: connection)
    coder = readsJSON ? FoundationCoder() : nil
  }

  func get(_ id: UUID, into checksum: inout Checksum) throws {
    byID.bind(1, id)
    try read(byID, into: &checksum)
  }

  func scan(into checksum: inout Checksum) throws { try read(all, into: &checksum) }

  func lookUp(team: Int, into checksum: inout Checksum) throws {
    byTeam.bind(1, team)
    try read(byTeam, into: &checksum)
  }

  private func read(_ row: SQLiteStatement, into checksum: inout Checksum) throws {
    if let coder { return try row.run { checksum.add(try coder.decode(row.bytes(0))) } }
    try row.run {
      checksum.add(
        Member(
          id: row.uuid(0), name: row.string(5), email: row.string(6), team: row.int(1),
          joined: Date(timeIntervalSinceReferenceDate: row.double(2)), score: row.double(3),
          isActive: row.int(4) != 0, tags: row.strings(7),
          address: Member.Address(street: row.string(8), city: row.string(9), zip: row.string(10)),
          notes: row.string(11)))
    }
  }
}
