import CLMDB

/// An LMDB directory, safe to open many times and to use from any thread. It closes when released.
package final class Environment: Sendable {
  /// What the first opener in a process sets; later ones share its environment as it is.
  package struct Options: Sendable {
    /// The names of the fixed databases, which transactions address by position. The pages of the
    /// first are checked at every open, so it should be small.
    package var databases: [String]
    package var createsIfMissing: Bool = true
    /// Whether files that this user cannot write will do.
    package var onlyReads: Bool = false
    /// Whether a commit waits for the disk. Without that, a power cut can break the environment.
    package var syncs: Bool = true
    /// Address space to reserve, and so the largest that the file can grow.
    package var mapSize: Int = 256 << 30
    /// How many read transactions all processes may have open. The creator fixes it.
    package var readerSlots: Int = 1024

    package init(databases: [String]) {
      self.databases = databases
    }
  }

  /// The files of an environment, which nothing else in the process may open.
  package static var fileNames: [String] { [Directory.dataFile, Directory.lockFile] }

  let mapped: MappedEnvironment

  package init(path: String, options: Options) throws {
    mapped = try Registry.acquire(path: path, options: options)
  }

  deinit {
    Registry.release(mapped)
  }

  /// Whether this thread is inside a write, which can only end when the thread goes on.
  package var isWritingOnThisThread: Bool { mapped.writeLock.isHeldByThisThread }

  /// Whether its path now leads to another data file, or to none.
  package var isReplaced: Bool { !mapped.directory.holds(dataFile: mapped.dataDescriptor) }

  /// Runs `body` on a snapshot. Readers never wait, for a writer or for each other.
  package func read(_ body: (Transaction) throws -> Void) throws {
    let transaction = makeReader()
    try transaction.renew()
    defer { transaction.reset() }
    try body(transaction)
  }

  /// A read transaction with no snapshot yet. It keeps the environment open and, once it has been
  /// used, a reader slot.
  package func makeReader() -> Transaction { Transaction(readerOf: self) }

  /// Runs `body` as the only writer and commits durably, or aborts if it throws.
  ///
  /// `body` cannot suspend, so the transaction ends on the thread that began it.
  package func write(_ body: (Transaction) throws -> Void) throws {
    defer { withExtendedLifetime(self) {} }
    try mapped.writeLock.whileHeld {
      mapped.clearDeadReadersNowAndThen()
      try Transaction.write(in: mapped, parent: nil, body)
    }
  }
}
