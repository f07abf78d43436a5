import Foundation

/// A program that has run to its end.
public struct Subprocess: Sendable {
  /// The `larder` that was built with the tests.
  public static let toolPath: String = builtFile("larder")

  /// A program or library that was built with the tests.
  public static func builtFile(_ name: String) -> String {
    (Bundle.main.executableURL ?? URL(filePath: CommandLine.arguments[0]))
      .deletingLastPathComponent().appending(path: name).path
  }

  public let status: Int32
  public let output: String
  public let errors: String

  public var lines: [String] { output.split(separator: "\n").map(String.init) }

  public static func isInstalled(_ program: String) -> Bool {
    (ProcessInfo.processInfo.environment["PATH"] ?? "").split(separator: ":")
      .contains { FileManager.default.isExecutableFile(atPath: "\($0)/\(program)") }
  }

  /// Runs `larder` with these arguments.
  @discardableResult
  public static func larder(_ arguments: String..., in directory: TemporaryDirectory) throws
    -> Subprocess
  {
    try Subprocess([toolPath] + arguments, in: directory)
  }

  /// Runs a bash script with the built `larder` first on its `PATH`.
  @discardableResult
  public static func shell(_ script: String, in directory: TemporaryDirectory) throws -> Subprocess
  {
    try Subprocess(
      ["bash", "-c", "PATH=\"$(dirname \"$0\"):$PATH\"\n" + script, toolPath], in: directory)
  }

  /// Runs a command with no input. Its output goes through files, so that no pipe can fill.
  public init(_ command: [String], in directory: TemporaryDirectory) throws {
    let capture = try TemporaryDirectory()
    let process = Process()
    process.executableURL = URL(filePath: "/usr/bin/env")
    process.arguments = command
    process.currentDirectoryURL = directory.url
    let files = try [
      FileHandle(forReadingFrom: URL(filePath: "/dev/null")),
      FileHandle(forWritingTo: URL(filePath: capture.write("", to: "output"))),
      FileHandle(forWritingTo: URL(filePath: capture.write("", to: "errors"))),
    ]
    // Foundation never frees a process, and so would never close these.
    defer { for file in files { try? file.close() } }
    (process.standardInput, process.standardOutput, process.standardError) = (
      files[0], files[1], files[2]
    )
    let ended = DispatchSemaphore(value: 0)
    process.terminationHandler = { _ in ended.signal() }
    try process.run()
    ended.wait()
    status = process.terminationStatus
    output = String(
      decoding: try Data(contentsOf: capture.url.appending(path: "output")), as: UTF8.self)
    errors = String(
      decoding: try Data(contentsOf: capture.url.appending(path: "errors")), as: UTF8.self)
    withExtendedLifetime(capture) {}
  }
}
