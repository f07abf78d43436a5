import LarderJSON

/// Keys that a cursor has read ahead, or keys and their values by turns.
///
/// Invariant: `room` holds whole `Key`s, each of which lasts as long as a view from that cursor does.
package struct KeyRun: ~Copyable {
  package typealias Key = UnsafeRawBufferPointer

  private var room: ByteBuffer = ByteBuffer()
  private var offset: Int = 0

  package init() {}

  var isEmpty: Bool { offset >= room.count }

  /// Nil when none is left.
  package mutating func popFirst() -> ByteView? {
    guard offset < room.count else { return nil }
    defer { offset &+= MemoryLayout<Key>.stride }
    return ByteView(room.view.load(Key.self, at: offset))
  }

  /// The next key with its value; nil when none is left.
  @inline(__always)
  mutating func popEntry() -> StorageEntry? {
    guard !isEmpty else { return nil }
    let (key, value) = room.view.load((Key, Key).self, at: offset)
    offset &+= 2 * MemoryLayout<Key>.stride
    return (ByteView(key), ByteView(value))
  }

  /// Drops keys for as long as they pass a test, and returns how many did.
  mutating func dropFirst(while passes: (ByteView) -> Bool) -> Int {
    let (keys, start) = (room.view, offset)
    var end = start
    while end < keys.count, passes(ByteView(keys.load(Key.self, at: end))) {
      end &+= MemoryLayout<Key>.stride
    }
    offset = end
    return (end &- start) / MemoryLayout<Key>.stride
  }

  var last: ByteView? {
    offset < room.count
      ? ByteView(room.view.load(Key.self, at: room.count - MemoryLayout<Key>.stride)) : nil
  }

  /// Returns how many it has dropped.
  mutating func dropFirst(upTo count: Int) -> Int {
    let dropped = min(count, (room.count - offset) / MemoryLayout<Key>.stride)
    offset += dropped * MemoryLayout<Key>.stride
    return dropped
  }

  mutating func removeAll() { offset = room.count }

  /// Replaces the keys with those that `fill` writes. It returns how many they are.
  package mutating func refill(
    upTo count: Int, _ fill: (UnsafeMutableBufferPointer<Key>) throws -> Int
  ) rethrows {
    room.truncate()
    offset = 0
    _ = try room.append(upTo: count * MemoryLayout<Key>.stride) {
      try fill($0.bindMemory(to: Key.self)) * MemoryLayout<Key>.stride
    }
  }
}
