import LarderJSON

extension DocumentTransaction {
  /// A message for each of these fields that no document has.
  package final func hints(for fields: [FieldPath], in collection: DocumentCollection) throws
    -> [String]
  {
    var seen: Set<FieldPath> = []
    return try fields.filter { seen.insert($0).inserted }.compactMap {
      try hint(forUnknown: $0, in: collection)
    }
  }

  /// Nil if a rule names the field or a document has it; otherwise a message with the nearest name.
  private func hint(forUnknown path: FieldPath, in collection: DocumentCollection) throws
    -> String?
  {
    let rules = collection.rules
    let declared = rules.id + rules.fields.map(\.path) + rules.allIndexes.flatMap(\.fields)
    guard !declared.contains(path), try count(of: collection) > 0 else { return nil }
    let field = collection.field(path)
    let fields = FieldReader()
    var names: Set<String> = []
    var (isFound, seen) = (false, 0)
    try scan(collection) { document in
      fields.read(document.json)
      // A path through an array gives an empty array even where no element has the field.
      isFound =
        fields.storedValue(of: field).map { path.names.count == 1 || !$0.equals(ByteView("[]")) }
        ?? false
      seen += 1
      var reader = JSONReader(document.json)
      if seen <= 200 { try gatherPaths(from: &reader, under: [], into: &names) }
      return !isFound
    }
    guard !isFound && !names.contains(path.description) else { return nil }
    let suggestion = path.description.suggestion(from: names)
    return "no document in \(collection.name) has a field \(field.label)\(suggestion)"
  }

  private func gatherPaths(
    from reader: inout JSONReader, under parents: [String], into paths: inout Set<String>
  ) throws {
    guard paths.count < 2000 && reader.depth < 8, reader.kind == .array || reader.kind == .object
    else {
      return try reader.skipValue()
    }
    let isArray = reader.kind == .array
    var hasMore = try isArray ? reader.beginArray() : reader.beginObject()
    while hasMore {
      let names = try isArray ? parents : parents + [reader.readKey().string]
      if !isArray { paths.insert(FieldPath(names: names).description) }
      try gatherPaths(from: &reader, under: names, into: &paths)
      hasMore = try isArray ? reader.nextElement() : reader.nextMember()
    }
  }
}
