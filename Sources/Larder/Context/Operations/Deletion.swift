import LarderPlatform

/// Marks models as deleted, and applies the store's delete rules to any depth, in memory.
struct Deletion: ContextOperation {
  let context: ModelContext
  let scope: Scope

  func remove(_ records: [Record]) throws {
    let source = ContextDeleteSource(context: context, scope: scope)
    let plan = try DeletePlan(
      deleting: records.map(source.address), under: scope.transaction.layout, in: source)
    for address in plan.deleted {
      guard let (record, object) = try source.reach(address) else { continue }
      try markDeleted(record, object: object)
    }
    for loss in plan.nullifications {
      guard let holder = try source.reach(loss.holder) else { continue }
      for (link, ids) in loss.links {
        try nullify(ids, in: link.rule.field, of: holder)
      }
    }
  }

  private func markDeleted(_ record: Record, object: (any ClassModel)?) throws {
    changes.setChange(.delete(last: record.pendingContent, object: object), of: record)
    guard let object else { return }
    // The lists that hold it do not change, since their getters hide it. Their observers must know.
    var lists: [(owner: any ClassModel, position: Int)] = []
    for side in object.sides {
      guard let partner = side.partner else { continue }
      let relation = object.relation(side.position)
      let records = context.table(for: side.target)
      let owners =
        relation.contents.members ?? relation.ids.compactMap { records[$0.key]?.trackedObject }
      lists += owners.map { ($0, partner.position) }
      if side.isInverse && side.property.deleteRule == .nullify && !owners.isEmpty {
        context.oneSide.edit(side, of: object) { $0.contents.members = [] }
      }
    }
    let mark = { [deletions = changes.deletions] (isDeleted: Bool) in
      deletions.set(object, isDeleted: isDeleted)
      for (owner, position) in lists { owner.notifying(position) }
    }
    changes.log(for: record) { mark(false) }
    mark(true)
  }

  private func nullify(
    _ ids: Set<DocumentID>, in path: FieldPath, of holder: ContextDeleteSource.Reached
  ) throws {
    let record = holder.record
    if let object = holder.object,
      let side = object._state.record?.type?.side(storedAt: path)
    {
      let relation = object.relation(side.position)
      if !relation.isLoaded { _ = try object.loadRelated(at: side.position, in: scope) }
      let lost = ids.compactMap { context.table(for: side.target)[$0.key]?.trackedObject }
      if let list = relation.indexed(mayGoByKey: false),
        lost.count(where: list.contains) == ids.count
      {
        return try context.oneSide.take(lost, outOf: side, of: object)
      }
      let remaining = try object.loadRelated(at: side.position, in: scope).filter {
        !ids.contains($0.documentID)
      }
      return context.oneSide.edit(side, of: object) { $0.contents = .init(members: remaining) }
    }
    let collection = try scope.transaction.collection(named: record.table.name)
    guard let old = try scope.json(of: record, in: collection) else { return }
    let new = try collection.field(path).removing(ids, from: old)
    guard let type = record.type, let object = holder.object else {
      changes.setChange(.write(.json(new, collection.format)), of: record)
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
    if changes.isFirstChange(to: position, of: record) {
      changes.log(for: record) { copy(object, before) }
    }
    copy(object, after)
    changes.markChanged(record, holding: object)
  }

}
