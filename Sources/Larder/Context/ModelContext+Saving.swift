extension ModelContext {
  /// What a save does about a document that has changed or gone since the context read it.
  @nonexhaustive
  public enum ConflictPolicy: Sendable {
    /// Throws `conflict`, and writes nothing.
    case fail
    /// Writes the context's version over it, bringing it back if it has gone.
    case replace
  }

  /// Writes every pending change in one durable transaction.
  ///
  /// If it throws, the store is as it was and the changes are still pending. It blocks the thread
  /// while it waits for other writers; in async code, use the `await` form.
  ///
  /// - Throws: `conflict` if another writer has changed or deleted a model since it was read; `alreadyExists`,
  ///   `uniqueViolation`, `danglingLink` or `deleteDenied` if the changes break a rule; or what any write throws.
  public func save(onConflict policy: ConflictPolicy = .fail) throws {
    try saver.save(onConflict: policy)
  }

  /// Encodes the pending changes on the caller's side, and writes them on the store's own thread.
  ///
  /// ```swift
  /// try await context.save()
  /// ```
  ///
  /// Changes that are made while it waits stay pending for the next save, which waits its turn.
  ///
  /// - Throws: What the blocking form throws.
  public nonisolated(nonsending) func save(onConflict policy: ConflictPolicy = .fail) async throws {
    try await saver.save(onConflict: policy)
  }
}
