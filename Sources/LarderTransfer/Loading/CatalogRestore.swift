import LarderEngine

/// Brings the rules at the head of a whole-store dump into a store.
struct CatalogRestore {
  struct Outcome {
    /// The dump's rules that were left out, because the store has others for their fields.
    var overruled: [String] = []
    /// Set if the store was upgraded, to how many documents gained an expiry in the future.
    var newExpiriesOfUpgrade: Int?
  }

  let dumped: Catalog
  let writer: DocumentWriter

  /// A store that nothing has been written to takes the dump's format. Any other is upgraded if it is older.
  func run() throws -> Outcome {
    try checkMigrations()
    var outcome = Outcome()
    let isNew = writer.layout.isNew
    if !isNew && writer.layout.format < dumped.format {
      outcome.newExpiriesOfUpgrade = try FormatUpgrade(writer: writer).run()
    }
    try writer.changeRules(policy: .restoring) { own in
      if isNew { own = own.converted(to: dumped.format) }
      for feature in dumped.features ?? []
      where own.features?.contains(where: { $0.name == feature.name }) == false {
        own.features?.append(feature)
      }
      outcome.overruled = addCollections(to: &own)
      own.seeds += dumped.seeds.filter { !own.seeds.contains($0) }
      own.migrations = dumped.migrations
      own.keptChanges = own.keptChanges ?? dumped.keptChanges
    }
    return outcome
  }

  private func checkMigrations() throws {
    let own = writer.layout.catalog
    guard own.migrations == dumped.migrations || (own.migrations.isEmpty && own.collections.isEmpty)
    else {
      throw StoreError(
        .migrationMismatch,
        "this dump has had \(dumped.migrations.migrationList), and the store \(own.migrations.migrationList)",
        advice: "Load it into a new store, and open that with the newer program.")
    }
  }

  /// A catalog finds a name by searching, so each collection is merged in a catalog of its own.
  private func addCollections(to own: inout Catalog) -> [String] {
    var positions = Dictionary(own.collections.enumerated().map { ($1.name, $0) }) { first, _ in
      first
    }
    var single = Catalog().converted(to: own.format)
    var overruled: [String] = []
    for rules in dumped.collections {
      let position = positions[rules.name]
      single.collections = position.map { [own.collections[$0]] } ?? []
      overruled += single.add(rules)
      if let position {
        own.collections[position] = single.collections[0]
      } else {
        positions[rules.name] = own.collections.count
        own.collections += single.collections
      }
    }
    return overruled
  }
}
