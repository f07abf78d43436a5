/// What `@Model` objects have to do with one write, which must be settled when the write ends.
///
/// They are in no context, so nothing else would notice an edit that is never written, or a
/// relationship that holds what a failed write made.
final class WriteJournal {
  private var isOpen: Bool = true
  /// Objects learn that they are stored only if the write commits.
  @exclusivity(unchecked) private var written: [(state: _ModelState, revision: UInt64)] = []
  /// Those that have joined a context since, whose states must not outlive them.
  private var joined: [AnyObject] = []
  /// How many of those there may be before the ones that nothing else holds are let go.
  private var writtenLimit: Int = 256
  /// Objects that have changed since the write last read or wrote them.
  @exclusivity(unchecked) private var edited: [ObjectIdentifier: any ClassModel] = [:]
  /// Each unloads a relationship that was loaded from the write's uncommitted state.
  private var unloads: [() -> Void] = []

  func didWrite(_ state: _ModelState, revision: UInt64) {
    if written.count == writtenLimit { forgetUnheldObjects() }
    written.append((state, revision))
    state.journal = self
    if !edited.isEmpty { edited[ObjectIdentifier(state)] = nil }
  }

  private func forgetUnheldObjects() {
    var kept = 0
    for position in written.indices where !isKnownUniquelyReferenced(&written[position].state) {
      written.swapAt(kept, position)
      kept += 1
    }
    written.removeLast(written.count - kept)
    writtenLimit = 2 * kept + 256
  }

  func didJoinContext(_ object: any ClassModel) {
    if isOpen { joined.append(object) }
  }

  func didEdit(_ object: any ClassModel) {
    if isOpen { edited[ObjectIdentifier(object._state)] = object }
  }

  func didLoad(_ members: [any ClassModel], at position: Int, of object: any ClassModel) {
    let relation = object.relation(position)
    let unstored = relation.unstored
    unloads.append { [weak object] in
      guard let object, object._state.record == nil else { return }
      let property = object.shape.properties[position]
      let loaded = Set(members.map { ObjectIdentifier($0) })
      // Ids stay, so an assignment that was made meanwhile is kept with its new members.
      let assigned = relation.objects.filter { !loaded.contains(ObjectIdentifier($0)) }
      object.notifying(position) {
        if !object.isInverse(position) { relation.unload(isToMany: property.isToMany) }
        (relation.contents.members, relation.unstored) = (nil, unstored)
        relation.remember(assigned, carries: true)
      }
    }
  }

  /// One error for each type that has an edit which the write, now at its end, has not stored.
  func unwrittenEdits(in scope: Scope) throws -> [StoreError] {
    var errors: [String: StoreError] = [:]
    for object in edited.values where object._state.record == nil {
      let (type, id) = (try scope.store.modelType(Swift.type(of: object)), object.documentID)
      guard errors[type.name] == nil,
        try scope.transaction.document(id: id, in: type.collection(in: scope.transaction)) != nil
      else { continue }
      errors[type.name] = StoreError(
        .misuse,
        "\(type.name) \(id.label) was changed inside a write that did not store the change",
        advice: "Call tx.update with it, or use store.perform, which notices changes.",
        collection: type.name, id: id)
    }
    return Array(errors.values)
  }

  func didCommit(to store: DocumentStore) {
    for (state, revision) in written {
      (state.store, state.revision) = (store, revision)
      state.isModified = edited[ObjectIdentifier(state)] != nil
    }
    unloads = []
  }

  /// Unless the write has committed, this takes back what relationships have learnt from it.
  func close() {
    for unload in unloads { unload() }
    (isOpen, written, edited, unloads) = (false, [], [:], [])
    joined = []
  }
}
