import Foundation
import LarderEngine
import LarderJSON
import TestSupport
import Testing

/// What the engine expects of every `Storage`.
@Suite struct StorageContractTests {
  private let directory: TemporaryDirectory

  init() throws {
    directory = try TemporaryDirectory()
  }

  private func make(_ kind: StorageKind, keys: [String] = []) throws -> any Storage {
    let storage = try kind.make(in: directory)
    try storage.write { for key in keys { try $0.set(key, to: key.uppercased()) } }
    return storage
  }

  @Test(arguments: StorageKind.allCases)
  func aValueIsPutReplacedAndDeleted(kind: StorageKind) throws {
    let storage = try make(kind, keys: ["a", "b", "c"])
    try storage.write {
      try $0.set("a", to: "new")
      try $0.set("b", to: "")
      try $0.delete(ByteView("c"), in: .entries)
      try $0.delete(ByteView("missing"), in: .entries)
    }
    #expect(try storage.read { try ["a", "b", "c"].map($0.get) } == ["new", "", nil])
  }

  @Test(arguments: StorageKind.allCases)
  func aPutThatMayNotOverwriteSaysWhetherItWrote(kind: StorageKind) throws {
    let storage = try make(kind, keys: ["a"])
    var answers: [Bool] = []
    try storage.write { writer in
      answers = try [ByteView("a"), ByteView("b")].map {
        try writer.put(ByteView("new"), for: $0, in: .entries, overwriting: false)
      }
    }
    #expect(answers == [false, true])
    #expect(try storage.read { try ["a", "b"].map($0.get) } == ["A", "new"])
  }

  @Test(arguments: StorageKind.allCases) func tablesAreApart(kind: StorageKind) throws {
    let counts = try make(kind, keys: ["a"]).read { reader in
      try Table.allCases.map { try reader.measure($0, prefix: []).count }
    }
    #expect(counts == Table.allCases.map { $0 == .entries ? 1 : 0 })
  }

  @Test(arguments: StorageKind.allCases) func aKeyHasOneTo511Bytes(kind: StorageKind) throws {
    let storage = try make(kind, keys: [String(repeating: "k", count: 511)])
    for length in [0, 512] {
      #expect(throws: StoreError.self) {
        try storage.write { try $0.set(String(repeating: "k", count: length), to: "") }
      }
    }
  }

  @Test(arguments: StorageKind.allCases, [[], ["b", "d"]])
  func anEmptyKeySeeksEitherEnd(kind: StorageKind, keys: [String]) throws {
    let ends = try make(kind, keys: keys).read { reader in
      let cursor = try reader.cursor(in: .entries)
      defer { cursor.close() }
      return try [cursor.seek(to: .empty)?.key.string, cursor.seek(before: .empty)?.key.string]
    }
    #expect(ends == [keys.first, keys.last])
  }

  @Test(arguments: StorageKind.allCases)
  func aCursorStepsOnFromAValueThatItHasFound(kind: StorageKind) throws {
    let found = try make(kind, keys: ["a", "b", "c"]).read { reader in
      let cursor = try reader.cursor(in: .entries)
      defer { cursor.close() }
      return try [
        cursor.value(for: ByteView("b"))?.string, cursor.next()?.key.string,
        cursor.value(for: ByteView("b"))?.string, cursor.previous()?.key.string,
      ]
    }
    #expect(found == ["B", "c", "B", "a"])
  }

  /// An index's bounds can be longer than any key.
  @Test(arguments: StorageKind.allCases)
  func aCursorSeeksKeysThatAreTooLongToStore(kind: StorageKind) throws {
    let longest = String(repeating: "k", count: 511)
    let found = try make(kind, keys: ["a", longest, "z"]).read { reader in
      let cursor = try reader.cursor(in: .entries)
      defer { cursor.close() }
      return try (longest + "kk").withView {
        try [cursor.seek(to: $0)?.key.string, cursor.seek(before: $0)?.key.string]
      }
    }
    #expect(found == ["z", longest])
  }

  @Test(arguments: StorageKind.allCases, [1, 7, 8, 100, 300])
  func readingAheadGivesTheKeysThatStepsWould(kind: StorageKind, most: Int) throws {
    let keys = (0..<1500).map { String(repeating: "k", count: 1 + $0 % 40) + "\($0)" }.sorted()
    func walk(_ transaction: any StorageTransaction) throws {
      let cursor = try transaction.cursor(in: .entries)
      defer { cursor.close() }
      var found = [try keys[3].withView(cursor.seek(to:)).map(\.key.string)]
      var run = KeyRun()
      while found.last != .some(nil) {
        try cursor.next(upTo: most, into: &run)
        let before = found.count
        while let key = run.popFirst() { found.append(key.string) }
        #expect(found.count - before <= most)
        // The cursor goes on from the last key that it has read.
        found.append(try found.count == before ? nil : cursor.next().map(\.key.string))
      }
      #expect(found.compactMap(\.self) == Array(keys[3...]))
    }
    let storage = try make(kind, keys: keys)
    try storage.read(walk)
    try storage.write(walk)
  }

  @Test(arguments: StorageKind.allCases, [1, 8, 64])
  func readingAheadGivesTheEntriesThatStepsWould(kind: StorageKind, most: Int) throws {
    // Some values are empty, and some have pages of their own.
    let entries = (1000..<2000).map { number in
      let size = number % 37 == 0 ? 5000 : number % 90
      return [
        "\(number)" + String(repeating: "k", count: number % 3),
        String(repeating: "v", count: size),
      ]
    }
    func walk(_ transaction: any StorageTransaction) throws {
      let cursor = try transaction.cursor(in: .entries)
      defer { cursor.close() }
      var found = [try cursor.seek(to: .empty).map { [$0.key.string, $0.value.string] }]
      var ahead = KeyRun()
      var before = 0
      while before < found.count {
        before = found.count
        try cursor.nextEntries(upTo: most, into: &ahead)
        while let key = ahead.popFirst(), let value = ahead.popFirst() {
          found.append([key.string, value.string])
        }
        #expect(found.count - before <= most)
      }
      #expect(found == entries)
    }
    let storage = try make(kind)
    try storage.write { for entry in entries { try $0.set(entry[0], to: entry[1]) } }
    try storage.read(walk)
    try storage.write(walk)
  }

  @Test(arguments: StorageKind.allCases, SeededGenerator.seeds(2))
  func keysAreInTheOrderOfTheirBytesAndThenOfTheirLengths(kind: StorageKind, seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    let keys: [[UInt8]] = (0..<3000).map { _ in
      [UInt8](repeating: 0x80, count: random.int(0...20))
        + random.array(1...10) { $0.pick([0, 1, 0x7F, 0x80, 0xFF]) }
    }
    let storage = try make(kind)
    try storage.write { writer in
      for key in keys {
        try key.withView { _ = try writer.put($0, for: $0, in: .entries, overwriting: true) }
      }
    }
    try storage.read { reader in
      var found: [[UInt8]] = []
      try reader.scan(.entries, prefix: .empty) { key, _ in
        found.append(key.array)
        return true
      }
      #expect(found == Set(keys).sorted { $0.lexicographicallyPrecedes($1) })
      let values = try keys.compactMap { key in
        try key.withView { try reader.value(for: $0, in: .entries)?.array }
      }
      #expect(values == keys)
    }
  }

  @Test(arguments: SeededGenerator.seeds(2))
  func tablesInMemoryKeepTheirKeysInOrder(seed: UInt64) throws {
    var (random, expected): (SeededGenerator, Set<String>) = (SeededGenerator(seed: seed), [])
    let tables = MemoryTables()
    for round in 0..<4000 {
      let key = "\(random.int(0...1500))"
      if random.oneIn(round < 2000 ? 5 : 2) {
        key.withView { tables.delete($0, in: .entries) }
        expected.remove(key)
      } else {
        try tables.set(key, to: key + "!")
        expected.insert(key)
      }
      #expect(try tables.get(key) == (expected.contains(key) ? key + "!" : nil))
    }
    #expect(try tables.keys == expected.sorted())
    let cursor = tables.cursor(in: .entries)
    var backwards = [try cursor.seek(before: .empty).map(\.key.string)]
    for _ in expected { backwards.append(try cursor.previous().map(\.key.string)) }
    #expect(backwards == expected.sorted(by: >) + [nil])
  }

  @Test(arguments: StorageKind.allCases, SeededGenerator.seeds(3))
  func aCursorSeeksAndStepsBothWaysAsInASortedList(kind: StorageKind, seed: UInt64) throws {
    var random = SeededGenerator(seed: seed)
    func key(_ random: inout SeededGenerator) -> String {
      random.array(1...6) { $0.pick(["\0", "a", "b", "~"]) }.joined()
    }
    let keys = Set(random.array(600...900, key)).sorted()
    func walk(_ transaction: any StorageTransaction) throws {
      let cursor = try transaction.cursor(in: .entries)
      defer { cursor.close() }
      for _ in 0..<200 {
        let sought = random.pick([key(&random), key(&random), "\0", "~~~~~~~"])
        let value = try sought.withView(cursor.value)?.string
        #expect(value == (keys.contains(sought) ? sought.uppercased() : nil))
        let isBefore = random.oneIn(2)
        var position = (keys.firstIndex { $0 >= sought } ?? keys.count) - (isBefore ? 1 : 0)
        var entry = try sought.withView {
          try isBefore ? cursor.seek(before: $0) : cursor.seek(to: $0)
        }
        for _ in 0..<8 {
          let expected = keys.indices.contains(position) ? keys[position] : nil
          // In a debug build, Swift 6.3 can take a nil tuple in a `var` for a value at `entry?.key`.
          let found = entry.map { [$0.key.string, $0.value.string] }
          try #require(found == expected.map { [$0, $0.uppercased()] })
          guard entry != nil else { break }
          let isForwards = random.oneIn(2)
          position += isForwards ? 1 : -1
          entry = try isForwards ? cursor.next() : cursor.previous()
        }
      }
    }
    let storage = try make(kind, keys: keys)
    try storage.read(walk)
    try storage.write(walk)
  }

  @Test(arguments: StorageKind.allCases)
  func aWriteThatThrowsLeavesNothing(kind: StorageKind) throws {
    let storage = try make(kind, keys: ["a"])
    #expect(throws: CancellationError.self) {
      try storage.write {
        try $0.delete(ByteView("a"), in: .entries)
        try $0.child { try $0.set("b", to: "B") }
        throw CancellationError()
      }
    }
    #expect(try storage.read { try $0.keys } == ["a"])
  }

  @Test(arguments: StorageKind.allCases)
  func aChildSeesItsParentAndJoinsItUnlessItThrows(kind: StorageKind) throws {
    let storage = try make(kind)
    var seen: [String] = []
    try storage.write { parent in
      try parent.set("parent", to: "")
      try parent.child { child in
        try child.set("child", to: "")
        try? child.child { grandchild in
          try grandchild.set("lost", to: "")
          seen = try grandchild.keys
          try grandchild.delete(ByteView("parent"), in: .entries)
          throw CancellationError()
        }
        try child.child { try $0.set("grandchild", to: "") }
      }
    }
    #expect(seen == ["child", "lost", "parent"])
    #expect(try storage.read { try $0.keys } == ["child", "grandchild", "parent"])
  }

  @Test(arguments: StorageKind.allCases)
  func aReaderKeepsItsSnapshotUntilItBeginsAgain(kind: StorageKind) throws {
    let storage = try make(kind, keys: ["a"])
    let reader = try storage.makeReader()
    let first = try reader.begin()
    let view = try reader.value(for: ByteView("a"), in: .entries)
    for round in 0..<5 {
      try storage.write { for key in ["a", "b"] { try $0.set(key, to: "\(round)") } }
    }
    #expect(view?.string == "A")
    #expect(try reader.keys == ["a"])
    #expect(reader.snapshotID == first)
    reader.end()
    #expect(try reader.begin() != first)
    #expect(try reader.keys == ["a", "b"])
    reader.end()
  }

  @Test(arguments: StorageKind.allCases)
  func aReaderDoesNotSeeAWriteBeforeItsCommit(kind: StorageKind) throws {
    let storage = try make(kind)
    var seen: [String]?
    try storage.write {
      try $0.set("a", to: "")
      seen = try storage.read { try $0.keys }
    }
    #expect(seen == [])
  }

  @Test(arguments: StorageKind.allCases)
  func aWriteInsideAnotherIsRefused(kind: StorageKind) throws {
    let storage = try make(kind)
    try storage.write { _ in
      #expect(storage.isWritingOnThisThread)
      #expect(#expect(throws: StoreError.self) { try storage.write { _ in } }?.code == .misuse)
    }
    #expect(!storage.isWritingOnThisThread)
  }

  @Test(arguments: StorageKind.allCases)
  func aWriteHasTheNumberOfTheNextSnapshot(kind: StorageKind) throws {
    let storage = try make(kind)
    let before = try storage.read(\.snapshotID)
    try storage.write {
      #expect($0.snapshotID == before + 1)
      try $0.set("a", to: "")
    }
    #expect(try storage.read(\.snapshotID) == before + 1)
  }

  @Test(arguments: StorageKind.allCases) func writersTakeTurns(kind: StorageKind) throws {
    let storage = try make(kind)
    DispatchQueue.concurrentPerform(iterations: 100) { _ in
      try? storage.write { try $0.set("tally", to: ($0.get("tally") ?? "") + "I") }
    }
    #expect(try storage.read { try $0.get("tally") }?.count == 100)
  }

  @Test(arguments: StorageKind.allCases)
  func aWriteBeyondTheSizeLimitIsRefused(kind: StorageKind) throws {
    let storage = try make(kind)
    let error = #expect(throws: StoreError.self) {
      try storage.write { _ in
        1 << 20
      } _: {
        try $0.set("large", to: String(repeating: "x", count: 4 << 20))
      }
    }
    #expect(error?.code == .full)
    #expect(try storage.read { try $0.keys } == [])
  }

  @Test(arguments: StorageKind.allCases)
  func aCopyIsASoundStoreWithTheSameEntries(kind: StorageKind) throws {
    let storage = try make(kind, keys: ["a", "b"])
    try FileManager.default.createDirectory(
      atPath: directory.path("copy"), withIntermediateDirectories: false)
    try storage.copy(to: directory.path("copy"))
    let copy = try LMDBStorage(path: directory.path("copy"), mode: .existing)
    #expect(try copy.read { try $0.keys } == ["a", "b"])
    #expect(try storage.problems() + copy.problems() == [])
  }
}

extension Storage {
  fileprivate func read<Result>(_ body: (any StorageTransaction) throws -> Result) throws -> Result
  {
    let reader = try makeReader()
    _ = try reader.begin()
    defer { reader.end() }
    return try body(reader)
  }
}

extension StorageTransaction {
  fileprivate func set(_ key: String, to value: String) throws {
    _ = try key.withView { key in
      try value.withView { try put($0, for: key, in: .entries, overwriting: true) }
    }
  }

  fileprivate func get(_ key: String) throws -> String? {
    try key.withView { try value(for: $0, in: .entries)?.string }
  }

  fileprivate var keys: [String] {
    get throws {
      var keys: [String] = []
      try scan(.entries, prefix: .empty) { key, _ in
        keys.append(key.string)
        return true
      }
      return keys
    }
  }
}
