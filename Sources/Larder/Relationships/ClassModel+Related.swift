extension ClassModel {
  /// The objects that its relationships have at hand, in order, without any that are deleted.
  var related: [any ClassModel] { allRelations.flatMap(\.objects).living }

  /// Whether it was read from this context's store, and is in no context.
  func wasReadOutside(_ context: ModelContext) -> Bool {
    _state.record == nil && _state.revision != nil && !_state.isDeleted
      && _state.store?.path == context.store.path
  }

  /// The relationships of an object that is in a context, in the order of their properties.
  var sides: [Relationship] {
    _state.record?.type?.sides ?? []
  }
}

extension [any ClassModel] {
  /// The objects that stand for these, without any that are deleted.
  var living: [any ClassModel] { map { $0.current }.filter { !$0._state.isDeleted } }

  var isInKeyOrder: Bool {
    let keys = map(\.documentID.key)
    return zip(keys, keys.dropFirst()).allSatisfy(<=)
  }

  mutating func sortByKey() {
    self = map { (key: $0.documentID.key, model: $0) }.sorted { $0.key < $1.key }.map(\.model)
  }
}
