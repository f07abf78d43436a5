import Foundation

/// A linear congruential generator, so that every run has the same data.
public struct SeededGenerator: RandomNumberGenerator {
  private var state: UInt64

  public init(seed: UInt64 = 1) {
    state = seed
  }

  public mutating func next() -> UInt64 {
    state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
    return state ^ state >> 32
  }

  /// A version 4 UUID.
  public mutating func uuid() -> UUID {
    var id = unsafeBitCast((next(), next()), to: uuid_t.self)
    (id.6, id.8) = (id.6 & 0x0F | 0x40, id.8 & 0x3F | 0x80)
    return UUID(uuid: id)
  }
}
