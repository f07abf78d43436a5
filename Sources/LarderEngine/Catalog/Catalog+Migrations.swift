extension Catalog {
  /// The error for a program whose migrations do not begin with those that the store has had.
  package func mismatch(with known: [String], store: String) -> StoreError {
    let unknown = migrations.filter { !known.contains($0) }
    guard unknown.isEmpty else {
      return StoreError(
        .migrationMismatch,
        "this program is older than \(store), which has had \(unknown.migrationList) that the program does not know",
        advice: "Run the newer program, or restore a backup from before it ran.")
    }
    return StoreError(
      .migrationMismatch,
      "\(store) has had \(migrations.migrationList), and this program's list does not begin that way",
      advice: "Keep every migration in its place, and add new ones at the end.")
  }

  /// Gives a collection another name, here and in every link to it and mark of its seeds.
  mutating func renameCollection(_ name: String, to newName: String) {
    for position in collections.indices {
      if collections[position].name == name { collections[position].name = newName }
      for link in collections[position].links.indices
      where collections[position].links[link].target == name {
        collections[position].links[link].target = newName
      }
    }
    seeds = seeds.map { $0.hasPrefix(name + "/") ? newName + $0.dropFirst(name.count) : $0 }
  }
}

extension CollectionRules {
  /// The same rules with each field's path mapped. A rule whose path becomes nil is left out.
  func mappingPaths(_ map: (FieldPath) -> FieldPath?) -> CollectionRules {
    var rules = CollectionRules(name: name, id: id.map { map($0) ?? $0 })
    rules.fields = fields.compactMap { rule in
      var rule = rule
      guard let path = map(rule.path) else { return nil }
      rule.path = path
      return rule
    }
    rules.indexes = indexes.compactMap { rule in
      var mapped = rule
      mapped.fields = rule.fields.compactMap(map)
      mapped.condition = rule.condition?.mappingFields { map($0) ?? $0 }
      return (rule.fields + (rule.condition?.ownFields ?? [])).allSatisfy { map($0) != nil }
        ? mapped : nil
    }
    rules.links = links.compactMap { rule in
      var rule = rule
      guard let path = map(rule.field) else { return nil }
      rule.field = path
      return rule
    }
    rules.expiry = expiry.flatMap { rule in
      map(rule.field).map { ExpiryRule(field: $0, origin: rule.origin) }
    }
    return rules
  }
}

extension [String] {
  /// `no migrations`, or `the migrations "a", "b"`.
  package var migrationList: String {
    isEmpty
      ? "no migrations"
      : "the migration\(count == 1 ? "" : "s") \(map(\.quoted).joined(separator: ", "))"
  }
}
