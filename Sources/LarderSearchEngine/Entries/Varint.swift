import LarderJSON

// A varint is a number that is not negative, seven bits to a byte, lowest first. The top bit of a
// byte says that another follows.

private func forEachByte(ofVarint value: Int, _ body: (UInt8) -> Void) {
  var rest = UInt(value)
  while rest >= 0x80 {
    body(UInt8(truncatingIfNeeded: rest) | 0x80)
    rest &>>= 7
  }
  body(UInt8(truncatingIfNeeded: rest))
}

extension ByteBuffer {
  @inline(__always)
  mutating func append(varint value: Int) { forEachByte(ofVarint: value) { append($0) } }
}

extension [UInt8] {
  @inline(__always)
  mutating func append(varint value: Int) { forEachByte(ofVarint: value) { append($0) } }
}

/// Reads bytes whose seal has been checked. Past their end it gives zeros and empty views.
struct VarintReader {
  private let bytes: ByteView
  private(set) var offset: Int

  init(_ bytes: ByteView, at offset: Int = 0) {
    (self.bytes, self.offset) = (bytes, offset)
  }

  var isAtEnd: Bool { offset >= bytes.count }

  @inline(__always)
  mutating func next() -> Int {
    // Nearly all have one byte or two, and a branch on which could not be predicted.
    if offset &+ 2 <= bytes.count,
      case let pair = Int(bytes.load(UInt16.self, at: offset).littleEndian),
      pair & 0x8080 != 0x8080
    {
      let hasSecond = pair &>> 7 & 1
      offset &+= 1 &+ hasSecond
      return pair & 0x7F | (pair &>> 1 & 0x3F80) &* hasSecond
    }
    var (value, shift) = (0, 0)
    while offset < bytes.count && shift < 56 {
      let byte = bytes[offset]
      offset &+= 1
      value |= Int(byte & 0x7F) &<< shift
      guard byte >= 0x80 else { break }
      shift &+= 7
    }
    return value
  }

  @inline(__always)
  mutating func next(bytes count: Int) -> ByteView {
    let start = min(offset, bytes.count)
    offset = min(start &+ count, bytes.count)
    return bytes.slice(start, offset)
  }

  /// As many bytes as the varint before them says.
  mutating func nextCounted() -> ByteView { next(bytes: next()) }
}
