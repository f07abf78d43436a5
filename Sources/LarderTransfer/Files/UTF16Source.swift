import LarderJSON

/// Turns UTF-16 into UTF-8, and refuses what is not UTF-16.
final class UTF16Source: ByteSource {
  private let source: any ByteSource
  private let isBigEndian: Bool
  private var raw: ByteBuffer = ByteBuffer()

  init(_ source: any ByteSource, isBigEndian: Bool) {
    self.source = source
    self.isBigEndian = isBigEndian
  }

  func read(into buffer: inout ByteBuffer, upTo limit: Int) throws -> Int {
    let start = buffer.count
    while buffer.count == start {
      let hasEnded = try source.read(into: &raw, upTo: max(limit / 2, 4)) == 0
      var offset = 0
      var isInvalid = false
      while offset + 2 <= raw.count {
        var value = unit(at: offset)
        let length = (0xD800..<0xDC00).contains(value) ? 4 : 2
        guard offset + length <= raw.count else { break }
        if length == 4, case let low = unit(at: offset + 2), (0xDC00..<0xE000).contains(low) {
          value = 0x10000 + (value - 0xD800) << 10 + (low - 0xDC00)
        }
        guard let scalar = Unicode.Scalar(value) else {
          isInvalid = true
          break
        }
        UTF8.encode(scalar) { buffer.append($0) }
        offset += length
      }
      raw.removeFirst(offset)
      // What was good goes out first, so that the fault is reported at its place.
      guard buffer.count == start, hasEnded || isInvalid else { continue }
      guard raw.count == 0 else {
        throw SourceFault(message: "the text is not valid UTF-16, or is cut off")
      }
      break
    }
    return buffer.count - start
  }

  private func unit(at offset: Int) -> UInt32 {
    let bits = raw.view.load(UInt16.self, at: offset)
    return UInt32(isBigEndian ? bits.bigEndian : bits.littleEndian)
  }
}
