import LarderJSON

/// The XXH64 hash, as its specification defines it. It is part of the file format.
package enum XXHash64 {
  private static var prime1: UInt64 { 0x9E37_79B1_85EB_CA87 }
  private static var prime2: UInt64 { 0xC2B2_AE3D_27D4_EB4F }
  private static var prime3: UInt64 { 0x1656_67B1_9E37_79F9 }
  private static var prime4: UInt64 { 0x85EB_CA77_C2B2_AE63 }
  private static var prime5: UInt64 { 0x27D4_EB2F_1656_67C5 }

  package static func hash(_ bytes: ByteView, seed: UInt64 = 0) -> UInt64 {
    func word(_ offset: Int) -> UInt64 {
      bytes.load(UInt64.self, at: offset).littleEndian
    }
    var offset = 0
    var hash = seed &+ prime5
    if bytes.count >= 32 {
      var (a, b, c, d) = (seed &+ prime1 &+ prime2, seed &+ prime2, seed, seed &- prime1)
      while offset <= bytes.count &- 32 {
        let stripe = bytes.load((UInt64, UInt64, UInt64, UInt64).self, at: offset)
        (a, b) = (round(a, stripe.0.littleEndian), round(b, stripe.1.littleEndian))
        (c, d) = (round(c, stripe.2.littleEndian), round(d, stripe.3.littleEndian))
        offset &+= 32
      }
      hash = rotate(a, 1) &+ rotate(b, 7) &+ rotate(c, 12) &+ rotate(d, 18)
      hash = merge(merge(merge(merge(hash, a), b), c), d)
    }
    hash &+= UInt64(bytes.count)
    while offset <= bytes.count &- 8 {
      hash = rotate(hash ^ round(0, word(offset)), 27) &* prime1 &+ prime4
      offset &+= 8
    }
    if offset <= bytes.count &- 4 {
      let half = UInt64(bytes.load(UInt32.self, at: offset).littleEndian)
      hash = rotate(hash ^ (half &* prime1), 23) &* prime2 &+ prime3
      offset &+= 4
    }
    while offset < bytes.count {
      hash = rotate(hash ^ (UInt64(bytes[offset]) &* prime5), 11) &* prime1
      offset &+= 1
    }
    hash = (hash ^ hash &>> 33) &* prime2
    hash = (hash ^ hash &>> 29) &* prime3
    return hash ^ hash &>> 32
  }

  private static func rotate(_ value: UInt64, _ bits: UInt64) -> UInt64 {
    value &<< bits | value &>> (64 &- bits)
  }

  private static func round(_ lane: UInt64, _ input: UInt64) -> UInt64 {
    rotate(lane &+ input &* prime2, 31) &* prime1
  }

  private static func merge(_ hash: UInt64, _ lane: UInt64) -> UInt64 {
    (hash ^ round(0, lane)) &* prime1 &+ prime4
  }
}
