import LarderPlatform

/// A JSON object's members by coding key. The generic methods also serve the rarer primitive types,
/// since a copy for each would be a large part of a user's build.
///
/// It is plain data, because the standard library copies it for every value. Invariant: the node's
/// `ContainerCache`, or a `RetainingDecodingContainer`, keeps the node alive.
struct ObjectDecodingContainer<Key: CodingKey>: KeyedDecodingContainerProtocol {
  let reference: Unmanaged<DecodingNode>

  private var node: DecodingNode { reference.takeUnretainedValue() }

  var codingPath: [any CodingKey] { node.codingPath }

  // These two cannot throw. A syntax error that they meet is met again by `finish()`.
  var allKeys: [Key] {
    (try? node.readNamedMembers())?.names.compactMap(Key.init(stringValue:)) ?? []
  }

  func contains(_ key: Key) -> Bool {
    (try? node.valueStart(named: key.stringValue)) != nil
  }

  func decodeNil(forKey key: Key) throws -> Bool {
    var reader = node.innerReader(at: try valueStart(for: key))
    return reader.readNull()
  }

  func decode(_ type: String.Type, forKey key: Key) throws -> String { try read(type, forKey: key) }
  func decode(_ type: Int.Type, forKey key: Key) throws -> Int { try read(type, forKey: key) }
  func decode(_ type: Double.Type, forKey key: Key) throws -> Double { try read(type, forKey: key) }
  func decode(_ type: Bool.Type, forKey key: Key) throws -> Bool { try read(type, forKey: key) }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
    try reference._withUnsafeGuaranteedRef { node in
      try node.decodeOtherMember(type, named: key.stringValue) { .key(key) }
    }
  }

  @inline(__always)
  private func read<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
    try reference._withUnsafeGuaranteedRef { node in
      try node.decodeMember(type, named: key.stringValue) { .key(key) }
    }
  }

  // Without these the standard library's own would be chosen, which look the key up three times.
  func decodeIfPresent(_ type: String.Type, forKey key: Key) throws -> String? {
    try present(type, forKey: key)
  }

  func decodeIfPresent(_ type: Int.Type, forKey key: Key) throws -> Int? {
    try present(type, forKey: key)
  }

  func decodeIfPresent(_ type: Double.Type, forKey key: Key) throws -> Double? {
    try present(type, forKey: key)
  }

  func decodeIfPresent(_ type: Bool.Type, forKey key: Key) throws -> Bool? {
    try present(type, forKey: key)
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  func decodeIfPresent<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value? {
    try present(type, forKey: key)
  }

  @inline(__always)
  private func present<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value? {
    guard
      let start = try reference._withUnsafeGuaranteedRef({
        try $0.presentValueStart(named: key.stringValue)
      })
    else {
      return nil
    }
    return try reference._withUnsafeGuaranteedRef {
      try $0.decodeMember(type, at: start) { .key(key) }
    } as Value
  }

  func nestedContainer<NestedKey: CodingKey>(
    keyedBy type: NestedKey.Type, forKey key: Key
  ) throws -> KeyedDecodingContainer<NestedKey> {
    try child(for: key).container(keyedBy: type)
  }

  func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer {
    try child(for: key).unkeyedContainer()
  }

  func superDecoder() throws -> any Decoder { try childOrNull(for: PathKey.super) }

  func superDecoder(forKey key: Key) throws -> any Decoder { try childOrNull(for: key) }

  private func valueStart(for key: Key) throws -> Int {
    guard let start = try node.valueStart(named: key.stringValue) else {
      throw node.missing(.key(key))
    }
    return start
  }

  private func child(for key: Key) throws -> DecodingNode {
    node.child(.key(key), at: node.innerReader(at: try valueStart(for: key)))
  }

  private func childOrNull(for key: some CodingKey) throws -> DecodingNode {
    if let start = try node.valueStart(named: key.stringValue) {
      return node.child(.key(key), at: node.innerReader(at: start))
    }
    let null = DecodingSource()
    null.begin(ByteView("null"), options: node.source.options)
    null.keepCopyOfInput()
    return null.node(parent: node, step: .key(key), at: JSONReader(null.input))
  }
}

extension DecodingNode {
  /// Nil for a member that is missing or null.
  fileprivate func presentValueStart(named name: String) throws -> Int? {
    guard let start = try valueStart(named: name) else { return nil }
    var reader = innerReader(at: start)
    guard reader.readNull() else { return start }
    didRead(valueAt: start, upTo: reader.offset)
    return nil
  }

  @inline(never)
  fileprivate func missing(_ step: PathStep) -> DecodingError {
    let key = step.codingKeys[0]
    return .keyNotFound(
      key, .init(codingPath: codingPath, debugDescription: "there is no \"\(key.stringValue)\""))
  }

  fileprivate func decodeMember<Value: Decodable>(
    _ type: Value.Type, named name: String, step: () -> PathStep
  ) throws -> Value {
    try findAndDecode(type, named: name, step: step)
  }

  /// For a type that a container has no method of its own for. It first looks for the commonest.
  @_specialize(where Value == UUID) @_specialize(where Value == Date)
  @_specialize(where Value == [String])
  fileprivate func decodeOtherMember<Value: Decodable>(
    _ type: Value.Type, named name: String, step: () -> PathStep
  ) throws -> Value {
    try findAndDecode(type, named: name, step: step)
  }

  @inline(__always)
  private func findAndDecode<Value: Decodable>(
    _ type: Value.Type, named name: String, step: () -> PathStep
  ) throws -> Value {
    guard let start = try valueStart(named: name) else { throw missing(step()) }
    return try decodeMember(type, at: start, step: step)
  }

  @inline(__always)
  fileprivate func decodeMember<Value: Decodable>(
    _ type: Value.Type, at start: Int, step: () -> PathStep
  ) throws -> Value {
    var reader = innerReader(at: start)
    let value = try decodeChild(type, from: &reader, at: step)
    didRead(valueAt: start, upTo: reader.offset)
    return value
  }
}
