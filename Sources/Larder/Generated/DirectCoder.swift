import LarderPlatform

/// The macros' codec by itself, as the store calls it, for benchmarks and tests.
package final class DirectCoder {
  @exclusivity(unchecked) private var writer: _Writer = _Writer()

  package init() {}

  package func decode<Value: _DirectValue>(_ type: Value.Type, from data: Data) throws -> Value {
    guard #available(macOS 26, *) else {
      return try data.withUnsafeBytes { try _Reader.read(ByteView($0), Value._read) }
    }
    return try data.bytes.withUnsafeBytes { try _Reader.read(ByteView($0), Value._read) }
  }

  package func encode(_ value: some _DirectValue) throws -> Data {
    writer.reset()
    try value._write(to: &writer)
    return Data(writer.bytes.view)
  }
}
