import Dispatch
import LarderEngine
import LarderJSON
import LarderPlatform

/// Parses a file on a second thread, a little ahead of the one that writes its documents.
///
/// Invariant: the parser alone touches `file` and `filling`. A batch then belongs to whoever has taken
/// it from `ready`.
final class ReadAhead: @unchecked Sendable {
  private final class Batch {
    @exclusivity(unchecked) var bytes: ByteBuffer = ByteBuffer()
    /// The view in an event is no longer valid. Its document's text is the next `length` of the `bytes`.
    var events: [(event: DocumentFile.Event, length: Int, place: TextPosition)] =
      []
    /// Set in the last batch.
    var ending: Result<Void, any Error>?
  }

  private struct Abandoned: Error {}

  private let file: any DocumentSource
  private var filling: Batch = Batch()
  /// Nil once the writer has left.
  private let ready: Locked<[Batch]?> = Locked([])
  private let hasBatch: DispatchSemaphore = DispatchSemaphore(value: 0)
  private let hasRoom: DispatchSemaphore = DispatchSemaphore(value: 0)

  private init(_ file: any DocumentSource) {
    self.file = file
  }

  /// Does what `file.read` does, and fails at the same document. The file must be one whose reads
  /// never block, since this waits for the parser to stop.
  static func read(
    _ file: any DocumentSource, _ handle: (DocumentFile.Event, TextPosition) throws -> Void
  )
    throws
  {
    let (reader, parser) = (ReadAhead(file), DispatchGroup())
    for _ in 0..<4 { reader.hasRoom.signal() }
    // A queue of its own gets a thread even when the shared ones are all busy.
    DispatchQueue(label: "larder.parser").async(group: parser) { reader.parse() }
    defer {
      reader.ready.withLock { $0 = nil }
      reader.hasRoom.signal()
      parser.wait()
    }
    while let batch = reader.nextBatch() {
      var offset = 0
      for (event, length, place) in batch.events {
        defer { offset += length }
        do {
          guard case .document(_, let name) = event else {
            try handle(event, place)
            continue
          }
          try handle(.document(batch.bytes.view.slice(offset, offset + length), name: name), place)
        } catch let error as StoreError {
          throw error.at(place, of: file.name)
        }
      }
      if let ending = batch.ending { return try ending.get() }
      reader.hasRoom.signal()
    }
  }

  private func nextBatch() -> Batch? {
    hasBatch.wait()
    return ready.withLock { $0?.removeFirst() }
  }

  private func parse() {
    let ending = Result {
      try file.read { event in
        let start = filling.bytes.count
        if case .document(let json, _) = event { filling.bytes.append(json) }
        filling.events.append((event, filling.bytes.count - start, file.place))
        guard filling.bytes.count >= 1 << 18 else { return }
        // Large documents would take several times their size if they too were read ahead.
        let weight = filling.bytes.count > 1 << 22 ? 5 : 1
        guard handOver() else { throw Abandoned() }
        for _ in 0..<weight {
          hasRoom.wait()
          guard ready.withLock({ $0 != nil }) else { throw Abandoned() }
        }
        for _ in 1..<weight { hasRoom.signal() }
      }
    }
    filling.ending = ending
    _ = handOver()
  }

  /// Returns whether the writer is still there.
  private func handOver() -> Bool {
    defer {
      filling = Batch()
      hasBatch.signal()
    }
    return ready.withLock { $0?.append(filling) != nil }
  }
}
