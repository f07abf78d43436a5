import LarderPlatform

/// A property's value as a document has it.
func storedJSON(of value: Any) throws -> [UInt8] {
  var writer = _Writer()
  if let plain = plainValue(value) {
    try plain._write(to: &writer)
    return writer.bytes.view.array
  }
  guard let value = unwrapped(value) else { return RawJSON.null.bytes }
  if let direct = value as? any _DirectValue {
    try direct._write(to: &writer)
  } else if let encodable = value as? any Encodable {
    try writer.encode(encodable)
  } else {
    throw StoreError(.encodingFailed, "\(type(of: value)) is not Codable")
  }
  return writer.bytes.view.array
}
