import LarderEngine
import LarderJSON

/// The kind of index that ranks documents by how near their vectors are to another.
package final class VectorIndex: IndexKind {
  private typealias Change = (key: DocumentKey, vector: [Float]?)

  package static var name: String? { "vector" }
  package static var feature: Feature? { .search }

  let index: IndexDefinition
  let collection: DocumentCollection
  let settings: VectorSettings
  private var prepared: Change?
  private var changes: [Change] = []

  package init(_ index: IndexDefinition, of collection: DocumentCollection) throws {
    (self.index, self.collection) = (index, collection)
    settings = try VectorSettings(of: index.rule)
  }

  package static func describe(_ index: IndexDefinition) -> String {
    "vector index \(index.rule.fields.label)"
  }

  package func prepare(_ mutation: Mutation) throws {
    prepared = nil
    guard !index.isUntouched(by: mutation) else { return }
    let vector = try mutation.new.flatMap { try self.vector(of: $0, at: mutation.key) }
    if vector != nil || mutation.old != nil { prepared = (mutation.key, vector) }
  }

  package func apply(in reader: DocumentReader) -> Int {
    guard let prepared else { return 0 }
    changes.append(prepared)
    return 64 + 4 * (prepared.vector?.count ?? 0)
  }

  package func flush(in reader: DocumentReader) throws {
    guard !changes.isEmpty else { return }
    try storeChanges(in: slots(in: reader))
  }

  package func build(in reader: DocumentReader) throws {
    try storeChanges(in: slots(in: reader, isNew: true))
    let fields = FieldReader()
    try reader.scanInBatches(collection) { document in
      if let vector = try vector(of: fields.read(document.json), at: document.key) {
        changes.append((document.key, vector))
      }
      return changes.count * (64 + 4 * settings.dimensions) > 16 << 20
    } write: {
      try flush(in: reader)
    }
  }

  package func verify(against documents: SoundDocuments, in reader: DocumentReader) throws
    -> [String]
  {
    let (label, fields) = (Self.describe(index), FieldReader())
    var (problems, found): ([String], Int) = ([], 0)
    do {
      let slots = try slots(in: reader)
      for table in [slots.vectors, slots.codes] { try table.scan(count: slots.count) { _, _ in } }
      try documents { document in
        func report(_ fault: String) {
          problems.append("\(collection.label(collection.id(of: document))) \(fault) \(label)")
        }
        do {
          guard let vector = try vector(of: fields.read(document.json), at: document.key) else {
            return
          }
          guard let slot = try slots.slot(of: document.key) else {
            return report("is missing from")
          }
          found += 1
          guard
            try VectorRecord.make(vector, of: document.key).withView(
              slots.vectors.record(in: slot).equals),
            try CodeRecord.make(vector).withView(slots.codes.record(in: slot).equals)
          else { return report("has another vector in") }
        } catch let error as StoreError where error.code == .invalidVector {
          problems.append(error.message)
        }
      }
      if case let extra = try max(slots.count, slots.countKeys()) - found, extra > 0 {
        problems.append(
          "\(label) of \(collection.name) has \(extra) vectors that no document gives it")
      }
    } catch StoreError.Code.damaged {
      problems.append("\(label) of \(collection.name) has a page that is damaged or missing")
    }
    return problems
  }

  func slots(in reader: DocumentReader, isNew: Bool = false) throws -> VectorSlots {
    try VectorSlots(
      dimensions: settings.dimensions, isNew: isNew,
      in: IndexEntries(of: index, of: collection, in: reader))
  }

  /// Nil if the document has none.
  private func vector(of document: FieldReader, at key: DocumentKey) throws -> [Float]? {
    let field = index.fields[0]
    do {
      return try settings.vector(in: document.value(of: field))
    } catch let error as StoreError {
      let id = (try? collection.id(of: document)) ?? .uuid(key)
      throw StoreError(
        error.code, "the vector \(field.label) of \(collection.label(id)) \(error.message)",
        advice: "Correct it. To change the length of all the vectors, drop their index first.",
        collection: collection.name, id: id, field: field.rule.path.description)
    }
  }

  private func storeChanges(in slots: consuming VectorSlots) throws {
    defer { changes = [] }
    for (key, vector) in changes { try slots.set(vector, of: key) }
    try slots.store()
  }
}
