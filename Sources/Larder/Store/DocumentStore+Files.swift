#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// How far a load or a dump has come.
public struct TransferProgress: Sendable {
  /// The documents so far.
  public let documents: Int
  /// From 0 to 1, if the whole is known.
  public let fractionCompleted: Double?
}

/// What a dump wrote.
public struct DumpSummary: Sendable {
  /// How many documents it has.
  public let documents: Int
  /// Its snapshot's position in the change log; nil if the store keeps none.
  public let changePosition: Int?
}

extension DocumentStore {
  /// Loads a JSON file as `larder load` does: documents as they are, in one transaction.
  ///
  /// Other writers wait until it ends. `progress` is called after each document.
  @discardableResult
  public func load(
    from url: URL, options: LoadOptions = LoadOptions(),
    progress: ((TransferProgress) -> Void)? = nil
  ) throws -> [LoadSummary] {
    try withWriter { writer in
      let loader = try Loader(into: writer.documents, options: options)
      let file = try open(url)
      loader.onDocument = try progress.map { try Self.counter(for: file, $0) }
      try loader.load(file)
      // The file may lack fields whose defaults only this program can make.
      for type in types { try type.fillDefaults(with: writer.documents) }
      return loader.summaries
    }
  }

  /// Decodes a JSON file's documents with the model's `Codable`, and inserts them and the models
  /// nested in them, in one transaction.
  ///
  /// - Parameters:
  ///   - type: The model.
  ///   - url: The file, in any shape that `larder load` knows but `collections`.
  ///   - path: The member that holds the documents; nil for the whole file.
  ///   - epoch: How to read dates that are bare numbers, where their field does not say.
  ///   - progress: Called after each document.
  /// - Returns: A summary whose `inserted` is how many documents the file had.
  @discardableResult
  public func load(
    _ type: (some Model).Type, from url: URL, path: String? = nil, epoch: DateEpoch? = nil,
    progress: ((TransferProgress) -> Void)? = nil
  ) throws -> LoadSummary {
    let rules = try modelType(type).rules
    var summary = LoadSummary(collection: rules.name, id: rules.id.label)
    summary.inserted = try withWriter {
      try insert(type, from: url, path: path, epoch: epoch, progress: progress, with: $0)
    }
    return summary
  }

  /// Loads a bundled file's models the first time that this is called for the store, and never
  /// again, even if every one is deleted later.
  ///
  /// A seed is known by its collection and the file's name.
  ///
  /// - Returns: Whether this was the first time.
  @discardableResult
  public func seed(
    _ type: (some Model).Type, from url: URL, path: String? = nil, epoch: DateEpoch? = nil
  ) throws -> Bool {
    let mark = "\(try modelType(type).name)/\(url.lastPathComponent)"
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

  /// Writes one snapshot of a collection, or with nil of the whole store and its rules, as
  /// `larder dump` does. The file is replaced only when the dump is complete.
  @discardableResult
  public func dump(
    collection: String? = nil, to url: URL, format: DumpFormat = .json, pretty: Bool = false,
    progress: ((TransferProgress) -> Void)? = nil
  ) throws -> DumpSummary {
    try engine.read { transaction in
      var dumper = Dumper(
        from: transaction, to: try OutputFile(replacing: url.path, for: path), format: format,
        pretty: pretty)
      let total = Double(try transaction.documentCount(of: collection))
      var count = 0
      dumper.onDocument = {
        count += 1
        progress?(TransferProgress(documents: count, fractionCompleted: Double(count) / total))
      }
      let position = try transaction.changeLog()?.last
      try dumper.dump(collection)
      return DumpSummary(documents: count, changePosition: position)
    }
  }

  /// Writes one snapshot of a model's collection, as it is stored.
  @discardableResult
  public func dump(
    _ type: any Model.Type, to url: URL, format: DumpFormat = .json, pretty: Bool = false,
    progress: ((TransferProgress) -> Void)? = nil
  ) throws -> DumpSummary {
    try dump(
      collection: modelType(type).name, to: url, format: format, pretty: pretty, progress: progress)
  }

  /// Checks every page, checksum, index entry, unique rule and link, as `larder verify` does.
  public func verify() throws -> Verification { try engine.verify() }

  /// Copies one snapshot to a path that does not exist yet, while writers go on. The copy is
  /// synced and verified before it appears there.
  public func backUp(to destination: String) throws { try engine.backUp(to: destination) }

  private func open(_ url: URL) throws -> InputFile {
    guard url.isFileURL else { throw StoreError(.invalidInput, "\(url) is not a file") }
    return try InputFile(path: url.path, for: path)
  }

  private static func counter(for file: InputFile, _ report: @escaping (TransferProgress) -> Void)
    throws -> () -> Void
  {
    let size = try file.path.flatMap(InputFile.size(ofFile:))
    var count = 0
    return {
      count += 1
      report(
        TransferProgress(
          documents: count,
          fractionCompleted: size.map { min(1, Double(file.bytesRead) / Double($0)) }))
    }
  }

  private func insert<M: Model>(
    _ swiftType: M.Type, from url: URL, path: String?, epoch: DateEpoch?,
    progress: ((TransferProgress) -> Void)?,
    with writer: ModelWriter
  ) throws -> Int {
    let type = try modelType(swiftType)
    var decoder = LarderJSONDecoder.storage
    decoder.epochForPath = type.epochs(otherwise: epoch)
    let file = try open(url)
    let didRead = try progress.map { try Self.counter(for: file, $0) }
    let idName = type.rules.id[0].names[0]
    let documents = try DocumentFile(
      file, shape: nil, path: path.map(FieldPath.init(parsing:)), idNames: [idName.lowercased()])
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
      try context?.save(with: writer)
    } catch var error as StoreError where error.code == .alreadyExists {
      error.advice =
        "Every model in the file is inserted; to refer to a stored one, give only its id."
      throw error
    }
    return count
  }
}
