// What the accessors of a class's properties call. A relationship's codec has its own versions.
extension _Codec {
  @inlinable public var isRelationship: Bool { false }

  /// The object that has the property's value. A copy has only its transient properties to itself.
  @inlinable
  public func owner<M: ClassModel>(of model: M, _ position: Int) -> M {
    position < 0 || model._state.original == nil ? model : model.current
  }

  @inlinable
  public func get<M: ClassModel>(
    _ stored: Value, of model: M, _ keyPath: @autoclosure () -> KeyPath<M, Value>, _ position: Int
  ) -> Value {
    let state = model._state
    state.observationOfRead?.registrar.access(model, keyPath: keyPath())
    return position < 0 || state.original == nil ? stored : model.current[keyPath: keyPath()]
  }

  public func set<M: ClassModel>(
    _ value: Value, of model: M, _ keyPath: KeyPath<M, Value>,
    _ storage: ReferenceWritableKeyPath<M, Value>, _ position: Int
  ) {
    let model = owner(of: model, position)
    willChange(model, keyPath, storage, position)
    model[keyPath: storage] = value
    didChange(model, keyPath, position)
  }

  /// A negative `position` is a transient property, which is observed and not saved.
  public func willChange<M: ClassModel>(
    _ model: M, _ keyPath: KeyPath<M, Value>, _ storage: ReferenceWritableKeyPath<M, Value>,
    _ position: Int
  ) {
    let state = model._state
    state.observation?.registrar.willSet(model, keyPath: keyPath)
    guard position >= 0, let record = state.record,
      record.context.changes.isFirstChange(to: position, of: record)
    else { return }
    let old = model[keyPath: storage]
    record.context.changes.log(for: record) {
      state.withMutation(of: model, keyPath) { model[keyPath: storage] = old }
    }
  }

  public func didChange<M: ClassModel>(_ model: M, _ keyPath: KeyPath<M, Value>, _ position: Int) {
    if position >= 0 { model._state.markChanged(model) }
    model._state.observation?.registrar.didSet(model, keyPath: keyPath)
  }

  /// Does what `set` does with a value that was lent, and may empty it.
  @inlinable
  public func takeBack<M: ClassModel>(
    _ value: inout Value, of model: M, _ keyPath: KeyPath<M, Value>,
    _ storage: ReferenceWritableKeyPath<M, Value>, _ position: Int
  ) {
    set(value, of: model, keyPath, storage, position)
  }

  @inlinable
  public func lend(of model: some ClassModel, _ position: Int) {}

  @inlinable
  public func adopt(_ stored: inout Value, _ position: Int, into state: _ModelState) {}

  @inlinable
  public func write(
    _ value: Value, of model: some ClassModel, _ position: Int, _ key: StaticString,
    hasDefault: Bool, to writer: inout _Writer
  ) throws {
    try write(value, position, key, hasDefault: hasDefault, to: &writer)
  }
}

/// For macro expansions only: the codec for a transient property, whatever its type.
public func _transient<Value>(_ type: Value.Type) -> _NotCodable<Value> { .init() }
