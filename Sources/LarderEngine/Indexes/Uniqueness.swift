import LarderJSON

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

extension DocumentTransaction {
  final func holder(
    of value: ByteView, in index: Index, of collection: DocumentCollection,
    otherThan key: UUID? = nil
  ) throws -> UUID? {
    var other: UUID?
    try forEachHolder(of: value, in: index, of: collection) { holder in
      if holder != key { other = holder }
      return other == nil
    }
    return other
  }

  /// The id of the document at `key`, for a message.
  final func id(at key: UUID, in collection: DocumentCollection) throws -> DocumentID {
    try document(at: key, in: collection).map(collection.id) ?? .uuid(key)
  }

  final func clash(
    _ id: DocumentID, with other: UUID, in index: Index, of collection: DocumentCollection
  ) throws -> StoreError {
    let fields = index.rule.fields.label
    return StoreError(
      .uniqueViolation,
      "\(fields.quoted) of \(collection.label(id)) is already used by \(collection.label(try self.id(at: other, in: collection)))",
      advice: "Change one of them, or drop the unique rule.", collection: collection.name, id: id,
      field: fields)
  }

  /// Reports each document that shares a value in `index` with one that has a lower key.
  final func forEachClash(
    in index: Index, of collection: DocumentCollection, _ report: (StoreError) throws -> Void
  ) throws {
    try flushEntries()
    try forEachValue(in: index, of: collection) { value, key in
      var first: UUID?
      try forEachHolder(of: value, in: index, of: collection) { holder in
        if holder < key { first = holder }
        return first == nil
      }
      guard let first else { return }
      try report(clash(id(at: key, in: collection), with: first, in: index, of: collection))
    }
  }

  /// Visits the complete values that the documents give an index, whatever entries it has.
  final func forEachValue(
    in index: Index, of collection: DocumentCollection, _ body: (ByteView, UUID) throws -> Void
  ) throws {
    var fields = FieldReader()
    var scratch = ByteBuffer()
    try scan(collection) { document in
      fields.read(document.json)
      try index.forEachValue(of: &fields, scratch: &scratch) { _, value in
        if index.isComplete(value) { try body(value, document.key) }
      }
      return true
    }
  }
}
