/// Writes a JSON object. The generic methods serve every primitive type too.
struct ObjectEncodingContainer<Key: CodingKey>: KeyedEncodingContainerProtocol {
  /// Kept alive by `owner`, or else by the `ContainerCache` that lent this container.
  let reference: Unmanaged<EncodingNode>
  let owner: EncodingNode?

  private var node: EncodingNode { reference.takeUnretainedValue() }

  var codingPath: [any CodingKey] { node.codingPath }

  func encodeNil(forKey key: Key) throws {
    try encode(RawJSON.null, forKey: key)
  }

  @inline(__always)
  func encode<Value: Encodable>(_ value: Value, forKey key: Key) throws {
    try reference._withUnsafeGuaranteedRef {
      try $0.encodeMember(value, named: key.stringValue) { .key(key) }
    }
  }

  func nestedContainer<NestedKey: CodingKey>(
    keyedBy type: NestedKey.Type, forKey key: Key
  ) -> KeyedEncodingContainer<NestedKey> {
    node.detachMember(.key(key), continuing: .object).container(keyedBy: type)
  }

  func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedEncodingContainer {
    node.detachMember(.key(key), continuing: .array).unkeyedContainer()
  }

  func superEncoder() -> any Encoder { node.detachMember(.key(PathKey.super)) }

  func superEncoder(forKey key: Key) -> any Encoder { node.detachMember(.key(key)) }
}

/// Writes a JSON array.
struct ArrayEncodingContainer: UnkeyedEncodingContainer {
  let node: EncodingNode

  var codingPath: [any CodingKey] { node.codingPath }
  var count: Int { node.elementCount }

  func encodeNil() throws {
    try encode(RawJSON.null)
  }

  func encode<Value: Encodable>(_ value: Value) throws {
    try node.encodeElement(value)
  }

  func nestedContainer<NestedKey: CodingKey>(
    keyedBy type: NestedKey.Type
  ) -> KeyedEncodingContainer<NestedKey> {
    node.detachElement().container(keyedBy: type)
  }

  func nestedUnkeyedContainer() -> any UnkeyedEncodingContainer {
    node.detachElement().unkeyedContainer()
  }

  func superEncoder() -> any Encoder { node.detachElement() }
}
