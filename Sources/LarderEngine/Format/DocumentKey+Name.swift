import LarderJSON
import LarderPlatform

extension DocumentKey {
  /// The version 5 UUID of RFC 9562: the SHA-1 of a namespace and a name.
  package init(namespace: DocumentKey, name: ByteView) {
    var message = ByteBuffer()
    message.append(namespace)
    message.append(name)
    let bitCount = UInt64(message.count) * 8
    message.append(0x80)
    while message.count % 64 != 56 { message.append(0) }
    message.append(bytesOf: bitCount.bigEndian)

    var state: (UInt32, UInt32, UInt32, UInt32, UInt32) = (
      0x6745_2301, 0xEFCD_AB89, 0x98BA_DCFE, 0x1032_5476, 0xC3D2_E1F0
    )
    func rotate(_ value: UInt32, _ bits: UInt32) -> UInt32 {
      value &<< bits | value &>> (32 &- bits)
    }
    var words = [UInt32](repeating: 0, count: 80)
    for block in stride(from: 0, to: message.count, by: 64) {
      for index in 0..<16 {
        words[index] = message.view.load(UInt32.self, at: block + index * 4).bigEndian
      }
      for index in 16..<80 {
        words[index] = rotate(
          words[index - 3] ^ words[index - 8] ^ words[index - 14] ^ words[index - 16], 1)
      }
      var (a, b, c, d, e) = state
      func step(_ index: Int, _ mixed: UInt32, _ constant: UInt32) {
        (a, b, c, d, e) = (
          rotate(a, 5) &+ mixed &+ e &+ constant &+ words[index], a, rotate(b, 30), c, d
        )
      }
      for index in 0..<20 { step(index, (b & c) | (~b & d), 0x5A82_7999) }
      for index in 20..<40 { step(index, b ^ c ^ d, 0x6ED9_EBA1) }
      for index in 40..<60 { step(index, (b & c) | (d & (b | c)), 0x8F1B_BCDC) }
      for index in 60..<80 { step(index, b ^ c ^ d, 0xCA62_C1D6) }
      state = (state.0 &+ a, state.1 &+ b, state.2 &+ c, state.3 &+ d, state.4 &+ e)
    }
    self.init(
      high: UInt64(state.0) << 32 | UInt64(state.1), low: UInt64(state.2) << 32 | UInt64(state.3),
      version: 5)
  }

}
