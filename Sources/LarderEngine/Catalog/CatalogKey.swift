import LarderJSON

/// The keys of the catalog table.
enum CatalogKey {
  static var record: ByteView { ByteView("catalog") }

  /// Holds how far the change log reaches; empty once the log has been disabled.
  static var changeLog: ByteView { ByteView("changes") }

  /// Holds the number of documents in a collection.
  static func count(of collection: DocumentCollection) -> [UInt8] {
    "count".utf8 + collection.prefixBytes
  }

  /// Present while some document may lack a field whose default is generated.
  static func unfilled(in collection: DocumentCollection) -> [UInt8] {
    "unfilled".utf8 + collection.prefixBytes
  }
}

extension Layout {
  /// The layout that a transaction sees, which is `known` unless the catalog has changed.
  static func read(from transaction: any StorageTransaction, known: Layout, store: String) throws
    -> Layout
  {
    func damaged(_ problem: String) -> StoreError {
      StoreError(
        .damaged, "the catalog of \(store) \(problem)", advice: "Restore the store from a backup.")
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
      return Layout(try Catalog.decode(CatalogRecord.self, from: json, of: store), revision: hash)
    } catch let error where !(error is StoreError) {
      throw damaged("cannot be read")
    }
  }
}
