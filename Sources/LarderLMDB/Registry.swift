import LarderThreads

/// The environments that this process has open, by device and inode.
///
/// Opening one twice would drop its locks at the first close, so every path to it shares one.
enum Registry {
  private typealias Entry = (environment: MappedEnvironment, users: Int)

  private static let entries: Locked<[Directory.Identity: Entry]> = Locked([:])

  static func acquire(path: String, options: Environment.Options) throws -> MappedEnvironment {
    let directory = try Directory(path: path, creating: options.createsIfMissing)
    return try entries.withLock { entries in
      if let entry = entries[directory.identity] {
        if !options.onlyReads, let reader = entry.environment.unlockedReader {
          throw LMDBError.system(reader.refusal, doing: "opening for writing")
        }
        entries[directory.identity] = (entry.environment, entry.users + 1)
        return entry.environment
      }
      let environment = try directory.whileLocked {
        try MappedEnvironment(directory: directory, options: options)
      }
      entries[directory.identity] = (environment, 1)
      return environment
    }
  }

  static func isOpen(_ directory: Directory) -> Bool {
    entries.withLock { $0[directory.identity] != nil }
  }

  static func release(_ environment: MappedEnvironment) {
    entries.withLock { entries in
      let identity = environment.directory.identity
      entries[identity]?.users -= 1
      guard entries[identity]?.users == 0 else { return }
      entries[identity] = nil
      environment.close()
    }
  }
}
