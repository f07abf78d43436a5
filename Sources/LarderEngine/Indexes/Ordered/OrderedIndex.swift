import LarderJSON
import LarderPlatform

/// The index that keeps documents in the order of their fields' keys. Unique rules, links and expiry
/// all rest on it.
final class OrderedIndex: IndexKind {
  static var name: String? { nil }
  static var feature: Feature? { nil }

  private let index: IndexDefinition
  private let collection: DocumentCollection
  @exclusivity(unchecked) private var scratch: ByteBuffer = ByteBuffer()
  /// The entries of the document before and after the change that was prepared last.
  @exclusivity(unchecked) private var oldEntries: KeyBatch = KeyBatch()
  @exclusivity(unchecked) private var newEntries: KeyBatch = KeyBatch()
  /// Entries wait here so that they go into the tree in order, which is faster and fills its pages.
  @exclusivity(unchecked) private var waiting: KeyBatch = KeyBatch()

  /// From the first removal on, changes wait here, each with its number and then 1 to add or 0 to remove.
  @exclusivity(unchecked) private var numbered: KeyBatch = KeyBatch()

  init(_ index: IndexDefinition, of collection: DocumentCollection) {
    self.index = index
    self.collection = collection
  }

  static func describe(_ index: IndexDefinition) -> String {
    "index \(index.rule.fields.label)\(index.rule.qualifiers)"
  }

  static func offer(
    _ index: IndexDefinition, of collection: DocumentCollection, for question: QueryShape
  )
    -> (any IndexPlan)?
  {
    OrderedPlan(index, of: collection, for: question)
  }

  func prepare(_ mutation: Mutation) throws {
    oldEntries.removeAll()
    newEntries.removeAll()
    guard !index.isUntouched(by: mutation) else { return }
    if let new = mutation.new { try appendEntries(of: new, key: mutation.key, to: &newEntries) }
    guard let old = mutation.old else { return }
    try appendEntries(of: old, key: mutation.key, to: &oldEntries)
    oldEntries.sort()
    newEntries.sort()
  }

  /// Touches only the entries that differ.
  func apply(in reader: DocumentReader) throws -> Int {
    var held = 0
    try newEntries.forEachDifference(from: oldEntries) { entry, isAdded in
      if isAdded && entry[IndexEntry.headerLength - 1] > 0 { reader.indexesWithoutElements = [] }
      if index.rule.isUnique {
        // The next write's check must see it.
        return try Self.write(entry, isAdded: isAdded, in: reader.storage)
      }
      held += entry.count
      guard !isAdded || numbered.count > 0 else { return waiting.append(entry) }
      let number = UInt32(numbered.count)
      numbered.bytes.append(entry)
      numbered.bytes.append(bytesOf: number.bigEndian)
      numbered.bytes.append(isAdded ? 1 : 0)
      numbered.endKey()
    }
    return held
  }

  func flush(in reader: DocumentReader) throws {
    let storage = reader.storage
    try Self.drain(&waiting) { try Self.write($0[$1], isAdded: true, in: storage) }
    try Self.drain(&numbered) { changes, position in
      let change = changes[position]
      let entry = change.slice(0, change.count - 5)
      // Only the last change to an entry counts.
      guard position + 1 == changes.count || !changes[position + 1].hasPrefix(entry) else { return }
      try Self.write(entry, isAdded: change[change.count - 1] == 1, in: storage)
    }
  }

  private static func drain(
    _ batch: inout KeyBatch, _ body: (borrowing KeyBatch, _ position: Int) throws -> Void
  ) throws {
    guard batch.count > 0 else { return }
    batch.sort()
    for position in 0..<batch.count {
      batch.warm(from: position)
      try body(batch, position)
    }
    // Many indexes may each have had a large batch, which must not all keep their room.
    if batch.bytes.count > 1 << 20 { batch = KeyBatch() } else { batch.removeAll() }
  }

  private static func write(_ entry: ByteView, isAdded: Bool, in storage: any StorageTransaction)
    throws
  {
    if isAdded {
      try storage.put(.empty, for: entry, in: .entries, overwriting: true)
    } else {
      try storage.delete(entry, in: .entries)
    }
  }

  func build(in reader: DocumentReader) throws {
    let fields = FieldReader()
    reader.indexesWithoutElements = []
    try reader.scanInBatches(collection) { document in
      try appendEntries(of: fields.read(document.json), key: document.key, to: &waiting)
      return waiting.bytes.count > IndexUpdater.mostHeldBytes
    } write: {
      try flush(in: reader)
    }
  }

  func verify(against documents: SoundDocuments, in reader: DocumentReader) throws -> [String] {
    let fields = FieldReader()
    var problems: [String] = []
    var found = 0
    try documents { document in
      newEntries.removeAll()
      do {
        try appendEntries(of: fields.read(document.json), key: document.key, to: &newEntries)
      } catch let error as StoreError {
        return problems.append(error.message)
      }
      newEntries.sort()
      let present = try (0..<newEntries.count).count {
        try reader.storage.value(for: newEntries[$0], in: .entries) != nil
      }
      found += present
      guard present < newEntries.count else { return }
      problems.append(
        "\(collection.label(collection.id(of: document))) is missing from \(Self.describe(index))")
    }
    let extra = try reader.storage.measure(.entries, prefix: index.prefixBytes).count - found
    guard extra > 0 else { return problems }
    return problems + [
      "\(Self.describe(index)) of \(collection.name) has \(extra) entries that no document gives it"
    ]
  }

  private func appendEntries(of document: FieldReader, key: DocumentKey, to batch: inout KeyBatch)
    throws
  {
    do {
      try index.appendEntries(of: document, key: key, scratch: &scratch, to: &batch)
    } catch let error as StoreError {
      let id = (try? collection.id(of: document)) ?? .uuid(key)
      throw StoreError(
        error.code, "in \(collection.label(id)), \(error.message)", collection: collection.name,
        id: id,
        field: error.field)
    }
  }
}
