/// What a program asks of a store as it opens it.
struct Opening {
  let types: [ModelType]
  let options: DocumentStore.Options
  private let migrations: [Migration]
  private let rules: [RuleChange]

  /// Checks all that can be checked before any file is made.
  init(
    _ models: [any Model.Type], migrations: [Migration], rules: [RuleChange],
    options: DocumentStore.Options
  ) throws {
    var names: Set<String> = []
    if let repeated = migrations.first(where: { !names.insert($0.name).inserted }) {
      throw StoreError(.misuse, "two migrations are named \(repeated.name.quoted)")
    }
    guard options.maximumQueuedWrites > 0 && options.keptChanges ?? 1 > 0 else {
      throw StoreError(.misuse, "maximumQueuedWrites and keptChanges must be at least 1")
    }
    types = try ModelType.resolve(models)
    // A container resolves its relationships later, from the store's catalog.
    if options.container == nil { try Relationship.resolve(among: types) }
    self.migrations = migrations
    self.rules = rules
    self.options = options
  }

  var configuration: Engine.Configuration {
    var configuration = options.configuration
    configuration.kinds = IndexKinds(
      adding: options.features.flatMap(\.indexKinds)
        + types.flatMap(\.providers).flatMap { $0.kinds })
    return configuration
  }

  /// Brings the store up to date in one transaction, and returns its catalog.
  func apply(to engine: Engine) throws -> Catalog {
    if let container = options.container {
      let catalog = try engine.read(\.layout.catalog)
      try Relationship.resolve(
        among: types, as: InferredInverses(among: types, in: catalog, container))
    }
    // Most opens change nothing, and need not wait for a writer.
    let current = try engine.read { transaction in
      try engine.isReadOnly
        ? checkReadable(transaction, of: engine.path)
        : catalogIfCurrent(in: transaction, of: engine.path)
    }
    if let limit = options.maximumSize, !engine.isReadOnly { try engine.setSizeLimit(limit) }
    let catalog =
      try current
      ?? engine.writing { writer in
        if writer.layout.isNew { try writer.changeRules { $0.migrations = migrations.map(\.name) } }
        // Another process may have run some while this one waited for the lock.
        let pending = try pendingMigrations(in: writer, of: engine.path)
        try options.container?.rename(in: types, with: writer)
        for migration in pending {
          try migration.run(with: writer)
        }
        try options.container?.keepRemainingSides(of: types, with: writer)
        try writer.changeRules(declare)
        for type in types { try type.fillDefaults(with: writer) }
        if let last = pending.last { try checkDocuments(in: writer, after: last) }
        try writer.record(types.valueTypes(in: writer))
        return writer.layout.catalog
      }
    if current != nil && !engine.isReadOnly { recordTypes(in: engine) }
    engine.require(migrations: migrations.map(\.name))
    return catalog
  }

  /// The record is only for the tool, so an open that has nothing else to write does not fail for it.
  private func recordTypes(in engine: Engine) {
    do {
      try engine.record(engine.read(types.valueTypes))
    } catch var error as StoreError {
      error.message = "the models' types were not recorded for the tool: \(error.message)"
      error.advice = "The next open tries again."
      options.onError(error)
    } catch {
      options.onError(error)
    }
  }

  /// A migration cannot run twice, so one that leaves a document unreadable must not commit.
  private func checkDocuments(in transaction: DocumentTransaction, after migration: Migration)
    throws
  {
    for type in types {
      let collection = try type.collection(in: transaction)
      do {
        try transaction.scan(collection) { document in
          _ = try type.decode(type.swiftType, from: document, in: collection)
          return true
        }
      } catch var error as StoreError where error.code == .decodingFailed {
        error.message =
          "nothing was migrated, because after \(migration.name.quoted), \(error.message)"
        error.advice =
          "Correct the migrations, so that they leave every document as the models need it."
        throw error
      }
    }
  }

  private func catalogIfCurrent(in transaction: DocumentTransaction, of path: String) throws
    -> Catalog?
  {
    guard try pendingMigrations(in: transaction, of: path).isEmpty && !transaction.layout.isNew,
      !transaction.hasIndexesToBuild,
      try options.container?.pendingRenamings(of: types, in: transaction).first == nil
    else { return nil }
    var catalog = transaction.layout.catalog
    try declare(in: &catalog)
    return try catalog == transaction.layout.catalog
      && !types.contains { try $0.hasDefaultsToFill(in: transaction) } ? catalog : nil
  }

  /// A missing index changes only what a query costs. These would change what it answers.
  private func checkReadable(_ transaction: DocumentTransaction, of path: String) throws -> Catalog
  {
    func needsWriter(_ reason: String) -> StoreError {
      StoreError(
        .readOnly, "\(path) cannot be opened read-only, because \(reason)",
        advice: "Open it for writing once.")
    }
    if let pending = try pendingMigrations(in: transaction, of: path).first {
      throw needsWriter("the migration \(pending.name.quoted) has yet to run")
    }
    if let renaming = try options.container?.pendingRenamings(of: types, in: transaction).first {
      throw needsWriter("\(renaming.old.quoted) of \(renaming.collection) has yet to be renamed")
    }
    for type in types {
      let stored = try transaction.collection(named: type.name).rules
      guard stored.id == type.rules.id,
        type.rules.expiry == nil || type.rules.expiry?.field == stored.expiry?.field
      else {
        throw needsWriter("the id or the expiry of \(type.name) is not the model's")
      }
      let generated = type.rules.fields.filter { $0.isGenerated == true }
      guard try !type.hasDefaultsToFill(in: transaction),
        generated.allSatisfy(stored.fields.contains)
      else {
        throw needsWriter("documents of \(type.name) may lack a default that has to be written")
      }
    }
    return transaction.layout.catalog
  }

  private func pendingMigrations(in transaction: DocumentTransaction, of path: String) throws
    -> ArraySlice<Migration>
  {
    let (catalog, names) = (transaction.layout.catalog, migrations.map(\.name))
    guard names.starts(with: catalog.migrations) else {
      throw catalog.mismatch(with: names, store: path)
    }
    return migrations.dropFirst(catalog.migrations.count)
  }

  private func declare(in catalog: inout Catalog) throws {
    for rule in rules { try rule.apply(&catalog) }
    for type in types {
      try options.container?.dropUndeclaredRules(of: type, from: &catalog)
      try catalog.checkForForgottenRules(in: type.rules)
      for provider in type.providers {
        catalog[type.name]?.indexes.removeAll { stored in
          stored.origin != .tool && !type.rules.indexes.contains(where: stored.isSameIndex)
            && type.rules.indexes.contains { provider.index($0, replaces: stored) }
        }
      }
      catalog.declare(type.rules)
    }
    catalog.keptChanges = options.keptChanges ?? catalog.keptChanges
  }
}

extension ModelType {
  /// The given types and every type that they link to.
  fileprivate static func resolve(_ models: [any Model.Type]) throws -> [ModelType] {
    var types: [ModelType] = []
    var waiting = models[...]
    while let model = waiting.popFirst() {
      guard !types.contains(where: { $0.swiftType == model }) else { continue }
      let type = try ModelType(model)
      if let other = types.first(where: { $0.name == type.name }) {
        throw type.invalid(
          "\(String(reflecting: model)) and \(String(reflecting: other.swiftType)) both use the collection \(type.name.quoted)",
          advice: "Give one of them a `static let collection`.")
      }
      types.append(type)
      waiting += type.targets
    }
    return types
  }
}
