import LarderEngine
import LarderJSON

extension TestStore {
  /// The position in its source that the store has reached; nil if it has had no change set.
  var sourcePosition: StorePosition? {
    get throws { try engine.read { try ChangeSetConsumer.source(of: $0)?.position } }
  }

  func changeSet(since position: StorePosition?) throws -> [UInt8] {
    var bytes: [UInt8] = []
    _ = try engine.read {
      try ChangeSetProducer(of: $0).write(since: position) { bytes += $0.array }
    }
    return bytes
  }

  @discardableResult
  func apply(_ changeSet: [UInt8]) throws -> ChangeSetHeader {
    try engine.writing { try $0.apply(changeSet) }
  }

  @discardableResult
  func catchUp(with source: TestStore) throws -> ChangeSetHeader {
    try apply(source.changeSet(since: sourcePosition))
  }
}

extension DocumentWriter {
  /// The bytes arrive in small pieces, as from a network.
  func apply(_ changeSet: [UInt8]) throws -> ChangeSetHeader {
    var rest = changeSet[...]
    return try ChangeSetConsumer(into: self).apply { buffer, limit in
      let piece = Array(rest.prefix(min(limit, 1000)))
      rest = rest.dropFirst(piece.count)
      buffer.append(piece)
      return piece.count
    }
  }
}
