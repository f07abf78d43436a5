/// Pulls each page of a long scan into the processor's cache at once.
///
/// A page's entries lie from its end downwards, which the processor does not foresee, so a scan
/// would otherwise wait for memory at every entry.
///
/// Invariant: memory is readable in aligned blocks of at least 4 KiB, so the block around a key is.
/// Only a read's pages are touched: a write's may be in the heap, beside other threads' data.
struct PageWarmer {
  private var entries: Int = 0
  private var block: Int = 0
  /// Only keeps the reads from being optimised away.
  private var sum: UInt8 = 0

  mutating func restart() { entries = 0 }

  @inline(__always)
  mutating func visit(_ key: UnsafeRawPointer?) {
    entries &+= 1
    // A short scan would not repay it.
    if entries > 64 { warm(key) }
  }

  mutating func warm(_ key: UnsafeRawPointer?) {
    guard case let start = Int(bitPattern: key) & ~4095, start != block else {
      return
    }
    block = start
    if let bytes = UnsafeRawPointer(bitPattern: start) { sum &+= Self.touch(bytes) }
  }

  @inline(never)
  private static func touch(_ bytes: UnsafeRawPointer) -> UInt8 {
    var sum: UInt8 = 0
    for line in 0..<64 { sum &+= bytes.load(fromByteOffset: line &* 64, as: UInt8.self) }
    return sum
  }
}
