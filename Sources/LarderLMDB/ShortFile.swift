#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// Tells a data file that was cut off from one that merely ends before its last, free, pages.
///
/// Touching a mapped page beyond the end of a file raises `SIGBUS`, so this reads LMDB 0.9's
/// 64-bit little-endian layout with `pread`. No writer may be at work meanwhile.
struct ShortFile {
  private struct Missing: Error {}

  let descriptor: Int32
  let pageSize: Int
  let pageCount: Int

  /// Whether every page that the newest commit uses is in the file.
  var isWhole: Bool {
    do {
      let meta = try number(at: pageSize + 144) > number(at: 144) ? pageSize : 0
      let missing = try number(at: meta + 136) - pageCount + 1
      return try missing <= 0
        || freePagesPastTheEnd(under: number(at: meta + 80), depth: 0) == missing
    } catch {
      return false
    }
  }

  /// Walks the free list, a tree whose values are each a count and then that many page numbers.
  private func freePagesPastTheEnd(under page: Int, depth: Int) throws -> Int {
    guard depth < 8 else { throw Missing() }
    let start = try offset(ofPage: page)
    let isBranch = try number(at: start + 10, width: 2) & 1 == 1
    var total = 0
    for slot in try stride(from: 16, to: number(at: start + 12, width: 2), by: 2) {
      let node = try start + number(at: start + slot, width: 2)
      if isBranch {
        total += try freePagesPastTheEnd(under: number(at: node, width: 6), depth: depth + 1)
        continue
      }
      var list = try node + 8 + number(at: node + 6, width: 2)
      let isOnItsOwnPages = try number(at: node + 4, width: 2) & 1 == 1
      if isOnItsOwnPages { list = try offset(ofPage: number(at: list)) + 16 }
      // The numbers descend, so those past the end come first.
      let count = try number(at: list)
      total += try (0..<count).prefix { try number(at: list + 8 + 8 * $0) >= pageCount }.count
    }
    return total
  }

  private func offset(ofPage page: Int) throws -> Int {
    guard page < pageCount else { throw Missing() }
    return page * pageSize
  }

  private func number(at offset: Int, width: Int = 8) throws -> Int {
    var value = 0
    guard pread(descriptor, &value, width, off_t(offset)) == width && value >= 0 else {
      throw Missing()
    }
    return value
  }
}
