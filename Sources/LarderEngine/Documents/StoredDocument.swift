import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// A document whose hash has been checked. `json` dies at its transaction's next write.
package struct StoredDocument {
  package static var largestSize: Int { 256 << 20 }

  package let key: UUID
  package let json: ByteView
  /// The hash that is stored with it, which changes whenever the document does.
  package let revision: UInt64

  package init(key: UUID, json: ByteView, revision: UInt64) {
    self.key = key
    self.json = json
    self.revision = revision
  }
}

/// A stored value is its JSON and then a hash of its key and that JSON.
enum Seal {
  static func hash(_ json: ByteView, key: ByteView) -> UInt64 {
    XXHash64.hash(json, seed: XXHash64.hash(key))
  }

  /// Nil if the value is not what was written under this key.
  @inline(__always)
  static func open(_ value: ByteView, key: ByteView) -> (json: ByteView, hash: UInt64)? {
    guard value.count >= 8 else { return nil }
    let json = value.slice(0, value.count - 8)
    let stored = value.load(UInt64.self, at: json.count).littleEndian
    return hash(json, key: key) == stored ? (json, stored) : nil
  }
}

extension ByteBuffer {
  /// Replaces the contents with the value to store, and returns its hash.
  @discardableResult
  mutating func seal(_ json: ByteView, key: ByteView) -> UInt64 {
    let hash = Seal.hash(json, key: key)
    truncate()
    append(json)
    append(bytesOf: hash.littleEndian)
    return hash
  }
}

extension DocumentCollection {
  static var keyLength: Int { 20 }

  var prefixBytes: [UInt8] { ByteView.with(bytesOf: prefix.bigEndian) { $0.array } }

  /// Lends the storage key of a document: the collection's prefix, then the UUID.
  @inline(__always)
  func withStorageKey<Result>(_ key: UUID, _ body: (ByteView) throws -> Result) rethrows -> Result {
    let (high, low) = key.halves
    return try ByteView.with(bytesOf: (UInt64(prefix).bigEndian, high.bigEndian, low.bigEndian)) {
      try body($0.slice(4, 24))
    }
  }

  @inline(__always)
  func open(_ value: ByteView, storageKey: ByteView) throws -> StoredDocument {
    guard storageKey.count == Self.keyLength, let (json, hash) = Seal.open(value, key: storageKey)
    else {
      throw damage(at: storageKey)
    }
    return StoredDocument(key: storageKey.uuid(at: 4), json: json, revision: hash)
  }

  @inline(never)
  private func damage(at storageKey: ByteView) -> StoreError {
    let key = storageKey.count == Self.keyLength ? storageKey.uuid(at: 4) : nil
    return StoreError(
      .damaged,
      "the \(name) document at key \(key?.uuidString ?? "unknown") does not match its checksum",
      advice: "Run `larder verify`, and restore the store from a backup.", collection: name,
      id: key.map { .uuid($0) })
  }

  /// The id that a document holds.
  package func id(of document: inout FieldReader) throws -> DocumentID {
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
    var fields = FieldReader()
    fields.read(document.json)
    return (try? id(of: &fields)) ?? .uuid(document.key)
  }

  /// A document as a message names it: `Person 7`.
  package func label(_ id: DocumentID) -> String { "\(name) \(id.label)" }
}
