import Foundation

/// A temporary directory, which is removed when this goes. `TMPDIR` chooses the disk.
public final class Folder {
  private let url: URL = FileManager.default.temporaryDirectory.appending(
    path: "larder-benchmark-\(UUID())")

  public init() {}

  deinit {
    try? FileManager.default.removeItem(at: url)
  }

  /// Makes the directory anew, and returns its path.
  public func emptied() throws -> String {
    try? FileManager.default.removeItem(at: url)
    try FileManager.default.createDirectory(at: url, withIntermediateDirectories: true)
    return url.path
  }

  /// The bytes in all of its files.
  public func size() throws -> Int {
    try FileManager.default.subpathsOfDirectory(atPath: url.path).reduce(0) { sum, name in
      try sum + (url.appending(path: name).resourceValues(forKeys: [.fileSizeKey]).fileSize ?? 0)
    }
  }
}
