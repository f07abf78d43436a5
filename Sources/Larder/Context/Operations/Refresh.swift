import LarderPlatform

/// Drops a model's pending changes and reads it again.
struct Refresh: ContextOperation {
  let context: ModelContext
  let scope: Scope

  func refresh<M: Model>(_ model: M) throws -> M? {
    let record = try context.record(of: model)
    guard !record.isDeleted else {
      // Taking back one delete would leave in place whatever its rules have done.
      throw StoreError(
        .misuse,
        "\(record.table.name) \(record.id.label) cannot be refreshed while its delete is pending",
        advice: "Roll back first, or save with onConflict: .replace.",
        collection: record.table.name, id: record.id)
    }
    let held = record.trackedObject
    let fresh = try Scope(store: context.store, transaction: scope.transaction, context: nil).get(
      M.self, id: record.id)
    let sameRanks = try unchangedRanks(of: record)
    record.undoState.forgetSteps()
    (record.change, record.stored, record.doubt) = (nil, .unknown, nil)
    changes.touch(record)
    defer {
      if let held {
        unloadSides(
          affectedBy: held, of: record, asStored: fresh?._classModel, sameRanks: sameRanks)
      }
    }

    if let held, let source = fresh?._classModel, let revision = source._state.revision,
      try update(held, from: source, record: record)
    {
      (record.stored, held._state.revision) = (.read(revision: revision), revision)
      return held as? M
    }
    if let held {
      record.bind(nil)
      if let type = record.type { held.releaseRelated(as: type) }
      held._state.revision = nil
      changes.deletions.set(held, isDeleted: fresh == nil)
    }
    record.plainObject = nil
    return try scope.get(M.self, id: record.id)
  }

  /// By the position of their relationships, the ranks that an object and its stored document agree on.
  private func unchangedRanks(of record: Record) throws -> [Int: Double] {
    guard let held = record.trackedObject, let type = record.type, type.hasRankedSides,
      let json = try scope.transaction.document(
        at: record.key, in: type.collection(in: scope.transaction))?.json
    else { return [:] }
    return type.rankedSides.reduce(into: [:]) { ranks, side in
      let rank = held.relation(side.position).rank
      if rank == side.rank(in: json) { ranks[side.position] = rank }
    }
  }

  /// Returns whether the object now has all the source's values.
  private func update(_ object: any ClassModel, from source: any ClassModel, record: Record)
    throws -> Bool
  {
    changes.deletions.set(object, isDeleted: false)
    object.showAllMembers()
    for (position, property) in object.shape.properties.enumerated() {
      guard property.target != nil else {
        property.copy?(object, source)
        continue
      }
      object.notifying(position) {
        object.relation(position).contents = source.relation(position).contents
      }
    }
    guard object.shape.properties.contains(where: { $0.copy == nil && $0.name != "id" }) else {
      return true
    }
    var writer = _Writer()
    let forms = try [object, source].map {
      try Record.Content.model($0).json(of: record, using: &writer).withView(ValueKey.canonicalForm)
    }
    return forms[0] == forms[1]
  }

  /// The refreshed object may have joined or left an inverse side, or been replaced in any other.
  private func unloadSides(
    affectedBy refreshed: any ClassModel, of record: Record, asStored fresh: (any ClassModel)?,
    sameRanks: [Int: Double]
  ) {
    let isReplaced = refreshed._state.record == nil && !refreshed._state.isDeleted
    record.table.refreshes.count += 1
    if isReplaced { record.table.refreshes.replacing += 1 }
    var affected = context.loadedHolders(of: record, onlyInverse: !isReplaced)
    for side in record.type?.sides ?? [] where !side.isInverse {
      guard let inverse = side.partner, let ids = fresh?.relation(side.position).ids else {
        continue
      }
      let owners = context.table(for: side.target)
      affected += ids.compactMap { owners[$0.key]?.trackedObject }.map { (inverse, $0) }
    }
    for (side, owner) in affected where owner.relation(side.position).isLoaded {
      let (relation, ownRecord) = (owner.relation(side.position), owner._state.record)
      // Keep a loaded list if the object's position in it is the same, since a long one is slow to load.
      if refreshed._state.record === record, side.isInverse, let stored = side.partner,
        stored.rankField == nil ? side.goesByKey : sameRanks[stored.position] != nil,
        context.oneSide.holds(refreshed, in: side, of: owner),
        fresh?.relation(stored.position).ids.contains(owner.documentID) == true
      {
        refreshed.relation(stored.position).rank = sameRanks[stored.position]
        continue
      }
      // The store cannot give a new object its list back.
      if ownRecord?.isStored != true {
        changes.log(for: ownRecord) { [old = relation.contents] in relation.contents = old }
      }
      owner.notifying(side.position) { side.unload(in: owner) }
    }
  }
}
