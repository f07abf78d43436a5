import BenchmarkHarness
import Foundation

extension Benchmark {
  /// Loads every store, and then reads and changes what was loaded.
  func compareStores() throws {
    guard selects("bulk insert", "point read", "scan", "lookup", "update", "delete") else { return }
    let batch = Batch(count: size)
    let stores = try makeStores()
    let loaders: [any MemberStore] = try [LMDBStore(.rawUnsorted), SQLiteStore(.typedIndexedLast)]
    try compare(
      "bulk insert", operations: size, rounds: 3, (stores + loaders).map { $0.inserting(batch) })

    guard selects("point read", "scan", "lookup", "update", "delete") else { return }
    for store in stores where !hasRun("bulk insert") { try store.fill(with: batch) }
    try compareReads(of: batch, in: stores)
    try compareChanges(to: batch, in: stores)
  }

  /// The same with version 4 UUIDs, which arrive in no order.
  func compareRandomIDs() throws {
    guard selects("random insert", "random point read", "random scan", "random lookup") else {
      return
    }
    let batch = Batch(count: size, ids: .random)
    let stores = try makeStores(withFoundation: false)
    try compare("random insert", operations: size, rounds: 3, stores.map { $0.inserting(batch) })
    for store in stores where !hasRun("random insert") { try store.fill(with: batch) }
    try compareReads("random ", of: batch, in: stores)
  }

  func compareLargeDocuments() throws {
    guard selects("100 KB insert", "100 KB point read", "100 KB scan", "100 KB lookup") else {
      return
    }
    let batch = Batch(count: max(20, size / 500), isLarge: true)
    let stores = try makeStores(hasLargeRows: true)
    try compare(
      "100 KB insert", operations: batch.count, rounds: 3, stores.map { $0.inserting(batch) })
    for store in stores where !hasRun("100 KB insert") { try store.fill(with: batch) }
    try compareReads("100 KB ", of: batch, in: stores, rounds: 3)
  }

  private func compareReads(
    _ prefix: String = "", of batch: Batch, in stores: [any MemberStore], rounds: Int? = nil
  ) throws {
    let ids = batch.sample(max(20, batch.count / 5)).map(\.id)
    try compare(
      prefix + "point read", operations: ids.count, rounds: rounds,
      stores.map { try $0.reading(ids) })
    try compare(
      prefix + "scan", operations: batch.count, rounds: rounds ?? 5,
      stores.map { try $0.scanning() })
    let lookups = max(1, batch.teams / 5)
    try compare(
      prefix + "lookup", operations: lookups, rounds: rounds,
      stores.map { try $0.lookingUp(lookups, teamsOf: batch) })
  }

  /// Deletes a random tenth of the members in one transaction, and changes them in another.
  private func compareChanges(to batch: Batch, in stores: [any MemberStore]) throws {
    let original = Batch(batch.sample(max(1, batch.count / 10)))
    let revised = Batch(
      original.members.map { member in
        var member = member
        member.score += 1
        member.joined += 1000
        return member
      })
    /// A whole scan is left to the inserts, as it takes longer than these comparisons do.
    func inspect(_ store: any MemberStore, into checksum: inout Checksum) throws {
      let reader = try store.makeReader()
      for team in 0..<1000 { try reader.lookUp(team: team, into: &checksum) }
    }

    var areDeleted = stores.map { _ in false }
    func restore(_ position: Int) throws {
      stores[position].prepare(original)
      if areDeleted[position] { try stores[position].insert(original) }
      areDeleted[position] = false
    }
    let deleters = stores.enumerated().map { position, store in
      Contender(store.name) {
        try restore(position)
      } run: { _ in
        try store.delete(original)
        areDeleted[position] = true
      } inspect: {
        try inspect(store, into: &$0)
      }
    }
    try compare("delete", operations: original.count, rounds: 3, deleters)
    for position in stores.indices where selects("update") { try restore(position) }

    let updaters = stores.map { store in
      var (old, new) = (revised, original)
      return Contender(store.name) {
        swap(&old, &new)
        store.prepare(new)
      } run: { _ in
        try store.update(new, from: old)
      } inspect: {
        try inspect(store, into: &$0)
      }
    }
    try compare("update", operations: original.count, rounds: 3, updaters)
  }
}
