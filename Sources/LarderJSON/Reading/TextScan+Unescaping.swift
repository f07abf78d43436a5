internal import CLarderText

extension TextScan {
  /// Passes the rest of a string's text, and returns all of it from `start` with its escapes undone.
  ///
  /// The cursor must be where `passText` left it. Nil if an escape or the UTF-8 is invalid.
  @inline(__always)
  mutating func unescaped(from start: Int) -> String? {
    withUnsafeTemporaryAllocation(byteCount: 1024, alignment: 16) { stack in
      var scan = self
      var output = UnescapedText(in: stack)
      defer { self = scan }
      output.append(scan.input.slice(start, scan.index))
      let reader = JSONReader(scan.input)
      while reader.byte(at: scan.index) == .backslash {
        guard let scalar = scan.passEscape() else { return nil }
        output.append(scalar: scalar)
        if output.count > 64 { scan.copySimpleText(to: &output) }
        var count = reader.byte(at: scan.index) == .backslash ? 0 : 16
        while count == 16 {
          let step = scan.step()
          output.append(step.block, count: step.count)
          count = step.count
        }
      }
      return scan.isValid ? output.string(isASCII: scan.isASCII) : nil
    }
  }

  /// Passes and copies ASCII and one-letter escapes, and stops at anything else or near the end.
  ///
  /// One look at 32 bytes finds all of their escapes, which suits a long text that has many.
  @inline(__always)
  private mutating func copySimpleText(to output: inout UnescapedText) {
    var start = index
    defer { passASCII(upTo: start) }
    while let window = input.load(UnescapedText.Window.self, at: start, ifRoomFor: 66) {
      var stops = UInt64(
        ByteBlock(bytes: window.0).unplain.bits | ByteBlock(bytes: window.1).unplain.bits &<< 16)
      var (rest, copied) = (window, 0)
      output.keepRoom(for: 64)
      while stops != 0 {
        let stop = stops.trailingZeroBitCount
        output.appendWithinRoom(rest, count: stop &- copied)
        let meaning = Self.meaning(of: input.base[start &+ stop &+ 1])
        guard input.base[start &+ stop] == .backslash && meaning != 0 else {
          start &+= stop
          return
        }
        output.appendWithinRoom(meaning, count: 1)
        copied = stop &+ 2
        stops &= UInt64.max &<< UInt64(truncatingIfNeeded: copied)
        rest = UnsafeRawPointer(input.base + start + copied).loadUnaligned(as: type(of: window))
      }
      output.appendWithinRoom(rest, count: max(0, 32 &- copied))
      start &+= max(32, copied)
      // A text that has been simple for some way is likely to go on so.
      if start &- index >= 96 { start &+= output.appendSimpleText(input.slice(start, input.count)) }
    }
  }
}

/// Bytes that start on the stack, and move to the heap if they outgrow it.
///
/// Invariant: the first `count` bytes of `room` are initialised, and at least 16 more follow them.
private struct UnescapedText: ~Copyable {
  typealias Window = (SIMD16<UInt8>, SIMD16<UInt8>)

  private var room: UnsafeMutableRawBufferPointer
  private var isOnHeap: Bool = false
  private(set) var count: Int = 0

  init(in stack: UnsafeMutableRawBufferPointer) {
    room = stack
  }

  deinit {
    if isOnHeap { room.deallocate() }
  }

  private var end: UnsafeMutableRawPointer { room.baseAddress.unsafelyUnwrapped + count }

  @inline(__always)
  mutating func append(_ bytes: ByteView) {
    keepRoom(for: bytes.count)
    end.copyMemory(from: bytes.base, byteCount: bytes.count)
    count &+= bytes.count
  }

  @inline(__always)
  mutating func append(_ block: ByteBlock, count: Int) {
    end.storeBytes(of: block.bytes, as: SIMD16<UInt8>.self)
    self.count &+= count
    keepRoom(for: 0)
  }

  /// Appends the first `count` bytes of a value, all of which `keepRoom` must have made room for.
  @inline(__always)
  mutating func appendWithinRoom<Value: BitwiseCopyable>(_ value: Value, count: Int) {
    assert(self.count + MemoryLayout<Value>.size <= room.count)
    end.storeBytes(of: value, as: Value.self)
    self.count &+= count
  }

  /// Appends as much of a string's text as the processor's widest instructions take, and returns its length.
  @inline(__always)
  mutating func appendSimpleText(_ text: ByteView) -> Int {
    let progress = larder_unescape_wide(
      text.base, text.count, end.assumingMemoryBound(to: UInt8.self), room.count &- count &- 16)
    count &+= progress.written
    return progress.read
  }

  /// Appends a scalar's value as UTF-8.
  @inline(__always)
  mutating func append(scalar: UInt32) {
    func tail(_ shift: UInt32) -> UInt32 { 0x80 | (scalar &>> shift) & 0x3F }
    let (bytes, length): (UInt32, Int) =
      if scalar < 0x80 {
        (scalar, 1)
      } else if scalar < 0x800 {
        (0xC0 | scalar &>> 6 | tail(0) &<< 8, 2)
      } else if scalar < 0x10000 {
        (0xE0 | scalar &>> 12 | tail(6) &<< 8 | tail(0) &<< 16, 3)
      } else {
        (0xF0 | scalar &>> 18 | tail(12) &<< 8 | tail(6) &<< 16 | tail(0) &<< 24, 4)
      }
    end.storeBytes(of: bytes.littleEndian, as: UInt32.self)
    count &+= length
    keepRoom(for: 0)
  }

  /// The bytes must be valid UTF-8.
  @inline(__always)
  func string(isASCII: Bool) -> String {
    let bytes = ByteView(UnsafeRawBufferPointer(room))
    return String(validUTF8: bytes, from: 0, count: count, isASCII: isASCII)
  }

  @inline(__always)
  mutating func keepRoom(for extra: Int) {
    guard _slowPath(count &+ extra &+ 16 > room.count) else { return }
    let larger = Self.copy(of: room, count: count, extra: extra)
    if isOnHeap { room.deallocate() }
    (room, isOnHeap) = (larger, true)
  }

  @inline(never)
  private static func copy(of room: UnsafeMutableRawBufferPointer, count: Int, extra: Int)
    -> UnsafeMutableRawBufferPointer
  {
    let larger = UnsafeMutableRawBufferPointer.allocate(
      byteCount: max(room.count * 4, (count + extra) * 2), alignment: 16)
    larger.copyMemory(from: UnsafeRawBufferPointer(rebasing: room[..<count]))
    return larger
  }
}

extension String {
  /// A copy of `count` bytes that are known to be valid UTF-8, and so are not checked again.
  @inline(__always)
  init(validUTF8 bytes: ByteView, from start: Int, count: Int, isASCII: Bool) {
    if count < 16,
      let short = ShortText.string(
        ByteBlock(bytes, paddedAt: start), count: count, isASCII: isASCII)
    {
      self = short
      return
    }
    let text = bytes.slice(start, start &+ count)
    guard #available(macOS 26, *) else {
      self = text.string
      return
    }
    let buffer = UnsafeBufferPointer(start: text.base, count: count)
    self.init(copying: UTF8Span(unchecked: buffer.span, isKnownASCII: isASCII))
  }
}
