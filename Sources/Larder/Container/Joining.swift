// How new objects come into a container's context.

/// For macro expansions only: an initializer has given the object all its values.
public func _didInitialize(_ model: some ClassModel) {
  guard model._state.isInitializing else { return }
  model._state.isInitializing = false
  if model.shape.hasRelationships { model.joinContext(ofAny: model.related) }
}

extension ClassModel {
  /// A new object joins a container's context by pointing at one that is in it.
  func joinContext(ofAny members: [any ClassModel]) {
    guard _state.record == nil, _state.revision == nil, !_state.isDeleted, !_state.isInitializing
    else { return }
    let contexts = members.lazy.compactMap { $0.current._state.record?.context }
    if let context = contexts.first(where: \.store.isContainer) {
      return context.attachment.attach(self)
    }
    for member in members where _state.hasContainerSpellings && member._state.store == nil {
      var followers = member._state.followers.take() ?? []
      followers.append(self)
      member._state.followers = followers
    }
  }

  /// Gives up the objects that were waiting for it to join a context, and returns those that join too.
  func takeFollowers(into context: ModelContext) -> [any ClassModel] {
    guard let followers = _state.followers.take(), context.store.isContainer else { return [] }
    return followers.filter { $0._state.store == nil && $0.related.contains { $0 === self } }
  }
}

extension Attachment {
  /// If a new object's id is marked unique and is taken, this upserts the object and returns true.
  func mergesByID(_ object: any ClassModel) throws -> Bool {
    guard context.store.isContainer, object._state.record == nil, !object.wasReadOutside(context),
      case let type = try context.store.modelType(Swift.type(of: object)), type.hasUniqueID
    else { return false }
    let record = context.table(for: type)[object.documentID.key].flatMap { $0.hasChange ? $0 : nil }
    guard
      try record.map({ !$0.isDeleted })
        ?? (context.storedRevision(of: object.documentID, type) != nil)
    else { return false }
    // The context's own object stays the one that stands for the model.
    let held = try context.withScope { try $0.object(object.documentID, of: type) }
    withExtendedLifetime(held) {
      GraphUpsert(context: context, onlyUniqueIDs: true).upsert(from: object)
    }
    return true
  }
}

extension ModelType {
  var hasUniqueID: Bool { rules.indexes.contains { $0.isUnique && $0.fields == rules.id } }
}
