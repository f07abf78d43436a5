// Without these, a property that is compared with the wrong type would be called misspelt.

@available(*, unavailable, message: "the property and the value must have the same Equatable type")
public func == <M>(_: PartialKeyPath<M>, _: Any?) -> Filter<M> { fatalError() }

@available(*, unavailable, message: "the property and the value must have the same Equatable type")
public func != <M>(_: PartialKeyPath<M>, _: Any?) -> Filter<M> { fatalError() }

@available(*, unavailable, message: "the property and the value must have the same Comparable type")
public func < <M>(_: PartialKeyPath<M>, _: Any?) -> Filter<M> { fatalError() }

@available(*, unavailable, message: "the property and the value must have the same Comparable type")
public func <= <M>(_: PartialKeyPath<M>, _: Any?) -> Filter<M> { fatalError() }

@available(*, unavailable, message: "the property and the value must have the same Comparable type")
public func > <M>(_: PartialKeyPath<M>, _: Any?) -> Filter<M> { fatalError() }

@available(*, unavailable, message: "the property and the value must have the same Comparable type")
public func >= <M>(_: PartialKeyPath<M>, _: Any?) -> Filter<M> { fatalError() }
