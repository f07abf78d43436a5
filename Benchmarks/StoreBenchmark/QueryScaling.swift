import BenchmarkHarness
import Foundation
import Larder

extension Benchmark {
  /// Asks the same questions, with 20 results each, of `size` documents and of ten times as many.
  func compareQueryScaling() throws {
    let names = ["query equal", "query range", "query top 20", "query count"]
    guard names.contains(where: { selects($0) }) else { return }
    let scratch = Scratch()
    let stores = try [size, size * 10].map { total in
      let store = try scratch.store("\(total)")
      try store.write { tx in for number in 0..<total { try tx.insert(Member(number, of: total)) } }
      return (total: total, store: store)
    }
    /// Asks about a different place in the collection each time.
    func compare(
      _ name: String,
      _ ask: @escaping (borrowing ReadTransaction, _ team: Int, _ from: Date) throws -> Int
    ) throws {
      let contenders = stores.map { total, store in
        Contender("\(total) documents") {
          try (1...2000).reduce(0) { sum, step in
            let place = step * 104_729 % max(1, total - 20)
            return try sum
              + store.read {
                try ask($0, place % max(1, total / 20), Member(place, of: total).joined)
              }
          }
        }
      }
      try self.compare(name, operations: 2000, contenders)
    }
    try compare(names[0]) { tx, team, _ in try tx.fetch(Member.where(\.team == team)).count }
    try compare(names[1]) { tx, _, from in
      try tx.fetch(Member.where(.in(\.joined, range: from..<from + 20))).count
    }
    try compare(names[2]) { tx, _, from in
      try tx.fetch(Member.where(\.joined < from + 20).sorted(by: \.joined, .descending).limit(20))
        .count
    }
    try compare(names[3]) { tx, team, _ in try tx.count(Member.where(\.team == team)) }
    withExtendedLifetime(scratch) {}
  }
}
