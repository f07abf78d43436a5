import Foundation
import TestSupport
import Testing

/// A copy, called `s`, of the store that release 1.0 wrote. It is verified when this object goes.
final class FixtureCopy {
  static let folder: URL = SampleData.packageRoot.appending(
    path: "Tests/TrustTests/Fixtures/release-1.0")

  let directory: TemporaryDirectory
  let path: String

  init() throws {
    directory = try TemporaryDirectory()
    path = directory.path("s")
    try FileManager.default.copyItem(atPath: Self.folder.path + "/store", toPath: path)
  }

  deinit {
    let verification = try? Subprocess.larder("verify", "s", in: directory)
    #expect(verification?.status == 0, "\(verification?.output ?? "")")
  }

  static func contents(of file: String) throws -> Data {
    try Data(contentsOf: folder.appending(path: file))
  }

  /// A collection's documents as they are stored.
  func documents(in collection: String) throws -> [String] {
    let dump = try Subprocess.larder("dump", "s", collection, "--format", "jsonl", in: directory)
    try #require(dump.status == 0, "\(dump.errors)")
    return dump.lines
  }
}
