import LarderPlatform

/// A query bound to one snapshot: as much of it as possible in the engine, and the rest in Swift.
final class TypedQuery<M: Model> {
  let query: Query<M>
  let scope: Scope
  let type: ModelType
  let collection: DocumentCollection
  /// The whole query if `sortsInEngine`, and otherwise only its filter.
  private(set) var stored: DocumentQuery
  private(set) var sortsInEngine: Bool = false
  let filter: FilterTranslation
  /// What a `SwiftSort` has made for the steps that are not properties, by their positions.
  var sortColumns: [Int: (first: ModelColumn, all: ModelColumn)] = [:]

  init(_ query: Query<M>, in scope: Scope) throws {
    try DocumentQuery.check(limit: query.limit, offset: query.offset)
    filter = try FilterTranslation(for: scope.store.modelType(M.self), in: scope)
    (self.query, self.scope, type, collection) = (query, scope, filter.type, filter.collection)
    stored = DocumentQuery(try filter.condition(forQuery: query.filter))
    stored.fallback = filter.testInSwift(query.filter)
    let steps = query.sort.isEmpty ? [] : try query.sort.compactMap(sortField)
    if steps.count == query.sort.count {
      sortsInEngine = true
      (stored.sort, stored.limit, stored.offset) = (steps, query.limit, query.offset)
    }
    guard scope.context != nil else { return }
    try scope.pending(in: collection, for: stored)?.apply(to: &stored)
  }

  /// Nil if only Swift can sort by the step.
  private func sortField(for step: SortStep) throws -> SortField? {
    guard !step.hasOwnOrder else { return nil }
    let isDescending = step.direction == .descending
    if let named = step.keyPath.flatMap(type.field), case let view = named.view(in: collection) {
      guard view.hasStoredOrder, !step.ignoresCase || named.nullReadings == nil else { return nil }
      return SortField(step.ignoresCase ? view.folded : view.sort, isDescending: isDescending)
    }
    if let keyPath = step.keyPath, type.relationshipPath(keyPath) == nil { return nil }
    let values = try ColumnTranslation(filter).column(
      for: step.value, as: .sorted(ignoringCase: step.ignoresCase))
    guard values.column.precedes == nil else { return nil }
    return SortField(
      values.column, of: collection, in: scope.transaction, isDescending: isDescending)
  }

  /// Has each result checked against its document, as it must be before it is deleted.
  func distrustIndexes() { stored.distrustsIndexes = true }

  /// Lets results come in any order if only their keys would order them, and returns whether that is so.
  func ignoreOrderOfKeys() -> Bool {
    stored.ignoresOrder = query.sort.isEmpty && !query.isWindow
    return stored.ignoresOrder
  }

  /// Whether the property's JSON sorts as its Swift values do.
  func hasStoredOrder(_ keyPath: AnyKeyPath) -> Bool {
    type.field(for: keyPath)?.view(in: collection).hasStoredOrder == true
  }

  func fetch() throws -> [M] {
    let models = try fetchWithoutPrefetching()
    try prefetch(models)
    return models
  }

  func fetchWithoutPrefetching() throws -> [M] {
    var models: [M] = []
    try visit { models.append($0) }
    return models
  }

  /// Visits the results' documents in order. `body` must not write.
  func forEachDocument(_ body: (StoredDocument) throws -> Void) throws {
    try forEachRow(for: []) { try body($0.document()) }
  }

  /// Visits the results in order, for these columns to read. `body` must not write.
  func forEachRow(for columns: [any QueryColumn], _ body: (QueryRow) throws -> Void) throws {
    var given = 0
    let done: Void? = try inEngine {
      try scope.transaction.forEachRow(of: stored, in: collection, for: columns) { row in
        try body(row)
        given &+= 1
        return true
      }
    }
    guard done == nil else { return }
    let row = QueryRow(in: collection, reader: scope.transaction)
    for sorted in try SwiftSort(run: self).window().dropFirst(given) {
      try withDocument(at: sorted.key) { try body(row.read($0)) }
    }
  }

  /// Lends a result's document, with the context's changes; nil if it has none.
  @discardableResult
  func withDocument<Result>(at key: DocumentKey, _ body: (StoredDocument) throws -> Result) throws
    -> Result?
  {
    guard let json = try scope.pending(in: collection)?.json(at: key) else {
      return try scope.transaction.document(at: key, in: collection).map(body)
    }
    return try json.withView { try body(StoredDocument(key: key, json: $0, revision: 0)) }
  }

  func forEach(_ body: (M) throws -> Void) throws {
    func deliver(_ model: M) throws {
      if !query.prefetched.isEmpty { try prefetch([model]) }
      try body(model)
    }
    guard scope.transaction is DocumentWriter else {
      return try query.prefetched.isEmpty ? visit(body) : visit(deliver)
    }
    // A write would move the bytes under a scan, and could bring a model round again.
    for key in try keys() {
      guard let document = try scope.transaction.document(at: key, in: collection),
        !scope.transaction.isExpired(document, in: collection)
      else { continue }
      try deliver(scope.model(M.self, for: document, of: type, in: collection))
    }
  }

  func keys() throws -> [DocumentKey] {
    try inEngine { try scope.transaction.keys(matching: stored, in: collection) }
      ?? SwiftSort(run: self).window().map(\.key)
  }

  func count() throws -> Int {
    var counted = stored
    (counted.sort, counted.limit, counted.offset) = ([], query.limit, query.offset)
    return try scope.transaction.count(counted, in: collection)
  }

  func explain() throws -> String {
    try scope.transaction.explain(stored, in: collection) + (sortsInEngine ? "" : ", then sort")
  }

  func analyze() throws -> String {
    var steps = try inEngine {
      try scope.transaction.analyze(stored, in: collection).map(\.description)
    }
    if steps == nil {
      let found = try scope.transaction.analyze(stored, in: collection)
      steps =
        found.dropLast().map(\.description) + [
          "sort in Swift: \(found.last?.rows ?? 0)",
          "results: \(try SwiftSort(run: self).window().count)",
        ]
    }
    return (steps ?? []).joined(separator: "\n")
  }

  /// Visits one property of every result, decoding only that field where it can.
  func forEachValue(_ keyPath: AnyKeyPath, _ body: (Any) throws -> Void) throws {
    func visit(_ model: M) throws { try model[keyPath: keyPath].map(body) }
    guard scope.context == nil, let field = type.field(for: keyPath) else {
      return try self.visit(visit)
    }
    let fields = FieldReader()
    try forEachResult { document in
      let json = fields.read(document.json).value(of: field.field)
      if field.nullReadings == nil || json[0] != UInt8(ascii: "n"),
        let value = try? field.decode(json, format: collection.format)
      {
        try body(value)
      } else {
        try visit(model(for: document))
      }
    } sortedInSwift: {
      try visit($0)
    }
  }

  /// Nil if the sort has to be done in Swift, which the engine may find out only as it goes.
  func inEngine<Result>(_ body: () throws -> Result) throws -> Result? {
    guard sortsInEngine else { return nil }
    do {
      return try body()
    } catch is UnexpectedValue {
      (sortsInEngine, stored.sort, stored.limit, stored.offset) = (false, [], nil, 0)
      return nil
    }
  }

  @inline(__always)
  func model(for document: StoredDocument) throws -> M {
    guard filter.decodedKey != nil && filter.decodedKey == document.key else {
      return try scope.result(M.self, for: document, of: type, in: collection)
    }
    return try modelThatFilterDecoded(for: document)
  }

  @inline(never)
  private func modelThatFilterDecoded(for document: StoredDocument) throws -> M {
    try filter.decodedModel as? M ?? scope.model(M.self, for: document, of: type, in: collection)
  }

  func prefetch(_ models: [M]) throws {
    guard !query.prefetched.isEmpty else { return }
    try Prefetcher(in: scope).load(
      query.prefetched, of: models.compactMap(\._classModel), type: type)
  }

  private func visit(_ body: (M) throws -> Void) throws {
    guard scope.context == nil && !type.isClass else {
      return try forEachResult({ try body(model(for: $0)) }, sortedInSwift: body)
    }
    // A struct outside a context has no state to set and no record to find.
    try forEachResult(
      { document in
        try body(
          filter.decodedKey == document.key
            ? modelThatFilterDecoded(for: document)
            : type.decode(M.self, from: document, in: collection))
      }, sortedInSwift: body)
  }

  /// Gives each result once: as a document while the engine can sort, and from then on as a model.
  @inline(__always)
  private func forEachResult(
    _ takeDocument: (StoredDocument) throws -> Void, sortedInSwift takeModel: (M) throws -> Void
  ) throws {
    var given = 0
    let done: Void? = try inEngine {
      try scope.transaction.forEach(stored, in: collection) { document in
        try takeDocument(document)
        given &+= 1
        return true
      }
    }
    if done == nil { try forEachSortedInSwift(skipping: given, takeModel) }
  }

  @inline(never)
  private func forEachSortedInSwift(skipping count: Int, _ body: (M) throws -> Void) throws {
    for row in try SwiftSort(run: self).window().dropFirst(count) { try body(row.model) }
  }
}
