// A container's generic method also serves each of the 15 types that its protocol names. A copy for
// each would be a large part of a user's build, so only the common ones have their own.

/// Writes a JSON object.
struct ObjectEncodingContainer<Key: CodingKey>: KeyedEncodingContainerProtocol {
  /// Kept alive by `owner`, or else by the `ContainerCache` that lent this container.
  let reference: Unmanaged<EncodingNode>
  let owner: EncodingNode?

  private var node: EncodingNode { reference.takeUnretainedValue() }

  var codingPath: [any CodingKey] { node.codingPath }

  func encodeNil(forKey key: Key) throws {
    try encode(RawJSON.null, forKey: key)
  }

  func encode(_ value: String, forKey key: Key) throws { try write(value, forKey: key) }
  func encode(_ value: Int, forKey key: Key) throws { try write(value, forKey: key) }
  func encode(_ value: Double, forKey key: Key) throws { try write(value, forKey: key) }
  func encode(_ value: Bool, forKey key: Key) throws { try write(value, forKey: key) }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  func encode<Value: Encodable>(_ value: Value, forKey key: Key) throws {
    try write(value, forKey: key)
  }

  @inline(__always)
  private func write<Value: Encodable>(_ value: Value, forKey key: Key) throws {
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

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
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
