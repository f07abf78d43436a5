/// For macro expansions only: what a `@Model` object knows beyond its properties.
///
/// Invariant: nothing holds a state without holding its object, so its `deinit` marks the object's.
public final class _ModelState {
  @usableFromInline let registrar: ObservationRegistrar = ObservationRegistrar()
  /// The context's record of the object, while a context has it.
  var record: Record? {
    get { lastRecord?.table.isOpen == true ? lastRecord : nil }
    set { lastRecord = newValue }
  }
  @exclusivity(unchecked) private var lastRecord: Record?
  /// Where the object was read from or saved to, and so where its relationships load from.
  @exclusivity(unchecked) var store: DocumentStore?
  /// The revision that it was read or saved with; nil if it has never been stored.
  @exclusivity(unchecked) var revision: UInt64?
  @exclusivity(unchecked) var isDeleted: Bool = false
  /// Whether it has changed since it was read, while in no context.
  @exclusivity(unchecked) var isModified: Bool = false
  /// By the position of their property. Complete only once `hasAdopted`.
  @exclusivity(unchecked) var relations: [Int: Relation] = [:]
  @exclusivity(unchecked) var hasAdopted: Bool = false
  /// Whether it was read from a document, so that what an initializer left means nothing.
  @exclusivity(unchecked) var isFromDocument: Bool = false
  /// The object that a context had for its id when this one was upserted, and has its values.
  @usableFromInline @exclusivity(unchecked) var original: (any ClassModel)?
  /// The write that read or wrote it last, which must hear of an edit that it might not store.
  @exclusivity(unchecked) var journal: WriteJournal?
  /// The properties whose `willSet` or `didSet` is running.
  private var observers: [String] = []

  public init() {}

  deinit {
    record?.objectWasFreed()
  }

  /// Takes the relationships that were read as ids.
  public func finishReading(_ reader: inout _Reader) {
    isFromDocument = reader.keyed == nil
    if let read = reader.relations.take() { relations = read }
  }

  /// Runs a property observer, but as in Swift not for a change that it makes itself.
  public func observe<Value>(
    _ name: String, _ value: Any, like example: Value, _ observer: (Value) -> Void
  ) {
    guard !observers.contains(name), let value = value as? Value else { return }
    observers.append(name)
    defer { observers.removeLast() }
    observer(value)
  }

  /// Notes an edit to the property at `position`.
  func markChanged(_ model: any ClassModel, at position: Int) {
    if let record { return record.context.markChanged(record, holding: model) }
    isModified = true
    journal?.didEdit(model)
  }
}

extension ClassModel {
  var shape: _Shape { Self._generatedShape }

  /// The state of the relationship at `position`.
  func relation(_ position: Int) -> Relation {
    guard let relation = allRelations[position] else {
      preconditionFailure("\(Self.self) has no such relationship.")
    }
    return relation
  }

  var allRelations: [Int: Relation] {
    guard !_state.hasAdopted else { return _state.relations }
    _state.hasAdopted = true
    guard shape.hasRelationships else { return [:] }
    _adoptRelationships()
    if _state.isFromDocument {
      for (position, relation) in _state.relations where shape.properties[position].inverse != nil {
        relation.contents.members = nil
      }
    }
    return _state.relations
  }
}
