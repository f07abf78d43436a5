import LarderJSON

/// A stored value is its contents and then a hash of its key and those contents.
///
/// Everything but an ordered index's entries is stored so, and only this type makes or checks the hash.
package struct Seal: ~Copyable {
  private var buffer: ByteBuffer = ByteBuffer()

  package init() {}

  /// Nil if the value is not what was written under this key.
  @inline(__always)
  package static func open(_ value: ByteView, key: ByteView) -> (contents: ByteView, hash: UInt64)?
  {
    guard let stored = storedHash(of: value) else { return nil }
    let contents = value.slice(0, value.count - 8)
    return hash(contents, key: key) == stored ? (contents, stored) : nil
  }

  /// The hash that a value ends with, which has not been checked.
  static func storedHash(of value: ByteView) -> UInt64? {
    value.count < 8 ? nil : value.load(UInt64.self, at: value.count - 8).littleEndian
  }

  /// Stores `contents` and returns their hash; nil if the key exists and `overwriting` is false.
  @discardableResult
  package mutating func put(
    _ contents: ByteView, for key: ByteView, in table: Table, of storage: any StorageTransaction,
    overwriting: Bool = true
  ) throws -> UInt64? {
    let hash = Self.hash(contents, key: key)
    buffer.truncate()
    buffer.append(contents)
    buffer.append(bytesOf: hash.littleEndian)
    return try storage.put(buffer.view, for: key, in: table, overwriting: overwriting) ? hash : nil
  }

  private static func hash(_ contents: ByteView, key: ByteView) -> UInt64 {
    XXHash64.hash(contents, seed: XXHash64.hash(key))
  }
}
