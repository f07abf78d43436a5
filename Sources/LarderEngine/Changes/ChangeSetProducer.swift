import LarderJSON
import LarderPlatform

/// Makes the change set that leads to the state that one transaction sees.
///
/// The store needs an identity and a change log, which `DocumentWriter.prepareForChangeSets` gives it.
package struct ChangeSetProducer {
  let transaction: DocumentTransaction

  package init(of transaction: DocumentTransaction) {
    self.transaction = transaction
  }

  package func position() throws -> StorePosition {
    StorePosition(
      log: try transaction.requireChangeLog().last, catalog: transaction.layout.revision ?? 0)
  }

  /// Streams the difference from an earlier position. It is a snapshot if that is nil, or if the log
  /// cannot go on from there. Documents that have expired are in it, like any other.
  @discardableResult
  package func write(since earlier: StorePosition?, to output: (ByteView) throws -> Void) throws
    -> (
      header: ChangeSetHeader, checksum: UInt64
    )
  {
    guard let identity = try transaction.identity() else {
      throw StoreError(.misuse, "the store has not been prepared for change sets")
    }
    let now = try position()
    var changed = KeyBatch()
    let from = try earlier.flatMap { try gather(changesSince: $0, into: &changed) ? $0 : nil }
    let header = ChangeSetHeader(
      store: identity, from: from, to: now, time: transaction.clock.now(),
      catalog: from?.catalog == now.catalog ? nil : transaction.layout.catalog)
    var frames = ChangeSetFrames.Writer()
    var json = ByteBuffer()
    try LarderJSONEncoder().encode(header, into: &json)
    try frames.append(.header, json.view, to: output)
    if from == nil {
      for collection in transaction.layout.collections {
        try collection.name.withView { try frames.append(.collection, $0, to: output) }
        try transaction.scan(collection) { document in
          try frames.append(.put, key: document.key, document.json, to: output)
          return true
        }
      }
    }
    var current: DocumentCollection?
    for position in 0..<changed.count {
      let collection = transaction.layout.collections[
        changed[position].load(Int.self, at: 0).bigEndian]
      if collection !== current {
        try collection.name.withView { try frames.append(.collection, $0, to: output) }
      }
      current = collection
      let key = changed[position].documentKey(at: 8)
      let json = try transaction.document(at: key, in: collection)?.json
      try frames.append(json == nil ? .delete : .put, key: key, json ?? .empty, to: output)
    }
    try frames.append(.end, .empty, to: output)
    return (header, frames.checksum)
  }

  /// Lists each changed document once, as its collection's position and its key. Returns false, with
  /// nothing listed, if the log has lost that position.
  private func gather(changesSince earlier: StorePosition, into changed: inout KeyBatch) throws
    -> Bool
  {
    var position = earlier.log
    do {
      while case let batch = try transaction.changes(after: position, limit: 1024),
        !batch.changes.isEmpty
      {
        for change in batch.changes {
          guard let id = change.id.withView(DocumentID.init(jsonOrParts:)) else {
            throw StoreError(.changesLost, "the change log has an entry with no id")
          }
          changed.bytes.append(
            bytesOf: try transaction.collection(named: change.collection).position.bigEndian)
          changed.bytes.append(id.key)
          changed.endKey()
        }
        position = batch.position
      }
    } catch StoreError.Code.changesLost {
      changed.removeAll()
      return false
    }
    changed.sort()
    return true
  }
}

extension DocumentReader {
  /// What tells this store from every other; nil until it has been prepared for change sets.
  package func identity() throws -> UUID? {
    try storage.record(.identity, length: 16) {
      StoreError(.damaged, "the store's identity does not match its checksum")
    }?
    .documentKey(at: 0).uuid
  }
}

extension DocumentWriter {
  /// Gives the store an identity and a change log, unless it has them. Release 1.0 can still use it.
  package func prepareForChangeSets(keeping changes: Int) throws {
    try changeRules { $0.keptChanges = $0.keptChanges ?? changes }
    guard try identity() == nil else { return }
    _ = try ByteView.with(bytesOf: UUID().uuid) { try storage.setRecord(.identity, to: $0) }
  }
}
