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
      if !isAdded {
        // The entry may be one of those that wait.
        try flush(in: reader)
        try reader.storage.delete(entry, in: .entries)
      } else if index.rule.isUnique {
        // The next write's check must see it.
        try reader.storage.put(.empty, for: entry, in: .entries, overwriting: true)
      } else {
        waiting.append(entry)
        held += entry.count
      }
    }
    return held
  }

  func flush(in reader: DocumentReader) throws {
    guard waiting.count > 0 else { return }
    waiting.sort()
    let storage = reader.storage
    for position in 0..<waiting.count {
      waiting.warm(from: position)
      try storage.put(.empty, for: waiting[position], in: .entries, overwriting: true)
    }
    // Many indexes may each have had a large batch, which must not all keep their room.
    if waiting.bytes.count > 1 << 20 { waiting = KeyBatch() } else { waiting.removeAll() }
  }

  func build(in reader: DocumentReader) throws {
    let fields = FieldReader()
    var resumeAt: UUID?
    // Nothing can be written during a scan, so it stops whenever a batch is full.
    repeat {
      try reader.scan(collection, from: resumeAt.take()) { document in
        guard waiting.bytes.count <= IndexUpdater.mostHeldBytes else {
          resumeAt = document.key
          return false
        }
        try appendEntries(of: fields.read(document.json), key: document.key, to: &waiting)
        return true
      }
      try flush(in: reader)
    } while resumeAt != nil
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

  private func appendEntries(of document: FieldReader, key: UUID, to batch: inout KeyBatch) throws {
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
