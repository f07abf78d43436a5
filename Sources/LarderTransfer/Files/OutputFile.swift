import LarderEngine
import LarderJSON
import LarderPlatform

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
  /// How many cells of CSV have been given an apostrophe.
  package internal(set) var guardedCells: Int = 0
  /// Half of what a pipe holds, so that its reader works while the next piece is made.
  private let flushSize: Int = 1 << 15
  private let descriptor: Descriptor
  private let ownsDescriptor: Bool
  /// The file that the draft replaces.
  private var destination: String?

  package init(descriptor: Int32, name: String) {
    self.descriptor = Descriptor(number: descriptor, name: name)
    ownsDescriptor = false
  }

  /// Writes beside the file that `path` leads to, until `finish()`.
  ///
  /// A device or a pipe is written to directly. A path such as `/dev/fd/3` is written to through that
  /// descriptor, which stays open.
  package init(replacing path: String, for store: String) throws {
    let target = try PathTarget(path)
    try target.refuseStoreFiles(path, of: store)
    if case .descriptor(let number) = target {
      let given = Descriptor(number: number, name: path)
      try given.require(.writing)
      (descriptor, ownsDescriptor) = (given, false)
      return
    }
    try occupyClosedStandardDescriptors()
    // This also fails for a link that the system forbids this user to follow.
    var status = stat()
    let exists = stat(path, &status) == 0
    guard exists || errno == ENOENT else { throw StoreError(errno: errno, path) }
    let number: Int
    if exists && status.st_mode & S_IFMT != S_IFREG {
      number = try retrying(path) { Int(open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY)) }
    } else {
      let file = try Self.file(toReplaceAt: target, path: path, exists: exists)
      let draft = siblingPath(of: file)
      number = try retrying(path) {
        Int(open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o600))
      }
      (draftPath, destination) = (draft, file)
      if exists {
        _ = fchown(Int32(number), status.st_uid, status.st_gid)
        fchmod(Int32(number), status.st_mode & 0o777)
      }
    }
    (descriptor, ownsDescriptor) = (Descriptor(number: Int32(number), name: path), true)
  }

  deinit {
    if ownsDescriptor { close(descriptor.number) }
    if let draftPath { unlink(draftPath) }
  }

  private static func file(toReplaceAt target: PathTarget, path: String, exists: Bool) throws
    -> String
  {
    guard case .file(let file) = target else {
      guard exists else { throw StoreError(errno: ENOENT, path) }
      // Its offset cannot be shared, so the two processes would write over each other.
      throw StoreError(
        .misuse, "\(path) is a file that another process has open",
        advice: "Name the file itself, or a descriptor of this process such as /dev/stdout.")
    }
    guard file.utf8.last != UInt8(ascii: "/") else { throw StoreError(errno: EISDIR, path) }
    return file
  }

  package var isTerminal: Bool { isatty(descriptor.number) == 1 }

  package func flushIfFull() throws {
    if buffer.count >= flushSize { try flush() }
  }

  package func flush() throws {
    defer { buffer.truncate() }
    guard try descriptor.write(buffer.view) else { throw ReaderLeft() }
  }

  /// Writes what is left and, for a file, puts it durably in its place.
  package func finish() throws {
    try flush()
    guard let draft = draftPath, let destination else { return }
    _ = try retrying(descriptor.name) { Int(syncToDisk(descriptor.number)) }
    try renameDurably(draft, to: destination)
    draftPath = nil
  }
}
