import BenchmarkHarness
import Larder

extension Benchmark {
  /// Does the same work through `DocumentStore` and through a `ModelContext`.
  func compareContext<M: MemberForm>(_ kind: String, _ make: @escaping (Member) -> M) throws {
    guard selects("\(kind) insert", "\(kind) fetch") else { return }
    let (folder, batch) = (Folder(), Batch(count: max(1, size / 2)))
    var store = try DocumentStore(path: folder.emptied() + "/store", for: M.self)
    var models: [M] = []
    func startEmpty() throws {
      models = batch.members.map(make)
      store.close()
      store = try DocumentStore(path: folder.emptied() + "/store", for: M.self)
    }
    func insertAll(_: inout Checksum) throws {
      try store.write { tx in for model in models { try tx.insert(model) } }
    }
    func saveAll(_: inout Checksum) throws {
      let context = ModelContext(store)
      for model in models { context.insert(model) }
      try context.save()
    }
    func fetchAll(_ checksum: inout Checksum) throws {
      for model in try store.read({ try $0.fetch(M.self) }) { checksum.add(model) }
    }
    try compare(
      "\(kind) insert", operations: batch.count, rounds: 5,
      [
        Contender("DocumentStore", prepare: startEmpty, run: insertAll, inspect: fetchAll),
        Contender("ModelContext", prepare: startEmpty, run: saveAll, inspect: fetchAll),
      ])

    try startEmpty()
    try store.write { tx in for model in models { try tx.insert(model) } }
    try compare(
      "\(kind) fetch", operations: batch.count,
      [
        Contender("DocumentStore", run: fetchAll),
        Contender("ModelContext") { checksum in
          for model in try ModelContext(store).fetch(M.self) { checksum.add(model) }
        },
      ])
  }

  /// Saves one change in a context that has loaded one object, and in one that has loaded them all.
  func compareSaveScaling() throws {
    guard selects("save one change") else { return }
    let batch = Batch(count: max(1, size / 2))
    let contenders = try [("one loaded", 1), ("all loaded", batch.count)].map { name, loaded in
      let folder = Folder()
      let store = try DocumentStore(path: folder.emptied() + "/store", for: TrackedMember.self)
      try store.write { tx in for member in batch.members { try tx.insert(TrackedMember(member)) } }
      let context = ModelContext(store)
      let members = try context.fetch(TrackedMember.all.limit(loaded))
      return Contender(name) { _ in
        for _ in 0..<100 {
          members[0].score += 1
          try context.save()
        }
        withExtendedLifetime(folder) {}
      } inspect: { checksum in
        try store.read { tx in try tx.forEach(TrackedMember.self) { checksum.add($0) } }
      }
    }
    try compare("save one change", operations: 100, contenders)
  }
}
