import Foundation

/// Public data files that are not part of the project. Without them, a benchmark generates its own.
public enum SampleData {
  /// A file in `LARDER_SAMPLE_DATA`, or else in `shared/data` beside the checkout.
  public static func contents(_ name: String) -> Data? {
    let directory =
      ProcessInfo.processInfo.environment["LARDER_SAMPLE_DATA"].map { URL(filePath: $0) }
      ?? URL(filePath: #filePath).appending(path: "../../../../shared/data").standardized
    return try? Data(contentsOf: directory.appending(path: name))
  }
}
