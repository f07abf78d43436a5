import LarderJSON

/// What a change did to its document.
@nonexhaustive
public enum ChangeOperation: String, Hashable, Sendable {
  /// The document is new.
  case insert
  /// The document took the place of one with the same id.
  case update
  /// The document went, by request, by a delete rule or by a sweep.
  case delete
}

/// One entry of the change log.
package struct LoggedChange: Sendable {
  package let sequence: Int
  package let operation: ChangeOperation
  package let collection: String
  /// The id's JSON as the document has it, or an array of those for an id of several fields.
  package let id: [UInt8]

  func documentKey() throws -> DocumentKey {
    guard let id = id.withView(DocumentID.init(jsonOrParts:)) else {
      throw StoreError(
        .damaged, "the change log has an entry with no id",
        advice: "Start it afresh with `larder changes --disable`.")
    }
    return id.key
  }
}

/// How far the change log reaches.
///
/// A sequence number is at least the time of its commit in microseconds. So a store that is put back
/// to an earlier state, by whatever means, never uses a number twice, and a reader's position is
/// good exactly if the log has it.
package struct ChangeLog: Equatable {
  /// The position just before the oldest entry.
  var floor: Int
  /// The position of the newest entry, or `floor`.
  package var last: Int
  var count: Int = 0
  /// Whether it has every change since it was enabled, so that position 0 can stand for `floor`.
  var hasEveryChange: Bool

  /// The log as it is stored; nil if the store keeps none.
  static func stored(in reader: DocumentReader) throws -> ChangeLog? {
    guard reader.layout.hasChangeLog else { return nil }
    guard let bytes = try reader.storage.record(.changeLog, length: 25, damaged: { .damagedLog })
    else {
      throw StoreError.damagedLog
    }
    func number(_ index: Int) -> Int { bytes.load(Int.self, at: 8 * index).bigEndian }
    return ChangeLog(
      floor: number(0), last: number(1), count: number(2), hasEveryChange: bytes[24] == 1)
  }

  func store(in storage: any StorageTransaction) throws {
    var bytes = ByteBuffer()
    for number in [floor, last, count] { bytes.append(bytesOf: number.bigEndian) }
    bytes.append(hasEveryChange ? 1 : 0)
    try storage.setRecord(.changeLog, to: bytes.view)
  }
}

extension ChangeOperation {
  /// The first byte of an entry.
  var letter: UInt8 { rawValue.utf8.first ?? 0 }
}

extension DocumentTransaction {
  /// Nil if the store keeps none.
  package final func changeLog() throws -> ChangeLog? {
    try (self as? DocumentWriter)?.flush()
    return try ChangeLog.stored(in: self)
  }

  package final func requireChangeLog() throws -> ChangeLog {
    guard let log = try changeLog() else {
      throw StoreError(
        .notFound, "the store keeps no change log",
        advice: "Enable it with the option keptChanges, or with `larder changes --enable`.")
    }
    return log
  }

  /// Up to `limit` changes after `position`, or from the oldest for nil.
  ///
  /// - Returns: The changes, and the position to go on from.
  package final func changes(after position: Int?, limit: Int) throws -> (
    changes: [LoggedChange], position: Int
  ) {
    let log = try requireChangeLog()
    let start = position == nil || (position == 0 && log.hasEveryChange) ? log.floor : position ?? 0
    guard
      try start == log.floor
        || withChangeKey(start, { try storage.value(for: $0, in: .changes) }) != nil
    else {
      let reason =
        start < log.floor
        ? "older changes have been trimmed, or a migration, a dropped collection or a restored backup changed documents wholesale"
        : "it comes from another store, or from before a backup was restored"
      throw StoreError(
        .changesLost, "the change log cannot go on from position \(start): \(reason)",
        advice: "Start over from a new snapshot and its position.")
    }
    var changes: [LoggedChange] = []
    try withChangeKey(start + 1) { first in
      try storage.scan(.changes, prefix: .empty, from: first) { key, value in
        changes.append(try change(at: key, value))
        return changes.count < limit
      }
    }
    return (changes, changes.last?.sequence ?? start)
  }

  /// Visits every change after `position`.
  final func forEachChange(after position: Int, _ body: (LoggedChange) throws -> Void) throws {
    var batch = try changes(after: position, limit: 1024)
    while !batch.changes.isEmpty {
      for change in batch.changes { try body(change) }
      batch = try changes(after: batch.position, limit: 1024)
    }
  }

  /// What is wrong with the log, for the checker.
  final func changeLogProblems() throws -> [String] {
    do {
      let log = try changeLog()
      var (count, last) = (0, log?.floor)
      try storage.scan(.changes, prefix: .empty) { key, value in
        (count, last) = (count + 1, try change(at: key, value).sequence)
        return true
      }
      return (count, last) == (log?.count ?? 0, log?.last)
        ? [] : ["the change log has \(count) entries, which are not those that it records"]
    } catch let error as StoreError where error.code == .damaged {
      return [error.message]
    }
  }

  private func change(at key: ByteView, _ value: ByteView) throws -> LoggedChange {
    guard key.count == 8, let (bytes, _) = Seal.open(value, key: key), bytes.count > 5,
      let operation = [ChangeOperation.insert, .update, .delete].first(where: {
        $0.letter == bytes[0]
      }),
      let collection = layout.collection(withPrefix: bytes.load(UInt32.self, at: 1).bigEndian)
    else { throw StoreError.damagedLog }
    return LoggedChange(
      sequence: key.load(Int.self, at: 0).bigEndian, operation: operation,
      collection: collection.name, id: bytes.slice(5, bytes.count).array)
  }
}

extension StoreError {
  fileprivate static var damagedLog: StoreError {
    StoreError(
      .damaged, "the change log does not match its checksum",
      advice: "Run `larder verify --repair`, which starts it afresh.")
  }
}

func withChangeKey<Result>(_ sequence: Int, _ body: (ByteView) throws -> Result) rethrows -> Result
{
  try ByteView.with(bytesOf: sequence.bigEndian, body)
}
