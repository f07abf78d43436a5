import LarderJSON
import LarderLMDB

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// `Storage` in an LMDB directory.
package final class LMDBStorage: Storage {
  package let path: String
  let environment: Environment

  static var options: Environment.Options {
    Environment.Options(databases: Table.allCases.map(\.databaseName))
  }

  package init(path: String, mode: OpenMode, maximumSize: Int? = nil) throws {
    var options = Self.options
    options.createsIfMissing = mode == .creating || mode == .unsynced
    options.onlyReads = mode == .readOnly
    options.syncs = mode != .unsynced
    if let maximumSize { options.sizeLimit = max(maximumSize, SizeLimit.least) }
    self.path = path
    environment = try translating(at: path) { try Environment(path: path, options: options) }
  }

  package var isWritingOnThisThread: Bool { environment.isWritingOnThisThread }
  package var isReplaced: Bool { environment.isReplaced }

  package func makeReader() throws -> any StorageReader { environment.makeReader() }

  package func write(_ body: (any StorageTransaction) throws -> Void) throws {
    try translating(at: path) {
      try environment.write(sizeLimit: { try SizeLimit.recorded(in: $0) ?? SizeLimit.usual }, body)
    }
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

  package func scan(
    _ table: Table, from start: ByteView, backwards: Bool,
    _ body: (ByteView, ByteView) throws -> Bool
  ) throws {
    try translating {
      try scan(table.rawValue, from: start.raw, backwards: backwards) {
        try body(ByteView($0), ByteView($1))
      }
    }
  }

  package func child(_ body: (any StorageTransaction) throws -> Void) throws {
    try translating { try withChild(body) }
  }
}

@inline(__always)
func translating<Result>(at path: String? = nil, _ body: () throws -> Result) throws -> Result {
  do {
    return try body()
  } catch let error as LMDBError {
    throw StoreError(error, at: path)
  }
}

extension StoreError {
  fileprivate init(_ error: LMDBError, at path: String?) {
    let store = path ?? "the store"
    switch error {
    case .system(let number, let operation): self.init(errno: number, "\(store): \(operation)")
    case .noEnvironment: self.init(.notFound, "there is no store at \(store)")
    case .foreign(let reason):
      self.init(.unsupportedFormat, "\(store) is not a Larder store: \(reason)")
    case .damaged(let reason):
      self.init(
        .damaged, "\(store) is damaged: \(reason)",
        advice: "Restore it from a backup, or rescue its documents with `larder dump --salvage`.")
    case .otherFileFormat:
      self.init(
        .unsupportedFormat,
        "\(store) is in the file format of another LMDB (0.9 and 1.0 differ); move it with "
          + "`larder dump` where it was written and `larder load` here")
    case .mapFull:
      self.init(
        .full, "\(store) has reached its size limit, or the address space that there is for it",
        advice: "Open it once with a larger maximumSize, and lift any `ulimit -v`.")
    case .readersFull:
      self.init(
        .busy, "\(store) has too many read transactions open",
        advice: "Try again when some have ended.")
    case .nestedWrite:
      self.init(
        .misuse, "a write to \(store) began inside another",
        advice: "Use the outer write's transaction.")
    case .transactionEnded: self.init(.misuse, "the transaction has ended")
    case .inUse: self.init(.busy, "\(store) is open in another process")
    case .sharedWithoutLocks:
      self.init(
        .busy,
        "\(store) is open in another process, and one of the two cannot write its lock file, which sharing needs",
        advice: "Run both as the store's owner, or read a backup.")
    case .replaced:
      self.init(
        .replaced, "\(store) has been removed, moved or replaced since this process opened it",
        advice: "Close it everywhere, and open it again.")
    case .lockFileLost:
      self.init(
        .busy, "\(store) is open in another process, whose lock.mdb has been deleted or unlocked",
        advice: "Restart that process, and leave lock.mdb alone while the store is open.")
    case .lockFileOfAnotherDataFile:
      self.init(
        .busy,
        "the data.mdb of \(store) has been replaced while another process has the old one open",
        advice: "Stop that process first.")
    case .other(let reason): self.init(.system, "\(store): \(reason)")
    }
  }

  /// The error for a failed system call; `operation` says what was being done.
  package init(errno number: Int32, _ operation: String) {
    let isFull = number == ENOSPC || number == EDQUOT || number == EFBIG
    self.init(isFull ? .full : .system, "\(operation): \(String(cString: strerror(number)))")
  }
}

extension Engine {
  /// For work on the file as a whole, which is outside the storage seam.
  var environment: Environment {
    get throws {
      guard let storage = try storage as? LMDBStorage else {
        throw StoreError(.misuse, "\(path) is not kept in LMDB")
      }
      return storage.environment
    }
  }
}
