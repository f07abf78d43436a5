/// What models can be read from: a ``StoreTransaction`` or a ``ModelContext``. Do not conform others.
public protocol ModelReader: ~Copyable {
  /// For Larder only.
  var _source: _ModelSource { get }
}

/// For Larder only.
public struct _ModelSource {
  enum Origin {
    case scope(Scope)
    case context(ModelContext)
  }

  let origin: Origin

  @inline(__always)
  func withScope<Result>(_ body: (Scope) throws -> Result) throws -> Result {
    switch origin {
    case .scope(let scope): return try body(scope)
    case .context(let context):
      try context.throwLoadFailure()
      return try context.withScope(body)
    }
  }

  @usableFromInline
  func find<M: Model>(_ type: M.Type, id: _Identity, deliver: (consuming M) -> Void) throws {
    guard case .scope(let scope) = origin else {
      return try findInContext(type, id: id, deliver: deliver)
    }
    try scope.find(type, id: id.id, deliver: deliver)
  }

  @inline(never)
  private func findInContext<M: Model>(
    _ type: M.Type, id: _Identity, deliver: (consuming M) -> Void
  ) throws {
    if let model = try withScope({ try $0.getUnlessExpired(type, id: id.id) }) { deliver(model) }
  }

  @inline(__always)
  func lookUp<M>(_ query: Query<M>, _ body: (M) throws -> Void) throws -> Bool {
    guard case .scope(let scope) = origin else { return false }
    return try scope.lookUp(query, body)
  }

  func run<M, Result>(
    _ query: Query<M>, _ body: (TypedQuery<M>) throws -> Result
  ) throws -> Result {
    try withScope { scope in
      let run = try TypedQuery(query, in: scope)
      return try scope.store.timing(collection: run.type.name, plan: { try? run.explain() }) {
        try body(run)
      }
    }
  }
}

extension ModelReader where Self: ~Copyable {
  /// The model with this id, or nil.
  ///
  /// ```swift
  /// let film = try tx.get(Film.self, id: 7)
  /// ```
  ///
  /// - Throws: `decodingFailed`, naming the field, if the stored document no longer fits the type.
  @inlinable
  public func get<M: Model>(_ type: M.Type, id: M.ID) throws -> M? {
    var found: M?
    try _source.find(type, id: id._identity) { found = $0 }
    return found
  }

  /// The models with these ids, in that order, leaving out any that do not exist.
  public func get<M: Model>(_ type: M.Type, ids: some Sequence<M.ID>) throws -> [M] {
    try _source.withScope { scope in
      try ids.compactMap { try scope.getUnlessExpired(type, id: $0._identity.id) }
    }
  }

  /// Every model of a type, in the order of their keys.
  public func fetch<M: Model>(_ type: M.Type) throws -> [M] { try fetch(M.all) }

  /// A query's results.
  ///
  /// ```swift
  /// let novels = try tx.fetch(Novel.where(\.year >= 1990).sorted(by: \.title).limit(20))
  /// ```
  ///
  /// - Throws: `decodingFailed` if a result no longer fits the type, or `invalidQuery` for a negative limit or
  ///   offset.
  public func fetch<M>(_ query: Query<M>) throws -> [M] {
    var found: [M] = []
    return try _source.lookUp(query) { found.append($0) }
      ? found : _source.run(query) { try $0.fetch() }
  }

  /// A query's first result, or nil.
  public func first<M>(_ query: Query<M>) throws -> M? {
    try fetch(query.limit(Swift.min(query.limit ?? 1, 1))).first
  }

  /// Visits every model of a type, decoding one at a time.
  public func forEach<M: Model>(_ type: M.Type, _ body: (M) throws -> Void) throws {
    try forEach(M.all, body)
  }

  /// Visits a query's results, decoding one at a time.
  ///
  /// ```swift
  /// try tx.forEach(Novel.where(\.year >= 1990)) { print($0.title) }
  /// ```
  ///
  /// In a write, `body` may change the store: it sees the models that matched at the start, each as
  /// it is when its turn comes.
  public func forEach<M>(_ query: Query<M>, _ body: (M) throws -> Void) throws {
    if try !_source.lookUp(query, body) {
      try _source.run(query) { try $0.forEach(body) }
    }
  }

  /// How many models of a type there are. It does not depend on their number.
  public func count<M: Model>(_ type: M.Type) throws -> Int { try count(M.all) }

  /// How many results a query has. With an index for its filter, no document is read.
  ///
  /// ```swift
  /// let count = try tx.count(Novel.where(\.year >= 1990))
  /// ```
  public func count<M>(_ query: Query<M>) throws -> Int {
    try _source.run(query) { try $0.count() }
  }

  /// Whether a query has any result.
  public func exists<M>(_ query: Query<M>) throws -> Bool {
    try count(query.limit(Swift.min(query.limit ?? 1, 1))) > 0
  }

  /// One page of a query's results, which must have no limit or offset of its own.
  ///
  /// ```swift
  /// let query = Novel.all.sorted(by: \.year)
  /// let first = try tx.page(query, size: 20)
  /// if let token = first.next { print(try tx.page(query, size: 20, after: token).items) }
  /// ```
  ///
  /// Pages follow from the last result and not from a count, so changes between two calls neither
  /// repeat nor skip a model that stayed as it was.
  ///
  /// - Parameters:
  ///   - query: The same query for every page.
  ///   - size: The most models that the page may have.
  ///   - token: The `next` of the page before; nil for the first.
  /// - Throws: `invalidQuery` for a token that is damaged or belongs to another order.
  public func page<M>(_ query: Query<M>, size: Int, after token: String? = nil) throws -> Page<M> {
    try _source.run(query) { try $0.page(size: size, after: token) }
  }

  /// How a query would be answered: `scan`, `id` or `index year`, perhaps with `, then sort`.
  ///
  /// ```swift
  /// print(try tx.explain(Novel.where(\.year >= 1990)))  // index year
  /// ```
  public func explain<M>(_ query: Query<M>) throws -> String {
    try _source.run(query) { try $0.explain() }
  }

  /// Runs a query, and gives a line for each of its steps with the rows that it passed on.
  ///
  /// The text is for people to read, and may change from one release to the next.
  public func analyze<M>(_ query: Query<M>) throws -> String {
    try _source.run(query) { try $0.analyze() }
  }
}
