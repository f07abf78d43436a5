import LarderLMDB

/// Runs `body`, and turns what LMDB throws into a `StoreError`.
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
    case .mapInUse:
      self.init(
        .busy,
        "the size limit of \(store) has been lowered, which cannot take effect while a read is open",
        advice: "Try again when it has ended.")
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
}
