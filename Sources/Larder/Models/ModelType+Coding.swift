import LarderPlatform

extension ModelType {
  func decode<M: Model>(
    _ type: M.Type, from document: StoredDocument, in collection: DocumentCollection
  ) throws -> M {
    do {
      let model = try decode(type, from: document.json, format: collection.format)
      if !hasProvenID.load(ordering: .relaxed) {
        try proveID(of: model, isKept: collection.id(of: document))
      }
      return model
    } catch let error where !(error is StoreError) {
      throw decodingFailure(error, id: collection.id(of: document))
    }
  }

  @inline(__always)
  func decode<M: Model>(_ type: M.Type, from json: ByteView, format: StoreFormat) throws -> M {
    guard shape == nil else { return try _Reader.read(json, format: format, M._read) }
    var decoder = decoder
    decoder.epochRounding = format.epochRounding
    return try decoder.decode(type, from: json)
  }

  /// Replaces the writer's contents with the model's document.
  func encode<M: Model>(_ model: M, id: DocumentID, to writer: inout _Writer) throws {
    guard !isClass || Swift.type(of: model) == M.self else {
      throw StoreError(
        .encodingFailed,
        "\(name) \(id.label) is a \(Swift.type(of: model)), and would be read back as only a \(M.self)",
        advice: "A model cannot be subclassed; embed the extra properties in it.", collection: name,
        id: id)
    }
    writer.reset()
    if isClass {
      writer.inverseSides = inverseSides
      // A property that the schema names by hand may stand for a list's field.
      if writer.longLists != .wanted && !handNamedFields.isEmpty { writer.longLists = .wanted }
    }
    do {
      try model._write(to: &writer)
    } catch let error where !(error is StoreError) {
      throw encodingFailure(writer.encodingError(for: error), id: id)
    }
    if let copied = writer.copiedModel { reportCopy(of: copied, in: "\(swiftType)") }
    guard writer.bytes.view.first == .openBrace else {
      throw StoreError(
        .encodingFailed, "\(M.self) does not encode as a JSON object, which a document must be",
        collection: name, id: id)
    }
    if hasRankedSides, let object = model._classModel {
      try appendRanks(of: object, to: &writer)
    }
    guard shape?.hasStoredID != true || !handNamedFields.isEmpty else { return }
    try check(model, id: id, against: writer.bytes.view, using: writer.fields)
  }

  private func appendRanks(of object: any ClassModel, to writer: inout _Writer) throws {
    for side in rankedSides {
      guard let name = side.rankField?.rule.path.names[0],
        let rank = object.relation(side.position).rank
      else { continue }
      writer.bytes[writer.bytes.count - 1] = .comma
      writer.bytes.appendJSON(name)
      writer.bytes.append(.colon)
      try writer.bytes.appendJSON(rank)
      writer.bytes.append(.closeBrace)
    }
  }

  /// A `@Model` type's document with the top-level fields of `old` that the type does not know;
  /// nil if there are none.
  func merging(unknownFieldsOf old: ByteView, into json: ByteView) throws -> [UInt8]? {
    var merged = ByteBuffer()
    try forEachUnknownMember(of: old) { member in
      var (name, new) = (JSONReader(member), JSONReader(json))
      guard try !hasRankedSides || !name.readKey().withBytes({ try new.findMember($0) }) else {
        return
      }
      if merged.count == 0 { merged.append(json.slice(0, json.count - 1)) }
      merged.append(.comma)
      merged.append(member)
    }
    return merged.count == 0 ? nil : merged.view.array + [.closeBrace]
  }

  /// An object of just those fields.
  func unknownFields(of old: ByteView) throws -> [UInt8] {
    var members: [[UInt8]] = []
    try forEachUnknownMember(of: old) { members.append($0.array) }
    return [.openBrace] + members.joined(separator: [.comma]) + [.closeBrace]
  }

  /// Gives each as `"name":value`.
  private func forEachUnknownMember(of json: ByteView, _ body: (ByteView) throws -> Void) throws {
    guard let keys = shape?.keys.list else { return }
    var reader = JSONReader(json)
    var hasMember = try reader.beginObject()
    while hasMember {
      let start = reader.offset
      let position = try keys.match(&reader)
      try reader.skipValue()
      if position == nil { try body(json.slice(start, reader.offset)) }
      hasMember = try reader.nextMember()
    }
  }
}
