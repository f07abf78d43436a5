import LarderThreads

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
    try produce { deliver in
      try engine.read { deliver(try body(Scope(store: self, transaction: $0, context: context))) }
    }
  }

  func withWriter<Result>(_ body: (ModelWriter) throws -> Result) throws -> Result {
    var finished: ModelWriter?
    let result: Result = try produce { deliver in
      try engine.write { documents in
        let writer = ModelWriter(store: self, documents: documents)
        finished = writer
        deliver(try body(writer))
      }
    }
    finished?.didCommit()
    return result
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

/// Carries a result out of a closure that returns nothing.
@inline(__always)
private func produce<Result>(_ run: (_ deliver: (Result) -> Void) throws -> Void) rethrows -> Result
{
  var result: Result?
  try run { result = $0 }
  guard let result else { preconditionFailure("A transaction either runs its closure or throws.") }
  return result
}
