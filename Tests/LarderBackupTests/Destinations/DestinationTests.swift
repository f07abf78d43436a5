import Foundation
import LarderBackup
import TestSupport
import Testing

@testable import LarderBackupEngine
@testable import LarderS3

/// The S3 server that `make s3-test` starts, whose address and keys are then in the environment.
enum TestServer {
  static let environment: [String: String] = ProcessInfo.processInfo.environment
  static var isRunning: Bool { environment["LARDER_TEST_BUCKET"] != nil }

  static func newPrefix() -> String { "s3://\(environment["LARDER_TEST_BUCKET"] ?? "")/\(UUID())" }
}

/// What every destination must do.
@Suite struct DestinationTests {
  enum Kind: CaseIterable {
    case directory, s3

    static var available: [Kind] { TestServer.isRunning ? allCases : [.directory] }
  }

  private let directory: TemporaryDirectory

  init() throws { directory = try TemporaryDirectory() }

  private func make(_ kind: Kind) throws -> any Destination {
    let place = kind == .s3 ? TestServer.newPrefix() : directory.path("a")
    let made = try destination(named: place + "/b c+d&é=%41/")
    try made.prepare(formerlyOn: nil)
    return made
  }

  private func file(_ bytes: [UInt8]) throws -> OpenFile {
    let file = try OpenFile(scratchIn: directory.url.path)
    try bytes.withView(file.append)
    return file
  }

  private func read(_ range: Range<Int>, of name: String, in destination: any Destination) throws
    -> [UInt8]?
  {
    var buffer = ByteBuffer()
    return try destination.read(range, of: name, into: &buffer) ? buffer.view.array : nil
  }

  @Test(arguments: Kind.available) func anObjectIsNeverOverwritten(in kind: Kind) throws {
    let destination = try make(kind)
    #expect(try destination.create("a", from: file([1, 2, 3])))
    #expect(try !destination.create("a", from: file([4])))
    #expect(try read(0..<10, of: "a", in: destination) == [1, 2, 3])
    #expect(try read(1..<2, of: "a", in: destination) == [2])
    #expect(try read(3..<10, of: "a", in: destination) == [])
    for _ in 1...2 { try destination.remove("a") }
    #expect(try read(0..<10, of: "a", in: destination) == nil)
  }

  @Test(arguments: Kind.available) func aListingHasEveryObjectInOrder(in kind: Kind) throws {
    let destination = try make(kind)
    #expect(try destination.list(after: "") == [])
    // S3 gives 1,000 in a page.
    let names = (1001...(kind == .s3 ? 2100 : 1060)).map { "\($0).label" }
    for name in names { _ = try destination.create(name, from: nil) }
    #expect(try destination.list(after: "").map(\.name) == names)
    #expect(try destination.list(after: "1050").map(\.name) == Array(names.dropFirst(49)))
  }

  @Test(arguments: Kind.available) func aLargeObjectArrivesWhole(in kind: Kind) throws {
    let destination = try make(kind)
    let piece = (0..<1_000_003).map { UInt8(truncatingIfNeeded: $0 &* 2_654_435_761 >> 13) }
    let large = try file([])
    for _ in 1...35 { try piece.withView(large.append) }
    #expect(try destination.create("large", from: large))
    #expect(try !destination.create("large", from: large))
    #expect(try destination.list(after: "") == [StoredObject(name: "large", size: large.size)])
    for start in [0, 16, 34].map({ $0 * piece.count }) {
      #expect(try read(start..<start + piece.count, of: "large", in: destination) == piece)
    }
  }

  @Test(arguments: Kind.available) func aStoreIsShippedAndRestored(through kind: Kind) throws {
    let site = try Site(destination: make(kind))
    for text in [noise(300_000, seed: 1), "small"] {
      try site.write(text)
      try site.ship()
      #expect(try site.restoredContents() == site.contents())
    }
  }

  @Test func aDirectoryIsNotMadeAgainOnAnotherDisk() throws {
    let destination = try destination(named: directory.path("mount/backup"))
    expectError(.unavailable, mentioning: "Mount its disk") {
      try destination.prepare(formerlyOn: -1) as Any
    }
    #expect(try directory.names == [])
    let device = try destination.prepare(formerlyOn: nil)
    #expect(try destination.prepare(formerlyOn: -1) == device)
  }

  @Test func strayNamesAreNoPoints() throws {
    let site = try Site()
    try site.ship()
    for name in [
      "9223372036854775807.txt", "000000000009.txt",
      "000000000008.time-99999999999999999.timeline-1",
    ] {
      try site.directory.write("", to: "backup/points/" + name)
    }
    #expect(try site.destination.restorePoints().map(\.number) == [1])
  }

  @Test func aDirectoryLosesOnlyAbandonedDrafts() throws {
    let destination = try destination(named: directory.url.path)
    try destination.prepare(formerlyOn: nil)
    for (name, age) in [(".larder-old", 700.0), (".larder-new", 5), ("someone's", 700)] {
      try FileManager.default.setAttributes(
        [.modificationDate: Date.now - age], ofItemAtPath: directory.write("", to: "points/" + name)
      )
    }
    try destination.tidy()
    let left = try FileManager.default.contentsOfDirectory(atPath: directory.path("points"))
    #expect(left.sorted() == [".larder-new", "someone's"])
  }

  @Test(arguments: [
    ("s3://key:hunter2@bucket/a", [:], "s3://bucket/prefix"), ("s3:/bucket", [:], "s3://bucket"),
    ("s3://bucket/../a", [:], "no part is"), ("gs://hunter2", [:], "not gs://"),
    ("s3://bucket", ["AWS_SECRET_ACCESS_KEY": ""], "needs AWS_ACCESS_KEY_ID and"),
    ("s3://bucket", ["AWS_ENDPOINT_URL": "http://me:hunter2@127.0.0.1"], "no credentials"),
    ("s3://bucket", ["AWS_SESSION_TOKEN": "hunter2\r\nHost: x"], "a line break"),
  ])
  func aMalformedOneIsRefusedWithoutItsSecret(
    text: String, variables: [String: String], phrase: String
  ) {
    let keys = ["AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "hunter2"]
    let error = #expect(throws: StoreError.self) {
      try destination(named: text, environment: keys.merging(variables) { $1 })
    }
    #expect(error?.description.contains(phrase) == true)
    #expect(error?.description.contains("hunter2") == false)
  }
}
