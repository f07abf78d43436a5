import LarderPlatform

/// Writes models within one transaction, for a `WriteTransaction` and for a context's save.
final class ModelWriter {
  let scope: Scope
  let documents: DocumentWriter
  @exclusivity(unchecked) private var writer: _Writer = _Writer()
  private let document: FieldReader = FieldReader()
  lazy var scratchFields: FieldReader = FieldReader()
  /// The index that the last upsert by values used, which the next most likely does too.
  private var lastKey: UniqueKey?
  private var lastKeyPaths: [AnyKeyPath] = []

  init(store: DocumentStore, documents: DocumentWriter) {
    self.documents = documents
    scope = Scope(
      store: store, transaction: documents, context: nil,
      journal: store.hasTrackedTypes ? WriteJournal() : nil)
    writer.listsMembers = true
  }

  /// A write can fail after its closure has returned, and then nothing calls the writer again.
  deinit {
    scope.journal?.close()
  }

  func put<M: Model>(_ model: M, mode: WriteMode) throws {
    let type = try scope.store.modelType(M.self)
    let id = model.documentID
    try write(model, id: id, of: type)
    let revision = try put(
      writer.bytes.view, members: &writer.members, id: id, of: type,
      into: type.collection(in: documents), mode: mode, policy: .ordinary)
    if type.isClass { didWrite(model, revision: revision) }
  }

  func uniqueKey(on keyPaths: [AnyKeyPath], of type: ModelType, in collection: DocumentCollection)
    throws
    -> UniqueKey
  {
    if let lastKey, lastKey.collection === collection, lastKeyPaths.elementsEqual(keyPaths, by: ===)
    {
      return lastKey
    }
    let key = try type.uniqueKey(on: keyPaths, in: collection)
    (lastKey, lastKeyPaths) = (key, keyPaths)
    return key
  }

  /// The model's document, until the next call on the writer.
  func encode<M: Model>(_ model: M, id: DocumentID, of type: ModelType) throws -> FieldReader {
    try write(model, id: id, of: type)
    document.read(writer.bytes.view, members: &writer.members)
    return document
  }

  func didWrite(_ model: some Model, revision: UInt64) {
    guard let journal = scope.journal, let state = model._classModel?._state, state.record == nil
    else { return }
    journal.didWrite(state, revision: revision)
  }

  @inline(__always)
  private func write<M: Model>(_ model: M, id: DocumentID, of type: ModelType) throws {
    if type.hasInverseSides { try checkInverseSides(of: model, type: type) }
    try type.encode(model, id: id, to: &writer)
    // The writer's list of members is only right for names with no escapes.
    if type.shape?.hasEscapedKeys == true { writer.members = [] }
  }

  /// With a `type`, the fields that it does not know stay as they are stored.
  ///
  /// `members` says where the document's first members are, or is empty. It is left with other contents.
  ///
  /// - Returns: The document's revision.
  func put(
    _ json: ByteView, members: inout [FieldReader.Member], id: DocumentID, of type: ModelType?,
    into collection: DocumentCollection,
    mode: WriteMode, policy: WritePolicy
  ) throws -> UInt64 {
    func put(_ json: ByteView) throws -> UInt64 {
      document.read(json, members: &members)
      return try documents.put(document, id: id, into: collection, mode: mode, policy: policy)
        .revision
    }
    if let type, type.awaitsSample.load(ordering: .relaxed) {
      try type.record(sample: json, with: documents)
    }
    guard mode != .insert, let type, type.shape != nil,
      let old = try documents.document(id: id, in: collection),
      let merged = try type.merging(unknownFieldsOf: old.json, into: json)
    else { return try put(json) }
    return try merged.withView(put)
  }

  /// Only the other side's documents can keep what an inverse side holds, so they must agree.
  func checkInverseSides(of model: some Model, type: ModelType) throws {
    guard let object = model._classModel else { return }
    for side in type.sides where side.isInverse {
      let relation = object.relation(side.position)
      if let refusal = relation.refusal { throw refusal }
      guard object._state.revision == nil, let stored = side.partner,
        let stray = relation.objects.first(where: {
          !$0.relation(stored.position).ids.contains(object.documentID)
        })
      else { continue }
      throw StoreError(
        .misuse,
        "\(side.label) holds \(side.target.name) \(stray.documentID.label), whose \(stored.property.name) does not lead back",
        advice:
          "Insert the model through a ModelContext, which keeps both sides, or set \(stored.label).",
        collection: type.name, id: object.documentID, field: side.property.key)
    }
  }
}
