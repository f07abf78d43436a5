import Foundation

/// Public data files that are not part of the project. Tests that need them skip without them.
public enum SampleData {
  public static let packageRoot: URL = URL(filePath: #filePath)
    .deletingLastPathComponent().deletingLastPathComponent().deletingLastPathComponent()

  /// `LARDER_SAMPLE_DATA`, or `shared/data` beside the checkout.
  public static let directory: URL =
    ProcessInfo.processInfo.environment["LARDER_SAMPLE_DATA"].map { URL(filePath: $0) }
    ?? packageRoot.deletingLastPathComponent().appending(path: "shared/data")

  public static var isPresent: Bool { FileManager.default.fileExists(atPath: path("chinook.json")) }

  public static func path(_ name: String) -> String { directory.appending(path: name).path }

  public static func contents(_ name: String) throws -> Data {
    try Data(contentsOf: directory.appending(path: name))
  }
}
