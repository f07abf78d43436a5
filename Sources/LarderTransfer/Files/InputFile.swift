import LarderEngine
import LarderJSON
import LarderPlatform
import Synchronization

/// A file, or a descriptor that is open already, which is read from its offset and left open.
package final class InputFile: ByteSource {
  /// What messages call it.
  package let name: String
  /// Nil for standard input.
  package let path: String?

  private let total: Atomic<Int> = Atomic(0)
  private var descriptor: Descriptor
  private var ownsDescriptor: Bool
  /// The offset that `rewind` goes back to.
  private var start: off_t?

  /// - Parameters:
  ///   - path: The file, or nil for standard input.
  ///   - store: The store that it is for, whose own files must not be opened.
  package init(path: String?, for store: String) throws {
    let name = path ?? "stdin"
    let target = try path.map(Self.target) ?? .descriptor(STDIN_FILENO)
    if let path { try target.refuseStoreFiles(path, of: store) }
    if case .descriptor(let number) = target {
      let given = Descriptor(number: number, name: name)
      try given.require(.reading)
      (descriptor, ownsDescriptor) = (given, false)
    } else {
      let number = try retrying(name) { Int(open(name, O_RDONLY | O_CLOEXEC | O_NOCTTY)) }
      (descriptor, ownsDescriptor) = (Descriptor(number: Int32(number), name: name), true)
    }
    self.name = name
    self.path = path
  }

  deinit {
    if ownsDescriptor { close(descriptor.number) }
  }

  /// Any thread may ask.
  package var bytesRead: Int { total.load(ordering: .relaxed) }

  /// How many bytes there are to read at `path`; nil if it is not a regular file.
  package static func size(ofFile path: String) throws -> Int? {
    if case .descriptor(let number) = try target(of: path) {
      let descriptor = Descriptor(number: number, name: path)
      try descriptor.require(.reading)
      return descriptor.remainingSize
    }
    var status = stat()
    guard stat(path, &status) == 0 else { throw StoreError(errno: errno, path) }
    return status.st_mode & S_IFMT == S_IFREG ? Int(status.st_size) : nil
  }

  package func read(into buffer: inout ByteBuffer, upTo limit: Int) throws -> Int {
    let count = try buffer.append(upTo: limit, filling: descriptor.read(into:))
    total.add(count, ordering: .relaxed)
    return count
  }

  /// In lower case, and without a `.gz` after it.
  var nameExtension: String? {
    var parts = name.lowercased().split(separator: ".").dropFirst()
    if parts.last == "gz" { parts.removeLast() }
    return parts.last.map(String.init)
  }

  /// Lets `rewind` come back to here. What is left of a pipe is copied to a temporary file.
  func makeRewindable() throws {
    guard start == nil else { return }
    if descriptor.remainingSize == nil {
      let copy = Descriptor(number: try openScratchFile(), name: "a temporary copy of \(name)")
      let (pipe, ownedPipe) = (descriptor, ownsDescriptor)
      defer { if ownedPipe { close(pipe.number) } }
      (descriptor, ownsDescriptor) = (copy, true)
      var piece = ByteBuffer()
      while try piece.append(upTo: 1 << 16, filling: pipe.read(into:)) > 0 {
        _ = try copy.write(piece.view)
        piece.truncate()
      }
      lseek(copy.number, 0, SEEK_SET)
    }
    start = lseek(descriptor.number, 0, SEEK_CUR)
  }

  func rewind() {
    guard let start else { preconditionFailure("A file is made rewindable before it is read.") }
    lseek(descriptor.number, start, SEEK_SET)
    total.store(0, ordering: .relaxed)
  }

  /// Where the links cannot be followed here, the system follows them or says why it cannot.
  private static func target(of path: String) throws -> PathTarget {
    do {
      return try PathTarget(path)
    } catch  where !path.isEmpty && !path.utf8.contains(0) {
      return .file(path)
    }
  }
}

extension InputFile {
  /// The file's name without its directory, its extension or `.gz`.
  var baseName: String? {
    guard let path else { return nil }
    let isDescriptor = ["/dev/stdin", "/dev/fd/", "/proc/self/fd/"].contains(where: path.hasPrefix)
    guard var name = path.split(separator: "/").last, !isDescriptor else { return nil }
    if name.lowercased().hasSuffix(".gz") { name.removeLast(3) }
    if let dot = name.lastIndex(of: "."), dot != name.startIndex { name = name[..<dot] }
    return name.isEmpty ? nil : String(name)
  }
}
