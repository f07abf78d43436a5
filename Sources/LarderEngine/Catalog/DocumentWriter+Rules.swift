import LarderJSON

extension DocumentWriter {
  /// Changes the catalog, then drops what it no longer names and builds and checks what is new.
  ///
  /// Any `DocumentCollection` from before the call is out of date after it.

  package func changeRules(_ change: (inout Catalog) throws -> Void) throws {
    var catalog = layout.catalog
    try change(&catalog)
    guard catalog != layout.catalog || layout.isNew else { return }
    try catalog.validate()
    try checkIDFields(in: catalog)
    try sweepForNewRules(in: catalog)
    try replaceRecord(with: layout.record.placing(catalog))
  }

  /// Stores a catalog that has been validated, and makes the indexes, links and log agree with it.
  func replaceRecord(with record: CatalogRecord) throws {
    let old = layout
    try atomically {
      try flushEntries()
      try writeCounts()
      var json = ByteBuffer()
      try LarderJSONEncoder().encode(record, into: &json)
      layout = Layout(record, revision: scratch.seal(json.view, key: CatalogKey.record))
      try storage.put(scratch.view, for: CatalogKey.record, in: .catalog, overwriting: true)
      try updateChangeLog(since: old)
      for collection in old.collections { try dropLeftovers(of: collection) }
      for collection in layout.collections {
        try buildAdditions(to: collection, since: old.collection(withPrefix: collection.prefix))
      }
      for collection in layout.collections {
        let known = old.collection(withPrefix: collection.prefix)
        for link in collection.links {
          let prefix = collection.indexes[link.index].prefix
          let isChecked = known?.links.contains {
            known?.indexes[$0.index].prefix == prefix
              && old.collections[$0.target].prefix == layout.collections[link.target].prefix
          }
          if isChecked != true { try forEachDanglingReference(in: link) { throw $0 } }
        }
      }
    }
  }

  /// Writes every index and count afresh from the documents, removes entries that belong to nothing,
  /// and restarts a change log that is damaged.
  package func rebuildIndexes() throws {
    try atomically {
      try finish()
      if try !changeLogProblems().isEmpty { try restartChangeLog() }
      try storage.deleteAll(withPrefix: [], in: .entries)
      for collection in layout.collections {
        try setCount(
          storage.measure(.documents, prefix: collection.prefixBytes).count, of: collection)
        // This refuses a damaged document even where there is no index.
        try scan(collection) { _ in true }
        for index in collection.indexes { try build(index, of: collection) }
      }
    }
  }

  /// An expired document is gone, so it must not stop a new unique index or link.
  private func sweepForNewRules(in catalog: Catalog) throws {
    for collection in layout.collections where collection.expires {
      guard let rules = catalog[collection.name],
        rules.expiry?.field == collection.rules.expiry?.field,
        rules.indexes.contains(where: { $0.isUnique && !collection.rules.indexes.contains($0) })
          || !rules.links.allSatisfy(collection.rules.links.contains)
      else { continue }
      try sweep(collection)
    }
  }

  private func updateChangeLog(since old: Layout) throws {
    // Without its expiry, a collection shows documents again that no change accounts for.
    let isWholesale = old.collections.contains { before in
      guard let after = layout.collection(withPrefix: before.prefix) else { return true }
      return after.name != before.name
        || (before.expires && after.rules.expiry?.field != before.rules.expiry?.field)
    }
    if old.hasChangeLog != layout.hasChangeLog || (isWholesale && old.hasChangeLog) {
      try restartChangeLog(isWhole: !old.hasChangeLog && !isRestoring)
    } else if old.catalog.keptChanges != layout.catalog.keptChanges {
      try trimChangeLog()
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
    let current = layout.collection(withPrefix: old.prefix)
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
