import LarderPlatform

/// The transactions that one thread has open, so that a relationship loads from the same snapshot.
private final class OpenScopes: ThreadCached {
  static let cache: ThreadCache<OpenScopes> = ThreadCache()

  var scopes: [Scope] = []

  static var current: OpenScopes {
    cache.shared(orMake: OpenScopes.init)
  }
}

extension DocumentStore {
  @inline(__always)
  func withReadScope<Result>(context: ModelContext? = nil, _ body: (Scope) throws -> Result) throws
    -> Result
  {
    try timing {
      try engine.read { try body(Scope(store: self, transaction: $0, context: context)) }
    }
  }

  func withWriter<Result>(_ body: (ModelWriter) throws -> Result) throws -> Result {
    try engine.writing { try run(body, with: $0) }()
  }

  /// Waiting for the write lock or the disk blocks a thread, so async writes have their own.
  func withQueuedWriter<Result: Sendable>(
    _ body: @escaping @Sendable (ModelWriter) throws -> Result
  ) async throws -> Result {
    try await writes.write { try self.run(body, with: $0) }
  }

  /// Returns what to call once the write has been committed.
  private func run<Result>(_ body: (ModelWriter) throws -> Result, with documents: DocumentWriter)
    throws -> () -> Result
  {
    let writer = ModelWriter(store: self, documents: documents)
    let result = try body(writer)
    let warnings = try writer.scope.journal?.unwrittenEdits(in: writer.scope) ?? []
    return {
      writer.scope.journal?.didCommit(to: self)
      for warning in warnings { self.options.onError(warning) }
      return result
    }
  }

  @inline(__always)
  func whileCurrent<Result>(_ scope: Scope, _ body: () throws -> Result) rethrows -> Result {
    guard hasRelationships else { return try body() }
    let open = OpenScopes.current
    open.scopes.append(scope)
    defer { open.scopes.removeLast() }
    return try body()
  }

  /// Uses the transaction that this thread has open on the store, or else a new read.
  func withCurrentScope<Result>(_ body: (Scope) throws -> Result) throws -> Result {
    guard let scope = OpenScopes.current.scopes.last(where: { $0.store === self }) else {
      return try withReadScope(body)
    }
    return try body(scope)
  }
}
