/// What a container's context does as a save begins.
struct ContainerSave: ContextOperation {
  let context: ModelContext

  func prepare() throws {
    try mergeRepeats()
    try checkRequiredRelationships()
  }

  /// Has each inserted object whose unique value is taken update the model that has it, and become
  /// another name for that one.
  ///
  /// It waits for the save, since a program may insert an object first and give it its values later.
  private func mergeRepeats() throws {
    var kept: Set<DocumentKey> = []
    try context.withScope { scope in
      for record in changes.records(.inserted) {
        guard let object = record.trackedObject, let type = record.type else { continue }
        guard let (held, values) = try holder(ofValuesOf: record, type, among: kept, in: scope)
        else {
          kept.insert(record.key)
          continue
        }
        try absorb(object, into: held, values: values, of: type)
      }
    }
    if let refusal = changes.firstRefusal { throw refusal }
  }

  /// Refuses a relationship that is not optional, and that has been emptied from its other side.
  private func checkRequiredRelationships() throws {
    for record in changes.records(.any) where record.hasWrite {
      guard let object = record.trackedObject else { continue }
      for side in object.sides where side.property.needsMember && !side.isInverse {
        guard object.relation(side.position).ids.isEmpty else { continue }
        throw StoreError(
          .danglingLink,
          "\(side.label) of \(record.table.name) \(record.id.label) is empty, and is not optional",
          advice: "Give it another \(side.target.name), or delete the model.",
          collection: record.table.name, id: record.id, field: side.property.key)
      }
    }
  }

  /// The stored model, or else the one among `earlier` inserts, that has one of the record's unique
  /// values; and an object with the record's values and that model's id.
  private func holder(
    ofValuesOf record: Record, _ type: ModelType, among earlier: Set<DocumentKey>, in scope: Scope
  ) throws -> (held: any ClassModel, values: any ClassModel)? {
    // Pass over the unique indexes that only enforce a one-to-one relationship.
    let sides = type.sides.filter { $0.partner?.isToMany == false }.map { [$0.field?.rule.path] }
    let indexes = type.rules.indexes.filter {
      $0.isUnique && $0.fields != type.rules.id && !sides.contains($0.fields)
    }
    guard !indexes.isEmpty, case let collection = try type.collection(in: scope.transaction),
      let json = try scope.json(of: record, in: collection)
    else { return nil }
    func isEarlier(_ key: DocumentKey) -> Bool {
      earlier.contains(key) || record.table[key]?.isStored != false
    }
    for index in indexes {
      let found = try scope.withHolder(
        ofValuesIn: json, at: UniqueKey(on: index.fields, of: collection), of: type,
        eligible: isEarlier
      ) { document, renamed in
        (
          id: collection.id(of: document),
          values: try type.decode(type.swiftType, from: renamed, format: collection.format)
            ._classModel,
          isOutOfDate: record.table[document.key].map {
            !$0.hasChange && $0.revision != document.revision
          } == true
        )
      }
      guard let found, let values = found.values, let held = try scope.object(found.id, of: type)
      else { continue }
      if found.isOutOfDate { try context.refresh(held) }
      return (held, values)
    }
    return nil
  }

  private func absorb(
    _ object: any ClassModel, into held: any ClassModel, values: any ClassModel, of type: ModelType
  ) throws {
    guard let record = object._state.record else { return }
    try context.savepoint {
      // Point each stored relationship at `held` in place of `object`.
      for (side, owner) in context.loadedHolders(of: record) where !side.isInverse {
        let members = try owner.loadRelated(at: side.position).map { $0 === object ? held : $0 }
        context.bothSides.setRelated(
          side.distinct(members), of: owner, side: side, keepingIDs: false)
      }
      try context.copies.give(values, relatedAs: object, to: held, type: type)
      // With its relationships empty, its delete takes nothing with it.
      for side in object.sides {
        context.bothSides.setRelated([], of: object, side: side, keepingIDs: false)
      }
      try context.withScope { try Deletion(context: context, scope: $0).remove([record]) }
      context.copies.makeCopy(object, of: held)
    }
  }
}
