import LarderJSON
import LarderPlatform

/// Puts the documents of files into collections, within one write.
package final class Loader {
  private struct Target {
    var summary: LoadSummary
    let hadDocuments: Bool
    /// Whether the collection was made by this load and has yet to learn its id from a document.
    var awaitsID: Bool
  }

  /// Called after each document.
  package var onDocument: (() -> Void)?
  /// The rules of dumps that were left out, because the store has others for their fields.
  package private(set) var overruled: [String] = []
  /// The files that may be `tables`, each with the shape that it was read as.
  package private(set) var possibleTables: [(file: String, readAs: FileShape)] = []

  private let writer: DocumentWriter
  private let options: LoadOptions
  private let idFields: [FieldPath]?
  @exclusivity(unchecked) private var targets: [Target] = []
  @exclusivity(unchecked) private var current: (collection: DocumentCollection, target: Int)?
  /// Documents of the current collection.
  @exclusivity(unchecked) private var waiting: WaitingDocuments = WaitingDocuments()
  private var edited: ByteBuffer = ByteBuffer()

  package init(into writer: DocumentWriter, options: LoadOptions) throws {
    self.writer = writer
    self.options = options
    idFields = try options.idField.map(FieldPath.list)
  }

  package var summaries: [LoadSummary] { targets.map(\.summary) }

  package func load(_ file: InputFile) throws {
    defer { writer.isRestoring = false }
    do {
      try read(file)
      try putWaiting()
    } catch let fault as WaitingDocuments.Fault {
      throw fault.error.at(fault.place, of: file.name)
    }
  }

  private func read(_ file: InputFile) throws {
    let name = options.collection ?? file.path.flatMap(Self.baseName)
    let known = idFields ?? name.flatMap { writer.layout.catalog[$0]?.id }
    let idNames = known?.map { $0.names[0].lowercased() } ?? Self.idNames(for: name ?? "")
    let documents = try DocumentFile(
      file, shape: options.shape, path: options.path.map(FieldPath.init(parsing:)), idNames: idNames
    )
    defer {
      if let shape = documents.shapeInPlaceOfTables { possibleTables.append((file.name, shape)) }
    }
    func selectOwnCollection() throws {
      guard let name else {
        throw StoreError(
          .invalidInput, "\(file.name) gives no name for a collection; use --collection NAME")
      }
      try select(name)
    }
    current = nil
    waiting = WaitingDocuments()
    var hasCatalog = false

    func handle(_ event: DocumentFile.Event, at place: @autoclosure () -> Place) throws {
      switch event {
      case .catalog(let catalog):
        hasCatalog = true
        try putWaiting()
        try restore(catalog)
      case .collection(let member):
        guard options.collection == nil else {
          let path = (options.path.map { $0 + "." } ?? "") + FieldPath(name: member).description
          let shape = options.shape == .tables ? " --shape keyed" : ""
          throw StoreError(
            .invalidInput,
            "each member of this file is a collection; drop --collection, or pick one with --path \(path.shellWord)\(shape)"
          )
        }
        try select(member)
      case .document(let json, let member):
        if current == nil { try selectOwnCollection() }
        try take(json, member: member, at: place())
        onDocument?()
      }
    }
    if try file.path.flatMap(InputFile.size(ofFile:)) ?? 0 > 1 << 20 {
      try ReadAhead.read(documents) { try handle($0, at: $1) }
    } else {
      try documents.read { try handle($0, at: documents.place) }
    }
    if current == nil && !hasCatalog && options.shape != .tables { try selectOwnCollection() }
  }

  private func restore(_ dumped: Catalog) throws {
    let own = writer.layout.catalog
    guard own.migrations == dumped.migrations || (own.migrations.isEmpty && own.collections.isEmpty)
    else {
      throw StoreError(
        .migrationMismatch,
        "this dump has had \(dumped.migrations.migrationList), and the store \(own.migrations.migrationList)",
        advice: "Load it into a new store, and open that with the newer program.")
    }
    writer.isRestoring = true
    try writer.changeRules { own in
      for rules in dumped.collections { overruled += own.add(rules) }
      own.seeds += dumped.seeds.filter { !own.seeds.contains($0) }
      own.migrations = dumped.migrations
      own.keptChanges = own.keptChanges ?? dumped.keptChanges
    }
  }

  private func select(_ name: String) throws {
    try putWaiting()
    let isNew = writer.layout.collection(named: name) == nil
    if let id = idFields ?? (isNew ? [FieldPath(name: "id")] : nil) { try setID(id, of: name) }
    let collection = try writer.collection(named: name)
    if !targets.contains(where: { $0.summary.collection == name }) {
      targets.append(
        Target(
          summary: LoadSummary(collection: name, idField: collection.rules.id.label),
          hadDocuments: try writer.count(DocumentQuery(), in: collection) > 0,
          awaitsID: isNew && idFields == nil))
    }
    current = targets.firstIndex { $0.summary.collection == name }.map { (collection, $0) }
  }

  private func setID(_ id: [FieldPath], of name: String) throws {
    do {
      try writer.changeRules { $0.declare(CollectionRules(name: name, id: id)) }
    } catch var error as StoreError {
      error.advice = nil
      throw error
    }
  }

  private func take(_ json: ByteView, member: String?, at place: @autoclosure () -> Place) throws {
    guard var (collection, target) = current else { return }
    if targets[target].awaitsID {
      targets[target].awaitsID = false
      let names = json.memberNames
      if let name = Self.idNames(for: collection.name).lazy.compactMap({ wanted in
        names.first { $0 == wanted } ?? names.first { $0.lowercased() == wanted }
      }).first {
        try setID([FieldPath(name: name)], of: collection.name)
        try select(collection.name)
        (collection, target) = current ?? (collection, target)
        targets[target].summary.idField = collection.rules.id.label
      }
    }

    writer.incoming.read(json)
    var found: DocumentID?
    if collection.idFields.count == 1 {
      if let value = writer.incoming.storedValue(of: collection.idFields[0]) {
        found = DocumentID(json: value)
      } else {
        try addID(to: json, member: member, in: collection, target: target)
      }
    }
    let id = try found ?? collection.id(of: &writer.incoming)
    if let member, DocumentID(member) != id { targets[target].summary.unusedNames += 1 }

    // With a unique index, the order of the writes decides which of them clash.
    let canWait = !collection.indexes.contains { $0.rule.isUnique }
    let key = id.key
    let isInOrder = waiting.isInOrder(key)
    if !canWait || (isInOrder && waiting.isEmpty) {
      return try put(id, into: collection, target: target)
    }
    waiting.append(writer.incoming.json, key: key, place: place())
    if isInOrder || waiting.isFull { try putWaiting() }
  }

  private func putWaiting() throws {
    guard let (collection, target) = current else { return }
    try waiting.drain { json, key in
      writer.incoming.read(json)
      let id =
        try DocumentID.uuid(key).mayShareKey ? collection.id(of: &writer.incoming) : .uuid(key)
      try put(id, into: collection, target: target)
    }
  }

  /// Writes the writer's incoming document.
  private func put(_ id: DocumentID, into collection: DocumentCollection, target: Int) throws {
    do {
      switch try writer.put(
        id: id, into: collection,
        mode: options.onConflict == .replace ? .upsert : .insertUnlessIdentical)
      {
      case .inserted: targets[target].summary.inserted += 1
      case .replaced: targets[target].summary.replaced += 1
      case .unchanged: targets[target].summary.unchanged += 1
      }
    } catch var error as StoreError where error.code == .alreadyExists {
      guard options.onConflict == .skip else {
        let place =
          targets[target].hadDocuments
          ? "is already in the store, or earlier in this load," : "appears earlier in this load"
        error.message = "\(collection.label(id)) \(place) with other contents"
        error.advice =
          "Use --on-conflict replace or --on-conflict skip, or name another id with --id."
        throw error
      }
      targets[target].summary.skipped += 1
    }
  }

  private func addID(
    to json: ByteView, member: String?, in collection: DocumentCollection, target: Int
  ) throws {
    let path = collection.rules.id[0]
    // Where the id has another name, a document without it is more likely a mistake.
    guard path.names == ["id"] || (member != nil && path.names.count == 1) else { return }
    if member == nil {
      guard options.append || !targets[target].hadDocuments else {
        throw StoreError(
          .invalidID,
          "this document has no id, and \(collection.name) already has documents, which a second load would repeat",
          advice: "Use --append to add it with a new id.", collection: collection.name, field: "id")
      }
      targets[target].summary.madeIDs += 1
    }
    var id = ByteBuffer()
    if let member { id.appendJSON(member) } else { id.appendJSON(UUID.ordered()) }
    edited.truncate()
    try edited.append(json, setting: path.names[0], to: id.view, first: true)
    writer.incoming.read(edited.view)
  }

  private static func idNames(for collection: String) -> [String] {
    ["id", "_id", "uuid", collection.lowercased() + "id", collection.lowercased() + "_id"]
  }

  /// The file's name without its directory, its extension or `.gz`.
  private static func baseName(_ path: String) -> String? {
    let isDescriptor = ["/dev/stdin", "/dev/fd/", "/proc/self/fd/"].contains(where: path.hasPrefix)
    guard var name = path.split(separator: "/").last, !isDescriptor else { return nil }
    if name.lowercased().hasSuffix(".gz") { name.removeLast(3) }
    if let dot = name.lastIndex(of: "."), dot != name.startIndex { name = name[..<dot] }
    return name.isEmpty ? nil : String(name)
  }
}
