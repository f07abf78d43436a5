/// The property equals `value`.
public func == <M, Value: Equatable & Sendable>(keyPath: KeyPath<M, Value>, value: Value) -> Filter<
  M
> { Filter(node: .comparison(Comparison(keyPath, equalTo: value))) }

/// The property does not equal `value`.
public func != <M, Value: Equatable & Sendable>(keyPath: KeyPath<M, Value>, value: Value) -> Filter<
  M
> { !(keyPath == value) }

/// The to-one relationship holds this model, or with nil holds none.
public func == <M, Target: ClassModel>(keyPath: KeyPath<M, Target?>, model: Target?) -> Filter<M> {
  let id = model?.id
  return Filter(keyPath, .related(model?.documentID)) { $0?.id == id }
}

/// The to-one relationship does not hold this model, or with nil holds some model.
public func != <M, Target: ClassModel>(keyPath: KeyPath<M, Target?>, model: Target?) -> Filter<M> {
  !(keyPath == model)
}

/// The to-one relationship holds this model.
public func == <M, Target: ClassModel>(keyPath: KeyPath<M, Target?>, model: Target) -> Filter<M> {
  keyPath == Optional(model)
}

/// The to-one relationship does not hold this model.
public func != <M, Target: ClassModel>(keyPath: KeyPath<M, Target?>, model: Target) -> Filter<M> {
  !(keyPath == model)
}

/// The property is less than `value`.
public func < <M, Value: Comparable & Sendable>(keyPath: KeyPath<M, Value>, value: Value) -> Filter<
  M
> { Filter(node: .comparison(.below(keyPath, value, inclusive: false))) }

/// The property is at most `value`.
public func <= <M, Value: Comparable & Sendable>(keyPath: KeyPath<M, Value>, value: Value)
  -> Filter<M>
{
  Filter(node: .comparison(.below(keyPath, value, inclusive: true)))
}

/// The property is greater than `value`.
public func > <M, Value: Comparable & Sendable>(keyPath: KeyPath<M, Value>, value: Value) -> Filter<
  M
> {
  Filter(node: .comparison(.above(keyPath, value, inclusive: false)))
}

/// The property is at least `value`.
public func >= <M, Value: Comparable & Sendable>(keyPath: KeyPath<M, Value>, value: Value)
  -> Filter<M>
{
  Filter(node: .comparison(.above(keyPath, value, inclusive: true)))
}

/// The optional property has a value less than `value`.
public func < <M, Value: Comparable & Sendable>(keyPath: KeyPath<M, Value?>, value: Value)
  -> Filter<M>
{
  Filter(node: .comparison(.below(keyPath, value, inclusive: false)))
}

/// The optional property has a value of at most `value`.
public func <= <M, Value: Comparable & Sendable>(keyPath: KeyPath<M, Value?>, value: Value)
  -> Filter<M>
{
  Filter(node: .comparison(.below(keyPath, value, inclusive: true)))
}

/// The optional property has a value greater than `value`.
public func > <M, Value: Comparable & Sendable>(keyPath: KeyPath<M, Value?>, value: Value)
  -> Filter<M>
{
  Filter(node: .comparison(.above(keyPath, value, inclusive: false)))
}

/// The optional property has a value of at least `value`.
public func >= <M, Value: Comparable & Sendable>(keyPath: KeyPath<M, Value?>, value: Value)
  -> Filter<M>
{
  Filter(node: .comparison(.above(keyPath, value, inclusive: true)))
}
