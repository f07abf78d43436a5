/// An `ObjectDecodingContainer` that keeps its own node alive, for when no cache lends one.
struct RetainingDecodingContainer<Key: CodingKey>: KeyedDecodingContainerProtocol {
  let owner: DecodingNode

  var codingPath: [any CodingKey] { owner.codingPath }
  var allKeys: [Key] { forward { $0.allKeys } }

  func contains(_ key: Key) -> Bool { forward { $0.contains(key) } }

  func decodeNil(forKey key: Key) throws -> Bool { try forward { try $0.decodeNil(forKey: key) } }

  func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
    try forward { try $0.decode(type, forKey: key) }
  }

  func nestedContainer<NestedKey: CodingKey>(
    keyedBy type: NestedKey.Type, forKey key: Key
  ) throws -> KeyedDecodingContainer<NestedKey> {
    try forward { try $0.nestedContainer(keyedBy: type, forKey: key) }
  }

  func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer {
    try forward { try $0.nestedUnkeyedContainer(forKey: key) }
  }

  func superDecoder() throws -> any Decoder { try forward { try $0.superDecoder() } }

  func superDecoder(forKey key: Key) throws -> any Decoder {
    try forward { try $0.superDecoder(forKey: key) }
  }

  private func forward<Result>(_ body: (ObjectDecodingContainer<Key>) throws -> Result) rethrows
    -> Result
  {
    try withExtendedLifetime(owner) { try body(.init(reference: .passUnretained(owner))) }
  }
}
