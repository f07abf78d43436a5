import LarderEngine
import LarderJSON
import LarderPlatform

/// Puts the documents of files into collections, within one write.
package final class Loader {
  private struct Target {
    var summary: LoadSummary
    let hadDocuments: Bool
    /// Whether the collection was made by this load and has yet to learn its id from a document.
    var awaitsID: Bool
    /// What the program's model reads, if one has been recorded.
    let modelType: ValueType?
  }

  /// Called after each document.
  package var onDocument: (() -> Void)?
  /// The rules of dumps that were left out, because the store has others for their fields.
  package private(set) var overruled: [String] = []
  /// Set if a dump has upgraded the store, to how many documents gained an expiry in the future.
  package private(set) var newExpiriesOfUpgrade: Int?
  /// The files that may be `tables`, each with the shape that it was read as.
  package private(set) var possibleTables: [(file: String, readAs: FileShape)] = []
  /// The CSV files, each with its columns.
  package private(set) var tables: [(file: String, columns: [CSVColumn])] = []
  /// What has been loaded that the program's models could not read.
  package private(set) var unreadable: UnreadableDocuments = UnreadableDocuments()
  /// Whether such a document fails the load.
  package var isStrict: Bool = false

  private let writer: DocumentWriter
  private let modelTypes: ModelTypes
  private let options: LoadOptions
  private let wording: LoadWording
  private let idFields: [FieldPath]?
  private let incoming: FieldReader = FieldReader()
  @exclusivity(unchecked) private var targets: [Target] = []
  private var targetsByName: [String: Int] = [:]
  /// Where documents go now. A new collection is nil until its first document has shown its id.
  private var current: (collection: DocumentCollection?, target: Int)?
  /// The format of the whole-store dump that is being read; nil for any other file.
  private var dumpFormat: StoreFormat?
  /// Documents of the current collection.
  @exclusivity(unchecked) private var waiting: WaitingDocuments = WaitingDocuments()
  private let ids: IncomingIDs

  package init(into writer: DocumentWriter, options: LoadOptions, wording: LoadWording = .options)
    throws
  {
    self.writer = writer
    self.options = options
    self.wording = wording
    ids = IncomingIDs(mayAppend: options.append, wording: wording)
    idFields = try options.idField.map(FieldPath.list)
    modelTypes = try writer.modelTypes()
  }

  package var summaries: [LoadSummary] { targets.map(\.summary) }

  private var policy: WritePolicy { dumpFormat == nil ? .ordinary : .restoring }

  package func load(_ file: InputFile) throws {
    (current, dumpFormat) = (nil, nil)
    waiting = WaitingDocuments()
    do {
      try read(file)
      try leaveCollection()
    } catch let fault as WaitingDocuments.Fault {
      throw fault.error.at(fault.place, of: file.name)
    }
  }

  private func read(_ file: InputFile) throws {
    let name = options.collection ?? file.baseName
    let documents = try open(file, for: name)
    defer {
      if let shape = (documents as? DocumentFile)?.shapeInPlaceOfTables {
        possibleTables.append((file.name, shape))
      }
    }
    func selectOwnCollection() throws {
      guard let name else {
        throw StoreError(
          .invalidInput, "\(file.name) gives no name for a collection; \(wording.toNameCollection)")
      }
      try select(name)
    }

    func handle(_ event: DocumentFile.Event, at place: @autoclosure () -> TextPosition) throws {
      switch event {
      case .catalog(let catalog):
        try leaveCollection()
        try restore(catalog)
      case .collection(let member):
        guard options.collection == nil else {
          let path = (options.path.map { $0 + "." } ?? "") + FieldPath(name: member).description
          let advice = wording.toPickMember(at: path, isTable: options.shape == .tables)
          throw StoreError(.invalidInput, "each member of this file is a collection; \(advice)")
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
    if current == nil && dumpFormat == nil && options.shape != .tables { try selectOwnCollection() }
  }

  private func open(_ file: InputFile, for name: String?) throws -> any DocumentSource {
    guard try CSVFile.isWanted(for: file, by: options) else {
      let known = idFields ?? name.flatMap { writer.layout.collection(named: $0)?.rules.id }
      return try DocumentFile(
        file, shape: options.shape, path: options.path.map(FieldPath.init(parsing:)),
        idNames: known?.map { $0.names[0].lowercased() }
          ?? IncomingIDs.likelyNames(for: name ?? ""),
        encoding: options.encoding, wording: wording)
    }
    var options = options
    options.textFields += name.flatMap { modelTypes[$0]?.textMembers } ?? []
    options.textFields +=
      try name.flatMap(writer.layout.collection(named:)).map(writer.textMembers) ?? []
    let table = try CSVFile(file, options: options, wording: wording)
    tables.append((file.name, table.columns.filter { !$0.name.isEmpty }))
    return table
  }

  /// Call it after the last file. It refuses an option that has applied to none of them.
  package func finish() throws {
    let names = tables.flatMap { $0.columns.map(\.name) }
    if let field = options.textFields.first(where: { !names.contains($0) }) {
      throw StoreError(
        .invalidInput,
        "\(field.quoted) is to stay text, and is no column of a CSV file\(field.suggestion(from: names))"
      )
    }
    guard tables.isEmpty && (options.delimiter != nil || options.headerLine != nil) else { return }
    throw StoreError(.invalidInput, "a delimiter or a header line is given, and no file is CSV")
  }

  private func restore(_ dumped: Catalog) throws {
    dumpFormat = dumped.format
    let outcome = try CatalogRestore(dumped: dumped, writer: writer).run()
    overruled += outcome.overruled
    newExpiriesOfUpgrade = newExpiriesOfUpgrade ?? outcome.newExpiriesOfUpgrade
  }

  private func select(_ name: String) throws {
    try leaveCollection()
    let stored = writer.layout.collection(named: name)
    if stored == nil { try CollectionRules(name: name, id: IncomingIDs.usual).validate() }
    let collection = try idFields.map { try self.collection(named: name, withID: $0) } ?? stored
    let target = targetsByName[name] ?? targets.count
    if target == targets.count {
      targetsByName[name] = target
      targets.append(
        Target(
          summary: LoadSummary(
            collection: name, idField: (collection?.rules.id ?? IncomingIDs.usual).label),
          hadDocuments: try collection.map(hasDocuments) ?? false, awaitsID: collection == nil,
          modelType: modelTypes[name]))
    }
    current = (collection, target)
  }

  /// Writes the documents that wait, or makes the current collection if it has had none.
  private func leaveCollection() throws {
    try putWaiting()
    if case (nil, let target)? = current {
      _ = try collection(named: targets[target].summary.collection, withID: IncomingIDs.usual)
    }
    current = nil
  }

  private func hasDocuments(_ collection: DocumentCollection) throws -> Bool {
    try writer.count(of: collection) > 0
      && (!collection.expires || writer.count(DocumentQuery(), in: collection) > 0)
  }

  /// Makes the collection, or gives it this id if it has another.
  private func collection(named name: String, withID id: [FieldPath]) throws -> DocumentCollection {
    guard let stored = writer.layout.collection(named: name) else {
      return try writer.addCollection(named: name, id: id)
    }
    guard stored.rules.id != id else { return stored }
    do {
      try writer.changeRules(policy: policy) { $0.declare(CollectionRules(name: name, id: id)) }
    } catch var error as StoreError {
      error.advice = nil
      throw error
    }
    return try writer.collection(named: name)
  }

  /// Gives a collection that this load makes the id that its first document suggests.
  private func learnID(from json: ByteView, target: Int) throws {
    let name = targets[target].summary.collection
    let id =
      IncomingIDs.suggested(by: json, for: name) ?? current?.collection?.rules.id
      ?? IncomingIDs.usual
    current = (try collection(named: name, withID: id), target)
    targets[target].summary.idField = id.label
    targets[target].awaitsID = false
  }

  private func take(_ json: ByteView, member: String?, at place: @autoclosure () -> TextPosition)
    throws
  {
    if let target = current?.target, targets[target].awaitsID {
      try learnID(from: json, target: target)
    }
    guard case (let collection?, let target)? = current else {
      preconditionFailure("A collection is selected before its documents, and made by the first.")
    }

    incoming.read(json)
    var found: DocumentID?
    if collection.idFields.count == 1 {
      if let value = incoming.storedValue(of: collection.idFields[0]) {
        found = DocumentID(json: value)
      } else if let named = try ids.adding(
        to: json, member: member, in: collection, hadDocuments: targets[target].hadDocuments)
      {
        if member == nil { targets[target].summary.madeIDs += 1 }
        incoming.read(named)
      }
    }
    let id = try found ?? collection.id(of: incoming)
    if let member, DocumentID(member) != id { targets[target].summary.unusedNames += 1 }
    if collection.expires, let dumpFormat, dumpFormat < collection.format {
      try FormatUpgrade.checkExpiry(of: incoming, id: id, in: collection, reader: writer)
    }

    // With a unique index, the order of the writes decides which of them clash.
    let canWait = !collection.indexes.contains { $0.rule.isUnique }
    let key = id.key
    let isInOrder = waiting.isInOrder(key)
    if !canWait || (isInOrder && waiting.isEmpty) {
      return try put(id, into: collection, target: target)
    }
    waiting.append(incoming.json, key: key, place: place())
    if isInOrder || waiting.isFull { try putWaiting() }
  }

  private func putWaiting() throws {
    guard case (let collection?, let target)? = current else { return }
    try waiting.drain { json, key in
      incoming.read(json)
      let id =
        try DocumentID.uuid(key).mayShareKey ? collection.id(of: incoming) : .uuid(key)
      try put(id, into: collection, target: target)
    }
  }

  /// Writes the incoming document.
  private func put(_ id: DocumentID, into collection: DocumentCollection, target: Int) throws {
    do {
      let mode: WriteMode = options.onConflict == .replace ? .upsert : .insertUnlessIdentical
      switch try writer.put(incoming, id: id, into: collection, mode: mode, policy: policy).outcome
      {
      case .inserted: targets[target].summary.inserted += 1
      case .replaced: targets[target].summary.replaced += 1
      case .unchanged:
        targets[target].summary.unchanged += 1
        return
      }
      guard let mismatches = try targets[target].modelType?.mismatches(in: incoming.json) else {
        return
      }
      if isStrict, let first = mismatches.first { throw first.refusal(of: id, in: collection) }
      unreadable.add(mismatches, of: id, in: collection)
    } catch var error as StoreError where error.code == .alreadyExists {
      guard options.onConflict == .skip else {
        let place =
          targets[target].hadDocuments
          ? "is already in the store, or earlier in this load," : "appears earlier in this load"
        error.message = "\(collection.label(id)) \(place) with other contents"
        error.advice = wording.toResolveConflict
        throw error
      }
      targets[target].summary.skipped += 1
    }
  }

}
