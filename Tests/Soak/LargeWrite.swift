import Foundation
import Larder
import TestSupport

@Model private struct Blob {
  var text: String
}

/// Puts a write in the middle of a group that changes more pages than LMDB keeps in memory, which
/// takes over 520 megabytes.
func soakLargeWrite(megabytes: Int) async throws {
  let directory = try TemporaryDirectory()
  let store = try DocumentStore(path: directory.path("store"), for: Blob.self)
  let (text, count) = (String(repeating: "x", count: 1000), megabytes * 1000)
  let (holding, gate) = (AsyncStream.makeStream(of: Void.self), DispatchSemaphore(value: 0))
  Thread.detachNewThread {
    try? store.write { _ in
      holding.continuation.finish()
      gate.wait()
    }
  }
  for await _ in holding.stream {}
  try await withThrowingTaskGroup { group in
    for (position, size) in [10, count, 10].enumerated() {
      group.addTask {
        try await store.write { tx in for _ in 0..<size { try tx.insert(Blob(text: text)) } }
      }
      while store.metrics.queuedWrites <= position { await Task.yield() }
    }
    gate.signal()
    try await group.waitForAll()
  }
  let stored = try await store.read { try $0.count(Blob.self) }
  try require(
    stored == count + 20 && store.verify().problems.isEmpty, "the large write is not whole")
  say("large-write: \(megabytes) MB went in as one member of a group")
}
