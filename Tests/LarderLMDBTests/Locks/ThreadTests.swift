import Foundation
import LarderLMDB
import TestSupport
import Testing

@Suite struct ThreadTests {
  private let scratch: Scratch

  init() throws {
    scratch = try Scratch()
  }

  @Test func aWriteInsideAWriteThrowsEvenThroughAnotherPathToTheSameFiles() throws {
    let environment = try scratch.open()
    try FileManager.default.createSymbolicLink(
      atPath: scratch.path + "-link", withDestinationPath: "db")
    for inner in try [environment, scratch.open(), Environment(at: scratch.path + "-link/.")] {
      #expect(throws: LMDBError.nestedWrite) {
        try environment.write { _ in try inner.write { _ in } }
      }
      try inner.increment()
    }
    #expect(try environment.text(for: "count") == "3")
  }

  @Test func manyWritersLoseNoUpdate() async throws {
    let environment = try scratch.open()
    try await onThreads(16) { _ in for _ in 0..<10 { try environment.increment() } }
    #expect(try environment.text(for: "count") == "160")
  }

  @Test func opensThatRaceClosesLoseNoUpdate() async throws {
    let path = scratch.path
    try await onThreads(8) { _ in for _ in 0..<20 { try Environment(at: path).increment() } }
    #expect(try scratch.open().text(for: "count") == "160")
  }

  @Test func readersSeeWholeCommitsWhileTheFileGrows() async throws {
    let environment = try scratch.open()
    let page = String(repeating: "x", count: 500_000)
    try await onThreads(4) { number in
      var seen = 0
      while seen < 40 {
        if number == 0 {
          try environment.write {
            for half in ["a", "b"] { try $0.put(page, for: "\(seen)\(half)") }
          }
        }
        try environment.read { transaction in
          let keys = try transaction.keys()
          guard keys.count % 2 == 0, try keys.last.map(transaction.text) ?? page == page else {
            throw LMDBError.damaged("a reader saw part of a commit")
          }
          seen = keys.count / 2
        }
      }
    }
    #expect(try environment.usage().fileSize > 40_000_000)
  }

  @Test func aReaderKeepsItsSnapshotWhileItsOwnThreadWrites() throws {
    let environment = try scratch.open()
    try environment.increment()
    try environment.read { old in
      for _ in 0..<10 { try environment.increment() }
      let counts = try [old.text(for: "count"), environment.text(for: "count")]
      #expect(counts == ["1", "11"])
    }
  }

  @Test func readerSlotsRunOutWithATypedErrorAndComeBack() throws {
    let environment = try scratch.open { $0.readerSlots = 8 }
    let slots = try environment.usage().readerSlots
    #expect(throws: LMDBError.readersFull) { try environment.holdingReaders(slots + 1) {} }
    var active = 0
    try environment.holdingReaders(slots - 1) { active = try environment.usage().activeReaders }
    #expect(slots < 16 && active == slots - 1)
    // LMDB 1.0 rounds the number up.
    let usual = PageLayout.current.isVersion1 ? 1024...1280 : 1024...1024
    #expect(try usual.contains(Environment(at: scratch.path + "2").usage().readerSlots))
  }
}
