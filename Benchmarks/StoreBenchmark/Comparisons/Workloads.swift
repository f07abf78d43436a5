import BenchmarkHarness
import Foundation

// The work that several comparisons give to a store.

extension MemberStore {
  /// Inserts the batch into an empty store, in one transaction.
  func inserting(_ batch: Batch) -> Contender {
    var contender = Contender(name) {
      try self.reset()
      self.prepare(batch)
    } run: { _ in
      try self.insert(batch)
    } inspect: {
      try self.inspect(into: &$0)
    }
    contender.fileSize = fileSize
    return contender
  }

  func reading(_ ids: [UUID]) throws -> Contender {
    let reader = try makeReader()
    return Contender(name) { checksum in for id in ids { try reader.get(id, into: &checksum) } }
  }

  func scanning() throws -> Contender {
    let reader = try makeReader()
    return Contender(name) { try reader.scan(into: &$0) }
  }

  /// Looks up `count` of the batch's teams, each far from the last.
  func lookingUp(_ count: Int, teamsOf batch: Batch) throws -> Contender {
    let (reader, teams) = (try makeReader(), batch.teams)
    return Contender(name) { checksum in
      for step in 0..<count { try reader.lookUp(team: step * 104_729 % teams, into: &checksum) }
    }
  }

  /// Adds the batch by `insert`, having first deleted what the round before added.
  func adding(_ batch: Batch, by insert: @escaping () throws -> Void) -> Contender {
    var isAdded = false
    return Contender(name) {
      self.prepare(batch)
      if isAdded { try self.delete(batch) }
      isAdded = true
    } run: { _ in
      try insert()
    } inspect: { checksum in
      let reader = try self.makeReader()
      for member in batch.members { try reader.get(member.id, into: &checksum) }
    }
  }

  /// Adds the batch with a commit for each member.
  func committingSingly(_ batch: Batch) -> Contender {
    adding(batch) { for at in 0..<batch.count { try self.insert(batch, at..<at + 1) } }
  }
}

/// Every store, with the limit first. The two that use Foundation take most of a run's time.
func makeStores(withFoundation: Bool = true, hasLargeRows: Bool = false) throws -> [any MemberStore]
{
  let stores: [any MemberStore] = try [
    LMDBStore(.raw), LMDBStore(.foundation), SQLiteStore(.typed, hasLargeRows: hasLargeRows),
    SQLiteStore(.json, hasLargeRows: hasLargeRows), LarderStore.plain(), LarderStore.macro(),
  ]
  return stores.filter { withFoundation || ![Name.foundation, Name.json].contains($0.name) }
}
