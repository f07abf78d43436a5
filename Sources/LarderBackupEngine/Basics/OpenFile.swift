import LarderEngine
import LarderJSON
import LarderPlatform

/// A regular file that is read at any offset, and written at its end.
///
/// Invariant: each buffer that goes to the system is valid for its stated length during the call.
package final class OpenFile: @unchecked Sendable {
  /// The bytes that have been appended. One thread appends, before any other sees the file.
  package private(set) var size: Int = 0
  private let descriptor: Int32
  private let name: String

  /// Nil if there is no such file.
  init?(reading path: String) throws {
    descriptor = open(path, O_RDONLY | O_CLOEXEC)
    guard descriptor != -1 || errno != ENOENT else { return nil }
    guard descriptor != -1 else { throw StoreError(errno: errno, path) }
    name = path
  }

  /// Makes a new file in `directory`, with a name that starts with `.larder-`.
  init(in directory: String, path: inout String, mode: mode_t = 0o600) throws {
    path = siblingPath(of: directory + "/draft")
    name = "a file in \(directory)"
    descriptor = try openNewFile(at: path, called: name, mode: mode)
  }

  /// Makes a file with no name, which no kill can leave behind.
  package init(scratchIn directory: String) throws {
    (descriptor, name) = (try openScratchFile(in: directory), "a file in \(directory)")
  }

  deinit {
    if descriptor != -1 { close(descriptor) }
  }

  package func append(_ bytes: ByteView) throws {
    var rest = bytes
    while !rest.isEmpty {
      let count = try retrying(name) { write(descriptor, rest.raw.baseAddress, rest.count) }
      rest = rest.slice(count, rest.count)
    }
    size += bytes.count
  }

  /// Appends these bytes of the file to `buffer`, or as many of them as it has.
  package func read(_ range: Range<Int>, into buffer: inout ByteBuffer) throws {
    var offset = range.lowerBound
    while offset < range.upperBound {
      let count = try buffer.append(upTo: range.upperBound - offset) { space in
        try retrying(name) { pread(descriptor, space.baseAddress, space.count, off_t(offset)) }
      }
      guard count > 0 else { return }
      offset += count
    }
  }

  func sync() throws { _ = try retrying(name) { Int(syncToDisk(descriptor)) } }
}
