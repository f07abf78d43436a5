extension Catalog {
  /// Refuses rules that contradict each other or pass a limit.
  func validate() throws {
    guard keptChanges ?? 1 >= 1 else {
      throw StoreError(.invalidSchema, "a change log must keep at least one change")
    }
    var byName: [String: CollectionRules] = [:]
    for collection in collections {
      try collection.validate()
      guard byName.updateValue(collection, forKey: collection.name) == nil else {
        throw collection.invalid("two collections are named \(collection.name.quoted)")
      }
    }
    for collection in collections {
      if collection.expiry != nil { try checkSweepCannotBeDenied(of: collection) }
      for link in collection.links {
        guard let target = byName[link.target] else {
          throw collection.invalid(
            "\(link.field.description.quoted) of \(collection.name) links to \(link.target), which is not a collection",
            field: link.field)
        }
        guard target.id.count == 1 else {
          throw collection.invalid(
            "nothing can link to \(target.name), because its id has several fields",
            field: link.field)
        }
      }
    }
  }
}

extension CollectionRules {
  /// The checks that need no other collection.
  package func validate() throws {
    guard name.utf8.count <= Catalog.longestName else {
      throw StoreError(
        .limitExceeded,
        "the collection name \(name.quoted) is longer than \(Catalog.longestName) bytes")
    }
    guard !name.isEmpty && name != DumpFormat.catalogMember else {
      throw invalid("a collection cannot be named \(name.quoted)")
    }
    for fields in [id] + indexes.map(\.fields) {
      guard (1...16).contains(fields.count) && Set(fields).count == fields.count else {
        throw invalid(
          "an id or index of \(name) needs 1 to 16 different fields, not \(fields.label.quoted)")
      }
    }
    let hasRepeatedIndex = indexes.indices.contains {
      indexes[..<$0].contains(where: indexes[$0].isSameIndex)
    }
    guard !hasRepeatedIndex && Set(links.map(\.field)).count == links.count else {
      throw invalid("\(name) declares an index or a link twice")
    }
    if let index = indexes.first(where: { $0.isUnique && $0.kind != nil }) {
      throw invalid(
        "only an ordered index can be unique, unlike that on \(index.fields.label.quoted) of \(name)"
      )
    }
    if let index = indexes.first(where: { $0.condition?.isComparison == false }) {
      throw invalid(
        "the condition of the index on \(index.fields.label.quoted) of \(name) can only compare the document's own fields with constants, by =, !=, <, <=, >, >= and in"
      )
    }
    if let field = expiry?.field, rule(for: field).kind == .id {
      throw invalid(
        "\(field.description.quoted) of \(name) holds ids, so it cannot be the expiry", field: field
      )
    }
    if let link = links.first(where: { $0.onDelete == .nullify && id.contains($0.field) }) {
      throw invalid(
        "\(link.field.description.quoted) is the id of \(name), so it cannot be nullified",
        field: link.field)
    }
  }

  fileprivate func invalid(_ message: String, field: FieldPath? = nil) -> StoreError {
    StoreError(.invalidSchema, message, collection: name, field: field?.description)
  }
}
