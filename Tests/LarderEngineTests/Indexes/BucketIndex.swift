import Foundation
import LarderEngine
import LarderJSON

/// A toy kind of index, which shows that one can be added from outside the engine.
///
/// It hashes a field's value into one of a few buckets, and so can only help with equality. An entry
/// is the index's prefix, the bucket and the document's key. Its option is the number of buckets.
final class BucketIndex: IndexKind {
  static let name: String? = "bucket"
  static let feature: Feature? = Feature(
    name: "buckets", product: "LarderBuckets", need: .indexes, indexKinds: ["bucket"])

  private let index: IndexDefinition
  private let collection: DocumentCollection
  private var prepared: (old: [UInt8]?, new: [UInt8]?) = (nil, nil)
  /// Whether each entry that has been held back is to be there.
  private var waiting: [[UInt8]: Bool] = [:]

  init(_ index: IndexDefinition, of collection: DocumentCollection) {
    self.index = index
    self.collection = collection
  }

  static func rule(on field: String, buckets: UInt8 = 64) -> IndexRule {
    IndexRule(
      fields: [FieldPath(name: field)], isUnique: false, kind: name,
      options: RawJSON(compact: Array(String(buckets).utf8)))
  }

  static func describe(_ index: IndexDefinition) -> String { "buckets \(index.rule.fields.label)" }

  static func offer(
    _ index: IndexDefinition, of collection: DocumentCollection, for question: QueryShape
  ) -> (any IndexPlan)? {
    let test = question.tests(of: index.fields[0]).first {
      if case .within = $0.test { true } else { false }
    }
    return test.map {
      BucketPlan(index: index, test: $0.position, isSorted: !question.sort.isEmpty)
    }
  }

  func prepare(_ mutation: Mutation) throws {
    prepared = (
      try mutation.old.map { try entry(of: $0, key: mutation.key) },
      try mutation.new.map { try entry(of: $0, key: mutation.key) }
    )
  }

  func apply(in reader: DocumentReader) -> Int {
    guard prepared.old != prepared.new else { return 0 }
    if let old = prepared.old { waiting[old] = false }
    if let new = prepared.new { waiting[new] = true }
    return (prepared.old?.count ?? 0) + (prepared.new?.count ?? 0)
  }

  func flush(in reader: DocumentReader) throws {
    defer { waiting = [:] }
    for (entry, isPresent) in waiting {
      try entry.withView {
        guard isPresent else { return try reader.storage.delete($0, in: .entries) }
        try reader.storage.put(.empty, for: $0, in: .entries, overwriting: true)
      }
    }
  }

  func build(in reader: DocumentReader) throws {
    try reader.scan(collection) {
      waiting[try entry(of: FieldReader().read($0.json), key: $0.key)] = true
      return true
    }
    try flush(in: reader)
  }

  func verify(against documents: SoundDocuments, in reader: DocumentReader) throws -> [String] {
    var (problems, found): ([String], Int) = ([], 0)
    try documents { document in
      let entry = try entry(of: FieldReader().read(document.json), key: document.key)
      guard try entry.withView({ try reader.storage.value(for: $0, in: .entries) }) != nil else {
        return problems.append("\(collection.label(collection.id(of: document))) is in no bucket")
      }
      found += 1
    }
    let extra = try reader.storage.measure(.entries, prefix: index.prefixBytes).count - found
    return problems + (extra > 0 ? ["\(Self.describe(index)) has \(extra) entries too many"] : [])
  }

  /// It refuses objects, so that a test can see an index refuse a write.
  private func entry(of document: FieldReader, key: DocumentKey) throws -> [UInt8] {
    let field = index.fields[0]
    let json = document.value(of: field)
    guard json.first != UInt8(ascii: "{") else {
      throw StoreError(.invalidSchema, "an object fits in no bucket")
    }
    return index.bucket(for: ValueKey.make(json, as: field.encoding))
      + withUnsafeBytes(of: key.uuid, Array.init)
  }
}

extension IndexDefinition {
  /// What the entries of a value's bucket start with.
  fileprivate func bucket(for valueKey: [UInt8]) -> [UInt8] {
    let count = rule.options.flatMap { UInt64($0.text) } ?? 1
    return prefixBytes + [UInt8(valueKey.withView { XXHash64.hash($0) } % count)]
  }
}

private final class BucketPlan: IndexPlan {
  private let index: IndexDefinition
  /// The position of the conjunct that it helps with.
  private let test: Int
  private let isSorted: Bool

  init(index: IndexDefinition, test: Int, isSorted: Bool) {
    self.index = index
    self.test = test
    self.isSorted = isSorted
  }

  func bind(_ conjuncts: [Condition], keyOrder: KeyOrder, in reader: DocumentReader)
    -> (any CandidateCursor)?
  {
    guard case .test(_, .within(let values)) = conjuncts[test], values.isAllPoints,
      values.ranges.count == 1
    else { return nil }
    return BucketCursor(
      name: BucketIndex.describe(index), bucket: index.bucket(for: values.ranges[0].lower),
      traits: CursorTraits(
        covered: [test], isNarrow: true,
        order: !isSorted && keyOrder == .ascending ? .exact : .unrelated, isInKeyOrder: true),
      storage: reader.storage)
  }
}

private final class BucketCursor: CandidateCursor {
  let name: String
  let traits: CursorTraits
  private let bucket: [UInt8]
  private let storage: any StorageTransaction
  private var cursor: (any StorageCursor)?
  private var isAtStart: Bool = true

  init(name: String, bucket: [UInt8], traits: CursorTraits, storage: any StorageTransaction) {
    self.name = name
    self.bucket = bucket
    self.traits = traits
    self.storage = storage
  }

  func start(_ pass: CursorPass) throws {
    (cursor, isAtStart) = (try storage.cursor(in: .entries), true)
  }

  /// Other values share the bucket, so every candidate is doubtful.
  func next() throws -> Candidate? {
    let entry = try isAtStart ? bucket.withView { try cursor?.seek(to: $0) } : cursor?.next()
    isAtStart = false
    guard let key = entry?.key, key.starts(with: bucket) else { return nil }
    return Candidate(key: key.documentKey(at: bucket.count), evidence: .doubtful)
  }

  func close() { cursor.take()?.close() }
}
