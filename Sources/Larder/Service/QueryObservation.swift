import LarderPlatform

/// A query's results: now, and again after each commit, by any process, that changes them.
///
/// A consumer that is slower than the writers gets the latest results and skips those between. The
/// query runs where the sequence is iterated. The sequence ends when the store is closed.
public struct QueryObservation<M: Model>: AsyncSequence, Sendable {
  /// The iterator of a ``QueryObservation``.
  public struct AsyncIterator: AsyncIteratorProtocol {
    fileprivate let store: DocumentStore
    fileprivate let query: Query<M>
    /// A revision covers its document's key, so these tell one list of results from any other.
    fileprivate var revisions: [UInt64]?
    fileprivate var snapshotID: Int?

    /// The next results, when they differ from the last.
    public mutating func next(isolation actor: isolated (any Actor)?) async throws -> [M]? {
      do {
        while true {
          if let snapshotID { try await store.engine.waitForCommit(after: snapshotID) }
          if let models = try resultsIfChanged() { return models }
        }
      } catch StoreError.Code.closed {
        return nil
      }
    }

    /// The next results, when they differ from the last.
    public mutating func next() async throws -> [M]? { try await next(isolation: nil) }

    private mutating func resultsIfChanged() throws -> [M]? {
      let store = store
      return try store.withReadScope { scope in
        try store.whileCurrent(scope) {
          let run = try TypedQuery(query, in: scope)
          let prefetched = try query.prefetched.isEmpty ? nil : run.fetch()
          let found =
            try prefetched?.compactMap(\._classModel).flatMap(\.loadedRevisions)
            ?? run.keys().compactMap {
              try scope.transaction.document(at: $0, in: run.collection)?.revision
            }
          let models = try found == revisions ? nil : prefetched ?? run.fetch()
          (revisions, snapshotID) = (found, scope.transaction.storage.snapshotID)
          return models
        }
      }
    }
  }

  fileprivate let store: DocumentStore
  fileprivate let query: Query<M>

  /// Starts observing.
  public func makeAsyncIterator() -> AsyncIterator { AsyncIterator(store: store, query: query) }
}

extension ClassModel {
  /// Its own revision and its loaded members'. Each list follows its length, so that a move shows too.
  fileprivate var loadedRevisions: [UInt64] {
    allRelations.sorted { $0.key < $1.key }.reduce(into: [_state.revision ?? 0]) {
      revisions, side in
      let members = side.value.contents.members ?? []
      revisions += [UInt64(members.count)] + members.compactMap(\._state.revision)
    }
  }
}

extension DocumentStore {
  /// A query's results now, and after each commit that changes them. It needs no change log.
  ///
  /// The query is run again after every commit, so give it an index or a limit. A change to a related
  /// model counts if its relationship is prefetched, or if it changes which models match.
  public func observe<M>(_ query: Query<M>) -> QueryObservation<M> {
    QueryObservation(store: self, query: query)
  }
}
