import LarderJSON

extension DocumentTransaction {
  /// A message for each of these fields that no document has and no rule names.
  func hints(for fields: [FieldPath], in collection: DocumentCollection) throws -> [String] {
    let ruled = collection.rules.allIndexes.flatMap { $0.fields + ($0.condition?.ownFields ?? []) }
    return try hints(forRuleOn: fields.filter { !ruled.contains($0) }, in: collection)
  }

  /// A message for each of a rule's fields that no document has and no program has declared.
  func hints(forRuleOn fields: [FieldPath], in collection: DocumentCollection) throws -> [String] {
    var seen = Set(collection.rules.id + collection.rules.fields.map(\.path))
    return try fields.filter { seen.insert($0).inserted }.compactMap {
      try hint(forUnknown: $0, in: collection)
    }
  }

  /// Nil if a document has the field; otherwise a message with the nearest name.
  private func hint(forUnknown path: FieldPath, in collection: DocumentCollection) throws -> String?
  {
    guard try count(of: collection) > 0 else { return nil }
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

/// An index or a link on a field that no document has, which is most often a misspelling.
package struct IdleRule {
  package enum Rule {
    case index(IndexRule)
    case link(LinkRule)
  }

  package let collection: String
  package let rule: Rule
  package let hint: String
}

extension Engine {
  /// It reads documents only until it has met each rule's fields.
  package func idleRules() throws -> [IdleRule] {
    try read { transaction in
      try transaction.layout.collections.flatMap { collection in
        // A program's link, such as an optional relationship, cannot have a misspelt field.
        let links = collection.rules.links.filter { $0.origin == .tool }
        // Nor can its index's condition.
        let indexes: [(IdleRule.Rule, [FieldPath])] = collection.rules.indexes.map {
          (.index($0), $0.fields + ($0.origin == .tool ? $0.condition?.ownFields ?? [] : []))
        }
        let rules = indexes + links.map { (.link($0), [$0.field]) }
        return try rules.compactMap { rule, fields in
          try transaction.hints(forRuleOn: fields, in: collection).first.map {
            IdleRule(collection: collection.name, rule: rule, hint: $0)
          }
        }
      }
    }
  }
}
