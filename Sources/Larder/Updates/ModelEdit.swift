import LarderPlatform

/// A change to a model, as a change to its document that leaves everything else there as it is.
///
/// The model is encoded before and after, and only what differs goes into the stored JSON.
struct ModelEdit<M: Model> {
  private(set) var model: M
  private let type: ModelType
  private let before: [UInt8]
  private let after: [UInt8]

  /// With `ignoringLongLists`, it does not see a change to one, and must not be `applied`.
  ///
  /// - Throws: What `change` does, and `invalidID` if it changes the id.
  init(
    _ original: M, of type: ModelType, in collection: DocumentCollection,
    ignoringLongLists: Bool = false,
    _ change: (inout M) throws -> Void
  ) throws {
    let id = original.documentID
    var writer = _Writer()
    if ignoringLongLists { writer.longLists = .unwanted }
    try type.encode(original, id: id, to: &writer)
    (model, self.type, before) = (original, type, writer.bytes.view.array)
    try change(&model)
    guard model.documentID == id else { throw collection.idChanged(id) }
    try type.encode(model, id: id, to: &writer)
    after = writer.bytes.view.array
  }

  var hasChanges: Bool { before != after }

  func applied(to stored: ByteView, format: StoreFormat) throws -> [UInt8] {
    guard hasChanges else { return stored.array }
    guard !before.withView(stored.equals), var object = try ObjectText(stored.array),
      let old = try ObjectText(before), let new = try ObjectText(after)
    else { return after }
    try object.takeChanges(from: old, to: new)
    // A `Codable` of the model's own may prefer a field that it does not write, which would undo the change.
    guard type.shape == nil else { return object.json }
    return try isReadAsChanged(object.json, format: format) ? object.json : after
  }

  private func isReadAsChanged(_ json: [UInt8], format: StoreFormat) throws -> Bool {
    guard let read = try? json.withView({ try type.decode(M.self, from: $0, format: format) })
    else { return false }
    var writer = _Writer()
    try type.encode(read, id: model.documentID, to: &writer)
    guard let again = try ObjectText(writer.bytes.view.array), let old = try ObjectText(before),
      let new = try ObjectText(after)
    else { return false }
    // The order of a set or a dictionary varies, so compare the sorted bytes too.
    return (old.names + new.names).allSatisfy {
      old[$0] == new[$0] || again[$0]?.sorted() == new[$0]?.sorted()
    }
  }
}
