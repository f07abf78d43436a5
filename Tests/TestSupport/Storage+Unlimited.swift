import LarderEngine

extension Storage {
  /// A write that goes past the engine, with room enough for any test.
  package func write(_ body: (any StorageTransaction) throws -> Void) throws {
    try write(sizeLimit: { _ in 1 << 30 }, body)
  }
}
