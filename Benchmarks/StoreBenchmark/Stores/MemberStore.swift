import BenchmarkHarness
import Foundation

/// Keeps members by id, with indexes on `team` and `joined`. Each write is one durable transaction.
protocol MemberStore: AnyObject {
  var name: String { get }
  var folder: Folder { get }

  /// Closes the store and makes an empty one in its place.
  func reset() throws
  /// Makes the form of the batch that this store's writes start from.
  func prepare(_ batch: Batch)
  func insert(_ batch: Batch, _ range: Range<Int>) throws
  /// Replaces members. Only a store with no codec may look at `old`, for their index entries.
  func update(_ batch: Batch, from old: Batch) throws
  func delete(_ batch: Batch) throws
  /// A reader for one thread, which must be released before the next `reset`.
  func makeReader() throws -> any MemberReader
  /// The bytes that the members take on disk.
  func fileSize() throws -> Int
}

/// Each call is a transaction of its own.
protocol MemberReader: AnyObject {
  func get(_ id: UUID, into checksum: inout Checksum) throws
  func scan(into checksum: inout Checksum) throws
  func lookUp(team: Int, into checksum: inout Checksum) throws
}

extension MemberStore {
  func fileSize() throws -> Int { try folder.size() }

  func insert(_ batch: Batch) throws { try insert(batch, 0..<batch.count) }

  /// Leaves the store with this batch and nothing else.
  func fill(with batch: Batch) throws {
    try reset()
    prepare(batch)
    try insert(batch)
  }

  /// Reads back every member, and some of them through an index.
  func inspect(into checksum: inout Checksum) throws {
    let reader = try makeReader()
    try reader.scan(into: &checksum)
    for team in 0..<100 { try reader.lookUp(team: team, into: &checksum) }
  }
}
