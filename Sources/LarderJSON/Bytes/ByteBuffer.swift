/// Growable bytes with one owner, and so without an array's uniqueness checks.
///
/// Invariant: `count <= capacity`, the first `count` bytes are initialised, and a `view` is dead
/// after the next change. Never append a buffer's own view to it.
@usableFromInline
package struct ByteBuffer: ~Copyable {
  @usableFromInline var storage: UnsafeMutablePointer<UInt8>
  @usableFromInline var capacity: Int
  @usableFromInline var used: Int = 0

  /// An empty buffer, which allocates nothing until it is written to.
  @inlinable
  package init() {
    storage = UnsafeMutablePointer(mutating: ByteView.empty.base)
    capacity = 0
  }

  @inlinable
  deinit {
    if capacity > 0 { storage.deallocate() }
  }

  @inlinable package var count: Int { used }
  @inlinable package var view: ByteView { ByteView(base: storage, count: used) }

  @inlinable
  package subscript(index: Int) -> UInt8 {
    get { view[index] }
    set {
      precondition(index >= 0 && index < used)
      storage[index] = newValue
    }
  }

  /// Makes room for `extra` more bytes and returns where they start; `commit` then claims them.
  @inlinable @inline(__always)
  mutating func reserve(_ extra: Int) -> UnsafeMutablePointer<UInt8> {
    if _slowPath(capacity &- used < extra) { grow(by: extra) }
    return storage + used
  }

  @inlinable @inline(__always)
  mutating func commit(_ written: Int) {
    used &+= written
    assert(used <= capacity)
  }

  @usableFromInline @inline(never)
  mutating func grow(by extra: Int) {
    let larger = max(capacity * 2, used + extra, 512)
    let moved = UnsafeMutablePointer<UInt8>.allocate(capacity: larger)
    if capacity > 0 {
      moved.update(from: storage, count: used)
      storage.deallocate()
    }
    storage = moved
    capacity = larger
  }

  @inlinable @inline(__always)
  package mutating func append(_ byte: UInt8) {
    reserve(1).pointee = byte
    commit(1)
  }

  @inlinable @inline(__always)
  package mutating func append(_ bytes: ByteView) {
    UnsafeMutableRawPointer(reserve(bytes.count)).copyMemory(
      from: bytes.base, byteCount: bytes.count)
    commit(bytes.count)
  }

  /// Appends each byte plus `addend`.
  package mutating func append(_ bytes: ByteView, adding addend: UInt8) {
    let output = reserve(bytes.count)
    for index in 0..<bytes.count { output[index] = bytes.base[index] &+ addend }
    commit(bytes.count)
  }

  @inlinable @inline(__always)
  package mutating func append(literal: StaticString) {
    append(ByteView(literal))
  }

  @inlinable
  package mutating func append(_ bytes: [UInt8]) {
    bytes.withView { append($0) }
  }

  package mutating func append(text: String) {
    text.withView { append($0) }
  }

  /// Appends the bytes of `value` as they are in memory.
  @inlinable @inline(__always)
  package mutating func append<Value: BitwiseCopyable>(bytesOf value: Value) {
    UnsafeMutableRawPointer(reserve(MemoryLayout<Value>.size)).storeBytes(of: value, as: Value.self)
    commit(MemoryLayout<Value>.size)
  }

  /// Lets `fill` write up to `limit` bytes at the end; it returns how many it wrote.
  package mutating func append(
    upTo limit: Int, filling fill: (UnsafeMutableRawBufferPointer) throws -> Int
  ) rethrows -> Int {
    let written = try fill(UnsafeMutableRawBufferPointer(start: reserve(limit), count: limit))
    precondition(written >= 0 && written <= limit)
    commit(written)
    return written
  }

  /// Keeps the first `count` bytes, and the capacity.
  @inlinable
  package mutating func truncate(to count: Int = 0) {
    precondition(count >= 0 && count <= used)
    used = count
  }

  package mutating func removeFirst(_ count: Int) {
    precondition(count >= 0 && count <= used)
    used -= count
    if used > 0 { storage.update(from: storage + count, count: used) }
  }
}
