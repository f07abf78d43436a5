/// One upsert of an object and of all that its relationships reach.
final class GraphUpsert: ContextOperation {
  let context: ModelContext
  private let onlyUniqueIDs: Bool
  /// Objects that have become the context's own.
  private var joined: [any ClassModel] = []
  /// Objects whose values go to their originals.
  private var copies: [any ClassModel] = []
  /// Relationships to merge into those of models that exist already.
  private var given: [GivenSide] = []
  /// The objects that `editedObjects` has passed.
  private var searched: Set<ObjectIdentifier> = []

  /// With `onlyUniqueIDs`, an object whose id is not marked unique is inserted, and the context's own are left alone.
  init(context: ModelContext, onlyUniqueIDs: Bool = false) {
    (self.context, self.onlyUniqueIDs) = (context, onlyUniqueIDs)
  }

  private var merger: SideMerger { SideMerger(context: context) }

  /// Returns whether there is a model with this id, and notes that the save may find otherwise.
  static func prepare(for id: DocumentID, _ type: ModelType, in context: ModelContext) throws
    -> Bool
  {
    let table = context.table(for: type)
    var record = context.record(for: id, key: id.key, in: table)
    guard !record.hasChange else { return !record.isDeleted }
    let exists = try context.storedRevision(of: id, type) != nil
    if !exists && context.checksReads {
      // It was read and has since been deleted, so the save will conflict, and `perform` will start again.
      guard record.revision == nil else { return true }
      record.stored.didMiss(isChecked: true)
    } else if !exists && record.isStored {
      record.stored.didMiss(isChecked: false)
      record = context.record(forNew: id, in: table)
    }
    if record.revision == nil { context.changes.setDoubt(.upserted, of: record) }
    return exists
  }

  func upsert(from root: any ClassModel) {
    var seen: Set<ObjectIdentifier> = []
    var waiting = [root]
    while let object = waiting.popLast()?.current {
      guard seen.insert(ObjectIdentifier(object)).inserted else { continue }
      changes.attempting(object) {
        if let record = object._state.record, record.context === context, !object._state.isDeleted {
          guard !onlyUniqueIDs else { return }
          waiting += try take(own: object, in: record, isRoot: object === root).reversed()
        } else {
          waiting += editedObjects(behind: object)
          waiting += try take(object, isRoot: object === root).reversed()
        }
      }
    }
    for object in joined { context.copies.replaceCopies(in: object) }
    merger.mergeStoredSides(among: given, joined: joined)
    context.attachment.reconcile(joined)
    merger.mergeInverseSides(among: given)
    for copy in copies { changes.attempting(copy) { try context.copies.mergeValues(of: copy) } }
  }

  /// Takes in an object from outside the context, and returns the objects to go on to.
  private func take(_ object: any ClassModel, isRoot: Bool) throws
    -> [any ClassModel]
  {
    let type = try context.store.modelType(Swift.type(of: object))
    try context.attachment.checkIsFree(object, of: type)
    let (id, wasRead) = (object.documentID, object.wasReadOutside(context))
    // A related model that was read and not changed is only a reference.
    let isReference = wasRead && !object._state.isModified && !isRoot
    let exists =
      try isReference
      || ((!onlyUniqueIDs || type.hasUniqueID) && Self.prepare(for: id, type, in: context))
    if exists, let record = context.table(for: type)[id.key], !record.isDeleted,
      let held = record.trackedObject
    {
      if wasRead && !isReference { try requireRevision(of: object, in: record, type) }
      let sides = held.sides.map { merger.detach($0, of: object, wasRead: wasRead, for: record) }
        .filter { !(wasRead && $0.side.isInverse) }
      context.copies.makeCopy(object, of: held)
      guard !isReference else { return [] }
      copies.append(object)
      given += sides
      return sides.flatMap(\.objects)
    }
    // One that was read and has gone since is new again.
    if wasRead && !exists { object._state.revision = nil }
    try context.attachment.join(object, replacesStored: exists && !wasRead)
    joined.append(object)
    let related = object.related
    if exists && !wasRead {
      given += merger.detachInverseSides(of: object)
      try keepPlaces(of: object, type)
    }
    if isRoot, let record = object._state.record { changes.markChanged(record, holding: object) }
    return related
  }

  /// Has the save write the context's own object if it is the root, and upsert it if it was to be
  /// inserted. Returns the objects to go on to.
  private func take(
    own object: any ClassModel, in record: Record, isRoot: Bool
  ) throws -> [any ClassModel] {
    let isInsert = record.hasChange && !record.isStored && record.doubt != .upserted
    guard isRoot || isInsert, let type = record.type else { return [] }
    let related = object.sides.flatMap { unexaminedMembers(of: $0, in: object) }
    changes.markChanged(record, holding: object)
    guard isInsert else { return related }
    changes.setDoubt(.upserted, of: record)
    if try context.storedRevision(of: record.id, type) != nil {
      changes.assume(record)
      given += merger.detachInverseSides(of: object)
    } else if context.checksReads {
      record.stored.didMiss(isChecked: true)
    }
    return related
  }

  /// The members at hand, less those of a long list that an earlier upsert of its owner has dealt with.
  private func unexaminedMembers(of side: Relationship, in owner: any ClassModel)
    -> [any ClassModel]
  {
    let relation = owner.relation(side.position)
    guard let list = relation.indexed(mayGoByKey: side.goesByKey) else {
      return relation.objects.living
    }
    let members = list.takeNewcomers(deletions: changes.deletions)
    // After an undo, one that has never been stored may be a plain insert again.
    changes.log(for: nil) { [new = members.filter { $0._state.record?.revision == nil }] in
      list.lookAgain(at: new)
    }
    return members.living
  }

  /// The edited objects that an object which was read outside leads to, through unedited ones.
  ///
  /// An upsert does not otherwise follow its inverse sides, nor any side of a mere reference.
  private func editedObjects(behind start: any ClassModel)
    -> [any ClassModel]
  {
    guard start.wasReadOutside(context) else { return [] }
    var (edited, waiting): ([any ClassModel], [any ClassModel]) = ([], start.related)
    while let object = waiting.popLast() {
      guard object.wasReadOutside(context), searched.insert(ObjectIdentifier(object)).inserted
      else {
        continue
      }
      if object._state.isModified { edited.append(object) } else { waiting += object.related }
    }
    return edited
  }

  /// Makes the save fail unless the revision that a copy was read with is still the stored one.
  private func requireRevision(of copy: any ClassModel, in record: Record, _ type: ModelType) throws
  {
    guard let read = copy._state.revision, read != record.revision else { return }
    // If the copy is up to date, it is the context's own revision that may not be.
    guard try record.revision == nil || context.storedRevision(of: record.id, type) != read else {
      return
    }
    changes.log(for: record) { [own = record.stored] in
      if record.revision == read { record.stored = own }
    }
    record.stored = .read(revision: read)
  }

  /// A child that replaces a stored one, and names the same parent, keeps its place in that.
  private func keepPlaces(of object: any ClassModel, _ type: ModelType) throws {
    guard !type.rankedSides.isEmpty else { return }
    try context.withScope { scope in
      let collection = try type.collection(in: scope.transaction)
      guard let document = try scope.transaction.document(id: object.documentID, in: collection)
      else { return }
      let fields = FieldReader()
      fields.read(document.json)
      for side in type.rankedSides {
        guard let link = side.field,
          case let parent = object.relation(side.position).ids, !parent.isEmpty,
          fields.value(of: link).linkedIDs == parent
        else { continue }
        let rank = side.rank(in: document.json)
        context.oneSide.edit(side, of: object) { $0.rank = rank }
      }
    }
  }
}
