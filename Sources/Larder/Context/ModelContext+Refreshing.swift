#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

extension ModelContext {
  /// Drops a model's pending changes and reads it again, which is the way on after a conflict.
  ///
  /// A `@Model` object is changed in place and its observers are told. If one of its `let`
  /// properties differs in the store, a new object takes its place.
  ///
  /// - Returns: The model as it is stored now; nil if it is not.
  @discardableResult
  public func refresh<M: Model>(_ model: M) throws -> M? {
    guard !isSaving else {
      throw StoreError(.misuse, "the context is being saved", advice: "Wait for that save to end.")
    }
    return try _source.withScope { scope in
      let record = try record(of: model)
      let held = record.trackedObject
      let fresh = try Scope(store: store, transaction: scope.transaction, context: nil).get(
        M.self, id: record.id)
      undoLog.forget(record)
      record.change = nil
      touch(record)
      (record.revision, record.isStored, record.wasAbsent) = (nil, false, false)
      defer { if held != nil { unloadInverseSides() } }

      if let held, let source = fresh?._classModel, try update(held, from: source, record: record) {
        (record.revision, record.isStored) = (source._state.revision, true)
        return held as? M
      }
      if let held {
        (held._state.record, held._state.revision, held._state.isDeleted) = (nil, nil, fresh == nil)
        deletionCount += 1
      }
      record.object = nil
      record.table.unsaved = nil
      return try scope.get(M.self, id: record.id)
    }
  }

  /// Returns whether the object now has all the source's values.
  private func update(_ object: any _ClassModel, from source: any _ClassModel, record: Record)
    throws -> Bool
  {
    object._state.isDeleted = false
    deletionCount += 1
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

  /// The refreshed object may have joined or left any of them.
  private func unloadInverseSides() {
    for table in tables {
      guard let sides = table.type?.relationships.values.filter(\.isInverse), !sides.isEmpty else {
        continue
      }
      for object in table.records.values.compactMap(\.trackedObject) {
        for side in sides where object.relation(side.position).contents.members != nil {
          let (relation, old) = (
            object.relation(side.position), object.relation(side.position).contents
          )
          let isStored = object._state.record?.isStored == true
          object.notifying(side.position) { relation.contents.members = nil }
          // Steps that are logged already would put back a list from before the refresh.
          undoLog.amend(for: object._state.record) {
            if isStored { relation.contents.members = nil }
          }
          if !isStored { log(for: nil) { relation.contents = old } }
        }
      }
    }
  }
}
