import LarderJSON

/// What an attempt to mend a store came to.
package enum RepairOutcome: Equatable {
  /// With how many documents lost references that led nowhere.
  case rebuilt(nullified: Int)
  /// Writing to a file whose pages are damaged could destroy more of it.
  case pagesAreDamaged
  case documentIsDamaged
}

extension Engine {
  /// Writes every index and count afresh from the documents, restarts a change log that is damaged, and
  /// applies each `nullify` link to its references whose targets are gone.
  package func repair() throws -> RepairOutcome {
    guard try storage.problems().isEmpty else { return .pagesAreDamaged }
    do {
      return try writing { writer in
        try Self.rebuildIndexes(with: writer)
        return .rebuilt(nullified: try Self.nullifyDanglingReferences(with: writer))
      }
    } catch StoreError.Code.damaged {
      return .documentIsDamaged
    }
  }

  private static func rebuildIndexes(with writer: DocumentWriter) throws {
    if try !writer.changeLogProblems().isEmpty {
      try writer.observer.didChangeWholesale(in: writer)
    }
    try writer.storage.deleteAll(withPrefix: [], in: .entries)
    for collection in writer.layout.collections {
      let count = try writer.storage.measure(.documents, prefix: collection.prefixBytes).count
      try DocumentTable.setCount(count, of: collection, in: writer.storage)
      // This refuses a damaged document even where there is no index.
      try writer.scan(collection) { _ in true }
    }
    guard !writer.layout.isNew else { return }
    var record = writer.layout.record
    record.markIndexes { _ in true }
    let editor = CatalogEditor(writer: writer, policy: .maintenance)
    try editor.replaceRecord(with: record)
    try editor.buildStaleIndexes()
  }

  /// No rule runs, because what cannot be mended must not undo the rest. The checker reports it.
  private static func nullifyDanglingReferences(with writer: DocumentWriter) throws -> Int {
    try DeletePlan(nullifyingDanglingReferencesIn: writer).nullifications.count { loss in
      try writer.json(after: loss)?.withView {
        try writer.storeWithoutRules(
          FieldReader().read($0), at: loss.holder.key,
          in: writer.layout.collections[loss.holder.collection])
      } == true
    }
  }
}
