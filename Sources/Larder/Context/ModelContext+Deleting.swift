import LarderPlatform

extension ModelContext {
  /// Marks records as deleted and applies the store's delete rules, to any depth, in memory.
  func remove(_ records: [Record], in scope: Scope) throws {
    let source = ContextDeleteSource(context: self, scope: scope)
    let plan = try DeletePlan(
      deleting: records.map(source.address), under: scope.transaction.layout, in: source)
    for address in plan.deleted {
      guard let (record, object) = try source.reach(address) else { continue }
      try markDeleted(record, object: object)
    }
    for loss in plan.nullifications {
      guard let holder = try source.reach(loss.holder) else { continue }
      for (link, ids) in loss.links {
        try nullify(ids, in: link.rule.field, of: holder, scope: scope)
      }
    }
  }

  private func markDeleted(_ record: Record, object: (any ClassModel)?) throws {
    setChange(.delete(last: record.pendingContent, object: object), of: record)
    guard let object else { return }
    // The lists that hold it do not change, since their getters hide it. Their observers must know.
    var lists: [(owner: any ClassModel, position: Int)] = []
    for side in object.sides {
      guard let partner = side.partner else { continue }
      let relation = object.relation(side.position)
      let records = table(for: side.target)
      let owners =
        relation.contents.members ?? relation.ids.compactMap { records[$0.key]?.trackedObject }
      lists += owners.map { ($0, partner.position) }
      if side.isInverse && side.property.deleteRule == .nullify && !owners.isEmpty {
        edit(side, of: object) { $0.contents.members = [] }
      }
    }
    let mark = { [unowned self] (isDeleted: Bool) in
      deletions.set(object, isDeleted: isDeleted)
      for (owner, position) in lists { owner.notifying(position) }
    }
    log(for: record) { mark(false) }
    mark(true)
  }

  private func nullify(
    _ ids: Set<DocumentID>, in path: FieldPath, of holder: ContextDeleteSource.Reached, scope: Scope
  )
    throws
  {
    let record = holder.record
    if let object = holder.object,
      let side = object.sides.first(where: { $0.field?.rule.path == path })
    {
      let relation = object.relation(side.position)
      if !relation.isLoaded { _ = try object.loadRelated(at: side.position, in: scope) }
      let lost = ids.compactMap { table(for: side.target)[$0.key]?.trackedObject }
      if let list = relation.indexed(mayGoByKey: false),
        lost.count(where: list.contains) == ids.count
      {
        return try take(lost, outOf: side, of: object)
      }
      let remaining = try object.loadRelated(at: side.position, in: scope).filter {
        !ids.contains($0.documentID)
      }
      return edit(side, of: object) { $0.contents = .init(members: remaining) }
    }
    let collection = try scope.transaction.collection(named: record.table.name)
    guard let old = try json(of: record, in: collection, scope: scope) else { return }
    let new = try collection.field(path).removing(ids, from: old)
    guard let type = record.type, let object = holder.object else {
      setChange(.write(.json(new, collection.format)), of: record)
      record.plainObject = nil
      return
    }
    // A field that the class does not know is left to the store, which applies the same rule.
    guard let position = object.shape.properties.firstIndex(where: { $0.key == path.names[0] }),
      let copy = object.shape.properties[position].copy,
      let before = try old.withView({
        try type.decode(type.swiftType, from: $0, format: collection.format)._classModel
      }),
      let after = try new.withView({
        try type.decode(type.swiftType, from: $0, format: collection.format)._classModel
      })
    else { return }
    if undoLog.isFirstChange(to: position, of: record) { log(for: record) { copy(object, before) } }
    copy(object, after)
    markChanged(record, holding: object)
  }

  /// A record's document, with its pending change if it has one.
  func json(of record: Record, in collection: DocumentCollection, scope: Scope) throws
    -> [UInt8]?
  {
    guard record.pendingContent == nil else {
      return try scope.pending(in: collection)?.json(at: record.key)
    }
    return try scope.transaction.document(at: record.key, in: collection)?.json.array
  }
}
