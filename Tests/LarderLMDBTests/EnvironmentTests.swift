import LarderLMDB
import TestSupport
import Testing

@Suite struct EnvironmentTests {
  @Test func aWriteInsideAWriteThrowsAndDoesNotDeadlock() throws {
    let directory = try TemporaryDirectory()
    let environment = try Environment(
      path: directory.path("db"), options: .init(databases: ["main"]))
    #expect(throws: LMDBError.nestedWrite) {
      try environment.write { _ in try environment.write { _ in } }
    }
    withExtendedLifetime(directory) {}
  }
}
