import LarderJSON

extension Layout {
  /// The layout that a transaction sees; nil if that is still the one with the `known` revision.
  static func read(from storage: any StorageTransaction, unless known: UInt64?, store: String)
    throws
    -> Layout?
  {
    func damaged(_ problem: String) -> StoreError {
      StoreError(
        .damaged, "the catalog of \(store) \(problem)", advice: "Restore the store from a backup.")
    }
    return try CatalogKey.record.bytes.withView { key in
      guard let value = try storage.value(for: key, in: .catalog) else {
        try storage.scan(.documents, prefix: .empty) { _, _ in throw damaged("is missing") }
        return Layout()
      }
      if let known, Seal.storedHash(of: value) == known { return nil }
      guard let (json, hash) = Seal.open(value, key: key) else {
        throw damaged("does not match its checksum")
      }
      do {
        return Layout(try Catalog.decode(CatalogRecord.self, from: json, of: store), revision: hash)
      } catch let error where !(error is StoreError) {
        throw damaged("cannot be read")
      }
    }
  }

  /// Stores the record, which gives the layout its revision.
  mutating func store(in storage: any StorageTransaction) throws {
    var json = ByteBuffer()
    try LarderJSONEncoder().encode(record, into: &json)
    revision = try storage.setRecord(.record, to: json.view)
  }
}
