// Codecs for the types that a model cannot store. They let the rest of an expansion compile, so
// that the one error is the message below, at the property's line.

/// For macro expansions only.
public protocol _UnsupportedCodec: _Codec {}

extension _UnsupportedCodec {
  public func read(from reader: inout _Reader) throws -> Value { throw unsupported }
  public func write(_ value: Value, to writer: inout _Writer) throws { throw unsupported }
  public func write(_ value: Value, at position: Int, to writer: inout _Writer) throws {
    throw unsupported
  }

  private var unsupported: StoreError {
    StoreError(.invalidSchema, "a model cannot store \(Value.self)")
  }
}

/// For macro expansions only.
public struct _NotCodable<Value>: _UnsupportedCodec {
  public var verdict: _Verdict.NotCodable { .init() }
}

/// For macro expansions only.
public struct _MisshapenRelationship<Value>: _UnsupportedCodec {
  public var verdict: _Verdict.MisshapenRelationship { .init() }
}

/// For macro expansions only: whether a property's type is allowed where it is declared.
///
/// The methods do nothing. They are unavailable where the type is not allowed.
public enum _Verdict {
  public enum ClassVariable { case place }
  public enum ClassConstant { case place }
  public enum StructProperty { case place }
  public enum MarkedRelationship { case place }

  public struct Value {
    public func storedProperty(_ place: Any) {}

    @available(
      *, deprecated, message: "@Relationship needs an optional @Model class, or an array of them"
    )
    public func storedProperty(_ place: MarkedRelationship) {}
  }

  public struct Relationship {
    public func storedProperty(_ place: ClassVariable) {}
    public func storedProperty(_ place: MarkedRelationship) {}

    @available(*, unavailable, message: "a relationship must be a 'var'")
    public func storedProperty(_ place: ClassConstant) {}

    @available(
      *, unavailable,
      message:
        "only a class can hold a @Model class; a struct keeps its id, with @Attribute(.link(to:))"
    )
    public func storedProperty(_ place: StructProperty) {}
  }

  public struct NotCodable {
    @available(
      *, unavailable,
      message:
        "its type is not Codable; make the type Codable or @Embeddable, or the property @Transient"
    )
    public func storedProperty(_ place: Any) {}
  }

  public struct MisshapenRelationship {
    @available(
      *, unavailable,
      message:
        "a to-one relationship must be optional (Author?), and a to-many one a plain array ([Book])"
    )
    public func storedProperty(_ place: Any) {}
  }
}

/// For macro expansions only.
public func _codec<Value>(for type: Value.Type) -> _NotCodable<Value> { .init() }

/// For macro expansions only.
public func _codec<Target: ClassModel>(for type: Target.Type) -> _MisshapenRelationship<Target> {
  .init()
}

/// For macro expansions only.
public func _codec<Target: ClassModel>(for type: Set<Target>.Type) -> _MisshapenRelationship<
  Set<Target>
> { .init() }
