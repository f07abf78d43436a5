extension JSONValue {
  /// The JSON that a store would write for a value, such as a `Date` or a nested struct.
  public init(encoding value: some Encodable) throws {
    try self.init(json: Array(LarderJSONEncoder.storage.encode(value)))
  }

  /// The value as a store would read it into `type`.
  public func decode<Value: Decodable>(as type: Value.Type) throws -> Value {
    try LarderJSONDecoder.storage.decode(type, from: Array(description.utf8))
  }

  private init(json: [UInt8]) throws { self = try json.withView(JSONValue.init(json:)) }
}
