// A read has none of these calls. They are declared only so that the compiler can say why.

extension StoreTransaction where Access == TransactionAccess.ReadOnly {
  @available(*, unavailable, message: "a read cannot change the store; use store.write")
  public func insert(_ model: some Model) throws {}

  @available(*, unavailable, message: "a read cannot change the store; use store.write")
  public func update(_ model: some Model) throws {}

  @available(*, unavailable, message: "a read cannot change the store; use store.write")
  @discardableResult
  public func update<M>(_ query: Query<M>, _ changes: FieldUpdate<M>...) throws -> Int { 0 }

  @available(*, unavailable, message: "a read cannot change the store; use store.write")
  @discardableResult
  public func update<M>(_ query: Query<M>, _ changes: [FieldUpdate<M>]) throws -> Int { 0 }

  @available(*, unavailable, message: "a read cannot change the store; use store.write")
  public func update<M: Model>(_ type: M.Type, id: M.ID, _ change: (inout M) throws -> Void) throws
  {}

  @available(*, unavailable, message: "a read cannot change the store; use store.write")
  public func upsert(_ model: some Model) throws {}

  @available(*, unavailable, message: "a read cannot change the store; use store.write")
  public func upsert<M: Model>(_ model: M, on keyPaths: PartialKeyPath<M>...) throws {}

  @available(*, unavailable, message: "a read cannot change the store; use store.write")
  @discardableResult
  public func first<M>(_ query: Query<M>, orInsert model: M) throws -> M { model }

  @available(*, unavailable, message: "a read cannot change the store; use store.write")
  @discardableResult
  public func delete(_ model: some Model) throws -> Bool { false }

  @available(*, unavailable, message: "a read cannot change the store; use store.write")
  @discardableResult
  public func delete<M: Model>(_ type: M.Type, id: M.ID) throws -> Bool { false }

  @available(*, unavailable, message: "a read cannot change the store; use store.write")
  @discardableResult
  public func delete<M>(_ query: Query<M>) throws -> Int { 0 }
}
