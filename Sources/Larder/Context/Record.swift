import LarderPlatform

/// What a context knows about one document.
final class Record {
  enum Content {
    case model(any Model)
    /// A document that a delete rule has edited, and that no object stands for.
    case json([UInt8], StoreFormat)
  }

  enum Change {
    case write(Content)
    /// `last` is a write that was pending, whose links decide what the delete reaches.
    case delete(last: Content?, object: AnyObject?)
  }

  /// Invariant: a record is reached only through its context, or through an object's state while
  /// `table.isOpen`, and the context closes its tables as it goes.
  unowned(unsafe) let context: ModelContext
  let table: RecordTable
  let id: DocumentID
  let key: DocumentKey

  /// The one `@Model` object for this id, while anything holds it.
  ///
  /// A weak reference would slow every use of the object. Invariant: this is set only by `bind`, and
  /// the object's state, which the object alone owns, calls `objectWasFreed` as it goes.
  @exclusivity(unchecked) private(set) unowned(unsafe) var trackedObject: (any ClassModel)?
  /// The same for a class without `@Model`.
  @exclusivity(unchecked) weak var plainObject: AnyObject?
  /// Whether it was inserted after a delete that did not know if it was stored.
  var isReinserted: Bool = false
  /// Whether it was upserted without having been read, so that it may or may not be stored by the save.
  var isUpserted: Bool = false
  /// Whether a later look did not find the document, which has expired or been deleted.
  var hasVanished: Bool = false
  /// The revision that the context read, which a save requires to be the stored one still.
  @exclusivity(unchecked) var revision: UInt64?
  /// Whether the document is taken to be in the store.
  @exclusivity(unchecked) var isStored: Bool = false
  /// Whether `perform` looked for the document and did not find it.
  var wasAbsent: Bool = false
  @exclusivity(unchecked) var change: Change? {
    didSet {
      switch change {
      case .none: (hasChange, isDeleted) = (false, false)
      case .write: (hasChange, isDeleted) = (true, false)
      case .delete: (hasChange, isDeleted) = (true, true)
      }
    }
  }
  // Looking at `change` copies the model in it, so these say what it is.
  @exclusivity(unchecked) private(set) var hasChange: Bool = false
  @exclusivity(unchecked) private(set) var isDeleted: Bool = false
  /// Rises with every edit, so that an async save can tell what changed while it ran.
  @exclusivity(unchecked) var version: Int = 0
  @exclusivity(unchecked) var isListed: Bool = false
  /// The properties whose old values the undo log has, as of this savepoint.
  @exclusivity(unchecked) var logged: (epoch: Int, positions: [Int]) = (0, [])

  init(id: DocumentID, key: DocumentKey, in table: RecordTable, of context: ModelContext) {
    self.id = id
    self.key = key
    self.table = table
    self.context = context
  }

  var type: ModelType? { table.type }
  var object: AnyObject? { trackedObject ?? plainObject }

  /// Makes `object` the one that this record stands for, and parts from any other.
  func bind(_ object: (any ClassModel)?) {
    let old = trackedObject
    trackedObject = object
    // What was logged restores the old object's properties, and not the new one's.
    if old != nil { logged = (0, []) }
    old?._state.record = nil
    object?._state.record = self
  }

  func objectWasFreed() {
    trackedObject = nil
    table.freedCount += 1
  }

  /// A model that was inserted and then deleted comes to nothing.
  var isPending: Bool { hasChange && (isStored || !isDeleted) }

  var pendingContent: Content? { if case .write(let content) = change { content } else { nil } }

  /// Whether `model(as:)` has an answer.
  var hasModel: Bool { (hasChange && !isDeleted) || object != nil }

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
}
