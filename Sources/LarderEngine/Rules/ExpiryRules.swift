import LarderJSON
import LarderPlatform

/// Decides which expired documents a write must sweep. It changes nothing itself.
struct ExpiryRules: ~Copyable {
  /// By collection prefix, the expired documents that an updated document still refers to.
  private var stillLinked: [UInt32: Set<DocumentKey>] = [:]
  private var scratch: ByteBuffer = ByteBuffer()

  /// Up to `limit` keys of expired documents, oldest first.
  ///
  /// It passes over an index entry that its document does not bear out, and throws `damaged` when
  /// only such entries are left.
  static func expiredKeys(in collection: DocumentCollection, limit: Int, reader: DocumentReader)
    throws -> [DocumentKey]
  {
    var keys: [DocumentKey] = []
    var hasFalseEntry = false
    try reader.forEachExpired(in: collection) { key in
      if let document = try reader.document(at: key, in: collection),
        reader.isExpired(document, in: collection)
      {
        keys.append(key)
      } else {
        hasFalseEntry = true
      }
      return keys.count < limit
    }
    guard !(keys.isEmpty && hasFalseEntry) else { throw collection.indexDisagrees }
    return keys
  }

  /// The expired documents that hold a new document's id or unique values, or that it newly links to.
  ///
  /// With those swept, the write can go on as if they had been swept in time.
  mutating func obstacles(
    to new: FieldReader, id: DocumentID, in collection: DocumentCollection, mode: WriteMode,
    policy: WritePolicy,
    reader: DocumentReader
  ) throws -> [DocumentAddress] {
    var found: [DocumentAddress] = []
    let old = try reader.document(at: id.key, in: collection)
    let isRepeated = mode == .insertUnlessIdentical && old?.json.equals(new.json) == true
    if let old, !isRepeated, reader.isExpired(old, in: collection) {
      found.append(DocumentAddress(collection: collection.position, key: old.key))
    }
    if policy != .restoring {
      // Only an update may keep a reference that is waiting for the sweep.
      found += try expiredTargets(
        of: new, keeping: mode == .update ? old : nil, in: collection, reader: reader)
    }
    if collection.expires && !isRepeated {
      found += try expiredHolders(ofValuesOf: new, key: id.key, in: collection, reader: reader)
    }
    for address in found {
      let collection = reader.layout.collections[address.collection]
      guard stillLinked[collection.prefix]?.contains(address.key) == true else { continue }
      let id = try reader.id(at: address.key, in: collection)
      throw StoreError(
        .conflict,
        "\(collection.label(id)) has expired, and sweeping it now would undo an update that this write has made",
        advice: "Write the document that takes its place first.", collection: collection.name,
        id: id)
    }
    return found
  }

  private mutating func expiredTargets(
    of new: FieldReader, keeping old: StoredDocument?, in collection: DocumentCollection,
    reader: DocumentReader
  ) throws -> [DocumentAddress] {
    var found: [DocumentAddress] = []
    for link in collection.links where reader.layout.collections[link.target].expires {
      let targets = reader.layout.collections[link.target]
      let oldValue = old.map { FieldReader.value(of: link.field, in: $0.json) }
      let kept = Set(oldValue?.withView(\.linkedIDs) ?? [])
      for target in new.value(of: link.field).linkedIDs {
        guard let document = try reader.document(at: target.key, in: targets),
          reader.isExpired(document, in: targets)
        else { continue }
        if kept.contains(target) {
          stillLinked[targets.prefix, default: []].insert(document.key)
        } else {
          found.append(DocumentAddress(collection: link.target, key: document.key))
        }
      }
    }
    return found
  }

  private mutating func expiredHolders(
    ofValuesOf new: FieldReader, key: DocumentKey, in collection: DocumentCollection,
    reader: DocumentReader
  ) throws -> [DocumentAddress] {
    var found: [DocumentAddress] = []
    for index in collection.uniqueIndexes {
      // What is wrong with the document itself is left for its write to report.
      var values: [[UInt8]] = []
      try? index.forEachValue(of: new, scratch: &scratch) { _, value in
        if index.hasNoNullOrArray(value) { values.append(value.array) }
      }
      let lookup = IndexLookup(index: index, collection: collection, reader: reader)
      for value in values {
        guard let other = try value.withView({ try lookup.holder(of: $0, otherThan: key) }),
          let document = try reader.document(at: other, in: collection),
          reader.isExpired(document, in: collection)
        else { continue }
        found.append(DocumentAddress(collection: collection.position, key: other))
      }
    }
    return found
  }
}
