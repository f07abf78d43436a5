import LarderJSON
import LarderPlatform

/// Makes the change set that leads to the state that one transaction sees, by its change log.
///
/// The store needs an identity and a change log, which `DocumentWriter.prepareForChangeSets` gives it.
package struct ChangeSetProducer {
  /// What the change log knows of an earlier position.
  package enum Past {
    /// It has every change since.
    case known
    /// It has been trimmed or started over since.
    case forgotten
    /// The store never was there, as when its files have been put back to an older state.
    case foreign
  }

  let transaction: DocumentTransaction

  package init(of transaction: DocumentTransaction) {
    self.transaction = transaction
  }

  package func position() throws -> StorePosition {
    StorePosition(
      log: try transaction.requireChangeLog().last, revision: transaction.layout.revision ?? 0)
  }

  package func recall(_ earlier: StorePosition) throws -> Past {
    do {
      _ = try transaction.changes(after: earlier.log, limit: 1)
      return .known
    } catch StoreError.Code.changesLost {
      return try earlier.log < transaction.requireChangeLog().floor ? .forgotten : .foreign
    }
  }

  /// Streams the difference from an earlier position. It is a snapshot if that is nil, or if the log
  /// cannot go on from there. Documents that have expired are in it, like any other.
  ///
  /// `withCatalog` includes that although it has not changed, so that the change set can be applied
  /// to any state between its two.
  @discardableResult
  package func write(
    since earlier: StorePosition?, withCatalog: Bool = false, to output: (ByteView) throws -> Void
  ) throws -> (header: ChangeSetHeader, checksum: UInt64) {
    guard let identity = try transaction.identity() else {
      throw StoreError(.misuse, "the store has not been prepared for change sets")
    }
    let now = try position()
    let from = try earlier.flatMap { try recall($0) == .known ? $0 : nil }
    var header = ChangeSetHeader(
      store: identity, from: from, to: now, time: transaction.clock.now(),
      catalog: from?.revision == now.revision && !withCatalog ? nil : transaction.layout.catalog)
    header.lackingDefaults = try transaction.lackingDefaults()
    let changed = ChangedDocuments()
    if let from {
      try gather(changesSince: from, into: changed)
    } else {
      changed.wholeCollections = transaction.layout.collections.map(\.prefix)
    }
    return (header, try changed.write(under: header, from: transaction, to: output))
  }

  private func gather(changesSince earlier: StorePosition, into changed: ChangedDocuments) throws {
    try transaction.forEachChange(after: earlier.log) { change in
      try transaction.collection(named: change.collection).withStorageKey(
        change.documentKey(), changed.add)
    }
  }
}
