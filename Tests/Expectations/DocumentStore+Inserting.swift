import Larder

extension DocumentStore {
  public func insert<M: Model>(_ models: M...) throws { try insert(contentsOf: models) }

  public func insert<M: Model>(contentsOf models: [M]) throws {
    try write { tx in for model in models { try tx.insert(model) } }
  }
}
