import BenchmarkHarness
import Foundation
import Larder
import SQLitePeer

/// About 120 bytes with nothing nested, where the cost of each document shows more than the codec's.
@Model private struct Reading: Hashable {
  var id: UUID
  @Attribute(.indexed) var sensor: Int
  var place: String
  var value: Double
  var isValid: Bool
}

/// `Reading` for Foundation, with the `Codable` that the compiler writes.
private struct PlainReading: Codable {
  var id: UUID
  var sensor: Int
  var place: String
  var value: Double
  var isValid: Bool
}

extension Checksum {
  @inline(__always)
  fileprivate mutating func add(_ reading: Reading) {
    consume(reading)
    add(key: reading.id.checksumKey) { reading }
  }

  /// Takes in a whole array, which a timed round only counts.
  fileprivate mutating func add<Element>(all: [Element], as reading: (Element) -> Reading) {
    consume(all)
    add(key: all.count) { all.map(reading) }
  }
}

extension Benchmark {
  /// Reads small flat models in each of four ways.
  func compareFlatModels() throws {
    guard selects("flat point read", "flat scan", "flat lookup", "flat fetch") else { return }
    var random = SeededGenerator()
    let (count, folder) = (max(20, size / 2), Folder())
    let sensors = count / 20
    let readings = (0..<count).shuffled(using: &random).map {
      Reading(
        id: .ordered(), sensor: $0 % sensors, place: "Cold room \($0 % 500)",
        value: Double($0 * 7919 % 100_000) / 100, isValid: $0 % 3 != 0)
    }
    let path = try folder.emptied()
    let table = try ReadingTable(readings, at: path + "/readings.db")
    let store = try DocumentStore(path: path + "/store", for: Reading.self)
    try store.write { tx in for reading in readings { try tx.insert(reading) } }

    let ids = readings.shuffled(using: &random).prefix(count / 5).map(\.id)
    try compare(
      "flat point read", operations: ids.count,
      [
        Contender(Name.typed) { sum in for id in ids { try table.get(id) { sum.add($0) } } },
        Contender(Name.model) { sum in
          for id in ids {
            if let found = try store.read({ try $0.get(Reading.self, id: id) }) { sum.add(found) }
          }
        },
      ])
    try compare(
      "flat scan", operations: count,
      [
        Contender(Name.typed) { sum in try table.scan { sum.add($0) } },
        Contender(Name.model) { sum in
          try store.read { try $0.forEach(Reading.self) { sum.add($0) } }
        },
      ])
    let asked = (0..<max(1, sensors / 5)).map { $0 * 104_729 % sensors }
    try compare(
      "flat lookup", operations: asked.count,
      [
        Contender(Name.typed) { sum in for one in asked { try table.lookUp(one) { sum.add($0) } } },
        Contender(Name.model) { sum in
          for one in asked {
            try store.read { try $0.forEach(Reading.where(\.sensor == one)) { sum.add($0) } }
          }
        },
      ])
    try compareFetches(of: readings, from: table, and: store)
    withExtendedLifetime(folder) {}
  }

  /// Foundation has no store to read: it gets one JSON array that is in memory already.
  private func compareFetches(
    of readings: [Reading], from table: ReadingTable, and store: DocumentStore
  ) throws {
    let (text, decoder) = (try JSONEncoder().encode(readings), JSONDecoder())
    try compare(
      "flat fetch", operations: readings.count,
      [
        Contender(Name.foundationAlone) { sum in
          sum.add(all: try decoder.decode([PlainReading].self, from: text)) {
            Reading(
              id: $0.id, sensor: $0.sensor, place: $0.place, value: $0.value, isValid: $0.isValid)
          }
        },
        Contender(Name.typed) { sum in
          var all: [Reading] = []
          try table.scan { all.append($0) }
          sum.add(all: all) { $0 }
        },
        Contender(Name.model) { sum in
          sum.add(all: try store.read { try $0.fetch(Reading.self) }) { $0 }
        },
      ])
  }
}

/// Readings in SQLite, as typed columns that are clustered by id.
private final class ReadingTable {
  private let byID: SQLiteStatement
  private let bySensor: SQLiteStatement
  private let all: SQLiteStatement

  init(_ readings: [Reading], at path: String) throws {
    let connection = try SQLiteConnection(path: path)
    try connection.execute(
      """
      CREATE TABLE readings (
        id BLOB PRIMARY KEY NOT NULL, sensor INTEGER, place TEXT, value REAL, valid INTEGER
      ) WITHOUT ROWID;
      CREATE INDEX by_sensor ON readings (sensor);
      """)
    let row = try SQLiteStatement("INSERT INTO readings VALUES (?, ?, ?, ?, ?)", on: connection)
    try connection.transaction {
      for reading in readings {
        row.bind(1, reading.id)
        row.bind(2, reading.sensor)
        row.bind(3, reading.place)
        row.bind(4, reading.value)
        row.bind(5, reading.isValid ? 1 : 0)
        try row.run()
      }
    }
    try connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    byID = try SQLiteStatement("SELECT * FROM readings WHERE id = ?1", on: connection)
    bySensor = try SQLiteStatement("SELECT * FROM readings WHERE sensor = ?1", on: connection)
    all = try SQLiteStatement("SELECT * FROM readings", on: connection)
  }

  func get(_ id: UUID, _ take: (Reading) -> Void) throws {
    byID.bind(1, id)
    try read(byID, take)
  }

  func lookUp(_ sensor: Int, _ take: (Reading) -> Void) throws {
    bySensor.bind(1, sensor)
    try read(bySensor, take)
  }

  func scan(_ take: (Reading) -> Void) throws { try read(all, take) }

  @inline(__always)
  private func read(_ row: SQLiteStatement, _ take: (Reading) -> Void) throws {
    try row.run {
      take(
        Reading(
          id: row.uuid(0), sensor: row.int(1), place: row.string(2), value: row.double(3),
          isValid: row.int(4) != 0))
    }
  }
}
