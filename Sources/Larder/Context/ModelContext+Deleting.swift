import LarderPlatform

extension ModelContext {
  /// A record, with its object kept alive until the record holds it.
  private typealias Reached = (record: Record, object: (any ClassModel)?)

  /// Marks records as deleted and applies the store's delete rules, to any depth, in memory.
  func remove(_ records: [Record], in scope: Scope) throws {
    var doomed: [Reached] = records.reversed().map { ($0, $0.trackedObject) }
    var holders: [(reached: Reached, losses: [FieldPath: Set<DocumentID>])] = []
    var holderPositions: [ObjectIdentifier: Int] = [:]
    let collections = scope.transaction.layout.collections
    while let (record, object) = doomed.popLast() {
      guard !record.isDeleted else { continue }
      let collection = try scope.transaction.collection(named: record.table.name)
      for link in collection.links where link.rule.onOwnDelete == .cascade {
        for id in try ids(in: link.rule.field, of: record, in: collection, scope: scope) {
          if let target = try reach(id, in: collections[link.target], scope: scope) {
            doomed.append(target)
          }
        }
      }
      try markDeleted(record, object: object)

      for link in collection.incomingLinks where link.rule.onDelete != .deny {
        let holding = collections[link.holder]
        var query = try scope.holdersQuery(
          of: record.id, in: holding.field(link.rule.field), of: holding)
        query.distrustsIndexes = true
        var ids: [DocumentID] = []
        try scope.transaction.forEach(query, in: holding) { document in
          ids.append(holding.id(of: document))
          return true
        }
        for holder in try ids.compactMap({ try reach($0, in: holding, scope: scope) }) {
          guard link.rule.onDelete == .nullify else {
            doomed.append(holder)
            continue
          }
          let position = holderPositions[ObjectIdentifier(holder.record)] ?? holders.count
          if position == holders.count { holders.append((holder, [:])) }
          holderPositions[ObjectIdentifier(holder.record)] = position
          holders[position].losses[link.rule.field, default: []].insert(record.id)
        }
      }
    }
    for (holder, losses) in holders where !holder.record.isDeleted {
      for (path, ids) in losses { try nullify(ids, in: path, of: holder, scope: scope) }
    }
  }

  private func markDeleted(_ record: Record, object: (any ClassModel)?) throws {
    setChange(.delete(last: record.pendingContent, object: object), of: record)
    guard let object else { return }
    // The lists that hold it do not change, since their getters hide it. Their observers must know.
    var lists: [(owner: any ClassModel, position: Int)] = []
    for side in record.type?.relationships.values.map({ $0 }) ?? [] {
      guard let partner = side.partner else { continue }
      let relation = object.relation(side.position)
      let records = table(named: side.target.name)
      let owners =
        relation.contents.members ?? relation.ids.compactMap { records[$0.key]?.trackedObject }
      lists += owners.map { ($0, partner.position) }
      if side.isInverse && side.property.deleteRule == .nullify && !owners.isEmpty {
        edit(side, of: object) { $0.contents.members = [] }
      }
    }
    let mark = { [unowned self] (isDeleted: Bool) in
      object._state.isDeleted = isDeleted
      deletionCount += 1
      for (owner, position) in lists { owner.notifying(position) }
    }
    log(for: record) { mark(false) }
    mark(true)
  }

  private func nullify(_ ids: Set<DocumentID>, in path: FieldPath, of holder: Reached, scope: Scope)
    throws
  {
    let record = holder.record
    if let object = holder.object,
      let side = record.type?.relationships.values.first(where: { $0.field?.rule.path == path })
    {
      let remaining = try object.loadRelated(at: side.position, in: scope).filter {
        !ids.contains($0.documentID)
      }
      return edit(side, of: object) { $0.contents = .init(members: remaining) }
    }
    let collection = try scope.transaction.collection(named: record.table.name)
    guard let old = try json(of: record, in: collection, scope: scope) else { return }
    let new = try collection.field(path).removing(ids, from: old)
    guard let type = record.type, let object = holder.object else {
      setChange(.write(.json(new)), of: record)
      record.plainObject = nil
      return
    }
    // A field that the class does not know is left to the store, which applies the same rule.
    guard let position = object.shape.properties.firstIndex(where: { $0.key == path.names[0] }),
      let copy = object.shape.properties[position].copy,
      let before = try old.withView({ try type.decode(type.swiftType, from: $0)._classModel }),
      let after = try new.withView({ try type.decode(type.swiftType, from: $0)._classModel })
    else { return }
    if isFirstChange(to: position, of: record) { log(for: record) { copy(object, before) } }
    copy(object, after)
    markChanged(record, holding: object)
  }

  /// The record of a document that exists and is not deleted.
  private func reach(_ id: DocumentID, in collection: DocumentCollection, scope: Scope) throws
    -> Reached?
  {
    let table = table(named: collection.name)
    if let type = table.type, type.isTracked {
      return try scope.object(id, of: type).flatMap { object in
        object._state.record.map { ($0, object) }
      }
    }
    if let record = table[id.key], record.hasChange {
      return record.isDeleted ? nil : (record, nil)
    }
    guard let document = try scope.transaction.document(id: id, in: collection) else { return nil }
    let record = record(for: id, key: document.key, in: table)
    (record.isStored, record.revision) = (true, record.revision ?? document.revision)
    return (record, nil)
  }

  private func json(of record: Record, in collection: DocumentCollection, scope: Scope) throws
    -> [UInt8]?
  {
    guard record.pendingContent == nil else {
      return try unsaved(in: collection, scope: scope).json(at: record.key)
    }
    return try scope.transaction.document(at: record.key, in: collection)?.json.array
  }

  private func ids(
    in path: FieldPath, of record: Record, in collection: DocumentCollection, scope: Scope
  ) throws -> [DocumentID] {
    var fields = FieldReader()
    return try json(of: record, in: collection, scope: scope)?.withView { json in
      fields.read(json)
      return fields.value(of: collection.field(path)).linkedIDs
    } ?? []
  }
}
