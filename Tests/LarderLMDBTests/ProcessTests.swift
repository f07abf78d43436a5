import Foundation
import LarderLMDB
import TestSupport
import Testing

/// The second process of each test is the body of an exit test.
@Suite struct ProcessTests {
  private let scratch: Scratch

  init() throws {
    scratch = try Scratch()
  }

  private func killReaders(_ count: Int) async {
    await #expect(processExitsWith: .signal(SIGKILL)) {
      [path = scratch.path as String, count = count as Int] in
      try Environment(at: path).holdingReaders(count) { kill(getpid(), SIGKILL) }
    }
  }

  @Test func closingASecondOpenKeepsTheProcesssLocks() async throws {
    let environment = try scratch.open()
    try FileManager.default.createSymbolicLink(
      atPath: scratch.path + "-link", withDestinationPath: "db")
    try Environment(at: scratch.path + "-link").increment()
    await #expect(processExitsWith: .success) { [path = scratch.path as String] in
      // LMDB takes this lock to mean that it is alone, and then resets the readers and the mutexes.
      var lock = flock()
      (lock.l_type, lock.l_len) = (Int16(F_WRLCK), 1)
      let isHeld =
        fcntl(open(path + "/lock.mdb", O_RDWR), F_GETLK, &lock) == 0 && lock.l_type == F_RDLCK
      exit(isHeld ? 0 : 1)
    }
    #expect(try environment.text(for: "count") == "1")
  }

  @Test func processesThatOpenWriteAndCloseAtOnceLoseNoUpdate() async throws {
    await withTaskGroup { group in
      for _ in 0..<3 {
        group.addTask { [path = scratch.path] in
          await #expect(processExitsWith: .success) { [path = path as String] in
            for _ in 0..<50 { try Environment(at: path).increment() }
          }
          return
        }
      }
    }
    #expect(try scratch.open().text(for: "count") == "150")
  }

  @Test func aKilledWriterLeavesNothingAndBlocksNobody() async throws {
    let environment = try scratch.open()
    await #expect(processExitsWith: .signal(SIGKILL)) { [path = scratch.path as String] in
      try Environment(at: path).write {
        try $0.put("100", for: "count")
        kill(getpid(), SIGKILL)
      }
    }
    try environment.increment()
    #expect(try environment.text(for: "count") == "1")
  }

  @Test func theSlotsOfKilledReadersAreTakenBackWhenNeeded() async throws {
    let environment = try scratch.open { $0.readerSlots = 8 }
    let slots = try environment.usage().readerSlots
    await killReaders(slots - 1)
    #expect(throws: Never.self) { try environment.holdingReaders(slots) {} }
  }

  @Test func aKilledReaderStopsPinningPages() async throws {
    let environment = try scratch.open()
    await killReaders(1)
    // Writers look for dead readers twice a second.
    try await Task.sleep(for: .milliseconds(600))
    let value = String(repeating: "x", count: 100_000)
    for _ in 0..<50 { try environment.write { try $0.put(value, for: "key") } }
    #expect(try environment.usage().fileSize < 1_500_000)
  }

  @Test func aFileThatAnotherProcessGrewPastTheMapIsFollowed() async throws {
    let environment = try scratch.open { $0.sizeLimit = 1 << 20 }
    await #expect(processExitsWith: .success) { [path = scratch.path as String] in
      try Environment(at: path).write {
        try $0.put(String(repeating: "x", count: 2 << 20), for: "big")
      }
    }
    #expect(try environment.text(for: "big")?.utf8.count == 2 << 20)
  }

  @Test func theMapStaysWhereItIsUnderAReader() async throws {
    let environment = try scratch.open { $0.sizeLimit = 1 << 20 }
    try environment.increment()
    let reader = environment.makeReader()
    try reader.renew()
    await #expect(processExitsWith: .success) { [path = scratch.path as String] in
      try Environment(at: path).write {
        try $0.put(String(repeating: "x", count: 2 << 20), for: "big")
      }
    }
    #expect(throws: LMDBError.mapFull) { try environment.text(for: "big") }
    #expect(try reader.text(for: "count") == "1")
    reader.reset()
    #expect(try environment.text(for: "big") != nil)
  }

  #if os(Linux)
    @Test func theReservationShrinksToFitALimitOnAddressSpace() async throws {
      await #expect(processExitsWith: .success) { [path = scratch.path as String] in
        var limit = rlimit(rlim_cur: 8 << 30, rlim_max: 8 << 30)
        precondition(setrlimit(__rlimit_resource_t(RLIMIT_AS.rawValue), &limit) == 0)
        try Environment(at: path).increment()
      }
      #expect(try scratch.open().text(for: "count") == "1")
    }

    @Test func noDescriptorIsInheritedByAChild() throws {
      let environment = try scratch.open()
      var flags: [String: [Int32]] = [:]
      for entry in try FileManager.default.contentsOfDirectory(atPath: "/proc/self/fd") {
        let target = try? FileManager.default.destinationOfSymbolicLink(
          atPath: "/proc/self/fd/" + entry)
        guard let target, target.hasPrefix(scratch.path), let descriptor = Int32(entry) else {
          continue
        }
        flags[String(target.dropFirst(scratch.path.count)), default: []].append(
          fcntl(descriptor, F_GETFD))
      }
      #expect(flags.keys.sorted() == ["", "/data.mdb", "/lock.mdb"])
      #expect(flags.values.joined().allSatisfy { $0 == FD_CLOEXEC })
      withExtendedLifetime(environment) {}
    }
  #endif
}
