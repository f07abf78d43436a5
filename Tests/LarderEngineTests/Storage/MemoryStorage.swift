import Foundation
import LarderEngine
import LarderJSON
import Synchronization
import TestSupport

/// A second `Storage`, in sorted arrays. A snapshot is a copy of them.
///
/// It is stricter than LMDB where the contract is: a write spoils the views that were handed out
/// before it, and a cursor that is open at a write or at the end of its transaction fails the test.
final class MemoryStorage: Storage {
  private struct State {
    var snapshot: MemorySnapshot = MemorySnapshot()
    var writer: pthread_t?
  }

  let isReplaced: Bool = false
  private let pretendsToBeShared: Bool
  private let state: Mutex<State> = Mutex(State())
  private let writeLock: NSLock = NSLock()

  init(isOpenElsewhere: Bool = false) {
    pretendsToBeShared = isOpenElsewhere
  }

  var isWritingOnThisThread: Bool { state.withLock { $0.writer == pthread_self() } }

  var lockHolder: LockHolder? { nil }

  func isOpenElsewhere() -> Bool { pretendsToBeShared }
  func prepare(forSizeLimit sizeLimit: Int) {}
  func problems() -> [String] { [] }

  func usage() -> StorageUsage {
    var usage = StorageUsage()
    usage.fileSize = newest.size
    return usage
  }

  func makeReader() -> any StorageReader { MemoryTransaction(reading: { self.newest }) }

  func write(
    sizeLimit: (any StorageTransaction) throws -> Int,
    _ body: (any StorageTransaction) throws -> Void
  ) throws {
    guard !isWritingOnThisThread else { throw StoreError(.misuse, "a write began inside another") }
    try writeLock.withLock {
      state.withLock { $0.writer = pthread_self() }
      defer { state.withLock { $0.writer = nil } }
      let transaction = MemoryTransaction(changing: newest)
      transaction.onMove = { self.state.withLock { $0.writer = pthread_self() } }
      defer { transaction.end() }
      let limit = try sizeLimit(transaction)
      try body(transaction)
      var changed = transaction.snapshot
      guard changed.size <= limit else { throw StoreError(.full, "the storage is full") }
      changed.id += 1
      state.withLock { $0.snapshot = changed }
    }
  }

  /// The copy is an LMDB store, since it has to be in files.
  func copy(to path: String) throws {
    let snapshot = newest
    try LMDBStorage(path: path, mode: .creating).write { copy in
      for table in Table.allCases {
        for (key, value) in snapshot[table] {
          try copy.put(value.view, for: key.view, in: table, overwriting: true)
        }
      }
    }
  }

  private var newest: MemorySnapshot { state.withLock { $0.snapshot } }
}
