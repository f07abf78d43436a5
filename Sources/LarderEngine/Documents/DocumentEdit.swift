import LarderJSON

/// A change to a document that leaves the rest of it, byte for byte, as it is.
package enum DocumentEdit {
  case set(FieldPath, RawJSON)
  case unset(FieldPath)
  /// Adds a number, exactly. A field that is missing or null counts as its default, or else as zero.
  case increment(FieldPath, by: RawJSON)
  /// A JSON merge patch, which is an object.
  case patch(RawJSON)

  /// - Throws: `invalidInput` if the document has something that the edit cannot apply to.
  package func applied(to json: [UInt8], in collection: DocumentCollection) throws -> [UInt8] {
    switch self {
    case .set(let path, let value):
      return try Self.setting(path, to: value.bytes, in: json, collection)
    case .unset(let path): return try Self.setting(path, to: nil, in: json, collection)
    case .increment(let path, let amount):
      let field = collection.field(path)
      let old = json.withView { FieldReader.value(of: field, in: $0) }
      var sum = ExactSum()
      for number in [old, amount.bytes] where number != RawJSON.null.bytes {
        let key = number.withView { ValueKey.make($0, as: KeyEncoding(.decimal, format: .newest)) }
        guard key.withView({ sum.add($0) }) else {
          let text = String(decoding: number, as: UTF8.self).abridged
          throw Self.refusal("is \(text), which is not a number", at: path, of: json, collection)
        }
        if key.withView(ValueKey.isOutOfRange) {
          throw Self.refusal(
            "cannot be added to exactly, since an exponent is out of range", at: path, of: json,
            collection)
        }
      }
      return try Self.setting(path, to: Array(sum.text.utf8), in: json, collection)
    case .patch(let patch):
      guard var object = try ObjectText(json), let changes = try ObjectText(patch.bytes) else {
        throw StoreError(.invalidInput, "a patch must be a JSON object")
      }
      try object.merge(changes)
      return object.json
    }
  }

  /// The document with a value at a path, or with nil none; nil if something on the way is not an object.
  package static func setting(_ path: FieldPath, to value: [UInt8]?, in json: ByteView) throws
    -> [UInt8]?
  {
    if let value, path.names.count == 1 {
      var edited = ByteBuffer()
      try value.withView { try edited.append(json, setting: path.names[0], to: $0) }
      return edited.view.array
    }
    guard var object = try ObjectText(json.array),
      try object.set(path.names.map { Array($0.utf8) }[...], to: value)
    else { return nil }
    return object.json
  }

  private static func setting(
    _ path: FieldPath, to value: [UInt8]?, in json: [UInt8], _ collection: DocumentCollection
  ) throws -> [UInt8] {
    let isShallow =
      path.names.count < JSONReader.maximumDepth / 2
      && (value ?? RawJSON.null.bytes).withView { bytes in
        var reader = JSONReader(bytes, depth: path.names.count)
        return (try? reader.skipValue()) != nil
      }
    guard isShallow else {
      throw refusal("would be nested too deeply", at: path, of: json, collection)
    }
    guard let edited = try json.withView({ try setting(path, to: value, in: $0) }) else {
      throw refusal("is inside something that is not an object", at: path, of: json, collection)
    }
    return edited
  }

  private static func refusal(
    _ problem: String, at path: FieldPath, of json: [UInt8], _ collection: DocumentCollection
  ) -> StoreError {
    let id = json.withView { try? collection.id(of: FieldReader().read($0)) }
    let document = id.map(collection.label) ?? "a document"
    return StoreError(
      .invalidInput, "\(path.description.quoted) of \(document) \(problem)",
      collection: collection.name, id: id, field: path.description)
  }
}
