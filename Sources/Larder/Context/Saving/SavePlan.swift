import LarderPlatform

/// A context's changes as bytes, so that another thread can write them.
struct SavePlan: Sendable {
  /// What the store must hold for the save to go ahead.
  struct Expectation: Sendable {
    enum State: Equatable {
      case missing
      /// With any revision.
      case present
      case revision(UInt64)
    }

    let collection: String
    let id: DocumentID
    let state: State
  }

  /// A search that must still find nothing, but for documents that the save itself changes or deletes.
  struct Absence: Sendable {
    let collection: String
    let matches: @Sendable (Scope) throws -> [DocumentKey]
  }

  struct Step: Sendable {
    let collection: String
    /// The type that encoded `json`, whose unknown fields stay.
    let type: ModelType?
    let id: DocumentID
    /// Where the document is in `bytes`; empty for a delete alone.
    let json: Range<Int>
    let mode: WriteMode
    let isDelete: Bool
  }

  var expectations: [Expectation] = []
  var absences: [Absence] = []
  var steps: [Step] = []
  var bytes: [UInt8] = []

  /// Encodes a record's change. With `replacing`, a write brings back a document that has gone.
  mutating func addStep(for record: Record, replacing: Bool, using writer: inout _Writer) throws {
    let (start, isDelete) = (bytes.count, record.isDeleted)
    var type = record.type
    switch record.change {
    case .write(let content):
      if case .json = content { type = nil }
      try content.append(of: record, to: &bytes, using: &writer)
    // What a deleted model last held matters only to the rules of its own links.
    case .delete(let last?, _) where type?.rules.links.isEmpty != true:
      try? last.append(of: record, to: &bytes, using: &writer)
    default: break
    }
    let mode: WriteMode =
      if record.doubt == .upserted {
        .upsert
      } else if record.isStored {
        replacing || record.doubt == .reinserted ? .upsert : .update
      } else {
        .insert
      }
    steps.append(
      SavePlan.Step(
        collection: record.table.name, type: type, id: record.id, json: start..<bytes.count,
        mode: mode, isDelete: isDelete))
  }

  func checkExpectations(in transaction: DocumentTransaction) throws {
    for expected in expectations {
      let collection = try transaction.collection(named: expected.collection)
      let found = try transaction.document(id: expected.id, in: collection)?.revision
      let state =
        found.map { expected.state == .present ? .present : .revision($0) }
        ?? Expectation.State.missing
      guard state != expected.state else { continue }
      let event = found == nil ? "deleted" : expected.state == .missing ? "inserted" : "changed"
      throw StoreError(
        .conflict, "\(collection.label(expected.id)) has been \(event) since this context read it",
        advice: "Refresh it and try again, use store.perform, or save with onConflict: .replace.",
        collection: collection.name, id: expected.id)
    }
  }

  private func checkAbsences(in scope: Scope) throws {
    guard !absences.isEmpty else { return }
    let written = Dictionary(grouping: steps, by: \.collection).mapValues { Set($0.map(\.id.key)) }
    for absence in absences
    where try !Set(absence.matches(scope)).isSubset(of: written[absence.collection] ?? []) {
      throw StoreError(
        .conflict,
        "a document of \(absence.collection) that this context looked for, and did not find, has been stored since",
        advice: "Roll back and try again, or use store.perform.", collection: absence.collection)
    }
  }

  /// Returns the revision that each step leaves.
  func write(with writer: ModelWriter) throws -> [UInt64] {
    let documents = writer.documents
    try checkExpectations(in: documents)
    try checkAbsences(in: writer.scope)

    // Writes come first, so that delete rules see the links as the context does.
    var deletes: [Int: [DocumentKey]] = [:]
    var members: [FieldReader.Member] = []
    let revisions: [UInt64] = try steps.map { step in
      let collection =
        try step.type?.collection(in: documents) ?? documents.collection(named: step.collection)
      if step.isDelete, try documents.document(id: step.id, in: collection) != nil {
        deletes[collection.position, default: []].append(step.id.key)
      }
      guard !step.json.isEmpty else { return 0 }
      members.removeAll(keepingCapacity: true)
      return try bytes.withView {
        try writer.put(
          $0.slice(step.json.lowerBound, step.json.upperBound), members: &members, id: step.id,
          of: step.type,
          into: collection, mode: step.mode, policy: .unitOfWork)
      }
    }
    guard !deletes.isEmpty else { return revisions }
    for (position, keys) in deletes.sorted(by: { $0.key < $1.key }) {
      try documents.delete(keys, from: documents.layout.collections[position], policy: .unitOfWork)
    }

    // The context has applied the rules already, so they can only touch a link made since.
    return try zip(steps, revisions).map { step, revision in
      guard !step.isDelete else { return revision }
      let collection = try documents.collection(named: step.collection)
      guard let stored = try documents.storedDocument(id: step.id, in: collection),
        stored.revision == revision || step.type?.rules.links.count != collection.links.count
      else {
        throw StoreError(
          .danglingLink,
          "\(collection.label(step.id)) refers to a model that the same save deletes",
          advice: "Clear the reference, or roll back.", collection: collection.name, id: step.id)
      }
      return stored.revision
    }
  }
}
