import LarderJSON

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// Buffered output: to a descriptor, or to a file that is replaced only when it is complete.
package final class OutputFile {
  /// Whoever was reading the pipe has gone.
  package struct ReaderLeft: Error {
    package init() {}
  }

  /// Append here, then call `flushIfFull()`.
  @exclusivity(unchecked) package var buffer: ByteBuffer = ByteBuffer()
  /// The temporary file that `finish()` renames.
  package private(set) var draftPath: String?
  /// Half of what a pipe holds, so that its reader works while the next piece is made.
  private let flushSize: Int = 1 << 15
  private let name: String
  private let descriptor: Int32
  private let destination: String?

  package init(descriptor: Int32, name: String) {
    self.descriptor = descriptor
    self.name = name
    destination = nil
  }

  /// Writes beside `path` until `finish()`. A device or a pipe is written to directly.
  package init(replacing path: String, for store: String) throws {
    try refuseFile(path, ofStore: store)
    name = path
    var status = stat()
    let exists = stat(path, &status) == 0
    // Replace the file that a symbolic link leads to, not the link.
    let resolved = realpath(path, nil)
    defer { free(resolved) }
    let target = resolved.map { String(cString: $0) } ?? path
    destination = target
    if exists && status.st_mode & S_IFMT != S_IFREG {
      descriptor = open(path, O_WRONLY | O_CLOEXEC)
    } else {
      let draft = siblingPath(of: target)
      descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o600)
      if descriptor != -1 { draftPath = draft }
    }
    guard descriptor != -1 else { throw StoreError(errno: errno, path) }
    if exists && draftPath != nil {
      _ = fchown(descriptor, status.st_uid, status.st_gid)
      fchmod(descriptor, status.st_mode & 0o777)
    }
  }

  deinit {
    if destination != nil && descriptor != -1 { close(descriptor) }
    if let draftPath { unlink(draftPath) }
  }

  @inline(__always)
  package func flushIfFull() throws {
    if buffer.count >= flushSize { try flush() }
  }

  package func flush() throws {
    var rest = buffer.view
    defer { buffer.truncate() }
    while !rest.isEmpty {
      var hasReader = true
      let written = try retrying(name) {
        let result = write(descriptor, rest.raw.baseAddress, rest.count)
        hasReader = result >= 0 || errno != EPIPE
        return hasReader ? result : 0
      }
      guard hasReader else { throw ReaderLeft() }
      rest = rest.slice(written, rest.count)
    }
  }

  /// Writes what is left and, for a file, puts it durably in its place.
  package func finish() throws {
    try flush()
    guard let draft = draftPath, let destination else { return }
    _ = try retrying(name) { Int(fsync(descriptor)) }
    try renameDurably(draft, to: destination)
    draftPath = nil
  }
}
