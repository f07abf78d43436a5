import Dispatch

/// A directory of JSON documents, kept as Swift models.
///
/// Use one store from any number of threads, and open one path from any number of processes on the
/// same machine. Reads never wait. Writes take turns.
public final class DocumentStore: Sendable {
  /// Settings that most programs leave alone.
  public struct Options: Sendable {
    /// The address space to reserve, which is the most that the file can grow to; nil for 256 GiB.
    /// It costs no memory and no disk.
    public var maximumSize: Int?
    /// Hears of failures that cannot be thrown, such as a relationship's getter failing to load.
    /// At first it prints them to standard error.
    public var onError: @Sendable (any Error) -> Void = Options.printError

    /// Makes the usual settings.
    public init() {}

    static let printError: @Sendable (any Error) -> Void = { error in
      let output = OutputFile(descriptor: 2, name: "stderr")
      output.buffer.append(text: "Larder: \(error)\n")
      try? output.finish()
    }
  }

  /// The path that the store was opened with.
  public var path: String { engine.path }

  let engine: Engine
  let types: [ModelType]
  let onError: @Sendable (any Error) -> Void
  let hasRelationships: Bool
  /// Waiting for the write lock or the disk blocks a thread, so async writes have their own.
  private let writerQueue: DispatchQueue = DispatchQueue(label: "larder.writer")

  /// Opens the store at `path`, making it if there is none, and applies the models' schemas.
  ///
  /// New indexes are built and new links checked in one transaction; if the stored documents break
  /// a new rule, nothing changes. Rules that the store has and these models do not declare stay.
  ///
  /// - Parameters:
  ///   - path: A directory on a local file system.
  ///   - models: The types to keep. The types that they link to are included.
  ///   - rules: Stored rules to drop or keep, before the schemas are applied.
  ///   - options: Other settings.
  public convenience init(
    path: String, for models: any Model.Type..., rules: [RuleChange] = [],
    options: Options = Options()
  ) throws {
    try self.init(path: path, for: models, rules: rules, options: options)
  }

  /// Opens a store for models that are given as an array.
  public convenience init(
    path: String, for models: [any Model.Type], rules: [RuleChange] = [],
    options: Options = Options()
  ) throws {
    let types = try ModelType.resolve(models)
    try self.init(
      Engine(path: path, creating: true, maximumSize: options.maximumSize), types: types,
      rules: rules, options: options)
  }

  init(_ engine: Engine, types: [ModelType], rules: [RuleChange], options: Options) throws {
    self.engine = engine
    self.types = types
    onError = options.onError
    hasRelationships = types.contains { !$0.relationships.isEmpty }
    try applySchemas(after: rules)
  }

  /// Refuses further use. The files close when running transactions end, as they also do when the
  /// store is released.
  public func close() {
    engine.close()
  }

  /// Runs `body` on one snapshot of the store.
  ///
  /// Keep it short: while it runs, the pages of that snapshot cannot be reused.
  public func read<Result>(_ body: (borrowing ReadTransaction) throws -> Result) throws -> Result {
    try withReadScope { scope in try whileCurrent(scope) { try body(ReadTransaction(scope)) } }
  }

  /// Runs `body` on one snapshot of the store, away from the caller's actor.
  @concurrent
  public func read<Result: Sendable>(_ body: @Sendable (borrowing ReadTransaction) throws -> Result)
    async throws -> Result
  {
    try withReadScope { scope in try whileCurrent(scope) { try body(ReadTransaction(scope)) } }
  }

  /// Runs `body` once, as one transaction, which is on disk when this returns. If anything throws,
  /// the store is as it was.
  ///
  /// It blocks the thread while it waits for other writers. In async code, use the `await` form.
  @discardableResult
  public func write<Result>(_ body: (borrowing WriteTransaction) throws -> Result) throws -> Result
  {
    try withWriter { writer in
      try whileCurrent(writer.scope) { try body(WriteTransaction(writer.scope, writer: writer)) }
    }
  }

  /// Runs `body` once, as one transaction on the store's own thread, and returns when it is on disk.
  @discardableResult
  public func write<Result: Sendable>(
    _ body: @escaping @Sendable (borrowing WriteTransaction) throws -> Result
  ) async throws -> Result {
    try await onWriterThread { try self.write(body) }
  }

  func onWriterThread<Result: Sendable>(_ body: @escaping @Sendable () throws -> Result)
    async throws -> Result
  {
    try Task.checkCancellation()
    return try await withCheckedThrowingContinuation { continuation in
      writerQueue.async { continuation.resume(with: Swift.Result(catching: body)) }
    }
  }

  func modelType(_ type: any Model.Type) throws -> ModelType {
    guard let found = types.first(where: { $0.swiftType == type }) else {
      throw StoreError(
        .invalidSchema, "\(type) is not one of this store's models",
        advice: "Add \(type).self to the types in DocumentStore(path:for:).",
        collection: type.collection)
    }
    return found
  }
}
