import LarderJSON

extension DocumentWriter {
  /// Changes the catalog, then drops what it no longer names and builds and checks what is new.
  ///
  /// Any `DocumentCollection` from before the call is out of date after it.

  package func changeRules(_ change: (inout Catalog) throws -> Void) throws {
    let old = layout
    var catalog = old.catalog
    try change(&catalog)
    guard catalog != old.catalog || old.revision == nil else { return }
    try catalog.validate()
    try checkIDFields(in: catalog)

    try atomically {
      try flushEntries()
      try writeCounts()
      let record = old.record.placing(catalog)
      var json = ByteBuffer()
      try LarderJSONEncoder().encode(record, into: &json)
      layout = Layout(record, revision: scratch.seal(json.view, key: CatalogKey.record))
      try storage.put(scratch.view, for: CatalogKey.record, in: .catalog, overwriting: true)

      for collection in old.collections { try dropLeftovers(of: collection) }
      for collection in layout.collections {
        try buildAdditions(to: collection, since: old.collection(named: collection.name))
      }
      for collection in layout.collections {
        let known = old.collection(named: collection.name)
        for link in collection.links {
          let prefix = collection.indexes[link.index].prefix
          let isChecked = known?.links.contains {
            known?.indexes[$0.index].prefix == prefix && $0.rule.target == link.rule.target
          }
          if isChecked != true { try forEachDanglingReference(in: link) { throw $0 } }
        }
      }
    }
  }

  /// Writes every index and count afresh from the documents, and removes entries that belong to nothing.
  package func rebuildIndexes() throws {
    try atomically {
      try finish()
      try storage.deleteAll(withPrefix: [], in: .entries)
      for collection in layout.collections {
        for index in collection.indexes { try build(index, of: collection) }
        var count = 0
        try scan(collection) { _ in
          count += 1
          return true
        }
        try setCount(count, of: collection)
      }
    }
  }

  /// Documents are kept by their ids, so a collection that has any cannot change its id field.
  private func checkIDFields(in catalog: Catalog) throws {
    for collection in layout.collections {
      guard let id = catalog[collection.name]?.id, id != collection.rules.id,
        try count(of: collection) > 0
      else { continue }
      let stored = collection.rules.id.label
      throw StoreError(
        .invalidSchema,
        "the id of \(collection.name) is \(stored.quoted) in this store, not \(id.label.quoted)",
        advice: "Name it in the model's schema, with .id(\(stored.quoted)).",
        collection: collection.name, field: stored)
    }
  }

  private func dropLeftovers(of old: DocumentCollection) throws {
    let current = layout.collection(named: old.name)
    for index in old.indexes
    where current?.indexes.contains(where: { $0.prefix == index.prefix }) != true {
      try storage.deleteAll(withPrefix: index.prefixBytes, in: .entries)
    }
    guard current == nil else { return }
    try storage.deleteAll(withPrefix: old.prefixBytes, in: .documents)
    try CatalogKey.count(of: old).withView { try storage.delete($0, in: .catalog) }
    try setUnfilled(false, in: old)
  }

  private func buildAdditions(to collection: DocumentCollection, since old: DocumentCollection?)
    throws
  {
    for index in collection.indexes {
      let known = old?.indexes.first { $0.prefix == index.prefix }
      if known == nil { try build(index, of: collection) }
      if index.rule.isUnique && known?.rule.isUnique != true {
        try forEachClash(in: index, of: collection) { throw $0 }
      }
    }
    let generated = Set(collection.generatedFields.map(\.rule.path))
    if let old, !generated.isSubset(of: old.generatedFields.map(\.rule.path)) {
      try setUnfilled(true, in: collection)
    }
  }
}
