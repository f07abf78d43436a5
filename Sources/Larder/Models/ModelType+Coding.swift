#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

extension ModelType {
  func decode<M: Model>(
    _ type: M.Type, from document: StoredDocument, in collection: DocumentCollection
  ) throws -> M {
    do {
      let model = try decode(type, from: document.json)
      if !hasProvenID.load(ordering: .relaxed) {
        try proveID(of: model, isKept: collection.id(of: document))
      }
      return model
    } catch let error where !(error is StoreError) {
      throw decodingFailure(error, id: collection.id(of: document))
    }
  }

  @inline(__always)
  func decode<M: Model>(_ type: M.Type, from json: ByteView) throws -> M {
    guard shape != nil else { return try decoder.decode(type, from: json) }
    return try _Reader.read(json, M._read)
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
    do {
      try model._write(to: &writer)
    } catch let error where !(error is StoreError) {
      throw encodingFailure(writer.encodingError(for: error), id: id)
    }
    guard writer.bytes.view.first == .openBrace else {
      throw StoreError(
        .encodingFailed, "\(M.self) does not encode as a JSON object, which a document must be",
        collection: name, id: id)
    }
    if !relationships.isEmpty, let object = model._classModel {
      try appendRanks(of: object, to: &writer)
    }
    guard shape?.hasStoredID != true || !handNamedFields.isEmpty else { return }
    try check(model, id: id, against: writer.bytes.view, using: &writer.fields)
  }

  private func appendRanks(of object: any _ClassModel, to writer: inout _Writer) throws {
    for side in rankedSides {
      guard let name = side.rankField?.rule.path.names[0],
        let rank = object.relation(side.position).contents.rank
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
    guard let keys = shape?.keys.list else { return nil }
    var merged = ByteBuffer()
    var reader = JSONReader(old)
    var expected = 0
    var hasMember = try reader.beginObject()
    while hasMember {
      var member = reader
      let start = reader.offset
      let position = try keys.match(&reader, expected: expected)
      try reader.skipValue()
      expected = position.map { $0 + 1 } ?? expected
      var new = JSONReader(json)
      if position == nil,
        try rankedSides.isEmpty || !member.readKey().withBytes({ try new.findMember($0) })
      {
        if merged.count == 0 { merged.append(json.slice(0, json.count - 1)) }
        merged.append(.comma)
        merged.append(old.slice(start, reader.offset))
      }
      hasMember = try reader.nextMember()
    }
    return merged.count == 0 ? nil : merged.view.array + [.closeBrace]
  }

  /// Refuses an id or a schema that says one thing while the JSON says another.
  private func check<M: Model>(
    _ model: M, id: DocumentID, against json: ByteView, using fields: inout FieldReader
  ) throws {
    fields.read(json)
    if let idField, fields.storedValue(of: idField.field).flatMap(DocumentID.init(json:)) != id {
      throw StoreError(
        .invalidID,
        "the id of \(name) \(id.label) is not in the field \(idField.field.label) of its JSON",
        advice: "Encode it there, or name its field in the schema with .id(\"…\").",
        collection: name, id: id, field: rules.id.label)
    }
    if !hasProvenID.load(ordering: .relaxed) {
      do {
        try proveID(of: decode(M.self, from: json), isKept: id)
      } catch let error where !(error is StoreError) {
        throw decodingFailure(error, id: id)
      }
    }
    for field in handNamedFields {
      guard let value = model[keyPath: field.keyPath],
        let key = NamedField.key(of: value, as: field.rule.kind)
      else { continue }
      let stored = fields.value(of: field.field)
      guard ValueKey.make(stored, as: field.rule.kind) == key,
        key != [ValueKey.Tag.array.rawValue] || sameElements(value, stored)
      else {
        throw StoreError(
          .invalidSchema,
          "the schema of \(name) says that \(field.keyPath) is the field \(field.field.label), but in \(name) \(id.label) the two differ",
          advice: "Correct the name in the schema.", collection: name, id: id,
          field: field.rule.path.description)
      }
    }
  }

  private func sameElements(_ value: Any, _ stored: ByteView) -> Bool {
    var writer = _Writer()
    guard let value = value as? any Encodable, (try? writer.encode(value)) != nil else {
      return true
    }
    // The same set or dictionary can be written in two orders, but never at two lengths.
    return writer.bytes.view.equals(stored) || writer.bytes.view.sorted() == stored.sorted()
  }

  private func proveID<M: Model>(of decoded: M, isKept id: DocumentID) throws {
    guard decoded.documentID == id else {
      throw StoreError(
        .invalidID, "the id of \(name) \(id.label) does not survive encoding and decoding",
        advice: "Decoding skips a `let` that has an initial value; declare the id with `var`.",
        collection: name, id: id,
        field: rules.id.label)
    }
    hasProvenID.store(true, ordering: .relaxed)
  }

  func decodingFailure(_ error: any Error, id: DocumentID?) -> StoreError {
    var path: [any CodingKey] = []
    var problem = "\(error)"
    var advice = "Change the model or the document so that they agree."
    switch error as? DecodingError {
    case .keyNotFound(let key, let context):
      (path, problem) = (context.codingPath + [key], "it is missing")
      advice =
        "Make the property optional, give it a default in a @Model, or add the field to the stored documents."
    case .valueNotFound(_, let context), .typeMismatch(_, let context), .dataCorrupted(let context):
      (path, problem) = (context.codingPath, context.debugDescription)
    default: break
    }
    let subject = id.map { "\(name) \($0.label)" } ?? "a document"
    return StoreError(
      .decodingFailed,
      "\(path.isEmpty ? "" : "\(path.label.quoted) of ")\(subject) cannot be read as \(swiftType): \(problem.prefix(300))",
      advice: advice, collection: name, id: id, field: path.isEmpty ? nil : path.label,
      underlying: error)
  }

  private func encodingFailure(_ error: any Error, id: DocumentID) -> StoreError {
    guard case EncodingError.invalidValue(_, let context) = error else {
      return StoreError(
        .encodingFailed, "\(name) \(id.label) cannot be written: \(error)", collection: name,
        id: id, underlying: error)
    }
    let field = context.codingPath.label
    return StoreError(
      .encodingFailed,
      "\(field.quoted) of \(name) \(id.label) cannot be written: \(context.debugDescription)",
      collection: name,
      id: id, field: field, underlying: error)
  }
}

extension [any CodingKey] {
  /// The path as `crew[2].name`.
  fileprivate var label: String {
    reduce("") { label, key in
      if let index = key.intValue, key.stringValue.hasPrefix("Index ") {
        return "\(label)[\(index)]"
      }
      return label.isEmpty ? key.stringValue : "\(label).\(key.stringValue)"
    }
  }
}
