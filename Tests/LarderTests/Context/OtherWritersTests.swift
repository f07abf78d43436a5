import Foundation
import TestSupport
import Testing

@testable import Larder

/// A context jumps over the stored models that it has changed, and must still find what others put among them.
@Suite struct OtherWritersTests {
  @Model struct Job: Equatable {
    var id: Int
    @Attribute(.indexed) var priority: Int
    @Attribute(.indexed) var tags: [Int]
  }

  @Model struct Other {
    var id: Int
  }

  private struct Abandoned: Error {}

  @Test(arguments: SeededGenerator.seeds(3), [false, true])
  func queriesSeeEveryCommitAmongTheModelsThatAreChanged(seed: UInt64, hasChangeLog: Bool) throws {
    var random = SeededGenerator(seed: seed)
    let directory = try TemporaryDirectory()
    let storage = try LMDBStorage(path: directory.path("store"), mode: .unsynced)
    var options = DocumentStore.Options()
    options.keptChanges = hasChangeLog ? 20 : nil
    // To each of two engines, the other's commits are as another process's.
    let stores = try (0..<2).map { _ in
      try DocumentStore(
        Engine(storage, path: directory.path("store")), for: [Job.self, Other.self], migrations: [],
        options: options)
    }
    func randomJob() -> Job {
      Job(
        id: random.int(0...299), priority: random.int(0...9),
        tags: [random.int(0...3), random.int(0...3)])
    }
    var stored: [Int: Job] = [:]
    func commit(_ count: Int, to store: DocumentStore) throws {
      try store.write { writer in
        for _ in 0..<count {
          let job = randomJob()
          stored[job.id] = random.oneIn(5) ? nil : job
          if stored[job.id] == nil {
            try writer.delete(Job.self, id: job.id)
          } else {
            try writer.upsert(job)
          }
        }
      }
    }
    try commit(300, to: stores[0])

    let context = ModelContext(stores[0])
    var taken: Set<Int> = []
    func check() throws -> Job? {
      let left = stored.values.filter { !taken.contains($0.id) }.sorted { $0.id < $1.id }
      let byPriority = left.sorted { ($0.priority, $0.id) < ($1.priority, $1.id) }
      let tag = random.int(0...3)
      #expect(try context.fetch(Job.all.limit(3)) == Array(left.prefix(3)))
      #expect(try context.first(Job.all.sorted(by: \.id, .descending)) == left.last)
      #expect(
        try context.fetch(Job.all.sorted(by: \.priority).limit(3)) == Array(byPriority.prefix(3)))
      #expect(
        try context.first(Job.all.sorted(by: \.priority, .descending))?.priority
          == byPriority.last?.priority)
      #expect(
        try context.count(Job.where(.contains(\.tags, tag))) == left.count { $0.tags.contains(tag) }
      )
      #expect(try context.count(Job.self) == left.count)
      return random.pick([left.first, left.last, byPriority.first, byPriority.last])
    }
    for step in 0..<150 {
      guard let job = try check() else { break }
      try context.delete(Job.self, id: job.id)
      taken.insert(job.id)
      switch random.int(0...9) {
      case 0...3: try commit(random.int(1...4), to: stores[0])
      case 4, 5: try commit(random.pick([1, 3, 30]), to: stores[1])
      case 6: try random.pick(stores).write { try $0.insert(Other(id: step)) }
      case 7:
        let before = taken
        try? context.savepoint {
          for _ in 0..<3 {
            guard let job = try check() else { break }
            try context.delete(Job.self, id: job.id)
            taken.insert(job.id)
          }
          throw Abandoned()
        }
        taken = before
      // More changes than an engine lists.
      case 8 where step > 100: try commit(1500, to: stores[0])
      default: break
      }
    }
    #expect(taken.count > 100)
  }
}
