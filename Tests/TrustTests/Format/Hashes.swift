// The two hashes that the format names, written from their specifications without Larder's code.

private func rotated<Word: FixedWidthInteger>(_ word: Word, _ bits: Int) -> Word {
  word << bits | word >> (Word.bitWidth - bits)
}

func xxh64(_ input: [UInt8], seed: UInt64) -> UInt64 {
  let p: [UInt64] = [
    0, 11_400_714_785_074_694_791, 14_029_467_366_897_019_727, 1_609_587_929_392_839_161,
    9_650_029_242_287_828_579, 2_870_177_450_012_600_261,
  ]
  var rest = input[...]
  func take(_ count: Int) -> UInt64 {
    defer { rest = rest.dropFirst(count) }
    return rest.prefix(count).reversed().reduce(0) { $0 << 8 | UInt64($1) }
  }
  func round(_ lane: UInt64, _ word: UInt64) -> UInt64 { rotated(lane &+ word &* p[2], 31) &* p[1] }
  var hash = seed &+ p[5]
  if rest.count >= 32 {
    var lanes = [seed &+ p[1] &+ p[2], seed &+ p[2], seed, seed &- p[1]]
    while rest.count >= 32 { lanes = lanes.map { round($0, take(8)) } }
    hash = zip(lanes, [1, 7, 12, 18]).map(rotated).reduce(0, &+)
    for lane in lanes { hash = (hash ^ round(0, lane)) &* p[1] &+ p[4] }
  }
  hash &+= UInt64(input.count)
  while rest.count >= 8 { hash = rotated(hash ^ round(0, take(8)), 27) &* p[1] &+ p[4] }
  if rest.count >= 4 { hash = rotated(hash ^ (take(4) &* p[1]), 23) &* p[2] &+ p[3] }
  while !rest.isEmpty { hash = rotated(hash ^ (take(1) &* p[5]), 11) &* p[1] }
  for (shift, prime) in [(33, p[2]), (29, p[3]), (32, 1)] {
    hash = (hash ^ (hash >> shift)) &* prime
  }
  return hash
}

func sha1(_ input: [UInt8]) -> [UInt8] {
  let message =
    input + [0x80] + repeatElement(0, count: (119 - input.count % 64) % 64)
    + bigEndian(UInt64(input.count * 8))
  var state: [UInt32] = [0x6745_2301, 0xEFCD_AB89, 0x98BA_DCFE, 0x1032_5476, 0xC3D2_E1F0]
  for block in stride(from: 0, to: message.count, by: 64) {
    var words = (0..<16).map { UInt32(number(message[(block + 4 * $0)...].prefix(4))) }
    var v = state
    for step in 0..<80 {
      if step >= 16 {
        words.append(rotated([3, 8, 14, 16].map { words[step - $0] }.reduce(0, ^), 1))
      }
      let (b, c, d) = (v[1], v[2], v[3])
      let mixes: [UInt32] = [(b & c) | (~b & d), b ^ c ^ d, (b & c) | (d & (b | c)), b ^ c ^ d]
      let constants: [UInt32] = [0x5A82_7999, 0x6ED9_EBA1, 0x8F1B_BCDC, 0xCA62_C1D6]
      v = [
        [rotated(v[0], 5), mixes[step / 20], v[4], constants[step / 20], words[step]].reduce(0, &+),
        v[0], rotated(b, 30), c, d,
      ]
    }
    state = zip(state, v).map(&+)
  }
  return state.flatMap(bigEndian)
}

func bigEndian(_ value: some FixedWidthInteger) -> [UInt8] {
  withUnsafeBytes(of: value.bigEndian, Array.init)
}

func number(_ bigEndian: some Sequence<UInt8>) -> Int { bigEndian.reduce(0) { $0 << 8 | Int($1) } }
