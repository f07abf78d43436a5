import LarderJSON
import LarderThreads

/// A store of untyped JSON documents. The typed API and the tool are both thin layers over it.
package final class Engine: Sendable {
  private struct State {
    var storage: (any Storage)?
    var layout: Layout = Layout(CatalogRecord(), revision: nil)
    /// A snapshot that is known to have `layout`, which spares its readers a look at the catalog.
    var snapshotID: Int = -1
  }

  package let path: String
  private let state: Locked<State>

  package convenience init(path: String, creating: Bool = false, maximumSize: Int? = nil) throws {
    try self.init(LMDBStorage(path: path, creating: creating, maximumSize: maximumSize), path: path)
  }

  package init(_ storage: any Storage, path: String) throws {
    self.path = path
    state = Locked(State(storage: storage))
    // Refuses a newer format at once.
    try read { _ in }
  }

  var storage: any Storage {
    get throws {
      guard let storage = state.withLock({ $0.storage }) else { throw closedError }
      return storage
    }
  }

  /// Refuses new transactions. The files close when the running ones have ended.
  package func close() {
    _ = state.withLock { $0.storage.take() }
  }

  /// Runs `body` on one snapshot.
  package func read(_ body: (DocumentTransaction) throws -> Void) throws {
    let known = state.withLock { $0 }
    guard let storage = known.storage else { throw closedError }
    try storage.read { transaction in
      var layout = known.layout
      let snapshotID = transaction.snapshotID
      if snapshotID != known.snapshotID {
        layout = try self.layout(in: transaction, known: layout)
        state.withLock { [layout] in ($0.layout, $0.snapshotID) = (layout, snapshotID) }
      }
      try body(DocumentTransaction(transaction, layout: layout))
    }
  }

  /// Runs `body` as the only writer, checks its links, and commits durably; or leaves nothing.
  package func write(_ body: (DocumentWriter) throws -> Void) throws {
    try storage.write { transaction in
      // Another process may have changed the rules since the last transaction.
      let layout = try self.layout(in: transaction, known: state.withLock { $0.layout })
      state.withLock { if $0.layout !== layout { ($0.layout, $0.snapshotID) = (layout, -1) } }
      let writer = DocumentWriter(transaction, layout: layout)
      try body(writer)
      try writer.finish()
    }
  }

  private var closedError: StoreError {
    StoreError(.closed, "the store at \(path) has been closed")
  }

  private func layout(in transaction: any StorageTransaction, known: Layout) throws -> Layout {
    func damaged(_ problem: String) -> StoreError {
      StoreError(
        .damaged, "the catalog of \(path) \(problem)", advice: "Restore the store from a backup.")
    }
    guard let value = try transaction.value(for: CatalogKey.record, in: .catalog) else {
      try transaction.scan(.documents, prefix: .empty) { _, _ in throw damaged("is missing") }
      return Layout(CatalogRecord(), revision: nil)
    }
    if value.count >= 8
      && value.load(UInt64.self, at: value.count - 8).littleEndian == known.revision
    {
      return known
    }
    guard let (json, hash) = Seal.open(value, key: CatalogKey.record) else {
      throw damaged("does not match its checksum")
    }
    do {
      return Layout(try Catalog.decode(CatalogRecord.self, from: json, of: path), revision: hash)
    } catch let error where !(error is StoreError) {
      throw damaged("cannot be read")
    }
  }
}

/// The keys of the catalog table.
enum CatalogKey {
  static var record: ByteView { ByteView("catalog") }

  /// Holds the number of documents in a collection.
  static func count(of collection: DocumentCollection) -> [UInt8] {
    "count".utf8 + collection.prefixBytes
  }

  /// Present while some document may lack a field whose default is generated.
  static func unfilled(in collection: DocumentCollection) -> [UInt8] {
    "unfilled".utf8 + collection.prefixBytes
  }
}
