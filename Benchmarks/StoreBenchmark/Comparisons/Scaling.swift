import BenchmarkHarness
import Foundation
import Larder

extension Benchmark {
  /// Does the same work among `size` documents and among ten times as many.
  func compareScaling() throws {
    let reads = selects(
      "x10 point read", "x10 scan", "x10 lookup", "x10 range", "x10 top 20", "x10 count")
    guard reads || selects("x10 insert") else { return }
    let scales = try [size, size * 10].map { count in
      (batch: Batch(count: count), larder: try LarderStore.macro(), raw: try LMDBStore(.raw))
    }
    func sized(_ contender: Contender, _ batch: Batch, perDocument: Bool = false) -> Contender {
      var contender = contender
      contender.size = batch.count
      if perDocument { contender.operations = batch.count }
      if batch.count > size { contender.name = Name.tenfold(contender.name) }
      return contender
    }
    /// Raw LMDB's own slowing shows how much is due to the machine.
    func compare(
      _ name: String, operations: Int? = nil, rounds: Int? = nil,
      _ work: (any MemberStore, Batch) throws -> Contender
    ) throws {
      guard selects(name) else { return }
      let contenders = try scales.flatMap { batch, larder, raw in
        try [larder, raw].map { (store: any MemberStore) in
          sized(try work(store, batch), batch, perDocument: operations == nil)
        }
      }
      try self.compare(name, operations: operations ?? 0, rounds: rounds, contenders)
    }
    try compare("x10 insert", rounds: 3) { $0.inserting($1) }

    guard reads else { return }
    for (batch, larder, raw) in scales where !hasRun("x10 insert") {
      try larder.fill(with: batch)
      try raw.fill(with: batch)
    }
    let (gets, lookups) = (max(1, size / 5), max(1, size / 100))
    try compare("x10 point read", operations: gets) { try $0.reading($1.sample(gets).map(\.id)) }
    try compare("x10 scan", rounds: 3) { store, _ in try store.scanning() }
    try compare("x10 lookup", operations: lookups) { try $0.lookingUp(lookups, teamsOf: $1) }

    /// Asks for 20 results from a different place in the collection each time.
    func compareQuery(
      _ name: String,
      _ ask: @escaping (borrowing ReadTransaction, _ team: Int, _ from: Date) throws -> Int
    ) throws {
      let contenders = scales.map { batch, larder, _ in
        let contender = Contender(larder.name) { checksum in
          for step in 0..<lookups {
            let place = step * 104_729 % max(1, batch.count - 20)
            checksum.add(
              try larder.store.read { try ask($0, place % batch.teams, Batch.date(place)) })
          }
        }
        var named = sized(contender, batch)
        named.size = nil
        return named
      }
      try self.compare(name, operations: lookups, contenders)
    }
    /// The same at any size, if the members are the right ones.
    func offsets(of members: [Member], from date: Date) -> Int {
      members.reduce(0) { $0 &* 31 &+ Int($1.joined.timeIntervalSince(date)) }
    }
    try compareQuery("x10 range") { tx, _, from in
      let query = Member.where(.in(\.joined, range: from..<from + 20)).sorted(by: \.joined)
      return offsets(of: try tx.fetch(query), from: from)
    }
    try compareQuery("x10 top 20") { tx, _, from in
      let query = Member.where(\.joined < from + 20).sorted(by: \.joined, .descending).limit(20)
      return offsets(of: try tx.fetch(query), from: from)
    }
    try compareQuery("x10 count") { tx, team, _ in try tx.count(Member.where(\.team == team)) }
  }
}
