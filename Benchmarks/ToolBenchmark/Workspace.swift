import Foundation

/// A temporary directory, and the programs that are run in it.
struct Workspace {
  struct ProgramFailed: Error {
    let command: [String]
    let errors: String
  }

  /// The `larder` that was built beside this program.
  static let larder: String = URL(filePath: CommandLine.arguments[0])
    .deletingLastPathComponent().appending(path: "larder").standardizedFileURL.path

  private let directory: URL = FileManager.default.temporaryDirectory.appending(
    path: "larder-benchmark-\(UUID())")

  init() throws {
    try FileManager.default.createDirectory(at: directory, withIntermediateDirectories: true)
  }

  func url(_ name: String) -> URL { directory.appending(path: name) }

  /// Removes one entry, or the whole directory.
  func remove(_ name: String = "") {
    try? FileManager.default.removeItem(at: url(name))
  }

  /// Makes an empty file and opens it.
  func create(_ name: String) throws -> FileHandle {
    // Closing a file that was truncated makes ext4 write it out, which is no part of the work.
    remove(name)
    try Data().write(to: url(name), options: .withoutOverwriting)
    return try FileHandle(forWritingTo: url(name))
  }

  func size(of name: String) throws -> Int {
    Int(try FileHandle(forReadingFrom: url(name)).seekToEnd())
  }

  /// The size of a file, or of the files in a directory.
  func size(ofStore name: String) throws -> Int {
    guard let files = try? FileManager.default.contentsOfDirectory(atPath: url(name).path) else {
      return try size(of: name)
    }
    return try files.reduce(0) { try $0 + size(of: name + "/" + $1) }
  }

  /// A hash of every byte of a file's lines, whatever their order.
  func hashOfLines(in name: String) throws -> Int {
    try Data(contentsOf: url(name)).withUnsafeBytes { bytes in
      bytes.split(separator: 10).reduce(0) { sum, line in
        var hasher = Hasher()
        hasher.combine(bytes: UnsafeRawBufferPointer(rebasing: line))
        return sum &+ hasher.finalize()
      }
    }
  }

  /// Runs a command to its end, with its output in the file `output`.
  ///
  /// `watch` is given the process's id every two milliseconds.
  func run(_ command: [String], output: String = "output", watch: ((Int32) -> Void)? = nil) throws {
    let process = Process()
    process.executableURL = URL(filePath: "/usr/bin/env")
    process.arguments = command
    process.currentDirectoryURL = directory
    process.standardOutput = try create(output)
    process.standardError = try create("errors")
    let ended = DispatchSemaphore(value: 0)
    process.terminationHandler = { _ in ended.signal() }
    try process.run()
    while ended.wait(timeout: watch == nil ? .distantFuture : .now() + .milliseconds(2))
      == .timedOut
    {
      watch?(process.processIdentifier)
    }
    guard process.terminationStatus == 0 else {
      throw ProgramFailed(command: command, errors: try text(of: "errors"))
    }
  }

  func text(of name: String) throws -> String {
    String(decoding: try Data(contentsOf: url(name)), as: UTF8.self)
  }
}
