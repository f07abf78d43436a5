import LarderJSON
import LarderPlatform

/// The stage of a write that keeps unique rules.
struct UniqueChecks: ~Copyable {
  /// Clashes that a later step may still put right. An index's prefix outlasts a change of rules.
  private var postponed: [(index: UInt32, value: [UInt8], key: DocumentKey)] = []
  private var scratch: ByteBuffer = ByteBuffer()

  /// Refuses a document whose value another has, or remembers to look again. It writes nothing.
  mutating func check(
    _ mutation: Mutation, id: DocumentID, policy: WritePolicy, except checked: IndexDefinition?,
    in reader: DocumentReader
  ) throws {
    guard let new = mutation.new else { return }
    for index in mutation.collection.uniqueIndexes
    where index !== checked && !index.isUntouched(by: mutation) {
      let lookup = IndexLookup(index: index, collection: mutation.collection, reader: reader)
      try index.forEachValue(of: new, scratch: &scratch) { _, value in
        guard index.hasNoNullOrArray(value),
          let other = try lookup.holder(of: value, otherThan: mutation.key)
        else { return }
        guard policy.judgesUniquenessAtEnd else {
          throw try lookup.clash(id, with: other, over: value)
        }
        postponed.append((index.prefix, value.array, mutation.key))
      }
    }
  }

  /// Throws for the first clash that is still there.
  mutating func finish(in reader: DocumentReader) throws {
    defer { postponed = [] }
    for (prefix, value, key) in postponed {
      for collection in reader.layout.collections {
        guard let index = collection.uniqueIndexes.first(where: { $0.prefix == prefix }) else {
          continue
        }
        let lookup = IndexLookup(index: index, collection: collection, reader: reader)
        try value.withView { value in
          guard try lookup.document(at: key, has: value),
            let other = try lookup.holder(of: value, otherThan: key)
          else { return }
          throw try lookup.clash(reader.id(at: key, in: collection), with: other, over: value)
        }
      }
    }
  }
}

extension IndexLookup {
  /// Reports each document that shares a value with one that has a lower key.
  func forEachClash(_ report: (StoreError) throws -> Void) throws {
    try reader.flushIndexes()
    try forEachValueOfDocuments { value, key in
      var first: DocumentKey?
      try forEachHolder(of: value) { holder in
        if holder < key { first = holder }
        return first == nil
      }
      if let first {
        try report(clash(reader.id(at: key, in: collection), with: first, over: value))
      }
    }
  }

  func clash(_ id: DocumentID, with other: DocumentKey, over value: ByteView) throws -> StoreError {
    let fields = index.rule.fields.label
    let holder = try collection.label(reader.id(at: other, in: collection))
    var error = StoreError(
      .uniqueViolation,
      "\(fields.quoted) of \(collection.label(id)) is already used by \(holder): \(ValueKey.describe(value))"
        + (index.rule.ignoresCase ? ", ignoring case" : ""),
      advice: "Change one of them, or drop the unique rule.", collection: collection.name, id: id,
      field: fields)
    error.indexOptions = (index.rule.ignoresCase, index.rule.condition?.description)
    return error
  }
}
