import LarderJSON
import LarderLMDB

/// `Storage` in an LMDB directory.
package final class LMDBStorage: Storage {
  package let path: String
  private let environment: Environment

  private static var options: Environment.Options {
    Environment.Options(databases: Table.allCases.map(\.databaseName))
  }

  /// `expectedSize` is how much to map at first; a write's own limit takes its place.
  package init(path: String, mode: OpenMode, expectedSize: Int? = nil) throws {
    var options = Self.options
    options.createsIfMissing = mode == .creating || mode == .unsynced
    options.onlyReads = mode == .readOnly
    options.syncs = mode != .unsynced
    options.sizeLimit = expectedSize ?? options.sizeLimit
    self.path = path
    environment = try translating(at: path) { try Environment(path: path, options: options) }
  }

  /// Replaces the data file with a copy that has no free pages, once `approve` has seen that in `draft`.
  static func compact(path: String, draft: String, approve: () throws -> Void) throws {
    var options = options
    options.createsIfMissing = false
    try translating(at: path) {
      try Environment.compact(path: path, options: options, draft: draft, approve: approve)
    }
  }

  package var isWritingOnThisThread: Bool { environment.isWritingOnThisThread }
  package var isReplaced: Bool { environment.isReplaced }

  package var lockHolder: LockHolder? {
    environment.writer.map { writer in
      LockHolder(
        process: writer.process, name: writer.name,
        heldSeconds: writer.duration.map { ($0 / .milliseconds(1)).rounded(.down) / 1000 })
    }
  }

  package func isOpenElsewhere() throws -> Bool {
    try translating(at: path, environment.isOpenElsewhere)
  }

  package func makeReader() throws -> any StorageReader { environment.makeReader() }

  package func write(
    sizeLimit: (any StorageTransaction) throws -> Int,
    _ body: (any StorageTransaction) throws -> Void
  ) throws {
    try translating(at: path) { try environment.write(sizeLimit: sizeLimit, body) }
  }

  package func prepare(forSizeLimit sizeLimit: Int) { environment.prepare(forSizeLimit: sizeLimit) }

  package func problems() throws -> [String] { try translating(at: path, environment.pageProblems) }

  package func usage() throws -> StorageUsage {
    let found = try translating(at: path, environment.usage)
    var usage = StorageUsage()
    (usage.fileSize, usage.pageSize) = (found.fileSize, found.pageSize)
    (usage.freePages, usage.overflowPages) = (found.freePages, found.overflowPages)
    (usage.activeReaders, usage.readerSlots) = (found.activeReaders, found.readerSlots)
    return usage
  }

  package func copy(to destination: String) throws {
    try translating(at: destination) { try environment.copy(to: destination) }
  }
}

extension Table {
  var databaseName: String { "larder.\(self)" }
}

extension LarderLMDB.Transaction: StorageReader {
  package var snapshotID: Int { id }

  package func begin() throws -> Int { try translating { try renew() } }

  package func end() { reset() }

  package func value(for key: ByteView, in table: Table) throws -> ByteView? {
    try translating { try value(for: key.raw, in: table.rawValue).map(ByteView.init) }
  }

  package func put(_ value: ByteView, for key: ByteView, in table: Table, overwriting: Bool) throws
    -> Bool
  {
    try translating {
      try put(value.raw, for: key.raw, in: table.rawValue, overwriting: overwriting)
    }
  }

  package func delete(_ key: ByteView, in table: Table) throws {
    _ = try translating { try delete(key.raw, in: table.rawValue) }
  }

  package func cursor(in table: Table) throws -> any StorageCursor {
    try translating { try cursor(in: table.rawValue) }
  }

  package func child(_ body: (any StorageTransaction) throws -> Void) throws {
    try translating { try withChild(body) }
  }
}

extension LarderLMDB.Cursor: StorageCursor {
  package func seek(to key: ByteView) throws -> StorageEntry? {
    try viewing { try seek(to: key.raw) }
  }

  package func seek(before key: ByteView) throws -> StorageEntry? {
    try viewing { try seek(before: key.raw) }
  }

  package func value(for key: ByteView) throws -> ByteView? {
    try translating { try value(for: key.raw).map(ByteView.init) }
  }

  package func next() throws -> StorageEntry? { try viewing { try stepForward() } }

  package func next(upTo count: Int, into run: inout KeyRun) throws {
    try run.refill(upTo: count) { keys in try translating { try stepForward(filling: keys) } }
  }

  package func nextEntries(upTo count: Int, into run: inout KeyRun) throws {
    try run.refill(upTo: 2 * count) { pairs in
      try translating { try stepForward(fillingPairs: pairs) }
    }
  }

  package func previous() throws -> StorageEntry? { try viewing { try stepBack() } }

  @inline(__always)
  private func viewing(_ move: () throws -> Entry?) throws -> StorageEntry? {
    try translating(move).map { (ByteView($0.key), ByteView($0.value)) }
  }
}
