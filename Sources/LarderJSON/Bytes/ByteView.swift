import LarderPlatform

/// Bytes that something else owns: a mapped page, a buffer or a string.
///
/// Invariant: a view is used only while its owner is alive and unchanged, and nothing reads
/// outside `0..<count`, because the byte after a mapped value may be past the end of the map.
@usableFromInline
package struct ByteView: RandomAccessCollection {
  @usableFromInline let base: UnsafePointer<UInt8>
  @usableFromInline package let count: Int

  @inlinable
  init(base: UnsafePointer<UInt8>, count: Int) {
    self.base = base
    self.count = count
  }

  @inlinable
  package init(_ buffer: UnsafeRawBufferPointer) {
    guard let start = buffer.baseAddress else {
      self = .empty
      return
    }
    self.init(base: start.assumingMemoryBound(to: UInt8.self), count: buffer.count)
  }

  @inlinable
  package init(_ literal: StaticString) {
    self.init(base: literal.utf8Start, count: literal.utf8CodeUnitCount)
  }

  @inlinable package static var empty: ByteView { ByteView("") }
  @inlinable package var startIndex: Int { 0 }
  @inlinable package var endIndex: Int { count }
  @inlinable package var isEmpty: Bool { count == 0 }

  /// The same bytes, for a system call.
  @inlinable package var raw: UnsafeRawBufferPointer { .init(start: base, count: count) }

  /// The bytes as text, with anything that is not UTF-8 replaced.
  @inlinable package var string: String { String(decoding: raw, as: UTF8.self) }

  /// Lends the bytes of a plain value to `body`.
  @inlinable @inline(__always)
  package static func with<Result>(
    bytesOf value: some BitwiseCopyable, _ body: (ByteView) throws -> Result
  ) rethrows -> Result {
    try withUnsafeBytes(of: value) { try body(ByteView($0)) }
  }

  /// A copy that may outlive the owner.
  @inlinable package var array: [UInt8] { [UInt8](raw) }

  @inlinable
  package subscript(index: Int) -> UInt8 {
    precondition(UInt(bitPattern: index) < UInt(bitPattern: count))
    return base[index]
  }

  /// The bytes from `start` up to `end`, indexed from zero.
  @inlinable
  package func slice(_ start: Int, _ end: Int) -> ByteView {
    precondition(start >= 0 && start <= end && end <= count)
    return ByteView(base: base + start, count: end &- start)
  }

  /// The bytes at `offset` as one plain value, in the machine's byte order.
  @inlinable
  package func load<Value: BitwiseCopyable>(_ type: Value.Type, at offset: Int) -> Value {
    precondition(offset >= 0 && offset <= count &- MemoryLayout<Value>.size)
    return UnsafeRawPointer(base + offset).loadUnaligned(as: type)
  }

  /// What `load` gives; nil if there are fewer than `room` bytes from `offset`, which is not negative.
  @inline(__always)
  func load<Value: BitwiseCopyable>(
    _ type: Value.Type, at offset: Int, ifRoomFor room: Int
  ) -> Value? {
    assert(offset >= 0 && room >= MemoryLayout<Value>.size)
    guard _fastPath(offset &+ room <= count) else { return nil }
    return UnsafeRawPointer(base + offset).loadUnaligned(as: type)
  }

  /// The 16 bytes from `offset`, with zeros in place of those past the end.
  @inline(__always)
  func words(paddedAt offset: Int) -> SIMD2<UInt64> {
    load(SIMD2<UInt64>.self, at: offset, ifRoomFor: 16) ?? tail(from: offset)
  }

  /// The eight bytes from `offset`, with the first lowest and zeros past the end; nil if
  /// there are none, or the whole view is shorter than eight.
  @inline(__always)
  func word(paddedAt offset: Int) -> UInt64? {
    if let word = load(UInt64.self, at: offset, ifRoomFor: 8) { return word.littleEndian }
    guard count >= 8 && offset < count else { return nil }
    return UnsafeRawPointer(base + (count &- 8)).loadUnaligned(as: UInt64.self).littleEndian
      &>> UInt64(truncatingIfNeeded: 8 &* (offset &+ 8 &- count))
  }

  /// It is inlined because a call, however rare, would cost every loop around it its registers.
  @inline(__always)
  private func tail(from offset: Int) -> SIMD2<UInt64> {
    guard count >= 8 else {
      var (low, index): (UInt64, Int) = (0, count)
      while index > offset {
        index &-= 1
        low = low &<< 8 | UInt64(base[index])
      }
      return SIMD2(low.littleEndian, 0)
    }
    let (low, high) = (word(paddedAt: offset) ?? 0, word(paddedAt: offset &+ 8) ?? 0)
    return SIMD2(low.littleEndian, high.littleEndian)
  }

  @inlinable @inline(__always)
  package func equals(_ other: ByteView) -> Bool {
    guard count == other.count else { return false }
    func same<Word: FixedWidthInteger & BitwiseCopyable>(_: Word.Type, at offset: Int) -> Bool {
      UnsafeRawPointer(base + offset).loadUnaligned(as: Word.self)
        == UnsafeRawPointer(other.base + offset).loadUnaligned(as: Word.self)
    }
    if count >= 8 {
      var offset = 0
      while offset < count &- 8 {
        guard same(UInt64.self, at: offset) else { return false }
        offset &+= 8
      }
      return same(UInt64.self, at: count &- 8)
    }
    if count >= 4 { return same(UInt32.self, at: 0) && same(UInt32.self, at: count &- 4) }
    if count >= 2 { return same(UInt16.self, at: 0) && same(UInt16.self, at: count &- 2) }
    return count == 0 || same(UInt8.self, at: 0)
  }

  @inlinable
  package func hasPrefix(_ prefix: ByteView) -> Bool {
    count >= prefix.count && ByteView(base: base, count: prefix.count).equals(prefix)
  }

  /// How many bytes the two start with that are the same.
  package func lengthOfPrefix(sharedWith other: ByteView) -> Int {
    let most = Swift.min(count, other.count)
    var length = 0
    while length &+ 512 <= most, memcmp(base + length, other.base + length, 512) == 0 {
      length &+= 512
    }
    while length &+ 8 <= most, load(UInt64.self, at: length) == other.load(UInt64.self, at: length)
    {
      length &+= 8
    }
    while length < most && self[length] == other[length] { length &+= 1 }
    return length
  }

  /// How many bytes the two end with that are the same.
  package func lengthOfSuffix(sharedWith other: ByteView) -> Int {
    let most = Swift.min(count, other.count)
    var length = 0
    let (end, otherEnd) = (base + count, other.base + other.count)
    while length &+ 512 <= most, memcmp(end - (length + 512), otherEnd - (length + 512), 512) == 0 {
      length &+= 512
    }
    while length < most && self[count &- length &- 1] == other[other.count &- length &- 1] {
      length &+= 1
    }
    return length
  }

  /// Negative, zero or positive as this view sorts before, with or after `other`, byte by byte.
  @inlinable
  package func compare(_ other: ByteView) -> Int {
    let shared = Swift.min(count, other.count)
    var offset = 0
    while offset &+ 8 <= shared {
      let left = UnsafeRawPointer(base + offset).loadUnaligned(as: UInt64.self)
      let right = UnsafeRawPointer(other.base + offset).loadUnaligned(as: UInt64.self)
      if left != right { return left.bigEndian < right.bigEndian ? -1 : 1 }
      offset &+= 8
    }
    while offset < shared {
      if base[offset] != other.base[offset] { return base[offset] < other.base[offset] ? -1 : 1 }
      offset &+= 1
    }
    return count &- other.count
  }

  @inlinable
  package func withContiguousStorageIfAvailable<Result>(
    _ body: (UnsafeBufferPointer<UInt8>) throws -> Result
  ) rethrows -> Result? {
    try body(UnsafeBufferPointer(start: base, count: count))
  }
}

extension Array where Element == UInt8 {
  /// Lends the bytes to `body`, which must not keep the view.
  @inlinable
  package func withView<Result>(_ body: (ByteView) throws -> Result) rethrows -> Result {
    try withUnsafeBytes { try body(ByteView($0)) }
  }
}

extension String {
  /// Lends the UTF-8 to `body`, which must not keep the view.
  @inlinable @inline(__always)
  package func withView<Result>(_ body: (ByteView) throws -> Result) rethrows -> Result {
    // `withUTF8` would retain the string. Only a string bridged from Objective-C is not contiguous.
    try utf8.withContiguousStorageIfAvailable { try body(ByteView(UnsafeRawBufferPointer($0))) }
      ?? copyOfUTF8().withView(body)
  }

  /// Inlined, this would make every caller retain the string.
  @usableFromInline @inline(never)
  func copyOfUTF8() -> [UInt8] { [UInt8](utf8) }
}
