import LarderEngine
import LarderJSON

// The engine's arguments, made from the text that the tool would take.

extension CollectionRules {
  /// A collection whose id is `id`, with ordered indexes such as `"a,b"`.
  init(_ name: String = "c", indexes: [String] = [], unique: [String] = []) throws {
    self.init(name: name, id: [FieldPath(name: "id")])
    self.indexes =
      try indexes.map { IndexRule(fields: try FieldPath.list($0), isUnique: false) }
      + unique.map { IndexRule(fields: try FieldPath.list($0), isUnique: true) }
  }

  func linking(_ field: String, to target: String, onDelete: DeleteRule) -> CollectionRules {
    var rules = self
    rules.links.append(
      LinkRule(field: FieldPath(name: field), target: target, onDelete: onDelete, origin: .tool))
    return rules
  }

  func expiring(at field: String) -> CollectionRules {
    var rules = self
    rules.expiry = ExpiryRule(field: FieldPath(name: field), origin: .tool)
    return rules
  }
}

extension DocumentQuery {
  /// An empty filter matches everything. A minus before a sort field means descending.
  init(
    _ filter: String, sort: [String] = [], in collection: DocumentCollection,
    of transaction: DocumentTransaction
  ) throws {
    let translator = ExpressionTranslator(for: collection, in: transaction)
    self.init(
      filter.isEmpty ? .all([]) : try translator.condition(ExpressionParser.parse(filter)))
    self.sort = sort.map {
      SortField(
        QueryField(collection.field(FieldPath(name: String($0.trimmingPrefix("-"))))),
        isDescending: $0.hasPrefix("-"))
    }
  }
}

extension DocumentTransaction {
  func ids(matching query: DocumentQuery, in collection: DocumentCollection) throws -> [DocumentID]
  {
    var ids: [DocumentID] = []
    try forEach(query, in: collection) {
      ids.append(collection.id(of: $0))
      return true
    }
    return ids
  }
}

extension DocumentWriter {
  /// Inserts or replaces a compact document.
  func put(_ json: String, into name: String = "c") throws {
    let collection = try collection(named: name)
    _ = try json.withView {
      let document = FieldReader().read($0)
      return try put(document, id: collection.id(of: document), into: collection, mode: .upsert)
    }
  }

  func delete(_ id: Int, from name: String = "c") throws {
    try delete([DocumentID.integer(Int128(id)).key], from: collection(named: name))
  }
}
