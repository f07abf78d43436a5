import LarderJSON
import LarderPlatform

/// A document whose hash has been checked. `json` dies at its transaction's next write.
package struct StoredDocument {
  package static var largestSize: Int { 256 << 20 }

  package let key: DocumentKey
  package let json: ByteView
  /// The hash that is stored with it, which changes whenever the document does.
  package let revision: UInt64

  package init(key: DocumentKey, json: ByteView, revision: UInt64) {
    self.key = key
    self.json = json
    self.revision = revision
  }
}

extension DocumentCollection {
  static var keyLength: Int { 20 }

  /// Lends the storage key of a document: the collection's prefix, then the UUID.
  func withStorageKey<Result>(_ key: DocumentKey, _ body: (ByteView) throws -> Result) rethrows
    -> Result
  {
    let (high, low) = (key.high, key.low)
    return try ByteView.with(bytesOf: (UInt64(prefix).bigEndian, high.bigEndian, low.bigEndian)) {
      try body($0.slice(4, 24))
    }
  }

  /// Whether a storage key starts with the collection's prefix.
  func has(storageKey: ByteView) -> Bool {
    storageKey.count >= 4 && storageKey.load(UInt32.self, at: 0).bigEndian == prefix
  }

  @inline(__always)
  func open(_ value: ByteView, storageKey: ByteView) throws -> StoredDocument {
    guard storageKey.count == Self.keyLength, let (json, hash) = Seal.open(value, key: storageKey)
    else {
      throw damage(at: storageKey)
    }
    return StoredDocument(key: storageKey.documentKey(at: 4), json: json, revision: hash)
  }

  @inline(never)
  private func damage(at storageKey: ByteView) -> StoreError {
    let key = storageKey.count == Self.keyLength ? storageKey.documentKey(at: 4) : nil
    return StoreError(
      .damaged,
      "the \(name) document at key \(key?.uuidString ?? "unknown") does not match its checksum",
      advice: "Run `larder verify`, and restore the store from a backup.", collection: name,
      id: key.map { .uuid($0) })
  }

  /// A damaged page can list one sound document in place of another, which no checksum or count shows.
  var keysAreOutOfOrder: StoreError {
    StoreError(
      .damaged, "a page of \(name) has documents that are out of order",
      advice: "Run `larder verify`, and restore the store from a backup.", collection: name)
  }

  /// The id that a document holds.
  package func id(of document: FieldReader) throws -> DocumentID {
    func part(_ field: Field) throws -> DocumentID {
      let value = document.storedValue(of: field)
      if let id = value.flatMap(DocumentID.init(json:)) { return id }
      let problem =
        value.map { "is \($0.string.abridged), which is not a string or a 64-bit integer" }
        ?? "is missing"
      throw StoreError(
        .invalidID, "the id \(field.label) of a \(name) document \(problem)", collection: name,
        field: field.rule.path.description)
    }
    return idFields.count == 1 ? try part(idFields[0]) : .composite(try idFields.map(part))
  }

  /// The id of a stored document, for a message; its key if the id cannot be read.
  package func id(of document: StoredDocument) -> DocumentID {
    (try? id(of: FieldReader().read(document.json))) ?? .uuid(document.key)
  }

  /// Whether the document at `id`'s key has that id, and not another with the same key.
  func holds(_ id: DocumentID, in document: StoredDocument) -> Bool {
    guard id.mayShareKey else { return true }
    // The id is nearly always the first member, and this look allocates nothing.
    var reader = JSONReader(document.json)
    if idFields.count == 1, idFields[0].names.count == 1,
      (try? reader.findMember(idFields[0].firstName.view)) == true
    {
      return (try? reader.readRawValue()).flatMap(DocumentID.init(json:)) == id
    }
    return self.id(of: document) == id
  }
}
