import LarderPlatform

/// What a context knows about one document.
final class Record {
  enum Content {
    case model(any Model)
    /// A document that a delete rule has edited, and that no object stands for.
    case json([UInt8], StoreFormat)
  }

  /// What the next save does to the document.
  enum Change {
    case write(Content)
    /// `last` is a write that was pending, whose links decide what the delete reaches.
    case delete(last: Content?, object: AnyObject?)
  }

  /// Why a write may find the store otherwise than `stored` says, and must then go ahead.
  enum Doubt {
    /// It was inserted after a delete that did not know if it was stored.
    case reinserted
    /// It was upserted without having been read.
    case upserted
  }

  private enum ChangeKind { case none, write, delete }

  let table: RecordTable
  let id: DocumentID
  let key: DocumentKey
  var stored: StoredState {
    didSet { if kind != .none { countPending(was: kind == .write || oldValue.isStored) } }
  }
  @exclusivity(unchecked) var change: Change? {
    didSet {
      let wasPending = isPending
      switch change {
      case .none: kind = .none
      case .write: kind = .write
      case .delete: kind = .delete
      }
      countPending(was: wasPending)
    }
  }
  var doubt: Doubt?
  /// Rises with every edit, so that an async save can tell what changed while it ran.
  var version: Int = 0
  /// Whether it is in the `listed` of its context's changes.
  var isListed: Bool = false
  /// Whether it is among its table's records to encode.
  var awaitsEncoding: Bool = false
  /// A bit for each list of `PendingRecords` that it is in.
  var pendingLists: UInt8 = 0
  /// Whether it is among its table's `related`.
  var mayHoldObjects: Bool = false
  var undoState: UndoLog.RecordState = UndoLog.RecordState()
  /// The one `@Model` object for this id, while anything holds it.
  ///
  /// A weak reference would slow every use of the object. Invariant: this is set only by binding, and
  /// the object's state, which the object alone owns, calls `objectWasFreed` as it goes.
  private(set) unowned(unsafe) var trackedObject: (any ClassModel)?
  /// The same for a class without `@Model`.
  weak var plainObject: AnyObject?
  /// Looking at `change` copies the model in it, so this says what it is.
  private var kind: ChangeKind = .none

  init(id: DocumentID, key: DocumentKey, in table: RecordTable, stored: StoredState) {
    (self.id, self.key, self.table, self.stored) = (id, key, table, stored)
  }

  var context: ModelContext { table.context }
  var type: ModelType? { table.type }
  var object: AnyObject? { trackedObject ?? plainObject }
  var isStored: Bool { stored.isStored }
  var revision: UInt64? { stored.revision }
  var hasChange: Bool { kind != .none }
  var hasWrite: Bool { kind == .write }
  var isDeleted: Bool { kind == .delete }

  /// A model that was inserted and then deleted comes to nothing.
  var isPending: Bool { hasWrite || (isDeleted && isStored) }

  var pendingContent: Content? { if case .write(let content) = change { content } else { nil } }

  /// Makes `object` the one that this record stands for, and parts from any other.
  func bind(_ object: (any ClassModel)?) {
    if let old = trackedObject {
      // What was logged restores the old object's properties, and not the new one's.
      undoState.forgetProperties()
      old._state.record = nil
      table.didChangeRelationships(of: self)
      table.freedCount += 1
    }
    trackedObject = object
    object?._state.record = self
  }

  func objectWasFreed() {
    trackedObject = nil
    table.freedCount += 1
  }

  /// Whether `model(as:)` has an answer.
  var hasModel: Bool { hasWrite || object != nil }

  /// For a record that `hasModel`. It keeps an optional of a generic type off a query's hot path.
  @inline(never)
  func heldModel<M: Model>(as swiftType: M.Type) throws -> M {
    guard let model = try model(as: swiftType) else {
      preconditionFailure("A collection has one model type.")
    }
    return model
  }

  /// The model as the context has it; nil if it has to be read.
  func model<M: Model>(as swiftType: M.Type) throws -> M? {
    switch pendingContent {
    case .model(let model): model as? M
    case .json(let json, let format):
      try plainObject as? M
        ?? json.withView { try type?.decode(swiftType, from: $0, format: format) }
    case nil: object.flatMap { $0 as? M }
    }
  }

  var alreadyPresent: StoreError {
    StoreError(
      .alreadyExists,
      "\(table.name) \(id.label) cannot be taken in, because the context has another model with that id",
      advice: "Change the one that it has.", collection: table.name, id: id)
  }

  var alreadyDeleted: StoreError {
    StoreError(
      .notFound,
      "\(table.name) \(id.label) cannot be updated, because it has been deleted",
      collection: table.name, id: id)
  }

  private func countPending(was wasPending: Bool) {
    table.pendingCount += (isPending ? 1 : 0) - (wasPending ? 1 : 0)
    if isPending && table.isOpen { context.changes.didBecomePending(self) }
  }
}

extension Record.Content {
  func json(of record: Record, using writer: inout _Writer) throws -> [UInt8] {
    var json: [UInt8] = []
    try append(of: record, to: &json, using: &writer)
    return json
  }

  func append(of record: Record, to bytes: inout [UInt8], using writer: inout _Writer) throws {
    switch self {
    case .json(let json, _): bytes += json
    case .model(let model):
      guard model.documentID == record.id else {
        throw StoreError(
          .invalidID,
          "the id of \(record.table.name) \(record.id.label) has been changed to \(model.documentID.label)",
          advice: "An id cannot change; insert a new model and delete this one.",
          collection: record.table.name, id: record.id)
      }
      try record.type?.encode(model, id: record.id, to: &writer)
      bytes += writer.bytes.view.raw
    }
  }
}
