import LarderPlatform

/// A document's key with a cheaper hash than a UUID's own, for tables that hold one for each result.
package struct HashedKey: Hashable {
  private let high: UInt64
  private let low: UInt64

  @inline(__always)
  package init(_ key: UUID) {
    (high, low) = key.halves
  }

  // swift-format-ignore: NoLeadingUnderscores
  package func _rawHashValue(seed: Int) -> Int {
    let salt = UInt64(truncatingIfNeeded: seed)
    let first = (high ^ salt ^ 0x9E37_79B9_7F4A_7C15).multipliedFullWidth(by: 0xC2B2_AE3D_27D4_EB4F)
    let second = (low ^ first.high ^ first.low).multipliedFullWidth(by: 0x9E37_79B1_85EB_CA87)
    return Int(truncatingIfNeeded: second.high ^ second.low)
  }
}
