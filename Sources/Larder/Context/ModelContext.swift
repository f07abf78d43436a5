import LarderPlatform

/// A unit of work: it gives one object for each id, keeps changes until they are saved, and can
/// take them back.
///
/// ```swift
/// let context = ModelContext(store)
/// try context.get(Film.self, id: 7)?.cast.append(Person(name: "Ann"))
/// if isCancelled { context.rollback() } else { try context.save() }
/// ```
///
/// A context belongs to one task. It holds no transaction between calls, and its queries answer as
/// if it had been saved. The manual's page on contexts says exactly what isolation it gives.
public final class ModelContext: ModelReader {
  /// The store that it reads from and saves to.
  public let store: DocumentStore

  /// Whether a save also requires the documents that were only read to be unchanged.
  let checksReads: Bool
  let changes: PendingChanges = PendingChanges()
  let undoneLoads: UndoneLoads = UndoneLoads()
  private(set) lazy var unsettled: UnsettledSides = UnsettledSides(undoneBy: changes)
  private(set) lazy var saver: Saver = Saver(of: self)
  @exclusivity(unchecked) private(set) var tables: [RecordTable] = []
  /// Whether any relationship may be showing only some of its members.
  private(set) var hasFilteredPrefetch: Bool = false
  /// A getter's failure, which the next throwing call throws.
  private var loadFailure: (any Error)?
  /// The context of `LarderSwiftData` that this one works for.
  package weak var owner: AnyObject?
  private let pinned: DocumentTransaction?

  /// Makes an empty context, which costs next to nothing.
  public convenience init(_ store: DocumentStore) {
    self.init(store, pinnedTo: nil)
  }

  /// With `transaction`, the context reads from that and not from new snapshots.
  init(
    _ store: DocumentStore, pinnedTo transaction: DocumentTransaction?, checksReads: Bool = false
  ) {
    (self.store, pinned, self.checksReads) = (store, transaction, checksReads)
  }

  deinit {
    releaseObjects()
  }

  public var _source: _ModelSource { _ModelSource(origin: .context(self)) }

  /// Whether a save has anything to do.
  public var hasChanges: Bool {
    changes.firstRefusal != nil || unsettled.hasReordering
      || tables.contains { $0.pendingCount > 0 }
  }

  /// The models that a save would add.
  public var insertedModels: [any Model] { models(.inserted) }

  /// The stored models that have changed, by an edit or by a delete rule.
  public var changedModels: [any Model] { models(.changed) }

  /// The stored models that a save would delete, those that delete rules reach included.
  public var deletedModels: [any Model] { models(.deleted) }

  /// The revision that this context read or last saved the model with; nil if it is not stored.
  ///
  /// It reads a model that the context has not read yet.
  public func revision<M: Model>(of type: M.Type, id: M.ID) throws -> Revision? {
    let key = id._identity.id.key
    if table(named: M.collection).revision(of: key) == nil { _ = try get(type, id: id) }
    return table(named: M.collection).revision(of: key).map(Revision.init(value:))
  }

  func withScope<Result>(_ body: (Scope) throws -> Result) throws -> Result {
    guard let pinned else { return try store.withReadScope(context: self, body) }
    return try body(Scope(store: store, transaction: pinned, context: self))
  }

  func didFailToLoad(_ error: any Error) { loadFailure = error }

  func didFilterPrefetch() { hasFilteredPrefetch = true }

  func throwLoadFailure() throws {
    if let failure = loadFailure.take() { throw failure }
  }

  func table(for type: ModelType) -> RecordTable {
    tables.first { $0.type === type } ?? table(named: type.name)
  }

  func table(named name: String) -> RecordTable {
    if let table = tables.first(where: { $0.name == name }) { return table }
    tables.append(RecordTable(name: name, type: store.types.first { $0.name == name }, of: self))
    return tables[tables.count - 1]
  }

  func record(for id: DocumentID, key: DocumentKey, in table: RecordTable) -> Record {
    table[key] ?? table.newRecord(for: id, key: key)
  }

  func record<M: Model>(of model: M) throws -> Record {
    if let record = model._classModel?._state.record, record.context === self { return record }
    let id = model.documentID
    return record(for: id, key: id.key, in: table(for: try store.modelType(M.self)))
  }

  func didRead<M: Model>(
    _ model: M, key: DocumentKey, revision: UInt64, of type: ModelType, known: Record?,
    in table: RecordTable
  ) {
    guard known != nil || type.isClass || checksReads else {
      return table.noteRead(of: key, revision: revision)
    }
    if known == nil, let object = model._classModel {
      return table.noteRead(of: object, key: key, revision: revision)
    }
    let record = known ?? table.newRecord(for: model.documentID, key: key)
    // The caller may still hold a value from an earlier read, so the first revision counts.
    record.stored.didRead(revision: revision, keepsFirst: checksReads || !type.isTracked)
    if let object = model._classModel {
      record.bind(object)
    } else if type.isClass {
      record.plainObject = model as AnyObject
    }
  }

  func didMiss(_ id: DocumentID, of type: ModelType) {
    guard checksReads || type.rules.expiry != nil else { return }
    let record = record(for: id, key: id.key, in: table(for: type))
    if !record.hasChange { record.stored.didMiss(isChecked: checksReads) }
  }

  /// The record for a model that is being inserted. An id whose document has vanished is free.
  ///
  /// The old record stays with its object, so that an edit to that still meets a conflict.
  func record(forNew id: DocumentID, in table: RecordTable) -> Record {
    let old = record(for: id, key: id.key, in: table)
    guard old.stored.hasVanished && !old.hasChange else { return old }
    changes.log(for: nil) { table[old.key] = old }
    return table.newRecord(for: id, key: old.key)
  }

  func storedRevision(of id: DocumentID, _ type: ModelType) throws -> UInt64? {
    try withScope {
      try $0.transaction.document(id: id, in: type.collection(in: $0.transaction))?.revision
    }
  }

  /// The loaded relationships, of any object in the context, that hold a record's model.
  func loadedHolders(of record: Record, onlyInverse: Bool = false) -> [(
    side: Relationship, owner: any ClassModel
  )] {
    tables.flatMap { table in
      (table.type?.sides.filter { $0.target === record.type && ($0.isInverse || !onlyInverse) }
        ?? []).flatMap { side in
          table.holders(of: record.key, in: side).compactMap(\.trackedObject)
            .filter { $0.relation(side.position).isLoaded }.map { (side, $0) }
        }
    }
  }

  private func models(_ kind: PendingRecords.Kind) -> [any Model] {
    changes.records(kind).compactMap { record in
      guard let type = record.type?.swiftType else { return nil }
      if let model = try? record.model(as: type) { return model }
      return try? withScope {
        try Scope(store: store, transaction: $0.transaction, context: nil).get(type, id: record.id)
      }
    }
  }

  /// Relationships hold their objects strongly and form cycles, so the context takes them apart.
  /// An object that is still held loads its relationships from the store again.
  private func releaseObjects() {
    for record in changes.listed {
      guard let state = record.trackedObject?._state else { continue }
      (state.revision, state.isModified) = (
        record.isStored ? record.revision : nil, record.hasChange
      )
      if record.isStored { state.isDeleted = false }
    }
    let related = tables.map { (type: $0.type, objects: $0.related.compactMap(\.trackedObject)) }
    for table in tables { table.close() }
    // A pending change holds its object, which still holds the record.
    for record in changes.listed { record.change = nil }
    for case (let type?, let objects) in related {
      for object in objects { object.releaseRelated(as: type) }
    }
  }
}
