import LarderJSON
import LarderPlatform

/// A unique index, as a way to find the document that a new one stands for.
package final class UniqueKey {
  let index: IndexDefinition
  package let collection: DocumentCollection
  private var scratch: ByteBuffer = ByteBuffer()

  /// The unique index on just these fields, in any order. Of several, it takes the one that is strictest.
  package init(on paths: [FieldPath], of collection: DocumentCollection) throws {
    let indexes = collection.uniqueIndexes.filter {
      !$0.isStale && Set($0.rule.fields) == Set(paths)
    }
    guard
      let index = indexes.first(where: { $0.condition == nil && $0.rule.ignoresCase })
        ?? indexes.first(where: { $0.condition == nil }) ?? indexes.first
    else {
      throw StoreError(
        .invalidQuery, "\(collection.name) has no unique index on \(paths.label.quoted)",
        advice: "Declare one in the model's schema, with .unique.", collection: collection.name,
        field: paths.label)
    }
    self.index = index
    self.collection = collection
  }

  package var paths: [FieldPath] { index.rule.fields }

  /// The stored document that has this one's values; nil if there is none, or it has expired.
  package func holder(ofValuesOf document: FieldReader, in reader: DocumentReader) throws
    -> StoredDocument?
  {
    let lookup = IndexLookup(index: index, collection: collection, reader: reader)
    var found: StoredDocument?
    try withValue(of: document) { value in
      guard let key = try lookup.holder(of: value) else { return }
      let stored = try reader.indexedDocument(at: key, in: collection)
      // An entry has no checksum, and this document is about to be replaced.
      guard try index.gives(value, for: reader.spareFields.read(stored.json)) else {
        throw collection.indexDisagrees
      }
      if !reader.isExpired(stored, in: collection) { found = stored }
    }
    return found
  }

  /// What a document passes if it has this one's values; nil if this one has none that are unique.
  package func condition(forValuesOf document: FieldReader) throws -> Condition? {
    var tests: [Condition]?
    try withValue(of: document) { value in
      tests = index.fields.indices.map { column in
        let key = value.slice(
          EntryOrder.end(of: column, in: value), EntryOrder.end(of: column + 1, in: value))
        return .test(QueryField(index.fields[column]), .within(KeySet(point: key.array)))
      }
    }
    return tests.map { .and($0 + [index.condition?.asCondition ?? .all([])]) }
  }

  @inline(__always)
  private func withValue(of document: FieldReader, _ body: (ByteView) throws -> Void) throws {
    try index.forEachValue(of: document, scratch: &scratch) { lane, value in
      guard lane == 0 else {
        throw StoreError(
          .invalidQuery,
          "\(index.fields[lane - 1].label) of \(collection.name) is an array, whose elements could stand for several documents",
          collection: collection.name, field: index.rule.fields.label)
      }
      if index.hasNoNullOrArray(value) { try body(value) }
    }
  }
}
