import LarderPlatform
import LarderTransfer

extension DocumentStore {
  /// Decodes a JSON file's documents with the model's `Codable`, and inserts them and the models
  /// nested in them, in one transaction.
  ///
  /// ```swift
  /// try store.load(Novel.self, from: URL(filePath: "novels.json"))
  /// ```
  ///
  /// - Parameters:
  ///   - type: The model.
  ///   - url: The file, in any shape that `larder load` knows but `collections` and `tables`.
  ///   - path: The member that holds the documents; nil for the whole file.
  ///   - epoch: How to read dates that are bare numbers, where their field does not say.
  ///   - progress: Called after each document.
  /// - Returns: A summary whose `inserted` is how many documents the file had.
  /// - Throws: If a document cannot be decoded or inserted. Nothing is stored then.
  @discardableResult
  public func load(
    _ type: (some Model).Type, from url: URL, path: String? = nil, epoch: DateEpoch? = nil,
    progress: ((TransferProgress) -> Void)? = nil
  ) throws -> LoadSummary {
    let rules = try modelType(type).rules
    var summary = LoadSummary(collection: rules.name, idField: rules.id.label)
    summary.inserted = try withWriter {
      try insert(type, from: url, path: path, epoch: epoch, progress: progress, with: $0)
    }
    return summary
  }

  /// Loads a bundled file's models the first time that this is called for the store, and never
  /// again, even if every one is deleted later.
  ///
  /// ```swift
  /// try store.seed(Novel.self, from: URL(filePath: "classics.json"))
  /// ```
  ///
  /// A seed is known by its collection and `name`, which is the file's name and `path` unless given.
  /// The directory does not count, since a bundle moves.
  ///
  /// - Returns: Whether this was the first time.
  @discardableResult
  public func seed(
    _ type: (some Model).Type, from url: URL, path: String? = nil, epoch: DateEpoch? = nil,
    name: String? = nil
  ) throws -> Bool {
    let name = name ?? url.lastPathComponent + (path.map { "/" + $0 } ?? "")
    let mark = "\(try modelType(type).name)/\(name)"
    guard try !withReadScope({ $0.transaction.layout.catalog.seeds.contains(mark) }) else {
      return false
    }
    return try withWriter { writer in
      guard !writer.documents.layout.catalog.seeds.contains(mark) else { return false }
      try writer.documents.changeRules { $0.seeds.append(mark) }
      _ = try insert(type, from: url, path: path, epoch: epoch, progress: nil, with: writer)
      return true
    }
  }

  private func insert<M: Model>(
    _ swiftType: M.Type, from url: URL, path: String?, epoch: DateEpoch?,
    progress: ((TransferProgress) -> Void)?,
    with writer: ModelWriter
  ) throws -> Int {
    let type = try modelType(swiftType)
    var decoder = LarderJSONDecoder.storage
    (decoder.epochForPath, decoder.usesStoredKeys) = (type.epochs(otherwise: epoch), false)
    if let marker = OwnCodingKeys.loadMarker { decoder.userInfo[marker] = true }
    let file = try open(url)
    let didRead = try progress.map { try Self.counter(for: file, $0) }
    let idName = type.rules.id[0].names[0]
    let documents = try DocumentFile(
      file, shape: nil, path: path.map(FieldPath.init(parsing:)),
      idNames: (type.shape?.loadableKeys(of: "id") ?? [idName]).map { $0.lowercased() },
      properties: type.shape.map { $0.ownKeys?.loadable.flatMap(\.self) ?? $0.keys.names } ?? [])
    // Related models go through a context, which keeps both sides and finds the nested ones.
    let context = type.relationships.isEmpty ? nil : ModelContext(self, pinnedTo: writer.documents)
    var related: [M] = []
    var count = 0
    var named = ByteBuffer()
    // One session over the whole file makes a model that is nested in several documents one object.
    let session = context.map { _ in InterchangeSession.enter() }
    do {
      defer { session?.leave() }
      try documents.read { event in
        guard case .document(var json, let name) = event else {
          throw StoreError(
            .invalidInput, "this file holds several collections",
            advice: "Pick one with the `path` argument.")
        }
        var reader = JSONReader(json)
        if let name, try !idName.withView({ try reader.findMember($0) }) {
          named.truncate()
          let id = M.ID.self == Int.self ? Int(name)?.json ?? name.json : name.json
          try id.withView { try named.append(json, setting: idName, to: $0, first: true) }
          json = named.view
        }
        let model: M
        do {
          model = try decoder.decode(swiftType, from: json)
        } catch {
          var failure = type.decodingFailure(error, id: nil)
          failure.advice = "Change the model or the file so that they agree."
          throw failure
        }
        if context != nil { related.append(model) } else { try writer.put(model, mode: .insert) }
        count += 1
        didRead?()
      }
    }
    for model in related { context?.insert(model) }
    do {
      try context?.saver.save(with: writer)
    } catch var error as StoreError where error.code == .alreadyExists {
      error.advice =
        "Every model in the file is inserted; to refer to a stored one, give only its id."
      throw error
    }
    return count
  }
}
