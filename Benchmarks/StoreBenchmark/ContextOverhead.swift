import BenchmarkHarness
import Larder

extension Benchmark {
  /// Does the same work through `DocumentStore` and through a `ModelContext`.
  func compareContext<M: Model>(_ kind: String, _ make: @escaping (Member) -> M) throws {
    guard selects("\(kind) insert", "\(kind) fetch") else { return }
    let scratch = Scratch()
    let count = size
    var store = try scratch.store("context")
    var models: [M] = []
    func startEmpty() throws {
      models = (0..<count).map { make(Member($0, of: count)) }
      store = try scratch.store("context")
    }
    func insertAll() throws {
      try store.write { tx in for model in models { try tx.insert(model) } }
    }
    try compare(
      "\(kind) insert", operations: count,
      [
        Contender("DocumentStore", prepare: startEmpty) {
          try insertAll()
          return try store.read { try $0.count(M.self) }
        },
        Contender("ModelContext", prepare: startEmpty) {
          let context = ModelContext(store)
          for model in models { context.insert(model) }
          try context.save()
          return try store.read { try $0.count(M.self) }
        },
      ])

    try startEmpty()
    try insertAll()
    try compare(
      "\(kind) fetch", operations: count,
      [
        Contender("DocumentStore") { try store.read { try $0.fetch(M.self) }.count },
        Contender("ModelContext") { try ModelContext(store).fetch(M.self).count },
      ])
  }

  /// Saves one change in a context that has loaded one object, and in one that has loaded them all.
  func compareSaveScaling() throws {
    guard selects("save one change") else { return }
    let scratch = Scratch()
    let contenders = try [1, size].map { loaded in
      let store = try scratch.store("\(loaded)")
      try store.write { tx in
        for number in 0..<size { try tx.insert(TrackedMember(Member(number, of: size))) }
      }
      let context = ModelContext(store)
      let members = try context.fetch(TrackedMember.all.limit(loaded))
      return Contender("\(loaded) loaded") {
        for _ in 0..<100 {
          members[0].score += 1
          try context.save()
        }
        return Int(members[0].score)
      }
    }
    try compare("save one change", operations: 100, contenders)
    withExtendedLifetime(scratch) {}
  }
}
