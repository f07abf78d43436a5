import Foundation
import Larder
import TestSupport
import Testing

@Model private struct Owner: Equatable {
  var id: Int
  @Attribute(.expiry) var ends: Date?
}

@Model private struct Thing: Equatable {
  var id: Int
  @Attribute(.unique) var name: String
  @Attribute(.link(to: Owner.self, onDelete: .cascade)) var owner: Int?
  @Attribute(.link(to: Owner.self, onDelete: .nullify)) var lender: Int?
}

private typealias Write = @Sendable (borrowing WriteTransaction) throws -> Void

private let change: Write = { tx in
  try tx.insert(Thing(id: 9, name: "new", owner: 2))
  try tx.update(Thing(id: 1, name: "renamed", owner: 2))
  try tx.delete(Owner.self, id: 1)
}

/// Writes that share a commit. The long one is last, since a group closes after some time.
private let group: [Write] = [
  { try $0.insert(Owner(id: 7)) }, { try $0.insert(Owner(id: 8)) }, change,
]

@Suite struct InjectedFaultTests {
  private let directory: TemporaryDirectory
  private let storage: WatchedStorage
  private let engine: Engine

  init() throws {
    directory = try TemporaryDirectory()
    storage = WatchedStorage(try LMDBStorage(path: directory.path("store"), mode: .unsynced))
    engine = try Engine(storage, path: directory.path("store"))
  }

  private func open(migrations: [Migration] = []) throws -> DocumentStore {
    var options = DocumentStore.Options(keptChanges: 4)
    options.sweepInterval = nil
    return try DocumentStore(engine, for: [Thing.self], migrations: migrations, options: options)
  }

  private func openFilled() throws -> DocumentStore {
    let store = try open()
    try store.write { tx in
      for id in 1...3 { try tx.insert(Owner(id: id)) }
      for id in 1...4 {
        try tx.insert(Thing(id: id, name: "n\(id)", owner: id % 3 + 1, lender: id % 2 * 2 + 1))
      }
      try tx.update(Owner(id: 3, ends: .distantPast))
    }
    return store
  }

  /// The newest commit's number, which only a commit changes.
  private func commit() throws -> Int {
    try Engine(path: engine.path).read(\.storage.snapshotID)
  }

  private func run(_ work: String, in store: DocumentStore) async throws {
    func blocking() throws {
      switch work {
      case "write": try store.write(change)
      case "save":
        try store.perform(attempts: 1) { context in
          context.insert(Thing(id: 9, name: "new", owner: 2))
          try context.delete(Owner.where(\.id == 1))
        }
      case "query":
        _ = try store.read { try $0.fetch(Thing.where(\.name > "a").sorted(by: \.owner)) }
      case "load":
        try store.load(
          from: URL(
            filePath: directory.write(#"{"id":8,"name":"x"}{"id":9,"owner":1}"#, to: "Thing.json")))
      case "dump": try store.dump(to: directory.url.appending(path: "dump"))
      case "index":
        try engine.write {
          try $0.changeRules {
            $0["Thing"]?.indexes.append(IndexRule(fields: [FieldPath(name: "id")], isUnique: true))
          }
        }
      case "sweep":
        var sweep = Sweep()
        try sweep.step(in: engine)
      default:
        _ = try open(migrations: [
          Migration("m") { try $0.renameField("lender", to: "giver", in: "Thing") }
        ])
      }
    }
    guard work == "async write" else { return try blocking() }
    try await store.write(change)
  }

  @Test(arguments: [
    "write", "async write", "save", "query", "load", "dump", "index", "sweep", "migration",
  ])
  func aFailureAtEachStorageCallIsReportedAndLeavesNothing(work: String) async throws {
    let store = try openFilled()
    let before = try commit()
    for call in 1... {
      storage.fail(call: call)
      do {
        try await run(work, in: store)
        // It must not have met the failure and hidden it.
        #expect(call > 10 && storage.fail(call: nil).calls < call)
        break
      } catch let error as StoreError {
        try #require(
          error.code == .system && error.description.contains("injected"), "call \(call): \(error)")
        try #require(try commit() == before, "call \(call)")
      }
    }
    #expect(try Engine(path: engine.path).verify().problems == [])
  }

  @Test func aFailureInAGroupFailsOnlyTheWritesThatItTouches() async throws {
    var stepsInChildren: Set<WatchedStorage.Step> = []
    for call in 1... {
      let run = try await Self.runAsOneGroup(failing: call)
      let expected: [Int] =
        switch (run.tally.failure?.child, run.tally.failure?.step) {
        case (_, nil): [0, 1, 2]
        // The child begins with the second write, and fails the last that had started in it.
        case (_?, _): [0, 1, 2].filter { $0 != max(1, (run.tally.failure?.marks ?? 0) - 1) }
        case (nil, .commit): []
        case (nil, _): [1, 2]
        }
      try #require(run.acknowledged == expected, "call \(call)")
      let contents = try Self().contents(after: expected)
      try #require(run.contents == contents, "call \(call)")
      guard let failure = run.tally.failure else { break }
      if failure.child != nil { stepsInChildren.insert(failure.step) }
    }
    #expect(stepsInChildren == [.begin, .body, .commit])
  }

  private struct Contents: Equatable {
    let owners: [Owner]
    let things: [Thing]

    init(of store: DocumentStore) throws {
      (owners, things) = try store.read { (try $0.fetch(Owner.self), try $0.fetch(Thing.self)) }
    }
  }

  private struct GroupRun {
    /// The positions in `group` of the writes that returned.
    let acknowledged: [Int]
    let contents: Contents
    let tally: WatchedStorage.Tally
  }

  /// What a store holds when these members of the group have run one by one.
  private func contents(after members: [Int]) throws -> Contents {
    let store = try openFilled()
    for member in members { try store.write(group[member]) }
    return try Contents(of: store)
  }

  /// A busy machine can make a group close early. Such a run is made again, on a new store.
  private static func runAsOneGroup(failing call: Int) async throws -> GroupRun {
    var run: GroupRun?
    for _ in 0..<500 where run == nil {
      let attempt = try await Self().runGroup(failing: call)
      let firstFailed = attempt.tally.failure.map {
        $0.writes == 1 && $0.child == nil && $0.step != .commit
      }
      if firstFailed == true || attempt.tally.writes == 1 { run = attempt }
    }
    return try #require(run, "The writes never ran as one group.")
  }

  private func runGroup(failing call: Int) async throws -> GroupRun {
    let store = try openFilled()
    storage.fail(call: call)
    let tasks = try await storage.holdingWrites {
      var tasks: [Task<Void, any Error>] = []
      for write in group {
        let marked: Write = { [storage] in
          storage.mark()
          try write($0)
        }
        tasks.append(Task { try await store.write(marked) })
        while store.metrics.queuedWrites < tasks.count {
          try await Task.sleep(for: .milliseconds(1))
        }
      }
      return tasks
    }
    var acknowledged: [Int] = []
    for (member, task) in tasks.enumerated() {
      do {
        try await task.value
        acknowledged.append(member)
      } catch let error as StoreError {
        #expect(error.description.contains("injected"), "call \(call)")
      }
    }
    let tally = storage.fail(call: nil)
    #expect(try Engine(path: engine.path).verify().problems == [], "call \(call)")
    return GroupRun(acknowledged: acknowledged, contents: try Contents(of: store), tally: tally)
  }
}
