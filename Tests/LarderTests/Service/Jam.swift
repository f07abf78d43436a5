import Foundation
import Larder

/// Holds the write lock from a thread of its own, so that async writes pile up behind it.
struct Jam {
  private let gate: DispatchSemaphore = DispatchSemaphore(value: 0)

  init(_ store: DocumentStore) async {
    await withCheckedContinuation { [gate] holding in
      Thread.detachNewThread {
        try? store.write { _ in
          holding.resume()
          gate.wait()
        }
      }
    }
  }

  func release() { gate.signal() }
}
