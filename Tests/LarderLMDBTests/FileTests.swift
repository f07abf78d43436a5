import Foundation
import LarderLMDB
import TestSupport
import Testing

@Suite struct FileTests {
  private let scratch: Scratch

  init() throws {
    scratch = try Scratch()
  }

  private func attribute(_ key: FileAttributeKey, of names: [String]) throws -> [Int?] {
    try names.map {
      (try FileManager.default.attributesOfItem(atPath: scratch.path + $0)[key] as? NSNumber)?
        .intValue
    }
  }

  @Test func anEnvironmentAndItsCopyAreForTheirOwnerOnly() throws {
    let environment = try scratch.open()
    try environment.increment()
    try environment.copy(to: scratch.path + "2")
    #expect(
      try attribute(.posixPermissions, of: ["", "/data.mdb", "/lock.mdb", "2", "2/data.mdb"])
        == [0o700, 0o600, 0o600, 0o700, 0o600])
    #expect(try Environment(at: scratch.path + "2").text(for: "count") == "1")
  }

  @Test(.enabled(if: geteuid() == 0))
  func filesThatRootMakesBelongToTheDirectorysOwner() throws {
    try #require(mkdir(scratch.path, 0o700) == 0 && chown(scratch.path, 1234, 1234) == 0)
    try scratch.open().increment()
    try Environment.compact(
      path: scratch.path, options: .init(databases: ["main"]), draft: scratch.path + "2"
    ) {}
    #expect(try attribute(.ownerAccountID, of: ["/data.mdb", "/lock.mdb"]) == [1234, 1234])
  }

  @Test func theLockFileHasNoHoles() throws {
    _ = try scratch.open()
    var status = stat()
    try #require(stat(scratch.path + "/lock.mdb", &status) == 0)
    #expect(Int(status.st_blocks) * 512 >= Int(status.st_size))
  }

  @Test func aMissingEnvironmentIsMadeOnlyIfAsked() throws {
    for path in [scratch.path, scratch.directory.url.path] {
      #expect(throws: LMDBError.noEnvironment) {
        try Environment(at: path) { $0.createsIfMissing = false }
      }
    }
    #expect(try scratch.directory.names.isEmpty)
    #expect(throws: Never.self) { try Environment(at: scratch.path + "/two/deep").increment() }
  }

  @Test func aDataFileThatWouldCrashOrPassForANewOneIsRefusedAndKept() throws {
    let pageSize = try scratch.open().usage().pageSize
    let file = URL(filePath: scratch.path + "/data.mdb")
    let healthy = try Data(contentsOf: file)
    let magic = try #require(healthy.firstRange(of: [0xDE, 0xC0, 0xEF, 0xBE])).lowerBound
    var withoutPageSize = healthy
    withoutPageSize.resetBytes(in: magic + 24..<magic + 28)
    let cases: [(Data, LMDBError)] = [
      (Data(), .damaged("data.mdb is empty")),
      (Data("SQLite format 3".utf8), .foreign("data.mdb is not an LMDB file")),
      (healthy.prefix(2 * pageSize), .damaged("data.mdb is cut off")),
      (withoutPageSize, .damaged("the page size in data.mdb is 0")),
      (magic == 16 ? Data(count: 8) + healthy : healthy.dropFirst(8), .otherFileFormat),
    ]
    for (contents, error) in cases {
      try contents.write(to: file)
      #expect(throws: error) { try scratch.open() }
      #expect(try Data(contentsOf: file) == contents)
    }
  }

  @Test func aPlainFileAndAnotherProgramsDatabaseAreForeign() throws {
    _ = try scratch.open { $0.databases = ["theirs"] }
    #expect(throws: LMDBError.foreign("it is another program's LMDB database")) {
      try scratch.open()
    }
    #expect(throws: LMDBError.foreign("it is a file, and a store is a directory")) {
      try Environment(at: scratch.path + "/data.mdb")
    }
  }

  @Test func compactionIsRefusedWhileThisProcessHasTheEnvironmentOpen() throws {
    let environment = try scratch.open()
    #expect(throws: LMDBError.inUse) {
      try Environment.compact(
        path: scratch.path, options: .init(databases: ["main"]), draft: scratch.path + "2"
      ) {}
    }
    withExtendedLifetime(environment) {}
  }
}
