/// For macro expansions only: what a `@Model` object knows beyond its properties.
///
/// Invariant: while a context has the object, nothing holds its state without holding it too. So the
/// state's `deinit` marks the object's.
public final class _ModelState {
  private let registrar: LazyRegistrar = LazyRegistrar()
  /// The context's record of the object, while a context has it.
  var record: Record? {
    get {
      guard let readInto else { return lastRecord?.table.isOpen == true ? lastRecord : nil }
      return readInto.table.isOpen ? readInto.table[readInto.key] : nil
    }
    set { (lastRecord, readInto) = (newValue, nil) }
  }
  private var lastRecord: Record?
  /// Where a context has it as a `ReadObject`, until its record is made.
  @exclusivity(unchecked) private var readInto: (table: RecordTable, key: DocumentKey)?
  /// Where the object was read from or saved to, and so where its relationships load from.
  var store: DocumentStore?
  /// The revision that it was read or saved with; nil if it has never been stored.
  var revision: UInt64?
  var isDeleted: Bool = false
  /// Whether it has changed since it was read, while in no context.
  var isModified: Bool = false
  /// Whether what an initializer put in the relationship properties has been taken over, or means nothing.
  fileprivate var hasAdopted: Bool = false
  /// The first of the relationships that have a `Relation`, which leads to the others.
  @exclusivity(unchecked) private(set) var firstRelation: Relation?
  /// A to-one relationship that has been read and not used, and so has none yet.
  @exclusivity(unchecked) private var unusedLink: ReadLink?
  /// The object that a context had for its id when this one was upserted, and has its values.
  @usableFromInline @exclusivity(unchecked) var original: (any ClassModel)?
  /// The write that read or wrote it last, which must hear of an edit that it might not store.
  var journal: WriteJournal?

  /// The properties whose `willSet` or `didSet` is running.
  private var observers: [String]?

  /// Whether an initializer is running that will say when it has ended.
  var isInitializing: Bool = false

  /// Whether its class is written for a container.
  let hasContainerSpellings: Bool
  /// New objects that came to point at this one while it was new too. They join a container's context with it.
  var followers: [any ClassModel]?

  public init() {
    hasContainerSpellings = false
  }

  public init(isInitializing: Bool) {
    (self.isInitializing, hasContainerSpellings) = (isInitializing, true)
  }

  deinit {
    if let readInto {
      if readInto.table.isOpen { readInto.table.readObjectWasFreed(at: readInto.key) }
    } else {
      record?.objectWasFreed()
    }
    if original != nil || mayHoldMembers { ReleaseQueue.release(&firstRelation, &original) }
  }

  /// False if it is plain at one look that releasing its relationships would release no other object.
  @inline(__always) var mayHoldMembers: Bool { firstRelation?.isOnlyIDs == false }

  func join(_ table: RecordTable, at key: DocumentKey) { readInto = (table, key) }

  /// Takes the relationships that were read as ids.
  public func finishReading(_ reader: inout _Reader) {
    (hasAdopted, isInitializing) = (reader.keyed == nil, false)
    if let read = reader.relations.take() { firstRelation = read }
    if let read = reader.link.take() { unusedLink = read }
  }

  /// Runs a property observer, but as in Swift not for a change that it makes itself.
  public func observe<Value>(
    _ name: String, _ value: Any, like example: @autoclosure () -> Value,
    _ observer: (Value) -> Void
  ) {
    guard observers?.contains(name) != true, let value = value as? Value else { return }
    observers = (observers ?? []) + [name]
    defer { observers?.removeLast() }
    observer(value)
  }

  /// What to tell of a read; nil if nobody can be observing.
  @usableFromInline var observationOfRead: LazyRegistrar.Box? { registrar.forRead }

  /// What to tell of a change; nil if nobody has observed the object.
  var observation: LazyRegistrar.Box? { registrar.existing }

  func withMutation<M: ClassModel, Value>(
    of model: M, _ keyPath: KeyPath<M, Value>, _ change: () -> Void
  ) {
    guard let observation else { return change() }
    observation.registrar.withMutation(of: model, keyPath: keyPath, change)
  }

  /// Notes an edit to one of the model's properties.
  func markChanged(_ model: any ClassModel) {
    if let record { return record.context.changes.markChanged(record, holding: model) }
    isModified = true
    journal?.didEdit(model)
  }

  /// Takes over what an initializer put in a relationship's property, unless ids were read for it.
  @usableFromInline
  func adopt(_ members: [any ClassModel], at position: Int, isToMany: Bool) {
    guard existingRelation(position) == nil else { return }
    let rank = isToMany || members.isEmpty ? nil : Rank.next()
    add(Relation(at: position, .init(members: members, rank: rank)))
  }

  func existingRelation(_ position: Int) -> Relation? {
    var relation = firstRelation
    while let passed = relation, passed.position != position { relation = passed.next }
    guard unusedLink?.position == position, let made = unusedLink.take()?.makeRelation() else {
      return relation
    }
    add(made)
    return made
  }

  /// Gives a to-one relationship the rank that its document has, unless it has one.
  ///
  /// - Returns: False if the relationship has not been read or used.
  @inline(__always)
  func offer(rank: Double, at position: Int) -> Bool {
    guard unusedLink?.position == position else {
      return existingRelation(position)?.offer(rank: rank) != nil
    }
    if unusedLink?.rank == nil { unusedLink?.rank = rank }
    return true
  }

  func add(_ relation: Relation) {
    relation.next = firstRelation.take()
    firstRelation = relation
  }

  /// Those that have a `Relation`, in no order.
  var usedRelations: some Sequence<Relation> {
    sequence(state: firstRelation) { next in
      defer { next = next?.next }
      return next
    }
  }
}

extension ClassModel {
  var shape: _Shape { Self._generatedShape }

  /// Lends the state with no counting of references, which costs more than a look at it does.
  ///
  /// Invariant: an object has one state for all of its life, and outlives the loan.
  @inline(__always)
  func withState<Result>(_ body: (_ModelState) throws -> Result) rethrows -> Result {
    defer { extendLifetime(self) }
    return try _unretainedState._withUnsafeGuaranteedRef(body)
  }

  /// The state of the relationship at `position`.
  func relation(_ position: Int) -> Relation {
    withState { state in
      if !state.hasAdopted {
        state.hasAdopted = true
        _adoptRelationships()
      }
      if let known = state.existingRelation(position) { return known }
      // The document had no such field.
      let relation = Relation(at: position, .init(members: isInverse(position) ? nil : []))
      state.add(relation)
      return relation
    }
  }

  /// Makes a change to the property at `position`, and tells its observers.
  func notifying(_ position: Int, _ change: () -> Void = {}) {
    guard _state.observation != nil else { return change() }
    shape.properties[position].observing?(self, change)
  }

  /// In the order of their properties.
  var allRelations: [Relation] { shape.relationshipPositions.map(relation) }
}
