// For a misspelt key path the compiler blames some other overload. These take a key path of any name, and
// since they are unavailable, it tries them only for an expression that has failed.

/// For Larder only: a type that has a property of every name.
@dynamicMemberLookup
public struct _AnyProperties {
  public subscript(dynamicMember name: String) -> Self! { nil }
}

/// For Larder only: a model that has a property of every name and type.
@dynamicMemberLookup
public struct _AnyModel: Model {
  public var id: Int

  // A misspelling inside `.any` must be a better fit than one of its relationship.
  @_disfavoredOverload
  public subscript<Value>(dynamicMember name: String) -> Value? { nil }
}

/// For Larder only: a key path with any names in it.
public typealias _Misspelt = PartialKeyPath<_AnyProperties>

@available(*, unavailable, message: "the model has no such property; check the key path's spelling")
@_disfavoredOverload
public func == <M>(_: _Misspelt, _: Any?) -> Filter<M> { fatalError() }

@available(*, unavailable, message: "the model has no such property; check the key path's spelling")
@_disfavoredOverload
public func != <M>(_: _Misspelt, _: Any?) -> Filter<M> { fatalError() }

@available(*, unavailable, message: "the model has no such property; check the key path's spelling")
@_disfavoredOverload
public func < <M>(_: _Misspelt, _: Any?) -> Filter<M> { fatalError() }

@available(*, unavailable, message: "the model has no such property; check the key path's spelling")
@_disfavoredOverload
public func <= <M>(_: _Misspelt, _: Any?) -> Filter<M> { fatalError() }

@available(*, unavailable, message: "the model has no such property; check the key path's spelling")
@_disfavoredOverload
public func > <M>(_: _Misspelt, _: Any?) -> Filter<M> { fatalError() }

@available(*, unavailable, message: "the model has no such property; check the key path's spelling")
@_disfavoredOverload
public func >= <M>(_: _Misspelt, _: Any?) -> Filter<M> { fatalError() }

extension Filter {
  @available(
    *, unavailable, message: "the model has no such property, or it cannot contain this value"
  )
  @_disfavoredOverload
  public static func contains(_: _Misspelt, _: Any, _: LetterCase? = nil) -> Filter { fatalError() }

  @available(*, unavailable, message: "the model has no such property, or it is not a string")
  @_disfavoredOverload
  public static func hasPrefix(_: _Misspelt, _: String, _: LetterCase? = nil) -> Filter {
    fatalError()
  }

  @available(*, unavailable, message: "the model has no such property, or it is not a string")
  @_disfavoredOverload
  public static func equals(_: _Misspelt, _: String, _: LetterCase) -> Filter { fatalError() }

  @available(
    *, unavailable, message: "the model has no such property, or its type does not fit these values"
  )
  @_disfavoredOverload
  public static func `in`(_: _Misspelt, _: Any) -> Filter { fatalError() }

  @available(
    *, unavailable, message: "the model has no such property, or it is not a to-many relationship"
  )
  @_disfavoredOverload
  public static func any(_: _Misspelt, _: Filter<_AnyModel>) -> Filter { fatalError() }

  @available(
    *, unavailable, message: "the model has no such property, or it is not a to-many relationship"
  )
  @_disfavoredOverload
  public static func all(_: _Misspelt, _: Filter<_AnyModel>) -> Filter { fatalError() }

  @available(
    *, unavailable, message: "the model has no such property, or it is not a to-one relationship"
  )
  @_disfavoredOverload
  public static func related(_: _Misspelt, _: Filter<_AnyModel>) -> Filter { fatalError() }
}

extension Query {
  @available(*, unavailable, message: "the model has no such property, or it is not Comparable")
  @_disfavoredOverload
  public func sorted(by: _Misspelt, _: SortDirection = .ascending) -> Query { fatalError() }

  @available(*, unavailable, message: "the model has no such property, or it is not Codable")
  @_disfavoredOverload
  public func select(_: _Misspelt) -> QuerySelection<M, Int> { fatalError() }

  @available(*, unavailable, message: "the model has no such property, or it is not Hashable")
  @_disfavoredOverload
  public func grouped(by: _Misspelt) -> QueryGroups<M, Int> { fatalError() }
}

extension GroupValue where Value == Int {
  @available(*, unavailable, message: "the model has no such property, or it is not a number")
  @_disfavoredOverload
  public static func sum(_: _Misspelt) -> Self { fatalError() }

  @available(*, unavailable, message: "the model has no such property, or it is not a number")
  @_disfavoredOverload
  public static func average(_: _Misspelt) -> Self { fatalError() }

  @available(*, unavailable, message: "the model has no such property, or it is not Comparable")
  @_disfavoredOverload
  public static func min(_: _Misspelt) -> Self { fatalError() }

  @available(*, unavailable, message: "the model has no such property, or it is not Comparable")
  @_disfavoredOverload
  public static func max(_: _Misspelt) -> Self { fatalError() }
}

extension FieldUpdate {
  @available(
    *, unavailable, message: "the model has no such property, or it cannot be set to this value"
  )
  @_disfavoredOverload
  public static func set(_: _Misspelt, _: Any?) -> FieldUpdate { fatalError() }

  @available(
    *, unavailable,
    message: "the model has no such property, or it is not a number that can be changed"
  )
  @_disfavoredOverload
  public static func increment(_: _Misspelt, by: Any = 1) -> FieldUpdate { fatalError() }
}
