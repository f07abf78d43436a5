import LarderJSON
import LarderPlatform

/// Where a document is kept within its collection: a UUID, as two numbers that sort as it does.
///
/// Foundation hides the size of its `UUID` from the compiler, which makes every value that holds one
/// several times slower to copy. So a `UUID` is used only where a model has one.
@usableFromInline
package struct DocumentKey: Hashable, Comparable, Sendable {
  @usableFromInline package let high: UInt64
  @usableFromInline package let low: UInt64

  @inline(__always)
  package init(high: UInt64, low: UInt64) {
    (self.high, self.low) = (high, low)
  }

  /// Sets the version and variant bits over the given ones.
  @inline(__always)
  init(high: UInt64, low: UInt64, version: UInt64) {
    self.init(high: high & ~0xF000 | version << 12, low: low & ~(3 << 62) | 2 << 62)
  }

  @inline(__always)
  package init(_ uuid: UUID) {
    (high, low) = uuid.halves
  }

  /// Reads a UUID's 36-character form in any letter case.
  @inline(__always)
  package init?(text: ByteView) {
    guard let halves = UUID.halves(ofText: text) else { return nil }
    (high, low) = halves
  }

  package static var first: DocumentKey { DocumentKey(high: 0, low: 0) }

  package var uuid: UUID { UUID(high: high, low: low) }

  package var uuidString: String { uuid.uuidString }

  var version: Int { Int(high >> 12 & 15) }

  @inlinable
  package static func == (left: DocumentKey, right: DocumentKey) -> Bool {
    left.high == right.high && left.low == right.low
  }

  @inlinable
  package static func < (left: DocumentKey, right: DocumentKey) -> Bool {
    (left.high, left.low) < (right.high, right.low)
  }

  // swift-format-ignore: NoLeadingUnderscores
  /// Sets and dictionaries call this, and it costs a fraction of a `Hasher`.
  @inlinable
  package func _rawHashValue(seed: Int) -> Int {
    let salt = UInt64(truncatingIfNeeded: seed)
    let first = (high ^ salt ^ 0x9E37_79B9_7F4A_7C15).multipliedFullWidth(by: 0xC2B2_AE3D_27D4_EB4F)
    let second = (low ^ first.high ^ first.low).multipliedFullWidth(by: 0x9E37_79B1_85EB_CA87)
    return Int(truncatingIfNeeded: second.high ^ second.low)
  }
}

extension ByteBuffer {
  /// Appends the key's 16 bytes.
  @inline(__always)
  package mutating func append(_ key: DocumentKey) {
    append(bytesOf: (key.high.bigEndian, key.low.bigEndian))
  }
}

extension ByteView {
  /// The key whose 16 bytes start at `offset`.
  @inline(__always)
  package func documentKey(at offset: Int) -> DocumentKey {
    DocumentKey(
      high: load(UInt64.self, at: offset).bigEndian,
      low: load(UInt64.self, at: offset + 8).bigEndian)
  }
}
